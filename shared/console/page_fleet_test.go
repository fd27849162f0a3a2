package console_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"rouse/shared/access"
	"rouse/shared/check"
	"rouse/shared/engine/checks"
	"rouse/shared/process"
	"rouse/shared/session"
)

const smallFleet = team + `---
{kind: AlertEscalation, name: Duty, address: duty@example.com}
---
{kind: AlertSource, name: Checks, type: check, escalation: Duty}
---
{kind: ProcessDefinition, name: Restart, reactionType: Check, script: "true"}
---
{kind: ProcessServer, name: app1, labels: {team: dba}, checks: [{name: disk, command: df}, {name: web, process: nginx}]}
---
{kind: ProcessServer, name: db1, application: Db, labels: {team: db}, checks: [{name: postgres, command: pg_isready, reaction: Restart, limit: 1/1h}]}
---
{kind: Queue, name: People, users: [duty, porter]}
---
{kind: User, name: porter}
---
{kind: Role, name: DbViewer, applications: [Db], privileges: [ProcessServer.View]}
---
{kind: User, name: dora, roles: [DbViewer]}
---
{kind: ProcessDefinition, name: Backup, server: app1, script: backup, parameters: [{name: Volume, default: all}]}
---
{kind: ProcessDefinition, name: Tape, parameters: [{name: Slot}], activities: [{name: Change, task: "Change tape ${Slot}", queue: People}]}
`

// ExpectDisabled looks at the first button with each label.
func (p *webPage) ExpectDisabled(labels ...string) *webPage {
	p.browser.Helper()
	for _, label := range labels {
		if !hasAttribute(p.find("button", label), "disabled") {
			p.browser.Fatalf("%s lets %q be pressed:\n%s", p.URL, label, p.Text())
		}
	}
	return p
}

// A serverAgent makes by hand the calls that a server's agent would.
type serverAgent struct {
	*site
	caller  access.Caller
	session string
}

func (s *site) Agent(server string) serverAgent {
	s.Helper()
	caller, _ := access.BuiltIn(access.Server(server))
	answer := sure(s.engine.Sessions.Claim(s.ctx, caller, session.Claim{Agent: session.Agent{ID: "one"}, Starting: true}))(s)
	return serverAgent{s, caller, answer.Session.ID}
}

func (a serverAgent) Report(name string, status check.Status) checks.Receipt {
	a.Helper()
	return sure(a.engine.Checks.Report(a.ctx, a.caller, checks.Result{Server: a.caller.Name, Check: name, Status: status, Output: name + " says " + string(status)}))(a)
}

func (a serverAgent) Begin(activity string) {
	a.Helper()
	sure(a.engine.Processes.StartActivity(a.ctx, a.caller, activity, process.Holder{Session: a.session, SuspendAction: process.Retain}))(a)
}

func (a serverAgent) Complete(activity string) {
	a.Helper()
	sure(a.engine.Processes.FinishActivity(a.ctx, a.caller, activity, a.session, process.Ending{State: process.Completed}))(a)
}

func TestAllChecksAreListedWithProblemsFirst(t *testing.T) {
	onSite(t, smallFleet, func(s *site) {
		admin := s.SignIn("admin")
		admin.Get("/checks").Expect("3 No result", "2 agents never connected", "Needs its agent", "Restart 1 run left, limit 1/1h").ExpectDisabled("Check now")
		s.Agent("app1").Report("disk", check.Pass)
		db1 := s.Agent("db1")
		db1.Begin(db1.Report("postgres", check.Fail).Activity)

		page := admin.Get("/checks").Expect("3 All 1 Failing", "postgres says fail Agent connected Last seen 0s ago Restart Budget spent until", "No agent is missing").ExpectRefreshEvery(s.T, "10")
		if !regexp.MustCompile(`fail postgres on db1.*no result web on app1.*pass disk on app1`).MatchString(page.Text()) {
			s.Errorf("the problems do not come first: %s", page.Text())
		}
		page.Follow("1 Passing").Expect("disk on app1").ExpectNo("postgres on db1")
		page.Press("Find", form("q", "TEAM=db")).Expect("1 All", "postgres on db1").ExpectNo("app1")
		page.Press("Find", form("q", "app dis")).Expect("1 All", "disk on app1")
		page.Press("Find", form("q", "server=DB1")).Expect("1 All", "postgres on db1")
		page.Press("Find", form("q", "nothing")).Expect("No check matches")
		admin.Get("/checks?status=fine").ExpectStatus(http.StatusUnprocessableEntity)
		s.SignIn("dora").Get("/checks").Expect("1 All", "Needs Check.Report").ExpectNo("app1", "its alert").ExpectDisabled("Check now")

		s.Pass(10 * time.Minute)
		admin.Get("/checks").Expect("2 Stale", "2 agents lost", "Agent lost Last seen", "but its agent is lost")
		if text := admin.Get("/checks").Text(); !regexp.MustCompile(`stale postgres on db1.*stale disk on app1`).MatchString(text) {
			s.Errorf("a failure lost its place when it went stale: %s", text)
		}
		admin.Get("/servers").Expect("Agent lost")
	})
}

