package console_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/check"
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
		page.Press("Acknowledge", nil).Expect("1 Unanswered", "In progress disk full")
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
