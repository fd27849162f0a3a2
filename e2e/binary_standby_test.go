package e2e

import (
	"syscall"
	"testing"

	"rouse/shared/protocol"
)

func TestStandbyStopsRepairsAndStillPages(t *testing.T) {
	t.Parallel()
	s := newFixture(t, ownBinary(t))
	s.apply(workerQueue)
	s.watch(restarting)
	w := s.newWorker()
	s.toy.awaitChecks(t, 1)

	s.wantText("the answer", s.run("engine", "standby"), "STANDBY", "rouse engine online")
	w.awaitEvent(protocol.SessionSuspended, protocol.Suspended)
	s.awaitRow([]string{"session", "list"}, "server web-{id}", "SUSPENDED", "standby")
	s.wantConflict("a reopen in STANDBY", w.reopen(false))
	s.toy.down.Store(true)
	s.wantText("the page", s.awaitMail("duty", "").Text, "STANDBY")
	s.toy.wantRestarts(t, 0)

	s.wantText("the answer", s.run("engine", "online"), "ONLINE")
	s.awaitRow([]string{"session", "list"}, "server web-{id}", "ACTIVE")
	w.wantState(protocol.Suspended)
	must(t, w.reopen(false))
}

func TestWaitRidesOutTheEnginesRestart(t *testing.T) {
	t.Parallel()
	b := ownBinary(t)
	s := newFixture(t, b)
	s.apply(workerQueue)
	waiting, id := s.startAndWait("Task-{id}")

	must(t, b.engine.stop(syscall.SIGTERM))
	_, err := waiting.expect("still waiting")
	must(t, err)
	must(t, b.serve())
	w := s.newWorker()
	must(t, w.complete(w.take(id, ""), ""))
	must(t, waiting.wait())
}
