package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"rouse/shared/protocol"
)

// A watch is a server with one check of the toy service, whose failures page duty.
type watch struct {
	check, script   string
	settle, timeout string
}

// restarting is the watch that does what it should.
var restarting = watch{check: "toy {toy}/health", script: "toy {toy}/restart", settle: "1m", timeout: "1m"}

func (w watch) yaml() string {
	return fmt.Sprintf(`
kind: ProcessServer
name: web-{id}
checks:
  - name: shop
    command: %q
    every: 1s
    reaction: Restart-{id}
    settle: %s
    address: owner@example.com
    data: main; $(false) "quoted"
    message: The shop is not answering
---
kind: ProcessDefinition
name: Restart-{id}
reactionType: Check
script: %q
timeout: %s
---
kind: AlertSource
name: Checks-{id}
type: check
when: server == "web-{id}"
escalation: Duty-{id}
---
kind: AlertEscalation
name: Duty-{id}
address: duty-{id}@example.com
`, w.check, w.settle, w.script, w.timeout)
}

// watch applies w and starts its agent.
func (s *fixture) watch(w watch) (agent *process, token string) {
	s.t.Helper()
	s.apply(w.yaml())
	token = s.token("--server", "web-{id}")
	return s.startAgent(token), token
}

func TestReactionHealsAndNobodyIsPaged(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	w := restarting
	w.script = "env > {dir}/env; " + w.script
	_, token := s.watch(w)
	s.toy.awaitChecks(t, 1)
	s.wantText("the sessions", s.run("session", "list"), "server web-{id}", "ACTIVE")

	s.toy.down.Store(true)
	alert := s.awaitCheckAlert("RESOLVED")
	s.toy.awaitChecks(t, 2)
	s.toy.wantRestarts(t, 1)
	s.wantMails("duty", "", 0)
	s.wantText("the alert", s.run("alert", "show", alert.ID), "no workers are left", "started 4 workers")
	s.wantText("the process", s.run("process", "show", alert.Process), "COMPLETED", "started 4 workers")
	s.wantText("the processes", s.run("process", "list"), alert.Process)

	env, err := os.ReadFile(filepath.Join(s.dir, "env"))
	must(t, err)
	s.wantText("the reaction's environment", "\n"+string(env),
		"\nAddress=owner@example.com\n", "\nData=main; $(false) \"quoted\"\n", "\nMessage=The shop is not answering\n",
		"\nSourceObject=web-{id}\n", "\nSourceObjectType=ProcessServer\n", "\nSourceObjectUniqueId=")
	if strings.Contains(string(env), token) {
		t.Error("the reaction was given the agent's token")
	}
}

func TestFailedReactionPagesWithItsOutput(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.toy.breakPermanently()
	s.watch(restarting)

	page := s.awaitMail("duty", "")
	s.wantText("the text", page.Text, "web-{id}", "no workers are left", "Restart-{id}", "the disk is full")
	s.wantText("the HTML", page.HTML, "no workers are left", "the disk is full")
	s.awaitCheckAlert("OPEN")
	s.toy.awaitChecks(t, 2)

	s.toy.down.Store(false)
	s.awaitCheckAlert("RESOLVED")
	s.awaitMail("duty", "RESOLVED")
	s.wantMails("duty", "", 2)
	s.toy.wantRestarts(t, 1)
}

func TestReactionThatOnlyClaimsSuccessPages(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	w := restarting
	w.script, w.settle = "echo all is well", "2s"
	s.toy.down.Store(true)
	s.watch(w)

	s.wantText("the page", s.awaitMail("duty", "").Text, "all is well", "no workers are left")
	s.awaitCheckAlert("OPEN")
}

func TestBrokenCheckPagesAndRunsNoReaction(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	w := restarting
	w.check += "; no-such-program"
	s.watch(w)

	s.wantText("the page", s.awaitMail("duty", "").Text, "broken", "no-such-program")
	s.toy.awaitChecks(t, 2)
	s.toy.wantRestarts(t, 0)

	// The agent follows the corrected definition.
	s.apply(restarting.yaml())
	s.awaitCheckAlert("RESOLVED")
}

