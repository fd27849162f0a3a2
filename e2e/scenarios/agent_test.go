package scenarios

import (
	"testing"

	"rouse/shared/protocol"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

func startEndlessScript(f *fixture.Fixture) (process string) {
	f.T.Helper()
	process = f.StartProcess("Endless-{id}")
	testutil.Await(f.T, "the script to start", func() bool { return f.Toy.Hung.Load() == 1 })
	return process
}

func TestSuspendedAgentPagesAndWorksAgainWhenReleased(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	agent, _, session := f.WorkingAgent()
	_, err := f.API.SuspendSessions(t.Context(), session)
	testutil.Must(t, err)
	_, err = agent.Expect(`the session is suspended.* by=manager`)
	testutil.Must(t, err)

	// An unrunnable check needs no reaction to give up first.
	broken := fixture.Restarting
	broken.Check += "; no-such-program"
	f.Apply(broken.YAML())
	process := f.StartProcess("Quick-{id}")
	f.WantText("the page", f.AwaitMail("duty", "").Text, "no-such-program")
	f.Toy.AwaitChecks(t, 2)
	f.Toy.WantRestarts(t, 0)

	_, err = f.API.ReleaseSessions(t.Context(), session)
	testutil.Must(t, err)
	f.AwaitProcess(process, protocol.Completed)
	f.Toy.WantRestarts(t, 1)
}

func TestAbortingAProcessStopsItsScript(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.WorkingAgent()
	_, err := f.API.AbortProcess(t.Context(), startEndlessScript(f))
	testutil.Must(t, err)
	testutil.Await(t, "the script to end", func() bool { return f.Toy.Released.Load() == 1 })
	f.AwaitProcess(f.StartProcess("Quick-{id}"), protocol.Completed)
}

func TestTerminatedAgentStopsItsScriptsAndExitsWith78(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	agent, token, session := f.WorkingAgent()
	process := startEndlessScript(f)

	_, err := f.API.TerminateSessions(t.Context(), session)
	testutil.Must(t, err)
	status := program.ExitStatus(agent.Wait())
	if status != 78 {
		t.Errorf("the agent exited with status %d, want 78", status)
	}
	f.WantText("the agent's output", agent.Output(), "session was terminated")
	testutil.Await(t, "the script to end", func() bool { return f.Toy.Released.Load() == 1 })
	f.AwaitProcess(process, protocol.Aborted)

	f.StartAgent(token)
	f.AwaitProcess(f.StartProcess("Quick-{id}"), protocol.Completed)
}