func TestALargeFleetIsPagedAndCountedOnceInAWhile(t *testing.T) {
	var definitions strings.Builder
	for i := range 220 {
		fmt.Fprintf(&definitions, "---\n{kind: ProcessServer, name: web%03d, checks: [{name: up, process: nginx}]}\n", i)
	}
	onSite(t, definitions.String(), func(s *site) {
		admin := s.SignIn("admin")
		admin.Get("/checks").Expect("220 No result", "up on web049").ExpectNo("web050").Follow("Next page").Expect("up on web050")
		admin.Get("/checks?after=9000").Expect("up on web219")
		s.Agent("web000").Report("up", check.Warn)
		s.Agent("web219").Report("up", check.Fail)
		admin.Get("/checks").Expect("0 Failing", "warn up on web000")
		s.Pass(3 * time.Second)
		admin.Get("/checks").Expect("1 Failing", "fail up on web219")
	})
}

func TestCheckNowReportsItsResult(t *testing.T) {
	onSite(t, smallFleet, func(s *site) {
		db1, admin := s.Agent("db1"), s.SignIn("admin")
		admin.Get("/servers/db1").Press("Check now", nil).Expect("Asked for a run of postgres on db1", "a run was asked for").ExpectRefreshEvery(s.T, "2")
		time.AfterFunc(time.Second, func() { db1.Report("postgres", check.Pass) })
		page := admin.Get("/checks?q=db1").Press("Check now", nil).Expect("Check postgres on db1 passes: postgres says pass.").ExpectNo("app1", "was asked for")
		s.Pass(10 * time.Minute)
		page.Press("Check now", nil).Expect("The agent of db1 has been away for")
	})
}

func TestANewServerShowsHowToStartItsAgent(t *testing.T) {
	onSite(t, smallFleet, func(s *site) {
		admin := s.SignIn("admin")
		page := admin.Get("/servers/db1").Expect("Start its agent", "rouse agent --server db1 --url "+publicURL)
		made := page.Press("Make a token", nil).Expect("rouse agent install --server db1")
		token := regexp.MustCompile(`ROUSE_TOKEN=(\S+) rouse agent`).FindStringSubmatch(made.Text())[1]
		if caller := sure(s.engine.Auth.Authenticate(s.ctx, token))(s); caller.Subject != access.Server("db1") {
			s.Errorf("the token is that of %s", caller)
		}
		page.Press("Make a token", nil).Expect(token)
		s.SignIn("duty").Get("/servers/db1").ExpectDisabled("Make a token").Press("Make a token", nil).Expect("lacks the privilege Token.Manage").ExpectNo("token alone")
		s.Agent("db1")
		made.Follow("See it connect").Expect("Agent connected").ExpectNo(token, "Start its agent")
	})
}

func TestAReactionWithAWarningIsSavedOnlyWhenThatIsAccepted(t *testing.T) {
	onSite(t, smallFleet+"---\n{kind: ProcessServer, name: shop, checks: [{name: front, http: 'https://shop.example.com/', certificateWarning: 14d}]}", func(s *site) {
		warned := s.SignIn("admin").Get("/servers/shop").Press("Save reactions", form("reaction-front", "Restart")).Expect("keeps the check from passing")
		s.ExpectRevision(1)
		warned.Press("Save anyway", nil).Expect("Saved shop", "Restart 3 runs left")
	})
}

