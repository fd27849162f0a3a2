package console_test

import (
	"net/http"
	"net/url"
	"testing"

	"rouse/shared/process"
	"rouse/shared/session"
)

const team = `
kind: User
name: duty
email: duty@example.com
roles: [operator]
---
kind: User
name: guest
email: guest@example.com
roles: [viewer]
`

func TestSessionsAreSuspendedOnlyAfterAPreview(t *testing.T) {
	onSite(t, team, func(s *site) {
		one := sure(s.engine.Sessions.Open(s.ctx, s.admin, session.Terms{Name: "one"}))(s)
		two := sure(s.engine.Sessions.Open(s.ctx, s.admin, session.Terms{Name: "two"}))(s)
		admin := s.SignIn("admin")
		admin.Get("/sessions").Press("Suspend…", nil).Expect("Tick from 1 to 50 sessions first")

		preview := admin.Get("/sessions").Press("Suspend…", url.Values{"id": {one.ID, two.ID}}).Expect("Suspend 2 sessions?")
		admin.Get("/sessions").ExpectNo("SUSPENDED")
		preview.Press("Suspend", nil).Expect("Suspended 2 sessions.", "SUSPENDED by manager").ExpectNo("ACTIVE")
		admin.Get("/sessions").ExpectNo("Suspended 2 sessions.")
	})
}

func TestThePreviewNamesWhatWouldBeAborted(t *testing.T) {
	onSite(t, "kind: ProcessDefinition\nname: Failover\nactivities: [{name: Promote, task: Promote the standby}]\n", func(s *site) {
		worker := sure(s.engine.Sessions.Open(s.ctx, s.admin, session.Terms{Name: "worker"}))(s)
		run := sure(s.engine.Processes.Run(s.ctx, s.admin, "Failover", "", nil))(s)
		sure(s.engine.Processes.StartActivity(s.ctx, s.admin, run.Activities[0].ID(), process.Holder{Session: worker.ID}))(s)
		s.SignIn("admin").Get("/sessions").Press("Terminate…", url.Values{"id": {worker.ID}}).Expect("Failover: Promote becomes ABORTED").
			Press("Terminate", nil).Expect("Terminated 1 session.", "No sessions")
	})
}

func TestStandbyAndBack(t *testing.T) {
	onSite(t, team, func(s *site) {
		s.SignIn("admin").Get("/sessions").Follow("Go to STANDBY…").Press("Go to STANDBY", nil).Expect("The engine is in STANDBY.").
			Press("Go ONLINE", nil).Expect("Unit primary is ONLINE.")
	})
}

func TestAViewerIsOfferedNoOrders(t *testing.T) {
	onSite(t, team, func(s *site) {
		sure(s.engine.Sessions.Open(s.ctx, s.admin, session.Terms{Name: "worker"}))(s)
		guest := s.SignIn("guest")
		guest.Get("/sessions").Expect("worker").ExpectNo("Suspend", "Terminate", "Go to STANDBY")
		guest.Get("/sessions/standby").ExpectStatus(http.StatusForbidden).Expect("lacks the privilege Engine.Standby")
	})
}
