//go:build linux

package limits

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"rouse/shared/protocol"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

// The timeouts that end such clients are tested on a fake clock, in infra/standalone.
func TestLimitsHoldAgainstACrowd(t *testing.T) {
	t.Parallel()
	e := newCappedEngine(t)
	alerts := target{"/v1/alerts", e.source}
	for range 100 {
		for _, start := range []string{
			"",
			"POST /v1/alerts HTTP/1.1\r\nCookie: " + strings.Repeat("a", 30_000),
			alerts.head(length(1000)) + "{",
			target{path: "/v2/enqueue"}.head(length(60_000)) + strings.Repeat(" ", 59_000),
		} {
			_, err := io.WriteString(e.dial(), start)
			testutil.Must(t, err)
		}
	}
	for range 10 {
		neverReads := e.dial()
		testutil.Must(t, neverReads.SetReadBuffer(1024))
		_, err := io.WriteString(neverReads, strings.Repeat("GET /openapi.json HTTP/1.1\r\nHost: rouse\r\n\r\n", 200))
		testutil.Must(t, err)
	}
	e.page("among slow clients")

	// Together these would pass the cap. Each keeps back its last byte, so those that
	// find room stay in it, and all others must be turned away.
	almost := strings.Repeat(" ", protocol.MaxBodyBytes-1)
	const count, inRoom = 256, 4
	targets := []target{alerts, {path: "/v2/enqueue"}, {"/v1/webhooks/alertmanager", e.source}, {path: "/signin/token"}}
	answers := make(chan string, count)
	var leave []func() error
	for i := range count {
		conn := e.dial()
		testutil.Must(t, conn.SetWriteBuffer(16<<10))
		leave = append(leave, conn.Close)
		go func() {
			_, answer, _ := exchange(conn, targets[i%len(targets)].head(length(protocol.MaxBodyBytes)), almost)
			answers <- answer
		}()
	}
	e.page("among large bodies")
	for range count - inRoom {
		answer := <-answers
		if !strings.Contains(answer, "many large requests are in progress") {
			t.Fatalf("a large body was answered %.300q", answer)
		}
	}
	e.page("with the room full")
	for _, hangUp := range leave {
		testutil.Must(t, hangUp())
	}

	large := e.Expand(`{"source": "Ops-{id}", "summary": "large"}`) + strings.Repeat(" ", mebibyte)
	testutil.Await(t, "room for a large body", func() bool {
		status, _, _ := exchange(e.dial(), alerts.head(length(len(large))), large)
		return status == http.StatusOK
	})
}

func TestLimitsHoldWithFewOpenFiles(t *testing.T) {
	t.Parallel()
	b := deploy.PrepareBinary(t)
	b.ServeAs(t, program.Command("sh", nil, append([]string{"-c", `ulimit -n 256 && exec "$0" "$@"`, program.Path}, b.ServeArgs()...)...))
	e := &cappedEngine{Fixture: fixture.New(t, b), Binary: b}
	e.Apply(fixture.OneStage)
	// Each is answered, and then stays for longer than the test's timeout.
	for range 300 {
		status, _, err := exchange(e.dial(), "GET /v1/whoami HTTP/1.1\r\nHost: rouse\r\n\r\n")
		if status != http.StatusUnauthorized {
			t.Fatalf("a new client was answered %d, %v", status, err)
		}
	}
	e.page("among idle clients")
}

func TestLimitsHoldAgainstManyCostlyApplies(t *testing.T) {
	t.Parallel()
	e := newCappedEngine(t)
	// This is a small body, and its YAML takes hundreds of times its size to read.
	dense := asJSON(t, protocol.ApplyRequest{Files: []protocol.File{{Name: "dense", Content: "[" + strings.Repeat("a:,", 21_000) + "]"}}})
	count := 40
	if program.HasRaceDetector() {
		count = 10 // Each takes several times the time and the memory.
	}
	var all sync.WaitGroup
	for range count {
		all.Go(func() {
			e.post(target{"/v1/catalog/apply", e.AdminToken()}, dense, http.StatusUnprocessableEntity, "5000 entries")
		})
	}
	e.page("among applies")
	all.Wait()
}
