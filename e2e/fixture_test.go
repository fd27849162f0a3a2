package e2e

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rouse/client"
	"rouse/shared/protocol"
)

// A fixture is one test's share of a deployment. In whatever text it is given,
// {id} is a word that no other test uses, {dir} a folder of its own, and {toy}
// the URL of its toy service.
type fixture struct {
	t      *testing.T
	on     deployment
	api    *client.Client
	toy    *toy
	dir    string
	expand func(string) string
}

func newFixture(t *testing.T, on deployment) *fixture {
	api, err := client.New(on.URL(), on.AdminToken())
	must(t, err)
	s := &fixture{t: t, on: on, api: api, dir: t.TempDir(), toy: startToy(t)}
	s.expand = strings.NewReplacer("{id}", "x"+strings.ToLower(rand.Text()[:8]), "{dir}", s.dir, "{toy}", s.toy.url).Replace
	return s
}

// try runs the command line with a token.
func (s *fixture) try(token, stdin string, args ...string) (string, error) {
	expanded := make([]string, len(args))
	for i, arg := range args {
		expanded[i] = s.expand(arg)
	}
	return runCLI(s.on.URL(), token, s.expand(stdin), expanded...)
}

// run runs the command line as the administrator, and returns what it printed.
func (s *fixture) run(args ...string) string {
	s.t.Helper()
	out, err := s.try(s.on.AdminToken(), "", args...)
	must(s.t, err)
	return out
}

func (s *fixture) apply(definitions string, flags ...string) string {
	s.t.Helper()
	out, err := s.try(s.on.AdminToken(), definitions, append([]string{"apply", "-f", "-"}, flags...)...)
	must(s.t, err)
	return out
}

// writeFile puts a private file in the fixture's folder, and returns its path.
func (s *fixture) writeFile(name, content string) string {
	s.t.Helper()
	path := filepath.Join(s.dir, name)
	must(s.t, os.WriteFile(path, []byte(s.expand(content)), 0o600))
	return path
}

func decode[Answer any](t *testing.T, printed string) (answer Answer) {
	t.Helper()
	must(t, json.Unmarshal([]byte(printed), &answer))
	return answer
}

func (s *fixture) raise(summary string, flags ...string) protocol.Alert {
	s.t.Helper()
	return decode[protocol.Alert](s.t, s.run(append([]string{"raise", "Ops-{id}", summary, "-o", "json"}, flags...)...))
}

func (s *fixture) token(flag, name string) string {
	s.t.Helper()
	return strings.TrimSpace(s.run("token", "create", flag, name))
}

// startAgent starts the agent of web-{id}, always in the same folder.
func (s *fixture) startAgent(token string) *process {
	s.t.Helper()
	return background(s.t, command(rouse, credentials(s.on.URL(), token),
		"agent", "--server", s.expand("web-{id}"), "--data", filepath.Join(s.dir, "agent")))
}

func (s *fixture) alert(id string) protocol.Alert {
	s.t.Helper()
	alert, err := s.api.Alert(s.t.Context(), id, "")
	must(s.t, err)
	return alert
}

// checkAlerts returns the alerts of web-{id}, newest first.
func (s *fixture) checkAlerts() []protocol.Alert {
	s.t.Helper()
	all := decode[protocol.Page[protocol.Alert]](s.t, s.run("alert", "list", "-o", "json")).Items
	return slices.DeleteFunc(all, func(a protocol.Alert) bool { return a.Server != s.expand("web-{id}") })
}

// awaitCheckAlert waits until the one alert of web-{id} is in the state.
func (s *fixture) awaitCheckAlert(state string) protocol.Alert {
	s.t.Helper()
	var alerts []protocol.Alert
	await(s.t, "the check's alert", func() bool {
		alerts = s.checkAlerts()
		return len(alerts) > 0
	})
	if len(alerts) > 1 {
		s.t.Fatalf("one failure made %d alerts", len(alerts))
	}
	id := alerts[0].ID
	if !eventually(func() bool { return s.alert(id).State == state }) {
		s.t.Fatalf("the alert never became %s:\n%s", state, s.run("alert", "show", id))
	}
	return s.alert(id)
}

// mails returns the mail to person-{id}@example.com whose subject holds about.
func (s *fixture) mails(person, about string) []mail {
	s.t.Helper()
	all, err := s.on.Mails()
	must(s.t, err)
	return slices.DeleteFunc(all, func(m mail) bool {
		return m.To != s.expand(person+"-{id}@example.com") || !strings.Contains(m.Subject, about)
	})
}

func (s *fixture) awaitMail(person, about string) mail {
	s.t.Helper()
	await(s.t, "mail to "+person+" about "+about, func() bool { return len(s.mails(person, about)) > 0 })
	return s.mails(person, about)[0]
}

func (s *fixture) wantMails(person, about string, want int) {
	s.t.Helper()
	if got := s.mails(person, about); len(got) != want {
		s.t.Errorf("%s has %d mails about %q, want %d: %v", person, len(got), about, want, got)
	}
}

func (s *fixture) wantText(what, text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		wantText(s.t, what, text, s.expand(part))
	}
}

// wantRefusal wants the command line to have ended with status 1, saying the parts.
func (s *fixture) wantRefusal(err error, parts ...string) {
	s.t.Helper()
	if exitStatus(err) != 1 {
		s.t.Fatalf("want exit status 1, got: %v", err)
	}
	s.wantText("the refusal", err.Error(), parts...)
}

func linkIn(t *testing.T, m mail) string {
	t.Helper()
	link := regexp.MustCompile(`https?://\S+/a/\S+`).FindString(m.Text)
	if link == "" {
		t.Fatalf("the mail has no link:\n%s", m.Text)
	}
	return link
}

// visit does what a browser or a mail scanner would, with no token.
func visit(t *testing.T, method, url string) (status int, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	must(t, err)
	if method == http.MethodPost {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(content)
}

// open is a visit that must succeed.
func open(t *testing.T, method, url string) string {
	t.Helper()
	status, body := visit(t, method, url)
	if status != http.StatusOK {
		t.Fatalf("%s %s answered %d: %s", method, url, status, body)
	}
	return body
}