func TestReactionThatHangsIsEndedAndPages(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"pipeline":    "toy {toy}/hang | cat",
		"ignoresTERM": "trap '' TERM; while :; do toy {toy}/hang; done",
		"readsInput":  "read answer; toy {toy}/hang",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newFixture(t, shared)
			w := restarting
			w.script, w.timeout = "echo trying; "+script, "3s"
			s.toy.down.Store(true)
			s.watch(w)

			s.wantText("the page", s.awaitMail("duty", "").Text, "timed out", "trying")
			await(t, "the script's children to end", func() bool {
				return s.toy.hung.Load() > 0 && s.toy.released.Load() == s.toy.hung.Load()
			})
		})
	}
}

func TestAgentKilledInAScriptEndsItOnTimeAndNeverRunsItAgain(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	w := restarting
	w.script, w.timeout = w.script+"; toy {toy}/hang", "10s"
	s.toy.breakPermanently()
	agent, token := s.watch(w)
	await(t, "the script to start", func() bool { return s.toy.hung.Load() == 1 })
	await(t, "the agent to note the script's process", func() bool {
		traces, _ := filepath.Glob(filepath.Join(s.dir, "agent", "*.pid"))
		return len(traces) == 1
	})

	agent.kill()
	s.startAgent(token)
	s.wantText("the page", s.awaitMail("duty", "").Text, "timed out")
	await(t, "the script to end", func() bool { return s.toy.released.Load() == 1 })
	s.toy.awaitChecks(t, 3)
	s.toy.wantRestarts(t, 1)
	if process := decode[protocol.Process](t, s.run("process", "show", s.awaitCheckAlert("OPEN").Process, "-o", "json")); process.State != "ABORTED" {
		t.Errorf("the process is %s, want ABORTED", process.State)
	}
}

func TestAcknowledgedFailureOutlastsTheAgentsRestart(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.restartDuringAcknowledgedFailure(func(agent *process) { must(t, agent.stop(syscall.SIGTERM)) })
}

// restartDuringAcknowledgedFailure calls disrupt, which must end the agent, and
// wants the same alert, still acknowledged, and no second reaction.
func (s *fixture) restartDuringAcknowledgedFailure(disrupt func(agent *process)) {
	s.toy.breakPermanently()
	agent, token := s.watch(restarting)
	s.awaitMail("duty", "")
	id := s.awaitCheckAlert("OPEN").ID
	s.run("alert", "ack", id)

	disrupt(agent)
	s.startAgent(token)
	s.toy.awaitChecks(s.t, 4)
	if after := s.awaitCheckAlert("ACKNOWLEDGED"); after.ID != id {
		s.t.Errorf("the alert is now %s, want %s", after.ID, id)
	}
	s.toy.wantRestarts(s.t, 1)
	s.wantMails("duty", "", 1)

	s.toy.down.Store(false)
	s.awaitCheckAlert("RESOLVED")
}

func TestRemoteSystemStartsAReactionOnce(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(`
kind: ProcessDefinition
name: Remote-{id}
reactionType: Any
server: web-{id}
parameters: [{name: Cluster, default: main}]
script: toy {toy}/restart; echo "$Message in $Cluster"
---` + restarting.yaml())
	s.watch(restarting)

	request := protocol.ReactionRequest{Message: "stuck", Parameters: map[string]string{"Cluster": "eu; exit 3"}, Key: "ticket-7"}
	first, err := s.api.React(t.Context(), s.expand("Remote-{id}"), request)
	must(t, err)
	await(t, "the process to complete", func() bool {
		process, err := s.api.Process(t.Context(), first.ID)
		return err == nil && process.State == "COMPLETED"
	})
	s.wantText("the process", s.run("process", "show", first.ID), "stuck in eu; exit 3")

	again, err := s.api.React(t.Context(), s.expand("Remote-{id}"), request)
	must(t, err)
	if again.ID != first.ID {
		t.Errorf("the repeated key started process %s beside %s", again.ID, first.ID)
	}
	_, err = s.api.React(t.Context(), s.expand("Restart-{id}"), protocol.ReactionRequest{})
	wantText(t, "the answer to calling a reaction of type Check", fmt.Sprint(err), "Any")
	s.toy.awaitChecks(t, 2)
	s.toy.wantRestarts(t, 1)
}
