package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"rouse/shared/protocol"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

func TestReactionHealsAndNobodyIsPaged(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	w := fixture.Restarting
	w.Script = "env > {dir}/env; " + w.Script
	_, token := f.Watch(w)
	f.Toy.AwaitChecks(t, 1)
	f.WantText("the sessions", f.Run("session", "list"), "server web-{id}", "ACTIVE")

	f.Toy.Down.Store(true)
	alert := f.AwaitCheckAlert("RESOLVED")
	f.Toy.AwaitChecks(t, 2)
	f.Toy.WantRestarts(t, 1)
	f.WantMails("duty", "", 0)
	f.WantText("the alert", f.Run("alert", "show", alert.ID), "no workers are left", "started 4 workers")
	f.WantText("the process", f.Run("process", "show", alert.Process), "COMPLETED", "started 4 workers")
	f.WantText("the processes", f.Run("process", "list"), alert.Process)

	env, err := os.ReadFile(filepath.Join(f.Dir, "env"))
	testutil.Must(t, err)
	f.WantText("the reaction's environment", "\n"+string(env),
		"\nAddress=owner@example.com\n", "\nData=main; $(false) \"quoted\"\n", "\nMessage=The shop is not answering\n",
		"\nSourceObject=web-{id}\n", "\nSourceObjectType=ProcessServer\n", "\nSourceObjectUniqueId=")
	if strings.Contains(string(env), token) {
		t.Error("the reaction was given the agent's token")
	}
}

func TestFailedReactionPagesWithItsOutput(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Toy.BreakPermanently()
	f.Watch(fixture.Restarting)

	page := f.AwaitMail("duty", "")
	f.WantText("the text", page.Text, "web-{id}", "no workers are left", "Restart-{id}", "the disk is full")
	f.WantText("the HTML", page.HTML, "no workers are left", "the disk is full")
	f.AwaitCheckAlert("OPEN")
	f.Toy.AwaitChecks(t, 2)

	f.Toy.Down.Store(false)
	f.AwaitCheckAlert("RESOLVED")
	f.AwaitMail("duty", "RESOLVED")
	f.WantMails("duty", "", 2)
	f.Toy.WantRestarts(t, 1)
}

func TestReactionThatOnlyClaimsSuccessPages(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	w := fixture.Restarting
	w.Script, w.Settle = "echo all is well", "2s"
	f.Toy.Down.Store(true)
	f.Watch(w)

	f.WantText("the page", f.AwaitMail("duty", "").Text, "all is well", "no workers are left")
	f.AwaitCheckAlert("OPEN")
}

func TestBrokenCheckPagesAndRunsNoReaction(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	w := fixture.Restarting
	w.Check += "; no-such-program"
	f.Watch(w)

	f.WantText("the page", f.AwaitMail("duty", "").Text, "broken", "no-such-program")
	f.Toy.AwaitChecks(t, 2)
	f.Toy.WantRestarts(t, 0)

	// The agent follows the corrected definition.
	f.Apply(fixture.Restarting.YAML())
	f.AwaitCheckAlert("RESOLVED")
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
			f := fixture.New(t, deploy.Shared(t))
			w := fixture.Restarting
			w.Script, w.Timeout = "echo trying; "+script, "3s"
			f.Toy.Down.Store(true)
			f.Watch(w)

			f.WantText("the page", f.AwaitMail("duty", "").Text, "timed out", "trying")
			testutil.Await(t, "the script's children to end", func() bool {
				return f.Toy.Hung.Load() > 0 && f.Toy.Released.Load() == f.Toy.Hung.Load()
			})
		})
	}
}

func TestAgentKilledInAScriptEndsItOnTimeAndNeverRunsItAgain(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	w := fixture.Restarting
	w.Script, w.Timeout = w.Script+"; toy {toy}/hang", "10s"
	f.Toy.BreakPermanently()
	agent, token := f.Watch(w)
	testutil.Await(t, "the script to start", func() bool { return f.Toy.Hung.Load() == 1 })
	testutil.Await(t, "the agent to note the script's process", func() bool {
		traces, _ := filepath.Glob(filepath.Join(f.Dir, "agent", "*.pid"))
		return len(traces) == 1
	})

	agent.Kill()
	f.StartAgent(token)
	f.WantText("the page", f.AwaitMail("duty", "").Text, "timed out")
	testutil.Await(t, "the script to end", func() bool { return f.Toy.Released.Load() == 1 })
	f.Toy.AwaitChecks(t, 3)
	f.Toy.WantRestarts(t, 1)
	if process := testutil.Decode[protocol.Process](t, f.Run("process", "show", f.AwaitCheckAlert("OPEN").Process, "-o", "json")); process.State != "ABORTED" {
		t.Errorf("the process is %s, want ABORTED", process.State)
	}
}

func TestAcknowledgedFailureOutlastsTheAgentsRestart(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.RestartDuringAcknowledgedFailure(func(agent *program.Process) { testutil.Must(t, agent.Stop(syscall.SIGTERM)) })
}

func TestRemoteSystemStartsAReactionOnce(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(`
kind: ProcessDefinition
name: Remote-{id}
reactionType: Any
server: web-{id}
parameters: [{name: Cluster, default: main}]
script: toy {toy}/restart; echo "$Message in $Cluster"
---` + fixture.Restarting.YAML())
	f.Watch(fixture.Restarting)

	request := protocol.ReactionRequest{Message: "stuck", Parameters: map[string]string{"Cluster": "eu; exit 3"}, Key: "ticket-7"}
	first, err := f.API.React(t.Context(), f.Expand("Remote-{id}"), request)
	testutil.Must(t, err)
	testutil.Await(t, "the process to complete", func() bool {
		process, err := f.API.Process(t.Context(), first.ID)
		return err == nil && process.State == "COMPLETED"
	})
	f.WantText("the process", f.Run("process", "show", first.ID), "stuck in eu; exit 3")

	again, err := f.API.React(t.Context(), f.Expand("Remote-{id}"), request)
	testutil.Must(t, err)
	if again.ID != first.ID {
		t.Errorf("the repeated key started process %s beside %s", again.ID, first.ID)
	}
	_, err = f.API.React(t.Context(), f.Expand("Restart-{id}"), protocol.ReactionRequest{})
	testutil.WantText(t, "the answer to calling a reaction of type Check", fmt.Sprint(err), "Any")
	f.Toy.AwaitChecks(t, 2)
	f.Toy.WantRestarts(t, 1)
}
