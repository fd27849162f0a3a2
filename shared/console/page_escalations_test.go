package console_test

import (
	"net/http"
	"strings"
	"testing"

	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/oncall"
)

func TestAnEscalationIsCreatedWithItsNextStageInOneRevision(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		s.SignIn("dana").Get("/escalations").Follow("New").Press("Save", form(
			"name", " Night ", "description", "After hours", "address", "a@example.com, b@example.com\r\n\r\nc@example.com\r\n", "delay", "5m",
			"postAlert", "jcsOutLog.info(\"one\");\r\njcsOutLog.info(\"two\");", "next", "_new", "new-name", "Boss", "new-address", "boss@example.com",
		)).Expect("Saved Boss and Night in revision 2.")
		s.ExpectStored(catalog.KindEscalation, "Night", "application: Databases", "- b@example.com\n  - c@", "next: Boss", "(\"one\");\n  jcsOutLog")
		s.ExpectStored(catalog.KindEscalation, "Boss", "application: Databases")
		audit := sure(s.engine.Audit.List(s.ctx, s.admin, records.Paging{Limit: 1}))(s).Items[0]
		if audit.By != "dana" || !strings.Contains(audit.Detail, "create AlertEscalation Night") {
			s.Fatalf("the audit trail ends with %+v", audit)
		}
	})
}

func TestMistakesComeBesideTheirFields(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		page := s.SignIn("admin").Get("/escalations/_new").Press("Save", form(
			"name", "One", "address", "nobody", "delay", "15", "nextExpression", "=Logic.iff(1)", "postAlert", "oops(", "actionSubject", "ghost",
			"application", "a b", "next", "_new", "new-name", "Boss", "new-delay", "soon",
		))
		// The second time, the page sends what it kept.
		for _, page := range []*webPage{page, page.Press("Save", nil)} {
			page.ExpectStatus(http.StatusUnprocessableEntity).ExpectMarked("name", "is taken").ExpectMarked("address", "not a mail address").
				ExpectMarked("delay", "has no unit").ExpectMarked("nextExpression", "iff").ExpectMarked("postAlert", "oops").
				ExpectMarked("actionSubject", "does not exist").ExpectMarked("application", "not a valid name").
				ExpectMarked("s2-address", "is missing").ExpectMarked("s2-delay", "not a duration")
		}
		s.ExpectRevision(1)
	})
}

func TestSavingAnUntouchedFormChangesNothing(t *testing.T) {
	onSite(t, twoTeams+`---
kind: AlertEscalation
name: Odd
application: Databases
description: "\n two\nlines <b> "
address: ['=Logic.if(severity === "info", "a@example.com, b@example.com", "c@example.com")', "${labels.team}@example.com"]
delay: 90s
next: Salaries
postAlert: |
  jcsOutLog.info("</textarea>");
---
{kind: AlertEscalation, name: Tall, address: "=Logic.if(true,\n'a@example.com', 'b@example.com')"}
`, func(s *site) {
		s.SignIn("dana").Get("/escalations/Odd").Press("Save", nil).Expect("Nothing had changed.")
		s.SignIn("admin").Get("/escalations/Tall").Follow("edit it as YAML").Press("Save", nil).Expect("Nothing had changed.")
	})
}

func TestADuplicateOfALoopLoopsOnItself(t *testing.T) {
	onSite(t, "{kind: AlertEscalation, name: Nag, address: a@example.com, delay: 5m, next: Nag}", func(s *site) {
		s.SignIn("admin").Get("/escalations/Nag").Follow("Duplicate").Press("Save", nil).Expect("Saved Nag-copy")
		s.ExpectStored(catalog.KindEscalation, "Nag-copy", "next: Nag-copy", "delay: 5m")
	})
}

