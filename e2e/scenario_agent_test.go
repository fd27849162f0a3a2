package e2e

import (
	"testing"

	"rouse/shared/protocol"
)

// manualScripts are scripts to run by hand on web-{id}.
const manualScripts = `
kind: ProcessDefinition
name: Quick-{id}
server: web-{id}
script: toy {toy}/restart
---
kind: ProcessDefinition
name: Endless-{id}
server: web-{id}
script: toy {toy}/hang
`

// workingAgent starts an agent with a passing check, and returns its session.
func (s *fixture) workingAgent() (agent *process, token string, session protocol.ManageRequest) {
	s.t.Helper()
	agent, token = s.watch(restarting)
	s.apply(manualScripts)
	id, err := agent.expect(`opened a session.* session=(\w+)`)
	must(s.t, err)
	s.toy.awaitChecks(s.t, 1)
	return agent, token, protocol.ManageRequest{IDs: []string{id}}
}

func (s *fixture) startByAPI(definition string) (process string) {
	s.t.Helper()
	started, err := s.api.Run(s.t.Context(), protocol.RunRequest{Definition: s.expand(definition)})
	must(s.t, err)
	return started.ID
}

func (s *fixture) awaitByAPI(id, state string) {
	s.t.Helper()
	await(s.t, "the process to be "+state, func() bool {
		process, err := s.api.Process(s.t.Context(), id)
		return err == nil && process.State == state
	})
}

func (s *fixture) startEndlessScript() (process string) {
	s.t.Helper()
	process = s.startByAPI("Endless-{id}")
	await(s.t, "the script to start", func() bool { return s.toy.hung.Load() == 1 })
	return process
}

func TestSuspendedAgentPagesAndWorksAgainWhenReleased(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	agent, _, session := s.workingAgent()
	_, err := s.api.SuspendSessions(t.Context(), session)
	must(t, err)
	_, err = agent.expect(`the session is suspended.* by=manager`)
	must(t, err)

	// An unrunnable check needs no reaction to give up first.
	broken := restarting
	broken.check += "; no-such-program"
	s.apply(broken.yaml())
	process := s.startByAPI("Quick-{id}")
	s.wantText("the page", s.awaitMail("duty", "").Text, "no-such-program")
	s.toy.awaitChecks(t, 2)
	s.toy.wantRestarts(t, 0)

	_, err = s.api.ReleaseSessions(t.Context(), session)
	must(t, err)
	s.awaitByAPI(process, protocol.Completed)
	s.toy.wantRestarts(t, 1)
}

func TestAbortingAProcessStopsItsScript(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.workingAgent()
	_, err := s.api.AbortProcess(t.Context(), s.startEndlessScript())
	must(t, err)
	await(t, "the script to end", func() bool { return s.toy.released.Load() == 1 })
	s.awaitByAPI(s.startByAPI("Quick-{id}"), protocol.Completed)
}

func TestTerminatedAgentStopsItsScriptsAndExitsWith78(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	agent, token, session := s.workingAgent()
	process := s.startEndlessScript()

	_, err := s.api.TerminateSessions(t.Context(), session)
	must(t, err)
	status := exitStatus(agent.wait())
	if status != 78 {
		t.Errorf("the agent exited with status %d, want 78", status)
	}
	s.wantText("the agent's output", agent.said(), "session was terminated")
	await(t, "the script to end", func() bool { return s.toy.released.Load() == 1 })
	s.awaitByAPI(process, protocol.Aborted)

	s.startAgent(token)
	s.awaitByAPI(s.startByAPI("Quick-{id}"), protocol.Completed)
}
