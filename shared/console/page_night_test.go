package console_test

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/check"
	"rouse/shared/console/websecurity"
	"rouse/shared/engine/checks"
	"rouse/shared/process"
	"rouse/shared/session"
)

const asking = paging + `---
kind: ProcessDefinition
name: Deploy
activities: [{name: Ask, operatorMessage: {source: Ops, summary: "Go ahead?", replies: [Go, Stop]}}]
`

// actionBar returns the labels of an alert's actions, in their order.
func (p *webPage) actionBar() (labels []string) {
	for node := range p.root.Descendants() {
		if node.Type == html.ElementNode && node.Parent != nil && attribute(node.Parent, "id") == "alert-actions" && node.Data != "input" {
			labels = append(labels, textOf(node))
		}
	}
	return labels
}

// livingIn sets the zone as the page's script does.
func (b *browser) livingIn(zone string) *browser {
	b.client.Jar.SetCookies(sure(url.Parse(publicURL))(b), []*http.Cookie{{Name: websecurity.NewCookieJar(publicURL).Name("zone"), Value: zone, Path: "/", Secure: true}})
	return b
}

func TestActionsKeepTheirPlacesAndAColleaguesAnswerIsTold(t *testing.T) {
	onSite(t, paging, func(s *site) {
		path := "/alerts/" + s.RaiseAlert(alert.Content{Summary: "disk full"})
		duty, admin := s.SignIn("duty"), s.SignIn("admin")
		open := duty.Get(path)
		admin.Get(path).Press("Acknowledge", nil).Expect("Acknowledged the alert.")
		s.Pass(time.Minute)
		taken := open.Press("Acknowledge", nil).Expect("Nothing was changed: admin acknowledged it 1m ago").ExpectNo("Acknowledged the alert").ExpectOff("Acknowledge")
		taken.Press("1 hour", nil).Expect("You have taken it over from admin.")
		admin.Get(path).Press("Unacknowledge", nil)
		taken.Press("Unacknowledge", nil).Expect("Nothing was changed")
		for _, page := range []*webPage{taken, taken.Press("Resolve", nil).Expect("Nobody has acknowledged it.").Press("Resolve", nil), s.SignIn("guest").Get(path)} {
			if got := page.actionBar(); len(got) != 8 || !slices.Equal(got, open.actionBar()) {
				s.Errorf("the actions are %q, and were %q", got, open.actionBar())
			}
		}
	})
}

func TestAStalePageUndoesNoColleaguesAnswerUnasked(t *testing.T) {
	onSite(t, paging, func(s *site) {
		id := s.RaiseAlert(alert.Content{Summary: "disk full"})
		duty, admin := s.SignIn("duty"), s.SignIn("admin")
		stale := duty.Get("/alerts/" + id)
		admin.Get("/alerts/"+id).Press("Acknowledge", nil)
		stale.Press("Unacknowledge", nil).Expect("Unacknowledge anyway?")
		duty.Get("/alerts/"+id).Press("Resolve", nil).Expect("admin has acknowledged it, and may still be working")
		question := stale.Press("Escalate now", nil).Expect("admin acknowledged it 0s ago")
		s.ExpectAlert(id, alert.Acknowledged)
		question.Press("Escalate", nil).Expect("Escalated the alert to Second.")
	})
}

func TestASilencedGroupIsNoAllClearAndNoSilenceIsWiderThanItLooks(t *testing.T) {
	onSite(t, paging, func(s *site) {
		for _, summary := range []string{"link down", "port down"} {
			s.RaiseAlert(alert.Content{Source: "Storms", Summary: summary, Key: summary, Labels: map[string]string{"team": "net"}})
		}
		admin := s.SignIn("admin")
		group := admin.Get("/").Follow("link down")
		form := group.Follow("Silence…")
		form.Follow("use matches").ExpectNo("key=link", "would hold")
		form.Press("Silence", nil).Expect("the group “link down”")
		s.Pass(time.Second)
		admin.Get(group.URL.Path).Expect("ENDED", "This is no all-clear.", "port down", "SILENCED").ExpectNo("RESOLVED", "It is resolved.")

		id := s.RaiseAlert(alert.Content{Summary: "disk full"})
		question := admin.Get("/alerts/"+id).Follow("Silence…").Follow("use matches").ExpectNo("source=Ops").Press("Silence", url.Values{"match": {"severity=*"}})
		s.ExpectAlert(id, alert.Open)
		question.Press("Silence everything", nil)
		s.ExpectAlert(id, alert.Silenced)
	})
}

