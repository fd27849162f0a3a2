//go:build linux

package limits

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"rouse/shared/protocol"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/mailserver"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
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

// A secretTracker uses each kind of credential, rightly and wrongly, and remembers it.
type secretTracker struct {
	*fixture.Fixture
	*deploy.Binary
	secrets []string
}

func (s *secretTracker) keep(secret string) string {
	s.secrets = append(s.secrets, secret)
	return secret
}

// follow uses a URL that is a credential, and near misses of it.
func (s *secretTracker) follow(link string) {
	s.T.Helper()
	name := strings.TrimSuffix(path.Base(link), ".ics")
	s.keep(name[len(name)-16 : len(name)-1])
	testutil.Open(s.T, http.MethodGet, link)
	for _, method := range []string{http.MethodPost, http.MethodGet, http.MethodDelete} {
		for _, ending := range []string{"x", "/x", "//x", ""} {
			testutil.Visit(s.T, method, link+ending)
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

	mails, err := mailserver.StartWithPassword()
	testutil.Must(t, err)
	t.Cleanup(func() { mails.Close() })
	b := deploy.NewBinary(t.TempDir(), mails)
	b.MailServer.Down.Store(true)
	s := &secretTracker{Binary: b}
	b.SMTP = strings.Replace(b.SMTP, "//", "//rouse:"+s.keep("smtp-password")+"@", 1)
	s.keep(base64.StdEncoding.EncodeToString([]byte("\x00rouse\x00smtp-password")))
	verbose := []string{"--log-level", "debug", "--log-format", "json"}
	b.ServeAs(t, program.Command(program.Path, nil, append(append(b.ServeArgs(), "--ping-url", hangsUp.URL+"/"+s.keep("outside-key")), verbose...)...))
	s.Fixture = fixture.New(t, b)
	s.keep(b.AdminToken())
	for name, value := range map[string]string{
		"db": s.keep("db-password"), "hook": service.URL + "/" + s.keep("hook-path") + "?key=" + s.keep("hook-key"), "gone": hangsUp.URL + "/" + s.keep("gone-path"),
		"phone": "ntfy://:" + s.keep("ntfy-token") + "@" + service.Listener.Addr().String() + "/" + s.keep("ntfy-topic") + "?disabletls=yes",
	} {
		_, err := s.Try(b.AdminToken(), value, "secret", "set", name)
		testutil.Must(t, err)
	}
	s.Apply(secretive)

	s.Raise("disk full")
	s.awaitLog(b.Engine, `not sent.*duty-x`, `not sent.*Hook`, `not sent.*Phone`, `not sent.*Gone`, `outside URL was not pinged`)
	b.MailServer.Down.Store(false)
	s.Raise("mail is back")
	s.follow(fixture.LinkIn(t, s.AwaitMail("duty", "mail is back")))
	s.follow(testutil.Decode[struct{ PingURL string }](t, s.Run("get", "heartbeat", "Job", "-o", "json")).PingURL)
	s.follow(testutil.Decode[protocol.Calendar](t, s.Run("oncall", "--calendar", "--user", "duty", "-o", "json")).URL)
	s.signIn()
	s.sendEvents()

	token := s.keep(s.CreateToken("--server", "web"))
	agent := program.Background(t, program.Command(program.Path, program.Credentials(b.URL(), token), append([]string{"agent", "--server", "web", "--data", filepath.Join(s.Dir, "agent")}, verbose...)...))
	s.awaitLog(agent, "reported an outcome")
	s.WantText("the metrics", s.SendEvent(http.MethodGet, "/metrics", b.AdminToken(), "", http.StatusOK), "\nprocess_resident_memory_bytes ",
		`rouse_http_requests_total{route="POST /v1/alerts",status="200"} 2`, `rouse_http_requests_total{route="POST /v1/alerts",status="401"} 1`)
	s.wantCounted(`notifications_total{kind="mail",result="sent"}`, `notifications_total{kind="mail",result="failed"}`,
		`notifications_total{kind="channel",result="failed"}`, `notifications_failing`, `store_commits_total{result="committed"}`)
	metrics := s.SendEvent(http.MethodGet, "/metrics", b.AdminToken(), "", http.StatusOK)
	testutil.Must(t, b.Engine.Stop(syscall.SIGTERM))
	s.awaitLog(agent, `"level":"WARN"`)
	testutil.Must(t, agent.Stop(syscall.SIGTERM))

	s.awaitLog(b.Engine, `"route":"POST /a/{token}","status":200`)
	for line := range strings.Lines(b.Engine.Output() + agent.Output() + metrics) {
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

func (s *secretTracker) awaitLog(p *program.Process, patterns ...string) {
	s.T.Helper()
	for _, pattern := range patterns {
		_, err := p.Expect(pattern)
		testutil.Must(s.T, err)
	}
}

func (s *secretTracker) wantCounted(series ...string) {
	s.T.Helper()
	for _, name := range series {
		above0 := regexp.MustCompile(`\nrouse_` + regexp.QuoteMeta(name) + ` [1-9]`)
		testutil.Await(s.T, name, func() bool {
			return above0.MatchString(s.SendEvent(http.MethodGet, "/metrics", s.AdminToken(), "", http.StatusOK))
		})
	}
}

func (s *secretTracker) signIn() {
	submit := func(path, field, value string) {
		request, err := http.NewRequestWithContext(s.T.Context(), http.MethodPost, s.URL()+path, strings.NewReader(url.Values{field: {value}}.Encode()))
		testutil.Must(s.T, err)
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		response, err := http.DefaultTransport.RoundTrip(request)
		testutil.Must(s.T, err)
		defer response.Body.Close()
		for _, cookie := range response.Cookies() {
			s.keep(cookie.Value)
		}
	}
	submit("/signin/token", "token", s.AdminToken())
	submit("/signin/token", "token", s.keep("a-mistyped-token"))
	submit("/signin/mail", "address", s.Expand("duty-{id}@example.com"))
	s.follow(regexp.MustCompile(`http://\S+/signin/\S+`).FindString(s.AwaitMail("duty", "Sign in").Text))
}

func (s *secretTracker) sendEvents() {
	source, unknown := s.keep(s.CreateToken("--source", "Ops-{id}")), s.keep(strings.Repeat("ab", 16))
	const event = `{"routing_key": %q, "event_action": "trigger", "payload": {"summary": "an event"}}`
	s.SendEvent(http.MethodPost, "/v2/enqueue", "", fmt.Sprintf(event, source), http.StatusAccepted)
	s.SendEvent(http.MethodPost, "/v2/enqueue", "", fmt.Sprintf(event, unknown), http.StatusBadRequest)
	s.SendEvent(http.MethodPost, "/v2/enqueue", "", fmt.Sprintf(event, source)+"x", http.StatusBadRequest)
	s.SendEvent(http.MethodPost, "/v1/webhooks/alertmanager", source, "{", http.StatusBadRequest)
	s.SendEvent(http.MethodPost, "/v1/webhooks/grafana?token="+source, unknown, "{}", http.StatusUnauthorized)
	s.SendEvent(http.MethodPost, "/v1/alerts", unknown, "{}", http.StatusUnauthorized)
}
