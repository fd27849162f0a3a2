package e2e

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
)

// fillDisk fails the process's writes past so many bytes of any file. Unlike a
// small file system, that limit needs no privilege.
func (p *process) fillDisk(t *testing.T, bytes int64) (free func()) {
	t.Helper()
	pid := p.cmd.Process.Pid
	var usual unix.Rlimit
	must(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &usual))
	must(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: uint64(bytes), Max: usual.Max}, nil))
	return func() { must(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &usual, nil)) }
}

// raiseUntilRefused returns what was accepted before the first 503.
func (s *fixture) raiseUntilRefused() (accepted []protocol.Alert) {
	s.t.Helper()
	for i := range 1000 {
		raised, err := s.tryRaise(fmt.Sprintf("fire %03d", i))
		if client.Status(err) == http.StatusServiceUnavailable {
			return accepted
		}
		must(s.t, err)
		accepted = append(accepted, raised)
	}
	s.t.Fatal("the disk never filled")
	return nil
}

func TestFaultFullDiskGives503AndRecovers(t *testing.T) {
	t.Parallel()
	b := ownBinary(t)
	s := newFixture(t, b)
	s.apply(twoStages)
	// The disk fills in the middle of a commit, with mail sent and not yet recorded.
	b.gate.Lock()
	openGate := sync.OnceFunc(b.gate.Unlock)
	defer openGate()
	first := s.raise("in flight")
	s.awaitMail("duty", "in flight")
	free := b.engine.fillDisk(t, 600_000) // A few commits past where the log has got to.
	accepted := append(s.raiseUntilRefused(), first)
	if status, _ := visit(t, http.MethodGet, b.URL()+"/healthz"); status != http.StatusServiceUnavailable {
		t.Errorf("/healthz answers %d", status)
	}
	b.engine.fillDisk(t, 0) // What is left might hold a smaller commit.
	openGate()

	_, raiseErr := s.tryRaise("refused")
	_, ackErr := s.api.Acknowledge(t.Context(), first.ID)
	if client.Status(raiseErr) != http.StatusServiceUnavailable || client.Status(ackErr) != http.StatusServiceUnavailable {
		t.Errorf("want 503 twice; a raise got %v, and an acknowledgement %v", raiseErr, ackErr)
	}
	s.wantText("doctor", s.doctorOutput(), "rouse.db")
	await(t, "the engine to try again and again", func() bool { return strings.Count(b.engine.said(), "will try again") >= 6 })
	s.wantMails("duty", "in flight", 1)

	free()
	open(t, http.MethodGet, b.URL()+"/healthz")
	s.wantText("doctor", s.doctorOutput(), "takes writes")
	accepted = append(accepted, s.raise("afterwards"))
	for _, a := range accepted {
		for _, person := range []string{"duty", "backup"} {
			s.awaitTimeline(a.ID, "Mailed "+person)
			s.wantMails(person, a.Summary, 1)
		}
	}

	// Only a new process shows that the file, and not a cache, holds them.
	b.engine.mustKill(t)
	must(t, b.serve())
	stored, err := s.api.Alerts(t.Context(), "OPEN", client.Paging{})
	must(t, err)
	if len(stored.Items) != len(accepted) {
		t.Errorf("%d alerts were accepted, and %d are stored", len(accepted), len(stored.Items))
	}
}

func TestFaultAgentWithAFullDiskPagesAndRunsNoScript(t *testing.T) {
	t.Parallel()
	s := newFixture(t, ownBinary(t))
	agent, _, _ := s.workingAgent()
	free := agent.fillDisk(t, 0)
	s.toy.down.Store(true)
	s.wantText("the page", s.awaitMail("duty", "").Text, "cannot write its journal")

	free()
	s.toy.awaitChecks(t, 2)
	s.toy.wantRestarts(t, 0)
	s.awaitByAPI(s.startByAPI("Quick-{id}"), protocol.Completed)
	s.awaitCheckAlert("RESOLVED")
}

func TestFaultAgentThatCannotJournalAnOutcomeRepeatsNoScript(t *testing.T) {
	t.Parallel()
	b := ownBinary(t)
	s := newFixture(t, b)
	w := restarting
	w.script = "toy {toy}/restart; touch {dir}/running; while test -e {dir}/running; do sleep 0.1; done"
	w.settle = "1s"
	s.toy.breakPermanently()
	agent, token := s.watch(w)
	running := filepath.Join(s.dir, "running")
	await(t, "the script to start", func() bool {
		_, err := os.Stat(running)
		return err == nil
	})

	// The outcome reaches neither the journal nor the engine.
	agent.fillDisk(t, 0)
	b.engine.mustKill(t)
	must(t, os.Remove(running))
	_, err := agent.expect("cannot write the journal")
	must(t, err)
	agent.mustKill(t)

	must(t, b.serve())
	s.startAgent(token)
	s.awaitTimeline(s.awaitCheckAlert("OPEN").ID, "went down while the script ran")
	s.toy.awaitChecks(t, 2)
	s.toy.wantRestarts(t, 1)
}