func TestMineComesFirst(t *testing.T) {
	onSite(t, paging+dailyRota+"---\n{kind: AlertSource, name: Others, escalation: Second}", func(s *site) {
		s.RaiseAlert(alert.Content{Source: "Others", Summary: "not mine"})
		id := s.RaiseAlert(alert.Content{Summary: "disk full"})
		page := s.SignIn("duty").livingIn("Asia/Tokyo").Get("/").
			Expect("You are on call in Primary until Sun 2 Jan 09:00 JST", "Your next shift is in Primary, from Mon 3 Jan 09:00 JST", "Also unanswered")
		if mine, rest, _ := strings.Cut(page.Text(), "Unanswered"); !strings.Contains(mine, "disk full") || strings.Contains(mine, "not mine") || strings.Contains(rest, "disk full") {
			s.Errorf("want only my alert first, and once:\n%s", page.Text())
		}
		s.SignIn("guest").Get("/").Expect("You are not on call.", "from Sun 2 Jan 00:00 UTC", "Nothing waits for you or your teams.").ExpectOff("Wait")
		page.Press("Wait", nil).Expect("Replied to the alert.", "Mine")
		s.ExpectAlert(id, alert.Acknowledged)
	})
}

func TestMineHasMyTasks(t *testing.T) {
	onSite(t, paging+"---\n{kind: ProcessDefinition, name: Tape, activities: [{name: Change, task: Change the tape}]}", func(s *site) {
		sure(s.engine.Processes.Run(s.ctx, s.admin, "Tape", "", nil))(s)
		s.SignIn("duty").Get("/").ExpectNo("Nothing waits for you").Follow("Change the tape").ExpectOn("Take")
	})
}

func TestAnEmptyEngineLeadsToTheSetUp(t *testing.T) {
	onSite(t, team, func(s *site) {
		admin := s.SignIn("admin")
		if to := attribute(admin.Get("/").find("a", "Set up Rouse"), "href"); to != "/start" {
			s.Errorf("it leads to %s", to)
		}
		s.SignIn("guest").Get("/").ExpectNo("Set up Rouse")
		s.Define(paging)
		s.RaiseAlert(alert.Content{Summary: "test"})
		admin.Get("/").ExpectNo("Set up Rouse")
	})
}

func TestARefusedNoteOrAssignmentKeepsWhatWasTyped(t *testing.T) {
	onSite(t, paging, func(s *site) {
		page := s.SignIn("duty").Get("/alerts/" + s.RaiseAlert(alert.Content{Summary: "disk full"}))
		long := strings.Repeat("word ", 500) + "end"
		page.Press("Add note", url.Values{"text": {long}}).ExpectStatus(http.StatusUnprocessableEntity).Expect("the limit is 2000", long)
		again := page.Press("Assign", url.Values{"to": {"user:Guest"}}).Expect("does not exist")
		if !strings.Contains(again.Source, `value="user:Guest"`) {
			s.Error("the assignee is gone from the form")
		}
		again.Press("Assign", url.Values{"to": {"user:guest"}}).Expect("Assigned the alert to user:guest. The roles of guest do not let them acknowledge this alert").
			Press("Assign", url.Values{"to": {"user:guest"}}).Expect("Nothing was changed")
	})
}

func TestAssigningWarnsOfSomeoneWhoMayNotViewTheAlert(t *testing.T) {
	onSite(t, paging+"email: clerk@example.com\n", func(s *site) {
		s.SignIn("duty").Get("/alerts/"+s.RaiseAlert(alert.Content{Summary: "disk full"})).
			Press("Assign", url.Values{"to": {"user:clerk"}}).Expect("The roles of clerk do not let them view this alert")
	})
}

