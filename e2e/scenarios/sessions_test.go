package scenarios

import (
	"strings"
	"testing"

	"rouse/shared/protocol"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

func TestSuspensionRetainsOrRemovesWork(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(fixture.WorkerQueue)
	w, colleague := f.NewWorker(), f.NewWorker()
	retained, removed := w.Take(f.StartProcess("Task-{id}"), "retain"), w.Take(f.StartProcess("Task-{id}"), "remove")

	preview := f.Run("session", "suspend", w.ID, "--dry-run")
	f.WantText("the dry run", preview, "would be suspended", removed.Process, "READY")
	if strings.Contains(preview, retained.Process) {
		t.Errorf("the dry run would take retained work away:\n%s", preview)
	}
	w.WantState(protocol.Active)

	f.Run("session", "suspend", w.ID)
	w.AwaitEvent(protocol.SessionSuspended, protocol.Suspended)
	f.AwaitRow([]string{"session", "list"}, w.ID, "SUSPENDED", "manager", retained.ID)
	f.WantConflict("completing removed work", w.Complete(removed, "late"))
	testutil.Must(t, colleague.Complete(colleague.Take(removed.Process, ""), ""))
	testutil.Must(t, w.Complete(retained, ""))
	f.AwaitProcess(removed.Process, protocol.Completed)
	f.AwaitProcess(retained.Process, protocol.Completed)

	f.Run("session", "release", w.ID)
	w.AwaitEvent(protocol.SessionReleased, protocol.Suspended)
	f.WantConflict("an automatic reopen", w.Reopen(true))
	testutil.Must(t, w.Reopen(false))
	w.Take(f.StartProcess("Task-{id}"), "")
}

func TestTerminateListsWhatItAbortsAndAsks(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(fixture.WorkerQueue + `---
kind: ProcessDefinition
name: Careful-{id}
queue: People-{id}
activities: [{name: Try, task: Try it, onAbort: Undo}, {name: Undo, task: Undo it}]
`)
	w := f.NewWorker()
	unhandled, careful, offered := f.StartProcess("Task-{id}"), f.StartProcess("Careful-{id}"), f.StartProcess("Task-{id}")
	w.Take(unhandled, "retain")
	w.Take(careful, "remove")

	for _, answer := range []string{"", "\n", "n\n", "yes, but wait\n"} {
		listed, err := f.Try(f.Deployment.AdminToken(), answer, "session", "terminate", w.ID)
		f.WantRefusal(err, "[y/N]", "no session was terminated")
		f.WantText("the list", listed, "desk-{id}", "ByHand", unhandled, "Task-{id}", "the process is aborted", careful, "onAbort: Undo")
	}
	f.Run("session", "terminate", w.ID, "--dry-run", "--yes")
	_, err := f.Try(f.Deployment.AdminToken(), "", "session", "terminate", w.ID, "nobody", "--yes")
	f.WantRefusal(err, "nobody")
	w.WantState(protocol.Active)

	printed, err := f.Try(f.Deployment.AdminToken(), " Y\r\n", "session", "terminate", w.ID, "-o", "json")
	testutil.Must(t, err)
	if managed := testutil.Decode[protocol.Managed](t, printed); managed.DryRun || len(managed.Activities) != 2 {
		t.Errorf("terminate answered %+v, want two aborted activities", managed)
	}
	w.AwaitEvent(protocol.SessionTerminated, protocol.Terminated)
	f.WantConflict("a reopen", w.Reopen(false))
	testutil.Await(t, "the session to leave the list", func() bool { return !strings.Contains(f.Run("session", "list"), w.ID) })
	f.WantText("the reason", f.AwaitProcess(unhandled, protocol.Aborted).Reason, "terminated")

	successor := f.NewWorker()
	f.WantText("the next task", successor.Take(careful, "").Task, "Undo it")
	successor.Take(offered, "")
	f.WantText("the answer to --yes", f.Run("session", "terminate", successor.ID, "--yes"), "1 session terminated", offered)
}

func TestAgentIsManagedByItsServersName(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(fixture.Restarting.YAML() + "---\nkind: ProcessDefinition\nname: Bounce-{id}\nserver: web-{id}\nscript: toy {toy}/restart\n")
	agent := f.StartAgent(f.CreateToken("--server", "web-{id}"))
	f.AwaitRow([]string{"session", "list", "--server", "web-{id}"}, "server web-{id}", "ACTIVE")

	f.Run("session", "suspend", "--server", "web-{id}")
	id := f.StartProcess("Bounce-{id}")
	f.Toy.AwaitChecks(t, 3)
	f.Toy.WantRestarts(t, 0)

	f.Run("session", "release", "--server", "web-{id}")
	f.AwaitProcess(id, protocol.Completed)
	f.Toy.WantRestarts(t, 1)

	f.Run("session", "terminate", "--server", "web-{id}", "--yes")
	status := program.ExitStatus(agent.Wait())
	if status <= 0 {
		t.Errorf("the terminated agent ended with %d, want a status of failure", status)
	}
}
