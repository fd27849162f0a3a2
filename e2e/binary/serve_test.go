package binary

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

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

func TestAcceptedAlertsCarryOnAfterAKill(t *testing.T) {
	t.Parallel()
	b := deploy.StartBinary(t)
	f := fixture.New(t, b)
	f.Apply(fixture.ThreeStages)
	b.MailServer.Down.Store(true)

	const alerts = 30
	var raises errgroup.Group
	for i := range alerts {
		raises.Go(func() error {
			_, err := f.API.Raise(t.Context(), protocol.RaiseRequest{Source: f.Expand("Ops-{id}"), Summary: fmt.Sprintf("fire %02d", i)})
			return err
		})
	}
	testutil.Must(t, raises.Wait())
	b.Engine.Kill()

	b.MailServer.Down.Store(false)
	testutil.Must(t, b.Serve())
	for i := range alerts {
		for _, person := range []string{"duty", "backup", "manager"} {
			summary := fmt.Sprintf("fire %02d", i)
			testutil.Await(t, person+" to be told of "+summary, func() bool { return f.TimesTold(person, summary) > 0 })
		}
	}
}

func TestAcknowledgedFailureOutlastsTheEnginesRestart(t *testing.T) {
	t.Parallel()
	b := deploy.StartBinary(t)
	fixture.New(t, b).RestartDuringAcknowledgedFailure(func(agent *program.Process) {
		agent.Kill()
		b.Engine.Kill()
		testutil.Must(t, b.Serve())
	})
}

func TestAgentRidesOutTheEnginesRestart(t *testing.T) {
	t.Parallel()
	b := deploy.StartBinary(t)
	f := fixture.New(t, b)
	f.Watch(fixture.Restarting)
	f.Toy.AwaitChecks(t, 1)

	testutil.Must(t, b.Engine.Stop(syscall.SIGTERM))
	f.Toy.Down.Store(true)
	f.Toy.AwaitChecks(t, 3)
	testutil.Must(t, b.Serve())
	f.AwaitCheckAlert("RESOLVED")
	f.Toy.WantRestarts(t, 1)
	f.WantMails("duty", "", 0)
}

// beginRaise returns once the engine is waiting for the body of a raise.
// finish sends it, and returns the answer's status.
func beginRaise(t *testing.T, b *deploy.Binary, body string) (finish func() int) {
	t.Helper()
	conn, err := net.Dial("tcp", b.Address)
	testutil.Must(t, err)
	t.Cleanup(func() { conn.Close() })
	answers := bufio.NewReader(conn)
	send := func(part string) int {
		_, err := io.WriteString(conn, part)
		testutil.Must(t, err)
		response, err := http.ReadResponse(answers, nil)
		testutil.Must(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}
	const head = "POST /v1/alerts HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\nExpect: 100-continue\r\n\r\n"
	status := send(fmt.Sprintf(head, b.Address, b.AdminToken(), len(body)))
	if status != http.StatusContinue {
		t.Fatalf("the engine answered %d before the body", status)
	}
	return func() int { return send(body) }
}

func awaitClosed(t *testing.T, address string) {
	t.Helper()
	testutil.Await(t, address+" to close", func() bool {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			conn.Close()
		}
		return err != nil
	})
}

// beginDrain sends SIGTERM, and returns once the engine takes no new connections.
func beginDrain(t *testing.T, b *deploy.Binary) {
	t.Helper()
	testutil.Must(t, b.Engine.Cmd.Process.Signal(syscall.SIGTERM))
	awaitClosed(t, b.Address)
}

func TestSIGTERMFinishesTheRequestAndTheMailInProgress(t *testing.T) {
	t.Parallel()
	b := deploy.StartBinary(t)
	f := fixture.New(t, b)
	f.Apply(fixture.OneStage)
	b.MailServer.Gate.Lock()
	openGate := sync.OnceFunc(b.MailServer.Gate.Unlock)
	defer openGate()
	inFlight := f.Raise("in flight")
	f.AwaitMail("duty", "in flight")
	finish := beginRaise(t, b, f.Expand(`{"source": "Ops-{id}", "summary": "at the last moment"}`))

	beginDrain(t, b)
	status := finish()
	if status/100 != 2 {
		t.Errorf("the request in hand was answered %d", status)
	}
	openGate()
	testutil.Must(t, b.Engine.Wait())

	testutil.Must(t, b.Serve())
	f.AwaitMail("duty", "at the last moment")
	f.WantText("the alert", f.Run("alert", "show", inFlight.ID), "Mailed duty-{id}")
	f.WantMails("duty", "in flight", 1)
}

func TestSecondSignalEndsTheEngineAtOnce(t *testing.T) {
	t.Parallel()
	b := deploy.StartBinary(t)
	beginRaise(t, b, "{}")
	beginDrain(t, b)
	testutil.WantText(t, "the engine's end", fmt.Sprint(b.Engine.Stop(syscall.SIGTERM)), "signal: terminated")
}

func TestDataFolderIsPrivateAndLocked(t *testing.T) {
	t.Parallel()
	b := deploy.StartBinary(t)
	f := fixture.New(t, b)
	f.Apply(fixture.OneStage)
	token := f.CreateToken("--source", "Ops-{id}")

	for _, path := range []string{b.DataDir, filepath.Join(b.DataDir, "admin.token")} {
		info, err := os.Stat(path)
		testutil.Must(t, err)
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %s", path, info.Mode())
		}
	}
	files, err := filepath.Glob(filepath.Join(b.DataDir, "*"))
	testutil.Must(t, err)
	for _, file := range files {
		content, err := os.ReadFile(file)
		testutil.Must(t, err)
		if strings.Contains(string(content), token) {
			t.Errorf("%s holds a token in the clear", file)
		}
	}

	second := *b
	second.Address = "127.0.0.1:0"
	secondEngine := program.Background(t, program.Command(program.Path, nil, second.ServeArgs()...))
	status := program.ExitStatus(secondEngine.Wait())
	if status != 1 {
		t.Errorf("a second engine on the folder ended with %d, want 1", status)
	}
	testutil.WantText(t, "its refusal", secondEngine.Output(), b.DataDir, "in use")
	testutil.Open(t, http.MethodGet, b.URL()+"/healthz")
}

func TestTakenPortLeavesNoDataFolder(t *testing.T) {
	t.Parallel()
	second := *deploy.StartBinary(t)
	second.DataDir = filepath.Join(t.TempDir(), "data")
	secondEngine := program.Background(t, program.Command(program.Path, nil, second.ServeArgs()...))
	status := program.ExitStatus(secondEngine.Wait())
	if status != 1 {
		t.Errorf("a second engine on the port ended with %d, want 1", status)
	}
	testutil.WantText(t, "its refusal", secondEngine.Output(), second.Address, "in use")
	if _, err := os.Stat(second.DataDir); err == nil {
		t.Error("it left a data folder behind")
	}
}
