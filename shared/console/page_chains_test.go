package console_test

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"rouse/shared/catalog"
)

// twoChains meet in Catchall.
const twoChains = twoTeams + `---
{kind: Schedule, name: Primary, rotations: {users: dana}}
---
{kind: Team, name: web, members: vic, escalation: Web}
---
{kind: AlertEscalation, name: Night, aliases: night-id, address: [night@example.com, "schedule:Primary"], delay: 5m, next: Backup}
---
{kind: AlertEscalation, name: Backup, address: "user:vic", delay: 10m, next: Boss}
---
{kind: AlertEscalation, name: Boss, address: boss@example.com, delay: 20m, next: Catchall}
---
{kind: AlertEscalation, name: Web, address: "team:web", delay: 5m, next: Catchall}
---
{kind: AlertEscalation, name: Catchall, address: all@example.com, delay: 1h, next: Catchall}
---
{kind: AlertSource, name: Ops, escalation: Night}
`

// shape presses a button of the chain's editor, such as "up 2", even if it is disabled.
func (p *webPage) shape(button string, typed url.Values) *webPage {
	p.browser.Helper()
	values := form("rows", button)
	maps.Copy(values, typed)
	return p.Press("Add a stage", values)
}

// expectChain wants the stages that follow each other from the first, with their addresses, and the next of the last.
func (s *site) expectChain(first, want string) {
	s.Helper()
	view := sure(s.engine.Definitions.View(s.ctx, s.admin))(s)
	chain, got := view.Chain(view.Stage(first)), ""
	for _, stage := range chain {
		got += stage.Name + "=" + strings.Join(stage.Address, "+") + " "
	}
	if got += cmp.Or(chain.Last().Next, "end"); got != want {
		s.Fatalf("the chain is %q, want %q", got, want)
	}
}

func TestAChainIsBuiltOnOnePageAndSavedAsOneRevision(t *testing.T) {
	onSite(t, twoChains, func(s *site) {
		page := s.SignIn("admin").Get("/escalations/_new").Expect("On call: Primary", "Person: dana", "Team: web").
			shape("add 1", form("name", "Shop", "pages", "schedule:Primary")).
			shape("add 2", form("s2-pages", "team:web")).
			shape("up 3", form("s3-pages", "user:dana", "s3-address", "x@example.com"))
		s.ExpectRevision(1)
		page = page.Press("Save", form("s3-next", "_1", "s2-delay", "soon")).ExpectMarked("s2-delay", "not a duration")
		page.Press("Save", form("s2-delay", "5m")).Expect("in revision 2", "Then back to stage 1")
		s.expectChain("Shop", "Shop=schedule:Primary Shop-2=user:dana+x@example.com Shop-3=team:web Shop")
	})
}

func TestTheFirstStageKeepsTheChainsName(t *testing.T) {
	onSite(t, twoChains, func(s *site) {
		page := s.SignIn("admin").Get("/escalations/Night").Press("Save", nil).Expect("Nothing had changed.")
		page = page.shape("down 1", nil).Press("Save", nil).Expect("Saved Backup and Night in revision 2.")
		s.expectChain("Night", "Night=user:vic Backup=schedule:Primary+night@example.com Boss=boss@example.com Catchall=all@example.com Catchall")
		s.ExpectStored(catalog.KindEscalation, "Night", "aliases: night-id", "delay: 10m")

		page.shape("remove 1", nil).Expect("Delete Backup, which nothing else names").Press("Save", nil).Expect("in revision 3")
		s.expectChain("Night", "Night=schedule:Primary+night@example.com Boss=boss@example.com Catchall=all@example.com Catchall")
		if stored := s.Stored(catalog.KindEscalation, "Backup"); stored != "" {
			s.Fatalf("Backup is still there:\n%s", stored)
		}
	})
}

func TestALoopReturnsToTheSamePlaceAfterAMove(t *testing.T) {
	onSite(t, twoChains, func(s *site) {
		s.SignIn("admin").Get("/escalations/Night").shape("remove 4", nil).shape("down 2", form("s3-next", "Backup")).Press("Save", nil)
		s.expectChain("Night", "Night=night@example.com+schedule:Primary Boss=boss@example.com Backup=user:vic Boss")
	})
}