func TestTwoEditorsNeverOverwriteEachOtherUnawares(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		dana := s.SignIn("dana")
		one, two, deleting := dana.Get("/escalations/One"), dana.Get("/escalations/Two"), s.SignIn("admin").Get("/escalations/Salaries/delete")
		s.SignIn("admin").Get("/escalations/One").Press("Save", form("delay", "20m"))
		two.Press("Save", form("description", "elsewhere")).Expect("Saved Two in revision 3.")

		met := one.Press("Save", form("delay", "1h")).ExpectStatus(http.StatusConflict).Expect("Since you opened this, admin changed it", "- delay: 15m", "+ delay: 20m").ExpectNo("+ description")
		s.ExpectStored(catalog.KindEscalation, "One", "delay: 20m")
		met.Press("Save over their change", nil)
		s.ExpectStored(catalog.KindEscalation, "One", "delay: 1h")

		s.Define("{kind: AlertEscalation, name: Salaries, address: new@example.com}")
		deleting.Press("Delete", nil).ExpectStatus(http.StatusConflict).Expect("+ address: new@example.com").Press("Delete", nil).Expect("Deleted")
	})
}

func TestACollisionNamesEachWhoChangedTheSameOne(t *testing.T) {
	onSite(t, twoTeams+"---\n{kind: User, name: eve, roles: admin}\n---\n{kind: User, name: finn, roles: admin}", func(s *site) {
		editing := s.SignIn("dana").Get("/escalations/One")
		s.SignIn("eve").Get("/escalations/One").Press("Save", form("delay", "20m"))
		s.SignIn("finn").Get("/escalations/One").Press("Save", form("delay", "25m"))
		s.SignIn("eve").Get("/escalations/One").Press("Save", form("delay", "30m"))
		s.SignIn("admin").Get("/escalations/Two").Press("Save", form("description", "elsewhere"))
		editing.Press("Save", form("delay", "1h")).Expect("Since you opened this, eve and finn changed it")
	})
}

func TestACollisionShowsNothingOutOfView(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		editing := s.SignIn("dana").Get("/escalations/Two")
		s.Define("{kind: AlertEscalation, name: Two, application: Payroll, address: moved@example.com}")
		editing.Press("Save", nil).ExpectStatus(http.StatusForbidden).ExpectNo("moved@", "Payroll")
	})
}

func TestARefusedDeleteLinksToWhatBlocksIt(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		s.SignIn("admin").Get("/escalations/One").Follow("Delete…").Expect("cannot be deleted").Follow("Db").Expect("AlertSource")
		s.SignIn("dana").Get("/escalations/One/delete").Expect("one AlertSource that you may not view").ExpectNo("Db")

		confirming := s.SignIn("admin").Get("/escalations/Salaries/delete")
		s.Define("{kind: AlertSource, name: Late, escalation: Salaries}")
		confirming.Press("Delete", nil).ExpectStatus(http.StatusConflict).Follow("Late")
		s.ExpectRevision(2)
	})
}

func TestRelatedObjectsAndTheDiagram(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		one := s.SignIn("admin").Get("/escalations/One")
		one.Follow("Related Objects").Expect("Refers to Two", "Referred to by Db")
		one.Follow("Show diagram").Follow("Open at full size").Expect("Db", "two@example.com")
		dana := s.SignIn("dana")
		dana.Get("/escalations/One/related").ExpectNo("Db")
		dana.Get("/escalations/Salaries/diagram.svg").ExpectStatus(http.StatusForbidden)
		dana.Get("/escalations").ExpectNo("Salaries")
	})
}

func TestSecuritySaysHowFarAChangeReaches(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		admin := s.SignIn("admin")
		admin.Get("/escalations/Salaries/security").ExpectNo("DbEditor")
		view := admin.Get("/escalations/One/security").Expect("admin through admin View Create Edit Delete", "dana through DbEditor View Create Edit Delete", "vic through viewer View Revoke…")

		preview := view.Press("Grant…", form("user", "vic", "role", "DbEditor")).Expect("This reaches 1 user", "on 1 other escalation",
			"gains in Databases: AlertEscalation.Create, AlertEscalation.Edit, AlertEscalation.Delete")
		s.ExpectRevision(1)
		view = preview.Press("Make the change", nil).Expect("vic through DbEditor View Create Edit Delete")

		view = view.Press("Change…", form("verb", "View", "verb", "Edit")).Expect("This reaches 2 users", "loses in Databases: AlertEscalation.Create, AlertEscalation.Delete").
			Press("Make the change", nil).Expect("dana through DbEditor View Edit Revoke…")
		view = view.Follow("Revoke…").Expect("dana may then do nothing to One").Press("Make the change", nil).ExpectNo("dana through")

		view.Press("Create and grant…", form("user", "dana", "role", "DbReader")).Press("Make the change", nil).Expect("dana through DbReader View Revoke…")
		s.ExpectStored(catalog.KindRole, "DbReader", "applications: Databases")
		view.Press("Create and grant…", form("user", "dana", "role", "DbEditor")).Expect("name is taken")
	})
}

