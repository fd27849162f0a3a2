//go:build linux

package limits

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/mailserver"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

const mebibyte = 1 << 20

// memoryCap is in MiB. The race detector keeps a shadow of all memory.
func memoryCap() int {
	if program.HasRaceDetector() {
		return 2048
	}
	return 512
}

// capped prepares rouse under RLIMIT_DATA, so that it dies if it asks for more.
func capped(mebibytes int, args ...string) *exec.Cmd {
	script := fmt.Sprintf(`ulimit -d %d && exec "$0" "$@"`, mebibytes<<10)
	return program.Command("sh", []string{"GOMAXPROCS=2"}, append([]string{"-c", script, program.Path}, args...)...)
}

// A cappedEngine is a fixture on an engine with limited memory, with a credential for each kind of route.
type cappedEngine struct {
	*fixture.Fixture
	*deploy.Binary
	source, ping, link string
}

func newCappedEngine(t *testing.T) *cappedEngine {
	b := deploy.PrepareBinary(t)
	b.ServeAs(t, capped(memoryCap(), b.ServeArgs()...))
	e := &cappedEngine{Fixture: fixture.New(t, b), Binary: b}
	e.Apply(fixture.OneStage + "---\nkind: Heartbeat\nname: Job\nsource: Ops-{id}\nevery: 1d\n")
	e.source = e.CreateToken("--source", "Ops-{id}")
	e.ping = strings.TrimPrefix(testutil.Decode[struct{ PingURL string }](t, e.Run("get", "heartbeat", "Job", "-o", "json")).PingURL, b.URL())
	e.link = strings.TrimPrefix(fixture.LinkIn(t, e.page("the first alert")), b.URL())
	return e
}

// page shows that an ordinary alert gets through.
func (e *cappedEngine) page(summary string) mailserver.Mail {
	e.T.Helper()
	e.Raise(summary)
	return e.AwaitMail("duty", summary)
}

func (e *cappedEngine) dial() *net.TCPConn {
	e.T.Helper()
	conn, err := net.Dial("tcp", e.Address)
	testutil.Must(e.T, err)
	e.T.Cleanup(func() { conn.Close() })
	testutil.Must(e.T, conn.SetDeadline(time.Now().Add(testutil.Timeout)))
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
func (e *cappedEngine) want(status int, words string, parts ...string) string {
	e.T.Helper()
	conn := e.dial()
	defer conn.Close()
	got, body, err := exchange(conn, parts...)
	if err != nil || got != status || !strings.Contains(body, words) {
		e.T.Errorf("%.200q\nwas answered %d %.300q, %v; want %d and %q", parts[0], got, body, err, status, words)
	}
	return body
}

func (e *cappedEngine) post(to target, body string, status int, words string) string {
	e.T.Helper()
	return e.want(status, words, to.head(length(len(body))), body)
}
