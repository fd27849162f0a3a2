package console_test

import (
	"errors"
	"net/url"
	"strings"
	"testing"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/engine/alerts"
	"rouse/shared/engine/checks"
	"rouse/shared/process"
	"rouse/shared/session"
)

const healing = paging + `---
kind: AlertSource
name: Checks
type: check
escalation: First
---
kind: ProcessServer
name: db1
checks: [{name: postgres, command: pg_isready, reaction: Restart}]
---
kind: ProcessDefinition
name: Restart
reactionType: Check
script: echo restarted
`

const dailyRota = `---
kind: Schedule
name: Primary
timezone: UTC
rotations: [{users: [duty, guest], start: "2000-01-01 00:00", every: 1d}]
`

func TestTheOverviewLeadsWithTheWorstUnanswered(t *testing.T) {
	onSite(t, paging+dailyRota, func(s *site) {
		duty := s.SignIn("duty")
		duty.Get("/").Expect("All quiet", "duty Primary · guest in 1d")
		s.RaiseAlert(alert.Content{Summary: "disk full"})
		s.RaiseAlert(alert.Content{Summary: "fan slow", Severity: catalog.Warning})
		s.Pass(4 * time.Minute)
		page := duty.Get("/").Expect("(2) Overview", "At First, next in 11m")
		if text := page.Text(); strings.Index(text, "disk full") > strings.Index(text, "fan slow") {
			s.Error("the warning comes first")
		}
		page.Press("Acknowledge", nil).Expect("1 Unanswered", "By duty Wait ACKNOWLEDGED")
		s.Pass(time.Second)
		duty.Get("/").Expect("4m Median time to acknowledge")
	})
}

func TestTheOverviewShowsAFailingCheckAndThenThatItHealed(t *testing.T) {
	onSite(t, healing, func(s *site) {
		agent, _ := access.BuiltIn(access.Server("db1"))
		opened := sure(s.engine.Sessions.Open(s.ctx, agent, session.Terms{Name: "db1"}))(s)
		result := checks.Result{Server: "db1", Check: "postgres", Status: check.Fail}
		receipt := sure(s.engine.Checks.Report(s.ctx, agent, result))(s)
		duty := s.SignIn("duty")
		duty.Get("/").Expect("1 Failing checks", "Trying Restart", "0 Healed")

		sure(s.engine.Processes.StartActivity(s.ctx, agent, receipt.Activity, process.Holder{Session: opened.ID}))(s)
		sure(s.engine.Processes.FinishActivity(s.ctx, agent, receipt.Activity, opened.ID, process.Ending{State: process.Completed, Output: "server started"}))(s)
		s.Pass(time.Second)
		result.Status = check.Pass
		sure(s.engine.Checks.Report(s.ctx, agent, result))(s)
		duty.Get("/").Expect("0 Failing checks", "1 Healed").Follow("postgres on db1").Expect("Healed by Restart")
		duty.Get("/alerts/"+receipt.Alert.ID).Expect("What was tried", "server started")
	})
}

func TestBannersComeAndGo(t *testing.T) {
	onSite(t, paging, func(s *site) {
		banners := []string{"Notifications are failing", "STANDBY", "Unrouted alerts", "Some checks would tell nobody"}
		admin := s.SignIn("admin")
		admin.Get("/").ExpectNo(banners...)

		s.outage.Store(new(errors.New("connection refused")))
		s.RaiseAlert(alert.Content{Summary: "disk full"})
		s.Define("kind: ProcessServer\nname: db1\nchecks: [{name: disk, command: df}]\n---\nkind: AlertSource\nname: Nowhere\n")
		s.RaiseAlert(alert.Content{Source: "Nowhere", Summary: "lost"})
		sure(s.engine.Sessions.Standby(s.ctx, s.admin, ""))(s)
		s.Pass(time.Second)
		admin.Get("/").Expect(banners...).Follow("See why").Expect("connection refused")

		s.outage.Store(nil)
		s.Pass(2 * time.Minute)
		admin.Get("/").ExpectNo(banners[0])
	})
}