func TestAGrantIsShownAgainIfItsRoleHasGrown(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		preview := s.SignIn("admin").Get("/escalations/One/security").Press("Grant…", form("user", "vic", "role", "DbEditor"))
		s.Define("{kind: Role, name: DbEditor, privileges: [AlertEscalation.View, Token.Manage]}")
		preview.Press("Make the change", nil).ExpectStatus(http.StatusConflict).Expect("gains in all applications: Token.Manage")
		s.ExpectRevision(2)
	})
}

func TestSecurityHandsOutNoMoreThanItsUserHas(t *testing.T) {
	onSite(t, twoTeams+`---
{kind: Role, name: Staffing, privileges: [User.View, User.Edit]}
---
{kind: User, name: hr, roles: [Staffing, DbEditor]}
`, func(s *site) {
		s.SignIn("dana").Get("/escalations/One/security").Expect("are left out").ExpectNo("vic", "DbEditor")
		s.SignIn("hr").Get("/escalations/One/security").ExpectNo("Grant…", "viewer View Revoke…").browser.
			Get("/escalations/One/security/change?change=give&user=hr&role=admin").Expect("lacks privileges")
		s.ExpectRevision(1)
	})
}

func TestASimulationFollowsTheChainAndSendsNothing(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		page := s.SignIn("dana").Get("/escalations/One").Follow("Simulation")
		page.Press("Simulate", nil).Expect("one@example.com", "+15m", "two@example.com", "its chain has ended")
		page.Press("Simulate", form("ackAfter", "10m")).Expect("ACKNOWLEDGED").ExpectNo("two@example.com")
		page.Press("Simulate", form("for", "8d", "at", "whenever", "labels", "team")).
			ExpectMarked("for", "up to 7d").ExpectMarked("at", "is not a time").ExpectMarked("labels", "Write each label")
		if mails := s.inbox.Mails(); len(mails) > 0 {
			s.Fatalf("it sent %d mails", len(mails))
		}
	})
}

func TestASimulationCountsOverrides(t *testing.T) {
	onSite(t, twoTeams+`---
{kind: Schedule, name: Primary, rotations: [{users: dana}]}
---
{kind: AlertEscalation, name: Duty, address: "schedule:Primary"}
`, func(s *site) {
		sure(s.engine.Schedules.AddOverride(s.ctx, s.admin, oncall.OverrideRequest{Schedule: "Primary", User: "vic", From: "+1h", To: "+1h"}))(s)
		page := s.SignIn("vic").Get("/escalations/Duty/simulation")
		page.Press("Simulate", nil).Expect("dana@example.com").ExpectNo("vic@example.com")
		page.Press("Simulate", form("at", "+90m")).Expect("vic@example.com").ExpectNo("dana@example.com")
	})
}

func TestASimulationUsesOnlyWhatMayBeViewed(t *testing.T) {
	onSite(t, twoTeams+`---
{kind: AlertEscalation, name: Across, application: Databases, address: a@example.com, delay: 5m, next: Salaries}
---
{kind: AlertEscalation, name: ByLabel, application: Databases, address: a@example.com, delay: 5m, nextExpression: "${labels.to}"}
`, func(s *site) {
		dana := s.SignIn("dana")
		dana.Get("/escalations/Across/simulation").Press("Simulate", nil).ExpectStatus(http.StatusForbidden).ExpectNo("hush@")
		page := dana.Get("/escalations/ByLabel/simulation")
		page.Press("Simulate", form("labels", "to=Two\r\n")).Expect("two@example.com")
		page.Press("Simulate", form("labels", "to=Salaries")).Expect("count as missing").ExpectNo("hush@")
		s.SignIn("admin").Get("/escalations/ByLabel/simulation").Press("Simulate", form("labels", "to=Salaries")).Expect("hush@")
	})
}
