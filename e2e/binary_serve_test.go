package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"

	"rouse/shared/protocol"
)

func TestAcceptedAlertsCarryOnAfterAKill(t *testing.T) {
	t.Parallel()
	b := ownBinary(t)
	s := newFixture(t, b)
	s.apply(threeStages)
	b.down.Store(true)

	const alerts = 30
	var raises errgroup.Group
	for i := range alerts {
		raises.Go(func() error {
			_, err := s.api.Raise(t.Context(), protocol.RaiseRequest{Source: s.expand("Ops-{id}"), Summary: fmt.Sprintf("fire %02d", i)})
			return err
		})
	}
	must(t, raises.Wait())
	b.engine.kill()

	b.down.Store(false)
	must(t, b.serve())
	for i := range alerts {
		for _, person := range []string{"duty", "backup", "manager"} {
			s.awaitMail(person, fmt.Sprintf("fire %02d", i))
		}
	}
}

func TestAcknowledgedFailureOutlastsTheEnginesRestart(t *testing.T) {
	t.Parallel()
	b := ownBinary(t)
	newFixture(t, b).restartDuringAcknowledgedFailure(func(agent *process) {
		agent.kill()
		b.engine.kill()
		must(t, b.serve())
	})
}

func TestAgentRidesOutTheEnginesRestart(t *testing.T) {
	t.Parallel()
	b := ownBinary(t)
	s := newFixture(t, b)
	s.watch(restarting)
	s.toy.awaitChecks(t, 1)

	must(t, b.engine.stop(syscall.SIGTERM))
	s.toy.down.Store(true)
	s.toy.awaitChecks(t, 3)
	must(t, b.serve())
	s.awaitCheckAlert("RESOLVED")
	s.toy.wantRestarts(t, 1)
	s.wantMails("duty", "", 0)
}

// beginRaise returns once the engine is waiting for the body of a raise.
// finish sends it, and returns the answer's status.
func beginRaise(t *testing.T, b *binary, body string) (finish func() int) {
	t.Helper()
	conn, err := net.Dial("tcp", b.address)
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	answers := bufio.NewReader(conn)
	send := func(part string) int {
		_, err := io.WriteString(conn, part)
		must(t, err)
		response, err := http.ReadResponse(answers, nil)
		must(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}
	const head = "POST /v1/alerts HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\nExpect: 100-continue\r\n\r\n"
	status := send(fmt.Sprintf(head, b.address, b.AdminToken(), len(body)))
	if status != http.StatusContinue {
		t.Fatalf("the engine answered %d before the body", status)
	}
	return func() int { return send(body) }
}

func awaitClosed(t *testing.T, address string) {
	t.Helper()
	await(t, address+" to close", func() bool {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			conn.Close()
		}
		return err != nil
	})
}

// beginDrain sends SIGTERM, and returns once the engine takes no new connections.
func beginDrain(t *testing.T, b *binary) {
	t.Helper()
	must(t, b.engine.cmd.Process.Signal(syscall.SIGTERM))
	awaitClosed(t, b.address)
}

func TestSIGTERMFinishesTheRequestAndTheMailInHand(t *testing.T) {
	t.Parallel()
	b := ownBinary(t)
	s := newFixture(t, b)
	s.apply(oneStage)
	b.gate.Lock()
	openGate := sync.OnceFunc(b.gate.Unlock)
	defer openGate()
	inFlight := s.raise("in flight")
	s.awaitMail("duty", "in flight")
	finish := beginRaise(t, b, s.expand(`{"source": "Ops-{id}", "summary": "at the last moment"}`))

	beginDrain(t, b)
	status := finish()
	if status/100 != 2 {
		t.Errorf("the request in hand was answered %d", status)
	}
	openGate()
	must(t, b.engine.wait())

	must(t, b.serve())
	s.awaitMail("duty", "at the last moment")
	s.wantText("the alert", s.run("alert", "show", inFlight.ID), "Mailed duty-{id}")
	s.wantMails("duty", "in flight", 1)
}

func TestSecondSignalEndsTheEngineAtOnce(t *testing.T) {
	t.Parallel()
	b := ownBinary(t)
	beginRaise(t, b, "{}")
	beginDrain(t, b)
	wantText(t, "the engine's end", fmt.Sprint(b.engine.stop(syscall.SIGTERM)), "signal: terminated")
}

func TestDataFolderIsPrivateAndLocked(t *testing.T) {
	t.Parallel()
	b := ownBinary(t)
	s := newFixture(t, b)
	s.apply(oneStage)
	token := s.token("--source", "Ops-{id}")

	for _, path := range []string{b.dataDir, filepath.Join(b.dataDir, "admin.token")} {
		info, err := os.Stat(path)
		must(t, err)
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %s", path, info.Mode())
		}
	}
	files, err := filepath.Glob(filepath.Join(b.dataDir, "*"))
	must(t, err)
	for _, file := range files {
		content, err := os.ReadFile(file)
		must(t, err)
		if strings.Contains(string(content), token) {
			t.Errorf("%s holds a token in the clear", file)
		}
	}

	second := *b
	second.address = "127.0.0.1:0"
	secondEngine := background(t, command(rouse, nil, second.serveArgs()...))
	status := exitStatus(secondEngine.wait())
	if status != 1 {
		t.Errorf("a second engine on the folder ended with %d, want 1", status)
	}
	wantText(t, "its refusal", secondEngine.said(), b.dataDir, "in use")
	open(t, http.MethodGet, b.URL()+"/healthz")
}

func TestTakenPortLeavesNoDataFolder(t *testing.T) {
	t.Parallel()
	second := *ownBinary(t)
	second.dataDir = filepath.Join(t.TempDir(), "data")
	secondEngine := background(t, command(rouse, nil, second.serveArgs()...))
	status := exitStatus(secondEngine.wait())
	if status != 1 {
		t.Errorf("a second engine on the port ended with %d, want 1", status)
	}
	wantText(t, "its refusal", secondEngine.said(), second.address, "in use")
	if _, err := os.Stat(second.dataDir); err == nil {
		t.Error("it left a data folder behind")
	}
}
