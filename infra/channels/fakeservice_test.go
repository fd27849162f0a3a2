package channels

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"

	"rouse/shared/notify"
)

const (
	link     = "https://rouse.example.com/a/AbC_123-xyz_"
	ordinary = "disk_full > 90% & rising"

	ntfyURL     = "ntfy://:tk_s3cr3tvalue@ntfy.example.com/nightowl"
	slackURL    = "slack://hook:T00000000-B00000000-s3cr3tXXXXXXXXXXXXXXXXXX@webhook"
	slackBotURL = "slack://xoxb:123456789012-1234567890123-s3cr3tXXXXXXXXXXXXXXXXXX@C0123456789"
	telegramURL = "telegram://12345:s3cr3t-Token@telegram?chats=-100777"
	discordURL  = "discord://s3cr3t@693853386302554172"
	pushoverURL = "pushover://:s3cr3t@uQiRzpo4DXghDmr9Qzz"
	gotifyURL   = "gotify://gotify.example.com/sub/As3cr3tXXXXXXXX"
	teamsURL    = "teams://?host=https%3A%2F%2Fprod-1.westus.logic.azure.com%3A443%2Fworkflows%2Fabc%3Fsp%3Drun%26sig%3Ds3cr3t"
	workflowURL = "https://prod-1.westus.logic.azure.com:443/workflows/abc/triggers/manual/paths/invoke?sig=s3cr3t"
	webhookURL  = "https://hooks.example.com/s3cr3t"
)

func page(severity string) notify.Post {
	return notify.Post{
		ID: "n1", Event: "page", Title: ordinary, Text: "on db1\nsince 03:00", Link: link, Urgent: severity == "critical",
		Alert: &notify.PostedAlert{ID: "a1", Severity: severity},
	}
}

func resolution() notify.Post {
	post := page("critical")
	post.Event, post.Urgent, post.Resolves = notify.EventResolution, false, true
	return post
}

func digest() notify.Post {
	return notify.Post{ID: "d1", Event: notify.EventDigest, Title: "[CRITICAL] 40 alerts", Text: "db1 is down", Link: link, Urgent: true}
}

// A fakeService is a local server that gets every request, whichever host it is for.
type fakeService struct {
	*Poster
	t      *testing.T
	server *url.URL
	next   http.RoundTripper

	mu       sync.Mutex
	received []received
}

type received struct {
	url    string
	header http.Header
	body   string
}

func newFakeService(t *testing.T, answer http.HandlerFunc) *fakeService {
	s := &fakeService{Poster: New(), t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		s.mu.Lock()
		s.received = append(s.received, received{r.Header.Get("Meant-For"), r.Header, string(body)})
		s.mu.Unlock()
		answer(w, r)
	}))
	t.Cleanup(server.Close)
	s.server, _ = url.Parse(server.URL)
	s.next, s.client.Transport = s.client.Transport, s
	return s
}

func (s *fakeService) RoundTrip(request *http.Request) (*http.Response, error) {
	local := request.Clone(request.Context())
	local.Header.Set("Meant-For", request.URL.String())
	local.URL.Scheme, local.URL.Host = s.server.Scheme, s.server.Host
	return s.next.RoundTrip(local)
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func destination(address string) notify.Destination {
	return notify.Destination{URL: address, SigningKey: []byte("key")}
}

func (s *fakeService) post(address string, post notify.Post) error {
	return s.Post(s.t.Context(), destination(address), post)
}

func (s *fakeService) requests() []received {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.received
}

// sent returns the one request that a post makes to a service that takes it.
func sent(t *testing.T, address, answer string, post notify.Post) received {
	t.Helper()
	s := newFakeService(t, answering(http.StatusOK, cmp.Or(answer, "{}")))
	if err := s.post(address, post); err != nil {
		t.Fatal(err)
	}
	if len(s.requests()) != 1 {
		t.Fatalf("got %d requests", len(s.requests()))
	}
	return s.requests()[0]
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func expectJSON(t *testing.T, got, want string) {
	t.Helper()
	expect(t, "body", canonical(t, got), canonical(t, want))
}

func canonical(t *testing.T, document string) string {
	t.Helper()
	var value any
	if err := json.Unmarshal([]byte(document), &value); err != nil {
		t.Fatalf("%v in %s", err, document)
	}
	written, _ := json.Marshal(value)
	return string(written)
}
