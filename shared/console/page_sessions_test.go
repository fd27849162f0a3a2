package console_test

import (
	"net/url"
	"testing"
	"time"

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
		preview.Press("Suspend", nil).Expect("Suspended 2 sessions.", "SUSPENDED by a manager").ExpectNo("ACTIVE")
		admin.Get("/sessions").ExpectNo("Suspended 2 sessions.").Press("Find", url.Values{"q": {"TWO"}}).Expect("two admin").
			Press("Release", url.Values{"id": {two.ID}}).Expect("Released 1 session.").ExpectNo("one admin")
	})
}

func TestTerminateAbortsOnlyWhatItHasShown(t *testing.T) {
	const definitions = `
{kind: ProcessDefinition, name: Failover, activities: [{name: Promote, task: Promote the standby}]}
---
{kind: ProcessDefinition, name: Careful, parameters: [{name: Then, default: Undo}], activities: [{name: Try, task: Try, onAbort: "${Then}"}, {name: Undo, task: Undo}]}
`
	onSite(t, definitions, func(s *site) {
		worker := sure(s.engine.Sessions.Open(s.ctx, s.admin, session.Terms{Name: "worker"}))(s)
		begin := func(definition string) {
			run := sure(s.engine.Processes.Run(s.ctx, s.admin, definition, "", nil))(s)
			sure(s.engine.Processes.StartActivity(s.ctx, s.admin, run.Activities[0].ID(), process.Holder{Session: worker.ID}))(s)
		}
		begin("Failover")
		asked := s.SignIn("admin").Get("/sessions").Press("Terminate…", url.Values{"id": {worker.ID}}).Expect("Promote of Failover is aborted, and so is its process.")
		begin("Careful")
		asked.Press("Terminate", nil).Expect("This has changed since you were asked", "Try of Careful is aborted, and its process goes on to Undo.").
			Press("Terminate", nil).Expect("Terminated 1 session.", "Promote of Failover is aborted", "Try of Careful is aborted", "No sessions")
	})
}

func TestOrdersSayWhatTheyLeftUnchanged(t *testing.T) {
	onSite(t, healing, func(s *site) {
		chosen, admin := url.Values{"id": {s.Agent("db1").session}}, s.SignIn("admin")
		admin.Get("/sessions").Press("Release", chosen).Expect("Released 0 sessions. Left unchanged: db1 (it is not suspended).")
		admin.Get("/sessions").Press("Terminate…", chosen).Expect("Its agent exits, and nothing starts it again")
		admin.Get("/sessions").Press("Suspend…", chosen).Press("Suspend", nil).
			Press("Suspend…", chosen).Expect("Suspended 0 sessions.", "it is suspended already").
			Press("Release", chosen).Expect("Released 1 session.", "its client has yet to reopen it")
	})
}

func TestAnAgentThatDiesInStandbyIsShownAsLost(t *testing.T) {
	onSite(t, healing, func(s *site) {
		s.Agent("db1")
		admin := s.SignIn("admin")
		sure(s.engine.Sessions.Standby(s.ctx, s.admin, ""))(s)
		stale := admin.Get("/sessions").Expect("SUSPENDED by STANDBY").ExpectRefreshEvery(s.T, "10")
		s.Pass(10 * time.Minute)
		sure(s.engine.Sessions.Online(s.ctx, s.admin, ""))(s)
		stale.Press("Go ONLINE", nil).Expect("Unit primary was ONLINE already.", "SUSPENDED its client is lost").ExpectNo("by STANDBY", "by a STANDBY")
	})
}

func TestStandbyNamesTheWorkThatItTakesAway(t *testing.T) {
	onSite(t, "{kind: ProcessDefinition, name: Failover, activities: [{name: Promote, task: Promote the standby}]}", func(s *site) {
		asked := s.SignIn("admin").Get("/sessions").Press("Go to STANDBY…", nil).Expect("The work that has started goes on.")
		worker := sure(s.engine.Sessions.Open(s.ctx, s.admin, session.Terms{Name: "worker"}))(s)
		run := sure(s.engine.Processes.Run(s.ctx, s.admin, "Failover", "", nil))(s)
		sure(s.engine.Processes.StartActivity(s.ctx, s.admin, run.Current(), process.Holder{Session: worker.ID, SuspendAction: process.Remove}))(s)
		const loss = "Promote of Failover is offered to others again."
		asked.Press("Go to STANDBY", nil).Expect("This has changed", loss).Press("Go to STANDBY", nil).Expect("The engine is in STANDBY. " + loss)
	})
}

func TestStandbyAndBack(t *testing.T) {
	onSite(t, team, func(s *site) {
		s.SignIn("admin").Get("/sessions").Press("Go to STANDBY…", nil).Press("Go to STANDBY", nil).Expect("The engine is in STANDBY.").
			Press("Go ONLINE", nil).Expect("Unit primary is ONLINE.")
	})
}

func TestAViewerIsOfferedNoOrders(t *testing.T) {
	onSite(t, team, func(s *site) {
		sure(s.engine.Sessions.Open(s.ctx, s.admin, session.Terms{Name: "worker"}))(s)
		guest := s.SignIn("guest")
		guest.Get("/sessions").Expect("worker").Expect("Your roles lack Session.Suspend").ExpectDisabled("Suspend…", "Release", "Terminate…", "Go to STANDBY…")
		guest.Get("/sessions").Press("Go to STANDBY…", nil).Expect("lacks the privilege Engine.Standby")
	})
}
