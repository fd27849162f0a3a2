package console_test

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/mail"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/net/html"

	"rouse/infra/inbox"
	"rouse/infra/oidc"
	"rouse/infra/simulator"
	"rouse/infra/sqlite"
	"rouse/infra/timer"
	"rouse/shared/access"
	"rouse/shared/api"
	"rouse/shared/catalog"
	"rouse/shared/console"
	"rouse/shared/engine"
	"rouse/shared/engine/auth"
	"rouse/shared/metrics"
	"rouse/shared/notify"
)

const publicURL = "https://rouse.example.com"

// A site is the real console, engine, store and timer on a fake clock.
type site struct {
	*testing.T
	ctx     context.Context
	path    string
	engine  *engine.Engine
	inbox   *inbox.Inbox
	handler http.Handler
	// admin is for calling the engine directly.
	admin access.Caller
	// skew puts the engine's clock ahead of the browsers'.
	skew atomic.Int64
	// outage, while set, is what sending mail fails with.
	outage atomic.Pointer[error]
	// elsewhere answers the requests of browsers and of the engine to any other host.
	elsewhere http.RoundTripper
}

type fallibleMailer struct {
	*inbox.Inbox
	outage *atomic.Pointer[error]
}

func (m fallibleMailer) Send(ctx context.Context, letter notify.Mail) error {
	if err := m.outage.Load(); err != nil {
		return *err
	}
	return m.Inbox.Send(ctx, letter)
}

// onSite runs a story on the definitions, which are YAML.
func onSite(t *testing.T, definitions string, story func(s *site)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "rouse.db")
		records := sure(sqlite.Open(path))(t)
		defer records.Close()
		log := slog.New(slog.NewTextHandler(t.Output(), nil))
		alarm := timer.New(records, log)
		s := &site{T: t, ctx: t.Context(), path: path, inbox: inbox.New(&mail.Address{Address: "rouse@example.com"})}
		s.admin, _ = access.BuiltIn(access.Administrator)
		s.engine = engine.New(engine.Config{
			Store: records, Mailer: fallibleMailer{s.inbox, &s.outage}, Simulator: simulator.Player{}, Alarm: alarm, Pulse: timer.Pulse, LongRunning: true, Log: log,
			PublicURL: publicURL, Fallback: "fallback@example.com", SyncEvery: 30 * time.Second, IdentityProviders: oidc.NewWith(s),
			Now: func() time.Time { return time.Now().Add(time.Duration(s.skew.Load())) },
		})
		s.handler = console.New(console.Config{Engine: s.engine, Log: log, API: api.New(s.engine, metrics.New(s.engine.Health, s.engine.Intake), log)})
		ctx, stop := context.WithCancel(s.ctx)
		s.engine.Scheduler.Tick() // Before the first request, as serve does.
		var running sync.WaitGroup
		timed := s.engine // A story may put another in its place.
		running.Go(func() { alarm.Run(ctx, timed, time.Second) })
		defer running.Wait()
		defer stop()
		if definitions != "" {
			s.Define(definitions)
		}
		story(s)
	})
}

// sure fails the test on an error: sure(call())(s).
func sure[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func (s *site) Define(yaml string) {
	s.Helper()
	sure(s.engine.Definitions.Apply(s.ctx, s.admin, []catalog.File{{Name: "test.yaml", Content: yaml}}, catalog.Prune{}, false))(s)
}

func (s *site) Pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (s *site) Token(user string) auth.NewToken {
	s.Helper()
	return sure(s.engine.Auth.CreateToken(s.ctx, s.admin, access.User(user)))(s)
}

// RoundTrip calls the handler without a network.
func (s *site) RoundTrip(r *http.Request) (*http.Response, error) {
	if s.elsewhere != nil && "https://"+r.URL.Host != publicURL {
		return s.elsewhere.RoundTrip(r)
	}
	served := r.Clone(r.Context())
	served.Body = cmp.Or[io.ReadCloser](r.Body, http.NoBody)
	recorder := httptest.NewRecorder()
	s.handler.ServeHTTP(recorder, served)
	response := recorder.Result()
	response.Request = r
	return response, nil
}

// A browser keeps cookies and follows redirects. It runs no script.
type browser struct {
	*site
	client *http.Client
}

func (s *site) Stranger() *browser {
	return &browser{s, &http.Client{Transport: s, Jar: sure(cookiejar.New(nil))(s)}}
}

// SignIn returns the browser of a user, or of "admin".
func (s *site) SignIn(user string) *browser {
	s.Helper()
	b := s.Stranger()
	b.Post("/signin/token", url.Values{"token": {s.Token(user).Secret}})
	return b
}

func (b *browser) Get(path string) *webPage {
	b.Helper()
	return b.Do(sure(http.NewRequest(http.MethodGet, publicURL+path, nil))(b))
}

// Post sends the form as it is, with no CSRF token unless it has one.
func (b *browser) Post(path string, form url.Values) *webPage {
	b.Helper()
	r := sure(http.NewRequest(http.MethodPost, publicURL+path, strings.NewReader(form.Encode())))(b)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return b.Do(r)
}

func (b *browser) Do(r *http.Request) *webPage {
	b.Helper()
	response, err := b.client.Do(r)
	if err != nil {
		b.Fatal(err)
	}
	defer response.Body.Close()
	source := string(sure(io.ReadAll(response.Body))(b))
	synctest.Wait()
	return &webPage{b, response.StatusCode, response.Request.URL, response.Header, source, sure(html.Parse(strings.NewReader(source)))(b)}
}

// A webPage is where a request ended up.
type webPage struct {
	browser *browser
	Status  int
	URL     *url.URL
	Header  http.Header
	Source  string
	root    *html.Node
}

// Text is what the page says, with single spaces.
func (p *webPage) Text() string { return textOf(p.root) }

func (p *webPage) Expect(phrases ...string) *webPage {
	p.browser.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(p.Text(), phrase) {
			p.browser.Fatalf("%s (%d) does not say %q:\n%s", p.URL, p.Status, phrase, p.Text())
		}
	}
	return p
}