func TestProcessesAreFilteredAndRunAgain(t *testing.T) {
	onSite(t, smallFleet, func(s *site) {
		app1, db1, duty := s.Agent("app1"), s.Agent("db1"), s.SignIn("duty")
		repair := db1.Report("postgres", check.Fail).Activity
		db1.Begin(repair)
		db1.Complete(repair)
		backup := sure(s.engine.Processes.Run(s.ctx, s.admin, "Backup", "", map[string]string{"Volume": "seven"}))(s)
		duty.Get("/processes/" + backup.ID).ExpectDisabled("Run again…")
		app1.Begin(backup.Current())
		app1.Complete(backup.Current())
		for range 60 {
			sure(s.engine.Processes.Run(s.ctx, s.admin, "Tape", "", nil))(s)
		}

		list := duty.Get("/processes").Expect("nobody has taken the task yet WAITING").ExpectNo("Backup on")
		list.Press("Filter", form("state", "ABORTED")).Expect("No process matches").ExpectNo("Next page")
		list.Press("Filter", form("server", "DB1")).Expect("Restart on db1").ExpectNo("Backup on", "Next page").
			Follow("Restart").Expect("Only someone who may edit db1").ExpectDisabled("Run again…")
		again := list.Press("Filter", form("server", "app1", "state", "COMPLETED")).Follow("Backup").
			Press("Run again…", nil).Expect("Run Backup again?", "Volume: seven")
		s.Define("{kind: ProcessDefinition, name: Backup, server: app1, script: backup --all, parameters: [{name: Volume}]}")
		again = again.Press("Run again", nil).Expect("This has changed since you were asked")
		first := again.Press("Run again", nil).Expect("Started Backup.", "Started by duty", "Volume seven")
		if second := again.Press("Run again", nil); second.URL.Path != first.URL.Path {
			s.Error("sending the form twice started two processes")
		}
		s.SignIn("admin").Get("/processes?definition=restart").Follow("Restart").Press("Run again…", nil).Expect("Run Restart on db1 again?").
			Press("Run again", nil).Expect("script on db1", "Check postgres", "SourceObject db1").ExpectNo("Repairs")
	})
}

func TestAbortingAScriptDoesNotClaimThatItHasStopped(t *testing.T) {
	onSite(t, smallFleet, func(s *site) {
		app1, duty := s.Agent("app1"), s.SignIn("duty")
		backup := sure(s.engine.Processes.Run(s.ctx, s.admin, "Backup", "", nil))(s)
		app1.Begin(backup.Current())
		s.Pass(4 * time.Minute)
		duty.Get("/processes/"+backup.ID).Press("Abort…", nil).Expect("The agent of app1 is lost").
			Press("Abort", nil).Expect("so its script has not been stopped", "it may still be running")
	})
}

func TestAPersonTakesAndFinishesATask(t *testing.T) {
	onSite(t, smallFleet, func(s *site) {
		run := sure(s.engine.Processes.Run(s.ctx, s.admin, "Tape", "", map[string]string{"Slot": "<b>4</b>"}))(s)
		duty, porter := s.SignIn("duty"), s.SignIn("porter")
		s.SignIn("guest").Get("/tasks/" + run.Current()).Expect("It is for the members of Queue People").ExpectDisabled("Take")
		s.SignIn("dora").Get("/tasks/"+run.Current()).ExpectStatus(http.StatusForbidden).ExpectNo("Tape", "People")

		late := duty.Get("/queues").Follow("Change tape <b>4</b>").ExpectDisabled("Done", "Give back")
		taken := porter.Get("/queues").ExpectNo("Hold").Follow("Change tape <b>4</b>").Press("Take", nil).Expect("The task is yours.").ExpectDisabled("Take")
		late.Press("Take", nil).ExpectStatus(http.StatusConflict).Expect("orter has taken the task").
			Press("Give back", nil).Expect("Take the task from porter?").Press("Give it back", nil).Expect("on offer again")
		kept := taken.Press("Done", form("note", "It was stuck")).Expect("Nobody has taken the task", "It was stuck")
		kept.Press("Take", nil).Press("It failed…", nil).Expect("Abort the task Change?").Follow("Cancel").
			Press("Done", form("note", "Tape 14 is in")).Expect("The task is done. Tape has completed.", "Done by porter")
		duty.Get("/processes/"+run.ID).Expect("COMPLETED Change", "Taken by porter", "Tape 14 is in")
	})
}

func TestAQueueIsHeldAndReleased(t *testing.T) {
	onSite(t, smallFleet, func(s *site) {
		run := sure(s.engine.Processes.Run(s.ctx, s.admin, "Tape", "", map[string]string{"Slot": "4"}))(s)
		duty := s.SignIn("duty")
		other := duty.Get("/queues").Expect("OFFERING 1").ExpectDisabled("Release")
		held := duty.Get("/queues/People").Expect("Change tape 4").Press("Hold", nil).Expect("Held People.", "Nothing in it starts").ExpectDisabled("Hold")
		other.Press("Hold", nil).Expect("People was held already.")
		duty.Get("/processes/"+run.ID).Expect("WAITING", "Change has not started: Queue People is held.")
		held.Follow("Change tape 4").Expect("Queue People is held.").ExpectDisabled("Take")
		s.SignIn("guest").Get("/queues").Expect("Needs Queue.Release").ExpectDisabled("Hold", "Release")

		sure(s.engine.Sessions.Standby(s.ctx, s.admin, ""))(s)
		held.Press("Release", nil).Expect("Released People, but it offers no work while the engine is in STANDBY.")
		duty.Get("/processes").Expect("the engine is in STANDBY WAITING")
	})
}
