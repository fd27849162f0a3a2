//go:build linux

package e2e

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"rouse/shared/protocol"
)

// The timeouts that end such clients are tested on a fake clock, in infra/standalone.
func TestLimitsHoldAgainstACrowd(t *testing.T) {
	t.Parallel()
	s := newCappedEngine(t)
	alerts := target{"/v1/alerts", s.source}
	for range 100 {
		for _, start := range []string{
			"",
			"POST /v1/alerts HTTP/1.1\r\nCookie: " + strings.Repeat("a", 30_000),
			alerts.head(length(1000)) + "{",
			target{path: "/v2/enqueue"}.head(length(60_000)) + strings.Repeat(" ", 59_000),
		} {
			_, err := io.WriteString(s.dial(), start)
			must(t, err)
		}
	}
	for range 10 {
		neverReads := s.dial()
		must(t, neverReads.SetReadBuffer(1024))
		_, err := io.WriteString(neverReads, strings.Repeat("GET /openapi.json HTTP/1.1\r\nHost: rouse\r\n\r\n", 200))
		must(t, err)
	}
	s.page("among slow clients")

	// Together these would pass the cap. Each keeps back its last byte, so those that
	// find room stay in it, and all others must be turned away.
	almost := strings.Repeat(" ", protocol.MaxBodyBytes-1)
	const count, inRoom = 256, 4
	targets := []target{alerts, {path: "/v2/enqueue"}, {"/v1/webhooks/alertmanager", s.source}, {path: "/signin/token"}}
	answers := make(chan string, count)
	var leave []func() error
	for i := range count {
		conn := s.dial()
		must(t, conn.SetWriteBuffer(16<<10))
		leave = append(leave, conn.Close)
		go func() {
			_, answer, _ := exchange(conn, targets[i%len(targets)].head(length(protocol.MaxBodyBytes)), almost)
			answers <- answer
		}()
	}
	s.page("among large bodies")
	for range count - inRoom {
		answer := <-answers
		if !strings.Contains(answer, "many large requests are in hand") {
			t.Fatalf("a large body was answered %.300q", answer)
		}
	}
	s.page("with the room full")
	for _, hangUp := range leave {
		must(t, hangUp())
	}

	large := s.expand(`{"source": "Ops-{id}", "summary": "large"}`) + strings.Repeat(" ", mebibyte)
	await(t, "room for a large body", func() bool {
		status, _, _ := exchange(s.dial(), alerts.head(length(len(large))), large)
		return status == http.StatusOK
	})
}

func TestLimitsHoldWithFewOpenFiles(t *testing.T) {
	t.Parallel()
	b, err := newBinary(t.TempDir())
	must(t, err)
	b.serveAs(t, command("sh", nil, append([]string{"-c", `ulimit -n 256 && exec "$0" "$@"`, rouse}, b.serveArgs()...)...))
	s := &cappedEngine{fixture: newFixture(t, b), binary: b}
	s.apply(oneStage)
	// Each is answered, and then stays for longer than the test's timeout.
	for range 300 {
		status, _, err := exchange(s.dial(), "GET /v1/whoami HTTP/1.1\r\nHost: rouse\r\n\r\n")
		if status != http.StatusUnauthorized {
			t.Fatalf("a new client was answered %d, %v", status, err)
		}
	}
	s.page("among idle clients")
}

func TestLimitsHoldAgainstManyCostlyApplies(t *testing.T) {
	t.Parallel()
	s := newCappedEngine(t)
	// This is a small body, and its YAML takes hundreds of times its size to read.
	dense := asJSON(t, protocol.ApplyRequest{Files: []protocol.File{{Name: "dense", Content: "[" + strings.Repeat("a:,", 21_000) + "]"}}})
	count := 40
	if underRaceDetector() {
		count = 10 // Each takes several times the time and the memory.
	}
	var all sync.WaitGroup
	for range count {
		all.Go(func() {
			s.post(target{"/v1/catalog/apply", s.secret}, dense, http.StatusUnprocessableEntity, "5000 entries")
		})
	}
	s.page("among applies")
	all.Wait()
}