func (p *webPage) ExpectNo(phrases ...string) *webPage {
	p.browser.Helper()
	for _, phrase := range phrases {
		if strings.Contains(p.Text(), phrase) {
			p.browser.Fatalf("%s says %q:\n%s", p.URL, phrase, p.Text())
		}
	}
	return p
}

func (p *webPage) ExpectStatus(status int) *webPage {
	p.browser.Helper()
	if p.Status != status {
		p.browser.Fatalf("%s answered %d, want %d:\n%s", p.URL, p.Status, status, p.Text())
	}
	return p
}

// Follow opens the first link with the label.
func (p *webPage) Follow(label string) *webPage {
	p.browser.Helper()
	return p.browser.Get(sure(p.URL.Parse(attribute(p.find("a", label), "href")))(p.browser).RequestURI())
}

// Press submits the form of the first button with the label. What is typed takes
// the place of what the form holds.
func (p *webPage) Press(label string, typed url.Values) *webPage {
	p.browser.Helper()
	button := p.find("button", label)
	form := button
	for form.Data != "form" {
		form = form.Parent
	}
	values := valuesOf(form)
	if name := attribute(button, "name"); name != "" {
		values.Add(name, attribute(button, "value"))
	}
	maps.Copy(values, typed)
	target := sure(p.URL.Parse(cmp.Or(attribute(button, "formaction"), attribute(form, "action"))))(p.browser)
	if cmp.Or(attribute(button, "formmethod"), attribute(form, "method")) == "post" {
		return p.browser.Post(target.RequestURI(), values)
	}
	return p.browser.Get(target.EscapedPath() + "?" + values.Encode())
}

func (p *webPage) find(tag, label string) *html.Node {
	p.browser.Helper()
	for node := range p.root.Descendants() {
		if node.Type == html.ElementNode && node.Data == tag && textOf(node) == label {
			return node
		}
	}
	p.browser.Fatalf("%s (%d) has no <%s> %q:\n%s", p.URL, p.Status, tag, label, p.Text())
	return nil
}

func valuesOf(form *html.Node) url.Values {
	values := url.Values{}
	for node := range form.Descendants() {
		name, kind := attribute(node, "name"), attribute(node, "type")
		switch {
		case name == "" || hasAttribute(node, "disabled"):
		case node.Data == "textarea" && node.FirstChild != nil:
			values.Add(name, strings.ReplaceAll(node.FirstChild.Data, "\n", "\r\n"))
		case node.Data == "select":
			values.Add(name, chosenOption(node))
		case node.Data == "input" && (kind != "checkbox" && kind != "radio" || hasAttribute(node, "checked")):
			values.Add(name, attribute(node, "value"))
		}
	}
	return values
}

func chosenOption(list *html.Node) (value string) {
	first := true
	for node := range list.Descendants() {
		if node.Type == html.ElementNode && node.Data == "option" && (first || hasAttribute(node, "selected")) {
			first, value = false, textOf(node)
			if hasAttribute(node, "value") {
				value = attribute(node, "value")
			}
		}
	}
	return value
}

func hasAttribute(node *html.Node, name string) bool {
	return slices.ContainsFunc(node.Attr, func(a html.Attribute) bool { return a.Key == name })
}

func attribute(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func textOf(root *html.Node) string {
	var words []string
	for node := range root.Descendants() {
		if node.Type == html.TextNode {
			words = append(words, strings.Fields(node.Data)...)
		}
	}
	return strings.Join(words, " ")
}