func TestStagesAreNotLeftBehindUnawares(t *testing.T) {
	onSite(t, twoChains, func(s *site) {
		page := s.SignIn("admin").Get("/escalations/Night")
		page.Press("Save", form("s2-next", "", "s2-nextExpression", "Catchall")).Expect("would no longer lead to stage 3.")
		page = page.Press("Save", form("s2-next", "")).Expect("would no longer lead to stage 3 or stage 4.")
		s.ExpectRevision(1)
		page.Press("Save", nil).Expect("Saved Backup in revision 2.")
	})
}

func TestAStageIsNotSharedWithItsOwnChain(t *testing.T) {
	onSite(t, `{kind: AlertEscalation, name: Top, address: a@example.com, delay: 1h, next: Fork}
---
{kind: AlertEscalation, name: Fork, delay: 1h, nextExpression: '=Logic.if(severity === "critical", "Top", "Fork")'}`, func(s *site) {
		s.SignIn("admin").Get("/escalations/Top").Expect("It only chooses the next stage.").ExpectNo("is shared").
			Press("Delete the whole chain…", nil).Press("Delete 2 stages", nil).Expect("Deleted 2 stages")
	})
}

func TestARemovedStageIsKeptIfAsked(t *testing.T) {
	onSite(t, twoChains, func(s *site) {
		s.SignIn("admin").Get("/escalations/Night").shape("remove 3", nil).Press("Save", form("delete", "")).Expect("Saved Backup in revision 2.")
		s.expectChain("Boss", "Boss=boss@example.com Catchall=all@example.com Catchall")
	})
}

func TestASharedStageIsNeitherMovedNorDeleted(t *testing.T) {
	onSite(t, twoChains, func(s *site) {
		page := s.SignIn("admin").Get("/escalations/Web").Expect("This stage is shared", "Boss")
		page.shape("up 2", nil).ExpectStatus(http.StatusUnprocessableEntity).Expect("It cannot move")
		page.shape("remove 1", nil).ExpectStatus(http.StatusUnprocessableEntity)
		page.shape("remove 2", nil).Expect("Catchall stays as it is for Boss").Press("Save", nil).Expect("Saved Web in revision 2.")
		s.expectChain("Web", "Web=team:web Web")
		s.expectChain("Boss", "Boss=boss@example.com Catchall=all@example.com Catchall")
	})
}

func TestAnExpressionEndsThePageAndIsKept(t *testing.T) {
	const choice = `=Logic.if(severity === "critical", "One", "Web")`
	onSite(t, twoChains+"---\n{kind: AlertEscalation, name: Fork, address: a@example.com, delay: 5m, nextExpression: '"+choice+"'}"+
		"\n---\n{kind: AlertEscalation, name: Top, address: b@example.com, delay: 5m, next: Fork}", func(s *site) {
		s.SignIn("vic").Get("/escalations/Top").Expect("Then an expression chooses One or Web", choice).ExpectNo("Move up")
		page := s.SignIn("admin").Get("/escalations/Top")
		page.shape("up 2", nil).ExpectStatus(http.StatusUnprocessableEntity)
		page.shape("add 2", nil).ExpectStatus(http.StatusUnprocessableEntity)
		page.shape("add 1", nil).Press("Save", form("s2-address", "c@example.com", "s3-delay", "1h"))
		s.expectChain("Top", "Top=b@example.com Top-2=c@example.com Fork=a@example.com end")
		s.ExpectStored(catalog.KindEscalation, "Fork", choice, "delay: 1h")
	})
}

func TestEditorsOfOneChainMeetOnlyInTheSameStage(t *testing.T) {
	onSite(t, twoChains, func(s *site) {
		page := s.SignIn("admin").Get("/escalations/Night")
		removing := page.shape("remove 3", nil)
		s.Define("{kind: AlertEscalation, name: Boss, address: new@example.com, delay: 20m, next: Catchall}")
		removing.shape("show", nil).Press("Save", nil).ExpectStatus(http.StatusConflict).Expect("+ address: new@example.com")
		page.Press("Save", form("delay", "1m")).Expect("Saved Night in revision 3.")
		s.ExpectStored(catalog.KindEscalation, "Boss", "new@example.com")
	})
}

func TestAChainShowsNothingOutOfView(t *testing.T) {
	onSite(t, twoTeams+"---\n{kind: AlertEscalation, name: Secretive, application: Payroll, address: s@example.com, delay: 5m, next: Two}", func(s *site) {
		dana := s.SignIn("dana")
		dana.Get("/escalations/One").Expect("This stage is shared", "something that you may not view").ExpectNo("Secretive", "Person:").
			shape("remove 2", nil).Expect("Two stays as it is")
		dana.Get("/escalations").ExpectNo("Secretive")
	})
}

