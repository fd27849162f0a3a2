package channels

import (
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"rouse/infra/safehttp"
)

// A slowService answers each request after a delay, on synctest's clock.
type slowService struct {
	delay  func(*http.Request) time.Duration
	answer string
}

func (s slowService) RoundTrip(request *http.Request) (*http.Response, error) {
	select {
	case <-request.Context().Done():
		return nil, request.Context().Err()
	case <-time.After(s.delay(request)):
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(cmp.Or(s.answer, "{}")))}, nil
	}
}

func (s slowService) post(t *testing.T, address string) error {
	poster := New()
	poster.client.Transport = s
	return poster.Post(t.Context(), destination(address), page("critical"))
}

func TestASlowAnswerIsWaitedFor(t *testing.T) {
	test := func(t *testing.T, e example) {
		synctest.Test(t, func(t *testing.T) {
			slow := slowService{answer: e.answer, delay: func(*http.Request) time.Duration { return 59 * time.Second }}
			expect(t, "error", slow.post(t, e.url), nil)
		})
	}
	eachService(t, test)
	test(t, example{url: webhookURL})
}

func TestTargetsThatHangDelayNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := slowService{answer: `{"ok": true}`, delay: func(request *http.Request) time.Duration {
			if isFor("3330003", request) {
				return time.Second
			}
			return time.Hour
		}}
		start := time.Now()
		err := slow.post(t, severalTargets["telegram"])
		expect(t, "time", time.Since(start), time.Minute)
		expect(t, "error", kindOf(err), "deferred")
		expect(t, "done", len(doneOf(err)), 1)
	})
}

func TestConnectingAndTLSGetTenSecondsEach(t *testing.T) {
	for _, name := range []string{"connecting", "TLS"} {
		synctest.Test(t, func(t *testing.T) {
			client := safehttp.Client(0)
			client.Transport.(*http.Transport).DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
				if name == "TLS" {
					unanswered, _ := net.Pipe()
					return unanswered, nil
				}
				<-ctx.Done()
				return nil, ctx.Err()
			}
			start := time.Now()
			err := newPoster(client).Post(t.Context(), destination("https://127.0.0.1/in"), page("critical"))
			expect(t, name, time.Since(start), 10*time.Second)
			expect(t, name, kindOf(err), "outage")
		})
	}
}
