package faults

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"rouse/client"
	"rouse/shared/protocol"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

// fillDisk fails the process's writes past so many bytes of any file. Unlike a
// small file system, that limit needs no privilege.
func fillDisk(t *testing.T, p *program.Process, bytes int64) (free func()) {
	t.Helper()
	pid := p.Cmd.Process.Pid
	var usual unix.Rlimit
	testutil.Must(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &usual))
	testutil.Must(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: uint64(bytes), Max: usual.Max}, nil))
	return func() { testutil.Must(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &usual, nil)) }
}

// raiseUntilRefused returns what was accepted before the first 503.
func raiseUntilRefused(f *fixture.Fixture) (accepted []protocol.Alert) {
	f.T.Helper()
	for i := range 1000 {
		raised, err := tryRaise(f, fmt.Sprintf("fire %03d", i))
		if client.Status(err) == http.StatusServiceUnavailable {
			return accepted
		}
		testutil.Must(f.T, err)
		accepted = append(accepted, raised)
	}
	f.T.Fatal("the disk never filled")
	return nil
}

func TestFaultFullDiskGives503AndRecovers(t *testing.T) {
	t.Parallel()
	b := deploy.StartBinary(t)
	f := fixture.New(t, b)
	f.Apply(twoStages)
	// The disk fills in the middle of a commit, with mail sent and not yet recorded.
	b.MailServer.Gate.Lock()
	openGate := sync.OnceFunc(b.MailServer.Gate.Unlock)
	defer openGate()
	first := f.Raise("in flight")
	f.AwaitMail("duty", "in flight")
	free := fillDisk(t, b.Engine, 600_000) // A few commits past where the log has got to.
	accepted := append(raiseUntilRefused(f), first)
	if status, _ := testutil.Visit(t, http.MethodGet, b.URL()+"/healthz"); status != http.StatusServiceUnavailable {
		t.Errorf("/healthz answers %d", status)
	}
	fillDisk(t, b.Engine, 0) // What is left might hold a smaller commit.
	openGate()

	_, raiseErr := tryRaise(f, "refused")
	_, ackErr := f.API.Acknowledge(t.Context(), first.ID)
	if client.Status(raiseErr) != http.StatusServiceUnavailable || client.Status(ackErr) != http.StatusServiceUnavailable {
		t.Errorf("want 503 twice; a raise got %v, and an acknowledgement %v", raiseErr, ackErr)
	}
	f.WantText("doctor", f.Doctor(), "rouse.db")
	testutil.Await(t, "the engine to try again and again", func() bool { return strings.Count(b.Engine.Output(), "will try again") >= 6 })
	f.WantMails("duty", "in flight", 1)

	free()
	testutil.Open(t, http.MethodGet, b.URL()+"/healthz")
	f.WantText("doctor", f.Doctor(), "takes writes")
	accepted = append(accepted, f.Raise("afterwards"))
	for _, a := range accepted {
		for _, person := range []string{"duty", "backup"} {
			f.AwaitTimeline(a.ID, "Mailed "+person)
			f.WantToldOnce(person, a.Summary)
		}
	}

	// Only a new process shows that the file, and not a cache, holds them.
	b.Engine.MustKill(t)
	testutil.Must(t, b.Serve())
	stored, err := f.API.Alerts(t.Context(), "OPEN", client.Paging{})
	testutil.Must(t, err)
	if len(stored.Items) != len(accepted) {
		t.Errorf("%d alerts were accepted, and %d are stored", len(accepted), len(stored.Items))
	}
}

func TestFaultAgentWithAFullDiskPagesAndRunsNoScript(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.StartBinary(t))
	agent, _, _ := f.WorkingAgent()
	free := fillDisk(t, agent, 0)
	f.Toy.Down.Store(true)
	f.WantText("the page", f.AwaitMail("duty", "").Text, "cannot write its journal")

	free()
	f.Toy.AwaitChecks(t, 2)
	f.Toy.WantRestarts(t, 0)
	f.AwaitProcess(f.StartProcess("Quick-{id}"), protocol.Completed)
	f.AwaitCheckAlert("RESOLVED")
}

func TestFaultAgentThatCannotJournalAnOutcomeRepeatsNoScript(t *testing.T) {
	t.Parallel()
	b := deploy.StartBinary(t)
	f := fixture.New(t, b)
	w := fixture.Restarting
	w.Script = "toy {toy}/restart; touch {dir}/running; while test -e {dir}/running; do sleep 0.1; done"
	w.Settle = "1s"
	f.Toy.BreakPermanently()
	agent, token := f.Watch(w)
	running := filepath.Join(f.Dir, "running")
	testutil.Await(t, "the script to start", func() bool {
		_, err := os.Stat(running)
		return err == nil
	})

	// The outcome reaches neither the journal nor the engine.
	fillDisk(t, agent, 0)
	b.Engine.MustKill(t)
	testutil.Must(t, os.Remove(running))
	_, err := agent.Expect("cannot write the journal")
	testutil.Must(t, err)
	agent.MustKill(t)

	testutil.Must(t, b.Serve())
	f.StartAgent(token)
	f.AwaitTimeline(f.AwaitCheckAlert("OPEN").ID, "went down while the script ran")
	f.Toy.AwaitChecks(t, 2)
	f.Toy.WantRestarts(t, 1)
}