func TestTheListShowsChains(t *testing.T) {
	const ring = `---
{kind: AlertEscalation, name: Ping, address: a@example.com, delay: 1h, next: Pong}
---
{kind: AlertEscalation, name: Pong, address: b@example.com, delay: 1h, next: Ping}`
	onSite(t, twoChains+ring, func(s *site) {
		vic := s.SignIn("vic")
		page := vic.Get("/escalations").Expect("Night Alerts come from Ops . Night · waits 5m night@example.com, On call: Primary Backup · waits 10m Person: vic",
			"Catchall · shared", "Ping No source or team names it yet.")
		if rows := strings.Count(page.Source, `class="hops"`); rows != 5 {
			s.Fatalf("there are %d chains, want Night, One, Ping, Salaries and Web", rows)
		}
		vic.Get("/escalations?q=BOSS").Expect("Night").ExpectNo("Web", "Ping")
	})
}

func TestADuplicateSharesWhatItsOriginalShares(t *testing.T) {
	onSite(t, twoChains, func(s *site) {
		s.SignIn("admin").Get("/escalations/Night").Follow("Duplicate").Press("Save", nil).Expect("in revision 2")
		s.expectChain("Night-copy", "Night-copy=schedule:Primary+night@example.com Backup-copy=user:vic Boss-copy=boss@example.com Catchall=all@example.com Catchall")
	})
}

func TestAWholeChainIsDeletedButForWhatItShares(t *testing.T) {
	onSite(t, twoChains, func(s *site) {
		admin := s.SignIn("admin")
		admin.Get("/escalations/Night").Expect("Not while alerts come to it").Press("Delete the whole chain…", nil).Expect("Nothing was changed", "Ops")
		s.Define("{kind: AlertSource, name: Ops, escalation: Web}")
		admin.Get("/escalations/Night").Press("Delete the whole chain…", nil).Expect("This deletes Night, Backup, Boss.").
			Press("Delete 3 stages", nil).Expect("Deleted 3 stages in revision 3.", "Catchall").ExpectNo("Backup")
	})
}

func TestSecurityPromisesOnlyWhatWouldBeSaved(t *testing.T) {
	onSite(t, twoTeams+`---
{kind: AlertEscalation, name: Acting, application: Databases, address: a@example.com, actionSubject: admin}
---
{kind: Role, name: Blind, applications: Databases, privileges: AlertEscalation.Edit}
---
{kind: User, name: eve, roles: Blind}
`, func(s *site) {
		admin := s.SignIn("admin")
		page := admin.Get("/escalations/Acting/security").Expect("dana through DbEditor View Create Cannot edit or delete it here: dana lacks some privileges")
		page.Press("Grant…", form("user", "vic", "role", "DbEditor")).Expect("vic may then View Create Acting", "vic cannot edit or delete Acting")
		s.SignIn("dana").Get("/escalations/Acting").Expect("You cannot edit this stage").ExpectNo("Save")

		page = admin.Get("/escalations/One/security").Expect("eve through Blind Cannot edit or delete it here: eve may not view it")
		page.Press("Create and grant…", form("user", "eve", "role", "Blind", "verb", "Edit")).Expect("name is taken").
			Press("Create and grant…", form("role", "Sighted")).Press("Make the change", nil).Expect("eve through Sighted View Edit")
		s.SignIn("eve").Get("/escalations/One").Press("Save", form("delay", "1m")).Expect("Saved One")
	})
}

func TestASimulationInAGapNamesTheRealFallback(t *testing.T) {
	onSite(t, officeHours+"---\n{kind: AlertEscalation, name: Duty, address: 'schedule:Primary'}", func(s *site) {
		s.SignIn("admin").Get("/escalations/Duty/simulation").Press("Simulate", nil).Expect("fallback@example.com").ExpectNo("rouse.invalid")
	})
}

func TestAConditionInPlaceOfANameIsWarnedOf(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		page, condition := s.SignIn("admin").Get("/escalations/Two"), `=severity === "critical"`
		page.Press("Save", form("delay", "5m", "nextExpression", condition)).Expect("Two: Escalation expression gives true or false, and not the name of a stage", "Save anyway")
		page.Press("Save", form("address", condition)).Expect("gives true or false, and not an address")
		s.ExpectRevision(1)
		page.Press("Save", form("delay", "5m", "nextExpression", condition)).Press("Save anyway", nil).Expect("Saved Two in revision 2.")
	})
}
