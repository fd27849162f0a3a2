package console_test

import (
	"net/http"
	"path"
	"testing"

	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/engine/checks"
	"rouse/shared/process"
	"rouse/shared/session"
)

const workshop = twoTeams + `---
{kind: AlertSource, name: Checks, type: check, escalation: One}
---
{kind: CheckSet, name: Linux, checks: [{name: sshd, process: sshd}]}
---
{kind: ProcessServer, name: db1, checkSets: Linux, checks: [{name: postgres, command: pg_isready}]}
---
{kind: ProcessDefinition, name: Restart, reactionType: Check, script: "true"}
---
{kind: ProcessDefinition, name: Gate, reactionType: Pusher, server: db1, script: "true"}
---
{kind: ProcessDefinition, name: Needy, reactionType: Any, script: "true", parameters: [{name: Who, required: true}]}
---
kind: ProcessDefinition
name: Chore
parameters: [{name: Cluster, required: true}, {name: message, default: hello}]
activities: [{name: Look, task: "Look at ${Cluster}", onComplete: Tidy}, {name: Tidy, task: Tidy up}]
---
{kind: ProcessDefinition, name: Plain, script: "true", parameters: [{name: Cluster}, {name: message, default: hello}]}
`

func TestAReactionTypeFillsInParametersAndWarnsFirst(t *testing.T) {
	onSite(t, workshop, func(s *site) {
		preview := s.SignIn("admin").Get("/reactions").Follow("Plain").Press("Change…", form("type", "Check")).
			Expect("replaces 1 parameter", "message loses its default, hello", "added Address, Data, Message, SourceObject, SourceObjectType, SourceObjectUniqueId, Check, Output")
		s.ExpectRevision(1)
		page := preview.Press("Replace and save", nil).Expect("Cluster optional", "Output set by Rouse").ExpectNo("hello")
		page = page.Press("Change…", form("type", "Any")).Expect("removed Check, Output").ExpectNo("replaces").Press("Save", nil).ExpectNo("Output")
		page.Press("Change…", form("type", "")).Press("Save", nil).Expect("Cluster").ExpectNo("SourceObject")
	})
}

func TestATypeThatWouldBreakACheckIsRefused(t *testing.T) {
	onSite(t, workshop, func(s *site) {
		admin := s.SignIn("admin")
		admin.Get("/servers/db1").Press("Save reactions", form("reaction-postgres", "Restart")).Expect("Saved db1")
		admin.Get("/reactions/Restart").Press("Change…", form("type", "Pusher")).Expect("ProcessServer db1", "only a promotion starts").ExpectNo("Save")
	})
}

func TestChecksShowTheirStateAndOnlyReactionsThatFit(t *testing.T) {
	onSite(t, workshop, func(s *site) {
		sure(s.engine.Checks.Report(s.ctx, s.admin, checks.Result{Server: "db1", Check: "postgres", Status: check.Fail, Output: "<b>no response</b>"}))(s)
		page := s.SignIn("admin").Get("/servers").Expect("fail postgres", "1 with no result yet").Follow("db1").
			Expect("no result sshd", "fail postgres", "<b>no response</b>", "its alert", "sshd No reaction Restart For every server that has Linux").
			Expect("1 reaction cannot be chosen", "Needy requires the parameter Who").ExpectNo("Gate", "Chore", "Plain")
		page.Press("Save reactions", nil).Expect("No reaction was changed")
		refused := page.Press("Save reactions", form("reaction-sshd", "Restart", "reaction-postgres", "Gate")).Expect("only a promotion starts")
		s.ExpectRevision(1)

		// The other row keeps its choice, and both are saved together.
		refused.Press("Save reactions", form("reaction-postgres", "Restart")).Expect("Saved db1 and Linux in revision 2")
		s.ExpectStored(catalog.KindCheckSet, "Linux", "reaction: Restart")
		s.ExpectStored(catalog.KindServer, "db1", "reaction: Restart")
		page.Press("Save reactions", form("reaction-sshd", "Needy")).ExpectStatus(http.StatusConflict).Expect("+ reaction: Restart")
		s.SignIn("vic").Get("/servers/db1").Expect("Restart 3 runs left, limit 3/1h").ExpectNo("Save reactions")
	})
}

func TestAProcessIsRunWatchedAndAborted(t *testing.T) {
	onSite(t, workshop, func(s *site) {
		admin := s.SignIn("admin")
		admin.Get("/reactions/Restart").Expect("Only a failed check starts").ExpectDisabled("Run")
		admin.Get("/reactions/Needy").Expect("names no server and no queue", "it requires the parameter Who").ExpectDisabled("Run")
		chore := admin.Get("/reactions/Chore")
		chore.Press("Run", nil).ExpectMarked("parameter-Cluster", "Give it a value")
		started := chore.Press("Run", form("parameter-Cluster", "main")).Expect("Started Chore.", "READY Look", "Look at main", "message hello")
		if again := chore.Press("Run", form("parameter-Cluster", "main")); again.URL.Path != started.URL.Path {
			s.Fatal("sending the form twice started two processes")
		}

		worker, look := sure(s.engine.Sessions.Open(s.ctx, s.admin, session.Terms{Name: "worker"}))(s), process.ActivityID(path.Base(started.URL.Path), 1)
		sure(s.engine.Processes.StartActivity(s.ctx, s.admin, look, process.Holder{Session: worker.ID}))(s)
		sure(s.engine.Processes.FinishActivity(s.ctx, s.admin, look, worker.ID, process.Ending{State: process.Completed, Output: "<i>all well</i>"}))(s)
		s.SignIn("vic").Get("/processes").Follow("Chore").Expect("COMPLETED Look", "<i>all well</i>", "READY Tidy").ExpectDisabled("Abort…").
			Follow("Look").Expect("all well").ExpectNo("Tidy up")
		s.SignIn("vic").Get("/reactions/Chore").Expect("lacks the privilege Process.Run").ExpectDisabled("Run").ExpectNo("Change…")
		s.SignIn("vic").Get(started.URL.Path).Press("Abort…", nil).Expect("lacks the privilege Process.Abort", "READY Tidy")
		asked := admin.Get(started.URL.Path).Press("Abort…", nil).Expect("Abort Chore?", "Tidy is READY, and will be aborted").ExpectNo("Look")
		asked.Follow("Cancel").Expect("READY Tidy")
		asked.Press("Abort", nil).Expect("Aborted Chore.", "aborted by admin", "ABORTED Tidy")
		admin.Get(started.URL.Path).ExpectDisabled("Abort…").Press("Abort…", nil).Expect("The process is already ABORTED.")
	})
}
