package e2e

import (
	"slices"
	"strings"
	"testing"

	"rouse/shared/protocol"
)

func (w *worker) awaitEvent(event, state string) {
	w.t.Helper()
	await(w.t, event, func() bool {
		answer := w.sync()
		return answer.State == state && slices.ContainsFunc(answer.Events, func(e protocol.Event) bool { return e.Type == event })
	})
}

func (w *worker) reopen(automatic bool) error {
	_, err := w.own.ReopenSession(w.t.Context(), w.id, protocol.ReopenRequest{Automatic: automatic})
	return err
}

func (w *worker) wantState(want string) {
	w.t.Helper()
	session, err := w.api.Session(w.t.Context(), w.id)
	if err != nil || session.State != want {
		w.t.Fatalf("the session is %q (%v), want %s", session.State, err, want)
	}
}

func TestSuspensionRetainsOrRemovesWork(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(workerQueue)
	w, colleague := s.newWorker(), s.newWorker()
	retained, removed := w.take(s.start("Task-{id}"), "retain"), w.take(s.start("Task-{id}"), "remove")

	preview := s.run("session", "suspend", w.id, "--dry-run")
	s.wantText("the dry run", preview, "would be suspended", removed.Process, "READY")
	if strings.Contains(preview, retained.Process) {
		t.Errorf("the dry run would take retained work away:\n%s", preview)
	}
	w.wantState(protocol.Active)

	s.run("session", "suspend", w.id)
	w.awaitEvent(protocol.SessionSuspended, protocol.Suspended)
	s.awaitRow([]string{"session", "list"}, w.id, "SUSPENDED", "manager", retained.ID)
	s.wantConflict("completing removed work", w.complete(removed, "late"))
	must(t, colleague.complete(colleague.take(removed.Process, ""), ""))
	must(t, w.complete(retained, ""))
	s.awaitProcess(removed.Process, protocol.Completed)
	s.awaitProcess(retained.Process, protocol.Completed)

	s.run("session", "release", w.id)
	w.awaitEvent(protocol.SessionReleased, protocol.Suspended)
	s.wantConflict("an automatic reopen", w.reopen(true))
	must(t, w.reopen(false))
	w.take(s.start("Task-{id}"), "")
}

func TestTerminateListsItsCasualtiesAndAsks(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(workerQueue + `---
kind: ProcessDefinition
name: Careful-{id}
queue: People-{id}
activities: [{name: Try, task: Try it, onAbort: Undo}, {name: Undo, task: Undo it}]
`)
	w := s.newWorker()
	unhandled, careful, offered := s.start("Task-{id}"), s.start("Careful-{id}"), s.start("Task-{id}")
	w.take(unhandled, "retain")
	w.take(careful, "remove")

	for _, answer := range []string{"", "\n", "n\n", "yes, but wait\n"} {
		listed, err := s.try(s.on.AdminToken(), answer, "session", "terminate", w.id)
		s.wantRefusal(err, "[y/N]", "no session was terminated")
		s.wantText("the list", listed, "desk-{id}", "ByHand", unhandled, "Task-{id}", "the process is aborted", careful, "onAbort: Undo")
	}
	s.run("session", "terminate", w.id, "--dry-run", "--yes")
	_, err := s.try(s.on.AdminToken(), "", "session", "terminate", w.id, "nobody", "--yes")
	s.wantRefusal(err, "nobody")
	w.wantState(protocol.Active)

	printed, err := s.try(s.on.AdminToken(), " Y\r\n", "session", "terminate", w.id, "-o", "json")
	must(t, err)
	if managed := decode[protocol.Managed](t, printed); managed.DryRun || len(managed.Activities) != 2 {
		t.Errorf("terminate answered %+v, want two aborted activities", managed)
	}
	w.awaitEvent(protocol.SessionTerminated, protocol.Terminated)
	s.wantConflict("a reopen", w.reopen(false))
	await(t, "the session to leave the list", func() bool { return !strings.Contains(s.run("session", "list"), w.id) })
	s.wantText("the reason", s.awaitProcess(unhandled, protocol.Aborted).Reason, "terminated")

	successor := s.newWorker()
	s.wantText("the next task", successor.take(careful, "").Task, "Undo it")
	successor.take(offered, "")
	s.wantText("the answer to --yes", s.run("session", "terminate", successor.id, "--yes"), "1 session terminated", offered)
}

func TestAgentIsManagedByItsServersName(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(restarting.yaml() + "---\nkind: ProcessDefinition\nname: Bounce-{id}\nserver: web-{id}\nscript: toy {toy}/restart\n")
	agent := s.startAgent(s.token("--server", "web-{id}"))
	s.awaitRow([]string{"session", "list", "--server", "web-{id}"}, "server web-{id}", "ACTIVE")

	s.run("session", "suspend", "--server", "web-{id}")
	id := s.start("Bounce-{id}")
	s.toy.awaitChecks(t, 3)
	s.toy.wantRestarts(t, 0)

	s.run("session", "release", "--server", "web-{id}")
	s.awaitProcess(id, protocol.Completed)
	s.toy.wantRestarts(t, 1)

	s.run("session", "terminate", "--server", "web-{id}", "--yes")
	status := exitStatus(agent.wait())
	if status <= 0 {
		t.Errorf("the terminated agent ended with %d, want a status of failure", status)
	}
}
