//go:build linux

package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"rouse/shared/protocol"
)

const secretive = `
kind: User
name: duty
email: duty-{id}@example.com
channels: [Hook, Phone, Gone]
roles: [operator]
---
{kind: Channel, name: Hook, secret: hook}
---
{kind: Channel, name: Phone, secret: phone}
---
{kind: Channel, name: Gone, secret: gone}
---
{kind: AlertEscalation, name: One, address: "user:duty"}
---
{kind: AlertSource, name: "Ops-{id}", escalation: One}
---
{kind: AlertSource, name: Checks, type: check, escalation: One}
---
{kind: Heartbeat, name: Job, source: "Ops-{id}", every: 1d}
---
kind: ProcessServer
name: web
checks: [{name: login, command: 'echo $PASSWORD; exit 1', failures: 1, reaction: Repair, secrets: {PASSWORD: db}}]
---
{kind: ProcessDefinition, name: Repair, reactionType: Check, script: 'echo $PASSWORD >&2; exit 1', secrets: {PASSWORD: db}}
`

// A passwordSession asks for a password, and turns it down while the server is down.
type passwordSession struct{ *mailSession }

func (passwordSession) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s passwordSession) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, _, _ string) error {
		if s.server.down.Load() {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func startPasswordServer(t *testing.T) *mailServer {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	m := &mailServer{url: "smtp://" + listener.Addr().String()}
	m.server = smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) {
		return passwordSession{&mailSession{server: m}}, nil
	}))
	m.server.AllowInsecureAuth = true
	go func() { _ = m.server.Serve(listener) }()
	return m
}

// A secretTracker uses each kind of credential, rightly and wrongly, and remembers it.
type secretTracker struct {
	*fixture
	*binary
	secrets []string
}

func (s *secretTracker) keep(secret string) string {
	s.secrets = append(s.secrets, secret)
	return secret
}

// follow uses a URL that is a credential, and near misses of it.
func (s *secretTracker) follow(link string) {
	s.t.Helper()
	name := strings.TrimSuffix(path.Base(link), ".ics")
	s.keep(name[len(name)-16 : len(name)-1])
	open(s.t, http.MethodGet, link)
	for _, method := range []string{http.MethodPost, http.MethodGet, http.MethodDelete} {
		for _, ending := range []string{"x", "/x", "//x", ""} {
			visit(s.t, method, link+ending)
		}
	}
}

func TestLogsHoldNoSecret(t *testing.T) {
	t.Parallel()
	// This service fails, and repeats all that it was sent.
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		http.Error(w, fmt.Sprint(r.URL, r.Header["Authorization"], string(body)), http.StatusInternalServerError)
	}))
	defer service.Close()
	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangsUp.Close()

	b := &binary{mailServer: startPasswordServer(t), dataDir: filepath.Join(t.TempDir(), "data"), address: "127.0.0.1:0"}
	b.down.Store(true)
	s := &secretTracker{binary: b}
	b.smtp = strings.Replace(b.url, "//", "//rouse:"+s.keep("smtp-password")+"@", 1)
	s.keep(base64.StdEncoding.EncodeToString([]byte("\x00rouse\x00smtp-password")))
	verbose := []string{"--log-level", "debug", "--log-format", "json"}
	b.serveAs(t, command(rouse, nil, append(append(b.serveArgs(), "--ping-url", hangsUp.URL+"/"+s.keep("outside-key")), verbose...)...))
	s.fixture = newFixture(t, b)
	s.keep(b.secret)
	for name, value := range map[string]string{
		"db": s.keep("db-password"), "hook": service.URL + "/" + s.keep("hook-path") + "?key=" + s.keep("hook-key"), "gone": hangsUp.URL + "/" + s.keep("gone-path"),
		"phone": "ntfy://:" + s.keep("ntfy-token") + "@" + service.Listener.Addr().String() + "/" + s.keep("ntfy-topic") + "?disabletls=yes",
	} {
		_, err := s.try(b.secret, value, "secret", "set", name)
		must(t, err)
	}
	s.apply(secretive)

	s.raise("disk full")
	s.awaitLog(b.engine, `not sent.*duty-x`, `not sent.*Hook`, `not sent.*Phone`, `not sent.*Gone`, `outside URL was not pinged`)
	b.down.Store(false)
	s.raise("mail is back")
	s.follow(linkIn(t, s.awaitMail("duty", "mail is back")))
	s.follow(decode[struct{ PingURL string }](t, s.run("get", "heartbeat", "Job", "-o", "json")).PingURL)
	s.follow(decode[protocol.Calendar](t, s.run("oncall", "--calendar", "--user", "duty", "-o", "json")).URL)
	s.signIn()
	s.sendEvents()

	token := s.keep(s.token("--server", "web"))
	agent := background(t, command(rouse, credentials(b.URL(), token), append([]string{"agent", "--server", "web", "--data", filepath.Join(s.dir, "agent")}, verbose...)...))
	s.awaitLog(agent, "reported an outcome")
	s.wantText("the metrics", s.sendEvent(http.MethodGet, "/metrics", b.secret, "", http.StatusOK), "\nprocess_resident_memory_bytes ",
		`rouse_http_requests_total{route="POST /v1/alerts",status="200"} 2`, `rouse_http_requests_total{route="POST /v1/alerts",status="401"} 1`)
	s.wantCounted(`notifications_total{kind="mail",result="sent"}`, `notifications_total{kind="mail",result="failed"}`,
		`notifications_total{kind="channel",result="failed"}`, `notifications_failing`, `store_commits_total{result="committed"}`)
	metrics := s.sendEvent(http.MethodGet, "/metrics", b.secret, "", http.StatusOK)
	must(t, b.engine.stop(syscall.SIGTERM))
	s.awaitLog(agent, `"level":"WARN"`)
	must(t, agent.stop(syscall.SIGTERM))

	s.awaitLog(b.engine, `"route":"POST /a/{token}","status":200`)
	for line := range strings.Lines(b.engine.said() + agent.said() + metrics) {
		if strings.Contains(line, "level=") || strings.HasPrefix(line, "{") && !json.Valid([]byte(line)) {
			t.Errorf("this line is not JSON: %s", line)
		}
		for _, secret := range s.secrets {
			if strings.Contains(line, secret) {
				t.Errorf("%s is in: %s", secret, line)
			}
		}
	}
}