func TestAnAlertShowsItsRepeatsItsRunbookAndWhatWasWrittenBefore(t *testing.T) {
	onSite(t, paging, func(s *site) {
		content := alert.Content{Summary: "disk full", Key: "db1 disk", Labels: map[string]string{"runbook": "https://wiki.example.com/disk", "trap": "javascript:x"}}
		duty := s.SignIn("duty")
		first := duty.Get("/alerts/"+s.RaiseAlert(content)).ExpectNo("Earlier alerts", "Repeats")
		first.Press("Add note", url.Values{"text": {"Delete the old dumps."}}).Press("Acknowledge", nil).Press("Resolve", nil).Expect("Resolved the alert.")
		for range 8 {
			s.Pass(time.Hour)
			sure(s.engine.Alerts.Resolve(s.ctx, s.admin, s.RaiseAlert(content)))(s)
		}
		sure(s.engine.Alerts.Resolve(s.ctx, s.admin, s.RaiseAlert(alert.Content{Summary: "another", Key: "db1"})))(s)
		var id string
		for range 3 {
			s.Pass(time.Minute)
			id = s.RaiseAlert(content)
		}
		page := duty.Get("/alerts/"+id).Expect("Repeats At least 2", "Earlier alerts with this key", "duty: Delete the old dumps.", "Runbooks and links runbook https://wiki.example.com/disk")
		if got := strings.Count(page.Text(), "Lasted"); got != 6 || strings.Contains(page.Source, `href="javascript`) {
			s.Errorf("it shows %d earlier alerts, want the last five and the one with a note", got)
		}
		page.Follow("See them all").Expect("10 alerts").ExpectNo("another")
	})
}

func TestResolvingAQuestionOrAGroupAsksFirst(t *testing.T) {
	onSite(t, asking, func(s *site) {
		run := sure(s.engine.Processes.Run(s.ctx, s.admin, "Deploy", "", nil))(s)
		duty := s.SignIn("duty")
		question := duty.Get("/").ExpectOn("Go", "Stop").Follow("Go ahead?").Press("Resolve", nil).Expect("Process Deploy waits for a reply")
		if state := sure(s.engine.Processes.Get(s.ctx, s.admin, run.ID))(s).State; state == process.Aborted {
			s.Fatal("the process was aborted before the answer")
		}
		question.Press("Resolve", nil).Expect("Resolved the alert.")

		raise := func(host string) string {
			return s.RaiseAlert(alert.Content{Source: "Storms", Summary: host + " is down", Labels: map[string]string{"team": "net"}})
		}
		recovered := raise("a")
		raise("b")
		raise("c")
		sure(s.engine.Alerts.Resolve(s.ctx, s.admin, recovered))(s)
		question = duty.Get("/").Expect("Group of 2").ExpectNo("a is down").Follow("b is down").Press("Resolve", nil).Expect("Resolve this group of 2?")
		raise("d")
		question.Press("Resolve", nil).Expect("This has changed", "group of 3?").Press("Resolve", nil).Expect("Resolved 3 alerts in 1 group.")
	})
}

func TestACheckThatStillFailsIsResolvedOnlyAfterAWarningAndGoesOnLinked(t *testing.T) {
	onSite(t, healing, func(s *site) {
		agent, _ := access.BuiltIn(access.Server("db1"))
		report := func() *alert.Alert {
			s.Pass(time.Second)
			return sure(s.engine.Checks.Report(s.ctx, agent, checks.Result{Server: "db1", Check: "postgres", Status: check.Warn}))(s).Alert
		}
		duty, path := s.SignIn("duty"), "/alerts/"+report().ID
		duty.Get(path).Press("Resolve", nil).Expect("Its check has not passed.").Press("Resolve", nil).Expect("By duty, while its check still failed")
		next := report()
		duty.Get(path).Follow("a new alert").Expect(next.ID, "Earlier alerts with this check").Follow("an earlier alert").Expect("RESOLVED")
	})
}

