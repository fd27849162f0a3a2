package binary

import (
	"syscall"
	"testing"

	"rouse/shared/protocol"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

func TestStandbyStopsRepairsAndStillPages(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.StartBinary(t))
	f.Apply(fixture.WorkerQueue)
	f.Watch(fixture.Restarting)
	w := f.NewWorker()
	f.Toy.AwaitChecks(t, 1)

	f.WantText("the answer", f.Run("engine", "standby"), "STANDBY", "rouse engine online")
	w.AwaitEvent(protocol.SessionSuspended, protocol.Suspended)
	f.AwaitRow([]string{"session", "list"}, "server web-{id}", "SUSPENDED", "standby")
	f.WantConflict("a reopen in STANDBY", w.Reopen(false))
	f.Toy.Down.Store(true)
	f.WantText("the page", f.AwaitMail("duty", "").Text, "STANDBY")
	f.Toy.WantRestarts(t, 0)

	f.WantText("the answer", f.Run("engine", "online"), "ONLINE")
	f.AwaitRow([]string{"session", "list"}, "server web-{id}", "ACTIVE")
	w.WantState(protocol.Suspended)
	testutil.Must(t, w.Reopen(false))
}

func TestWaitRidesOutTheEnginesRestart(t *testing.T) {
	t.Parallel()
	b := deploy.StartBinary(t)
	f := fixture.New(t, b)
	f.Apply(fixture.WorkerQueue)
	waiting, id := f.StartAndWait("Task-{id}")

	testutil.Must(t, b.Engine.Stop(syscall.SIGTERM))
	_, err := waiting.Expect("still waiting")
	testutil.Must(t, err)
	testutil.Must(t, b.Serve())
	w := f.NewWorker()
	testutil.Must(t, w.Complete(w.Take(id, ""), ""))
	testutil.Must(t, waiting.Wait())
}