func (s *secretTracker) awaitLog(p *process, patterns ...string) {
	s.t.Helper()
	for _, pattern := range patterns {
		_, err := p.expect(pattern)
		must(s.t, err)
	}
}

func (s *secretTracker) wantCounted(series ...string) {
	s.t.Helper()
	for _, name := range series {
		above0 := regexp.MustCompile(`\nrouse_` + regexp.QuoteMeta(name) + ` [1-9]`)
		await(s.t, name, func() bool {
			return above0.MatchString(s.sendEvent(http.MethodGet, "/metrics", s.secret, "", http.StatusOK))
		})
	}
}

func (s *secretTracker) signIn() {
	submit := func(path, field, value string) {
		request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.URL()+path, strings.NewReader(url.Values{field: {value}}.Encode()))
		must(s.t, err)
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		response, err := http.DefaultTransport.RoundTrip(request)
		must(s.t, err)
		defer response.Body.Close()
		for _, cookie := range response.Cookies() {
			s.keep(cookie.Value)
		}
	}
	submit("/signin/token", "token", s.secret)
	submit("/signin/token", "token", s.keep("a-mistyped-token"))
	submit("/signin/mail", "address", s.expand("duty-{id}@example.com"))
	s.follow(regexp.MustCompile(`http://\S+/signin/\S+`).FindString(s.awaitMail("duty", "Sign in").Text))
}

func (s *secretTracker) sendEvents() {
	source, unknown := s.keep(s.token("--source", "Ops-{id}")), s.keep(strings.Repeat("ab", 16))
	const event = `{"routing_key": %q, "event_action": "trigger", "payload": {"summary": "an event"}}`
	s.sendEvent(http.MethodPost, "/v2/enqueue", "", fmt.Sprintf(event, source), http.StatusAccepted)
	s.sendEvent(http.MethodPost, "/v2/enqueue", "", fmt.Sprintf(event, unknown), http.StatusBadRequest)
	s.sendEvent(http.MethodPost, "/v2/enqueue", "", fmt.Sprintf(event, source)+"x", http.StatusBadRequest)
	s.sendEvent(http.MethodPost, "/v1/webhooks/alertmanager", source, "{", http.StatusBadRequest)
	s.sendEvent(http.MethodPost, "/v1/webhooks/grafana?token="+source, unknown, "{}", http.StatusUnauthorized)
	s.sendEvent(http.MethodPost, "/v1/alerts", unknown, "{}", http.StatusUnauthorized)
}
