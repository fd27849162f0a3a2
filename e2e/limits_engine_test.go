//go:build linux

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"
)

const mebibyte = 1 << 20

func underRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// memoryCap is in MiB. The race detector keeps a shadow of all memory.
func memoryCap() int {
	if underRaceDetector() {
		return 2048
	}
	return 512
}

// capped prepares rouse under RLIMIT_DATA, so that it dies if it asks for more.
func capped(mebibytes int, args ...string) *exec.Cmd {
	script := fmt.Sprintf(`ulimit -d %d && exec "$0" "$@"`, mebibytes<<10)
	return command("sh", []string{"GOMAXPROCS=2"}, append([]string{"-c", script, rouse}, args...)...)
}

// serveAs starts a binary from a command that the test has changed.
func (b *binary) serveAs(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	t.Cleanup(func() { b.server.Close() })
	b.engine = background(t, cmd)
	address, err := b.engine.expect(`serving at http://(\S+)\n`)
	must(t, err)
	token, err := os.ReadFile(filepath.Join(b.dataDir, "admin.token"))
	must(t, err)
	b.address, b.secret = address, strings.TrimSpace(string(token))
}

// A cappedEngine is a fixture on an engine with limited memory, with a credential for each kind of route.
type cappedEngine struct {
	*fixture
	*binary
	source, ping, link string
}

func newCappedEngine(t *testing.T) *cappedEngine {
	b, err := newBinary(t.TempDir())
	must(t, err)
	b.serveAs(t, capped(memoryCap(), b.serveArgs()...))
	s := &cappedEngine{fixture: newFixture(t, b), binary: b}
	s.apply(oneStage + "---\nkind: Heartbeat\nname: Job\nsource: Ops-{id}\nevery: 1d\n")
	s.source = s.token("--source", "Ops-{id}")
	s.ping = strings.TrimPrefix(decode[struct{ PingURL string }](t, s.run("get", "heartbeat", "Job", "-o", "json")).PingURL, b.URL())
	s.link = strings.TrimPrefix(linkIn(t, s.page("the first alert")), b.URL())
	return s
}

// page shows that an ordinary alert gets through.
func (s *cappedEngine) page(summary string) mail {
	s.t.Helper()
	s.raise(summary)
	return s.awaitMail("duty", summary)
}

func (s *cappedEngine) dial() *net.TCPConn {
	s.t.Helper()
	conn, err := net.Dial("tcp", s.address)
	must(s.t, err)
	s.t.Cleanup(func() { conn.Close() })
	must(s.t, conn.SetDeadline(time.Now().Add(waitTimeout)))
	return conn.(*net.TCPConn)
}

// A target is a route, and the token that it is sent, if any.
type target struct{ path, token string }

// head is the start of a POST, to which framing adds a length or chunking.
func (to target) head(framing string) string {
	return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: rouse\r\nAuthorization: Bearer %s\r\nContent-Type: application/x-www-form-urlencoded\r\n%s\r\n\r\n", to.path, to.token, framing)
}

func length(bytes int) string { return fmt.Sprintf("Content-Length: %d", bytes) }

// exchange reads the answer while it writes, since a refusal comes before the
// request's end.
func exchange(conn net.Conn, parts ...string) (status int, body string, err error) {
	go func() {
		for _, part := range parts {
			for ; part != ""; part = part[min(len(part), 32<<10):] {
				if _, err := io.WriteString(conn, part[:min(len(part), 32<<10)]); err != nil {
					return
				}
			}
		}
	}()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(response.Body) // An answer that ends with the connection may end with a reset.
	return response.StatusCode, string(content), nil
}

// want sends a request in parts, and wants a status and some words in the answer.
func (s *cappedEngine) want(status int, words string, parts ...string) string {
	s.t.Helper()
	conn := s.dial()
	defer conn.Close()
	got, body, err := exchange(conn, parts...)
	if err != nil || got != status || !strings.Contains(body, words) {
		s.t.Errorf("%.200q\nwas answered %d %.300q, %v; want %d and %q", parts[0], got, body, err, status, words)
	}
	return body
}

func (s *cappedEngine) post(to target, body string, status int, words string) string {
	s.t.Helper()
	return s.want(status, words, to.head(length(len(body))), body)
}