func TestTheProcessOfAReplyIsWatchedOnItsAlert(t *testing.T) {
	onSite(t, healing, func(s *site) {
		s.Define(`
{kind: AlertSource, name: Ops, escalation: First, replies: [{name: Fail over, run: Failover}]}
---
{kind: ProcessDefinition, name: Failover, reactionType: Any, activities: [{name: Promote, server: db1, script: promote}]}`)
		agent, _ := access.BuiltIn(access.Server("db1"))
		opened := sure(s.engine.Sessions.Open(s.ctx, agent, session.Terms{Name: "db1"}))(s)
		duty, id := s.SignIn("duty"), s.RaiseAlert(alert.Content{Summary: "primary is down"})
		duty.Get("/alerts/"+id).Press("Fail over", nil).Expect("Waiting to run: Failover").ExpectRefreshEvery(s.T, "2")

		a, _, _ := s.engine.Alerts.Get(s.ctx, s.admin, id, "")
		activity := process.ActivityID(a.Started[0], 1)
		sure(s.engine.Processes.StartActivity(s.ctx, agent, activity, process.Holder{Session: opened.ID}))(s)
		sure(s.engine.Sessions.ReportOutput(s.ctx, agent, activity, opened.ID, "promoting db2"))(s)
		duty.Get("/alerts/"+id).Expect("Running now: Failover", "promoting db2")
		sure(s.engine.Processes.FinishActivity(s.ctx, agent, activity, opened.ID, process.Ending{State: process.Completed}))(s)
		duty.Get("/alerts/"+id).ExpectNo("Running now").ExpectRefreshEvery(s.T, "10")
	})
}

func TestAnAlertIsRaisedAndAPersonPagedByHand(t *testing.T) {
	onSite(t, paging, func(s *site) {
		s.SignIn("guest").Get("/").ExpectNo("Raise an alert").browser.Get("/alerts/page").ExpectStatus(http.StatusForbidden)
		duty := s.SignIn("duty")
		form := duty.Get("/").Follow("Raise an alert").Press("Raise", url.Values{"details": {"It smells of smoke."}, "labels": {"room"}}).
			ExpectStatus(http.StatusUnprocessableEntity).Expect("Choose the source", "Say in one line", `The line "room"`, "It smells of smoke.")
		filled := url.Values{"source": {"Ops"}, "summary": {"fire"}, "labels": {"room = 2\r\n"}, "key": {"fire"}}
		form.Press("Raise", filled).Expect("Raised alert", "It smells of smoke.", "room=2", "At First")
		duty.Get("/alerts/new").Press("Raise", filled).Expect("It is critical: fire").Press("Change it", nil).Expect("No new alert was raised")

		form = duty.Get("/").Follow("Page someone").Press("Page now", url.Values{"to": {"user:nobody"}, "summary": {"Join the call"}}).Expect("Cannot page User nobody")
		form.Press("Page now", url.Values{"to": {"user:duty"}}).Expect("Join the call", "OPEN", "Assigned to user:duty", "Next: fallback@example.com", "it pages fallback@example.com")
	})
}

func TestASilenceIsPlannedInTheReadersZoneExtendedAndShowsWhatItHolds(t *testing.T) {
	onSite(t, paging, func(s *site) {
		held := s.RaiseAlert(alert.Content{Summary: "disk full", Key: "disk"})
		s.RaiseAlert(alert.Content{Summary: "fan slow", Key: "fan"})
		admin := s.SignIn("admin").livingIn("Asia/Tokyo")
		admin.Get("/silences/new").Press("Silence", url.Values{"match": {"key=fan"}, "for": {"3h"}})
		admin.Get("/silences/new").Expect("in Asia/Tokyo").Press("Silence", url.Values{"match": {"key=disk"}, "from": {"09:30"}}).Expect("from Sat 1 Jan 09:30 JST", "Starts in 30m")
		s.Pass(31 * time.Minute)
		page := admin.Get("/alerts/"+held).Expect("No page and no reaction until 10:30:00 JST").Follow("A silence").Expect("holds 1 alert", "disk full").ExpectNo("fan slow")
		page.Press("Extend", url.Values{"by": {"400d"}}).Expect("at most 366d").Press("Extend", url.Values{"by": {"2h"}}).Expect("It now ends on Sat 1 Jan 12:30 JST.")
		s.SignIn("guest").Get(page.URL.Path).ExpectOff("Extend", "End now").Press("Extend", nil).ExpectStatus(http.StatusForbidden)
		s.Pass(2 * time.Hour)
		s.ExpectAlert(held, alert.Silenced)
		s.Pass(time.Hour)
		s.ExpectAlert(held, alert.Open)
		admin.Get(page.URL.Path).Expect("This silence is not in force")
	})
}