func TestTheOverviewIsTrueInAStorm(t *testing.T) {
	onSite(t, healing, func(s *site) {
		agent, _ := access.BuiltIn(access.Server("db1"))
		sure(s.engine.Checks.Report(s.ctx, agent, checks.Result{Server: "db1", Check: "postgres", Status: check.Warn}))(s)
		s.RaiseAlert(alert.Content{Source: "Payroll", Summary: "wages late"})
		for range 250 {
			s.RaiseAlert(alert.Content{Summary: "fan slow", Severity: catalog.Info})
		}
		duty := s.SignIn("duty")
		for path, page := range map[string]*webPage{
			"overview": duty.Get("/").Expect("252 Unanswered", "1 Failing checks", "postgres on db1", "20 of 252 are shown"),
			"list":     duty.Get("/alerts").Expect("on this page, of 252"),
		} {
			if before, _, found := strings.Cut(page.Text(), "fan slow"); !found || !strings.Contains(before, "wages late") {
				s.Errorf("the %s does not start with the critical alert", path)
			}
		}
		duty.Get("/alerts").Press("Search", url.Values{"order": {"newest"}}).ExpectNo("wages late")
		s.SignIn("clerk").Get("/").Expect("1 Unanswered", "0 Failing checks", "wages late").ExpectNo("fan slow")
	})
}

func TestTheOverviewCountsAGroupAsOnePage(t *testing.T) {
	onSite(t, paging, func(s *site) {
		for range 5 {
			s.RaiseAlert(alert.Content{Source: "Storms", Summary: "port down", Labels: map[string]string{"team": "net"}})
		}
		s.SignIn("duty").Get("/").Expect("1 Unanswered")
		if week := sure(s.engine.Alerts.WeekIn(s.ctx, s.admin, new(alerts.WeekCache), time.UTC))(s); week.Alerts != 5 || week.Paged != 1 {
			s.Errorf("the week is %+v", week)
		}
	})
}

func TestAnAcknowledgedQuestionStillWaitsForAPerson(t *testing.T) {
	onSite(t, paging, func(s *site) {
		s.Define("{kind: ProcessDefinition, name: Deploy, activities: [{name: Ask, operatorMessage: {source: Ops, summary: Go ahead, replies: [Approve]}}]}")
		sure(s.engine.Processes.Run(s.ctx, s.admin, "Deploy", "", nil))(s)
		duty := s.SignIn("duty")
		duty.Get("/").Press("Acknowledge", nil).Expect("1 Unanswered", "a process waits for a reply").ExpectNo("All quiet", "In progress").
			Follow("Go ahead").Press("Approve", nil)
		duty.Get("/").Expect("0 Unanswered", "All quiet")
	})
}

func TestItIsNotAllQuietUnderASilence(t *testing.T) {
	onSite(t, paging, func(s *site) {
		sure(s.engine.Silences.Add(s.ctx, s.admin, alert.Silence{Match: map[string]string{"severity": "critical"}}, time.Hour))(s)
		admin, clerk := s.SignIn("admin"), s.SignIn("clerk")
		admin.Get("/").Expect("but a silence is in force", "severity=critical", "1 in force").ExpectNo("All quiet")
		s.RaiseAlert(alert.Content{Summary: "disk full"})
		s.RaiseAlert(alert.Content{Summary: "fan slow"})
		admin.Get("/").Expect("but a silence holds 2 alerts", "ends in 1h 2 alerts").Follow("See the silenced alerts: 2").Expect("disk full")
		clerk.Get("/").Expect("but a silence is in force").ExpectNo("All quiet", "severity=critical", "2 alerts")
		s.Pass(time.Hour)
		clerk.Get("/").Expect("All quiet")
	})
}

func TestItIsNotAllQuietWhileAResultIsStale(t *testing.T) {
	onSite(t, healing, func(s *site) {
		agent, _ := access.BuiltIn(access.Server("db1"))
		sure(s.engine.Sessions.Open(s.ctx, agent, session.Terms{Name: "db1"}))(s)
		sure(s.engine.Checks.Report(s.ctx, agent, checks.Result{Server: "db1", Check: "postgres", Status: check.Pass}))(s)
		admin := s.SignIn("admin")
		admin.Get("/").Expect("All quiet")
		s.Define(strings.Replace(healing, "pg_isready", "pg_isready -q", 1))
		s.Pass(time.Second)
		admin.Get("/").Expect("1 stale result", "no current result").ExpectNo("All quiet")
		clerk := s.SignIn("clerk")
		clerk.Get("/").Expect("All quiet")
		s.Define("{kind: AlertSource, name: Checks, type: check, escalation: First, application: Money}")
		s.Pass(time.Second)
		clerk.Get("/").Expect("1 stale result").ExpectNo("All quiet", "See the servers", "db1")
	})
}
