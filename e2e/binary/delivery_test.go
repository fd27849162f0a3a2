package binary

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/emersion/go-smtp"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/mailserver"
	"rouse/e2e/internal/testutil"
)

// wantAttempts waits for rouse_notifications_total to have the counts, which are by result.
func wantAttempts(f *fixture.Fixture, kind string, counts map[string]int) {
	f.T.Helper()
	var metrics string
	var lines []string
	for result, count := range counts {
		lines = append(lines, fmt.Sprintf("rouse_notifications_total{kind=%q,result=%q} %d\n", kind, result, count))
	}
	testutil.Eventually(func() bool {
		metrics = f.SendEvent(http.MethodGet, "/metrics", f.Deployment.AdminToken(), "", http.StatusOK)
		return !slices.ContainsFunc(lines, func(line string) bool { return !strings.Contains(metrics, line) })
	})
	f.WantText("the metrics", metrics, lines...)
}

func TestCriticalPagePassesTheBacklogOfAThrottlingRelay(t *testing.T) {
	t.Parallel()
	b := deploy.StartBinary(t)
	f := fixture.New(t, b)
	const people, takenAtFirst = 40, 5
	var crowd []string
	for i := range people {
		crowd = append(crowd, fmt.Sprintf("p%d-{id}@example.com", i))
	}
	f.Apply(fixture.OneStage + "---\n{kind: AlertSource, name: Chatter, escalation: Crowd}\n---\nkind: AlertEscalation\nname: Crowd\naddress:\n- " + strings.Join(crowd, "\n- "))
	var allowance, refusals atomic.Int32
	var criticalTried atomic.Bool
	allowance.Store(takenAtFirst)
	b.MailServer.Screen(func(m mailserver.Mail) error {
		if allowance.Add(-1) >= 0 {
			return nil
		}
		refusals.Add(1)
		if strings.Contains(m.Subject, "the shop is down") {
			criticalTried.Store(true)
		}
		return &smtp.SMTPError{Code: 454, Message: "Throttling failure: Maximum sending rate exceeded."}
	})

	f.Run("raise", "Chatter", "a report is ready", "--severity", "info")
	testutil.Await(t, "the relay's limit", func() bool { return refusals.Load() > 0 })
	f.Raise("the shop is down")
	testutil.Await(t, "an attempt at the critical page", criticalTried.Load)
	allowance.Store(people)

	var mails []mailserver.Mail
	testutil.Await(t, "every mail", func() bool {
		mails, _ = b.Mails()
		return len(mails) > people
	})
	f.WantText("the first mail after the pause", mails[takenAtFirst].Subject, "the shop is down")
	wantAttempts(f, "mail", map[string]int{"sent": people + 1, "throttled": int(refusals.Load()), "failed": 0})
	for i := range people {
		f.WantMails(fmt.Sprint("p", i), "a report is ready", 1)
	}
}

// A limitedHook is a webhook's receiver that answers 429 until it is opened.
type limitedHook struct {
	mu             sync.Mutex
	open           bool
	retryAt        time.Time
	early          int
	refused, taken []string
}

func (h *limitedHook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var post struct{ Title string }
	_ = json.NewDecoder(r.Body).Decode(&post) // An empty title fails the test.
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Now().Before(h.retryAt) {
		h.early++
	}
	if h.open {
		h.taken = append(h.taken, post.Title)
		return
	}
	h.refused, h.retryAt = append(h.refused, post.Title), time.Now().Add(2*time.Second)
	// The test has raised everything once the critical page comes.
	h.open = strings.HasPrefix(post.Title, "[CRITICAL]")
	w.Header().Set("Retry-After", "2")
	w.WriteHeader(http.StatusTooManyRequests)
}

func (h *limitedHook) seen() (refused, taken []string, early int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.refused), slices.Clone(h.taken), h.early
}

func TestChannelWaitsAsAWholeForRetryAfter(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.StartBinary(t))
	hook := &limitedHook{}
	receiver := httptest.NewServer(hook)
	defer receiver.Close()
	f.Apply(strings.Replace(fixture.OneStage, "duty-{id}@example.com", "channel:Hook", 1) + "---\nkind: Channel\nname: Hook\nwebhook: " + receiver.URL)

	f.AwaitTimeline(f.Raise("note 00", "--severity", "info").ID, "Could not post to channel:Hook")
	// They are more than the digest limit, which does not hold for a webhook.
	want := []string{"[CRITICAL] the shop is down", "[INFO] note 00"}
	for i := 1; i < 12; i++ {
		want = append(want, "[INFO] "+f.Raise(fmt.Sprintf("note %02d", i), "--severity", "info").Summary)
	}
	f.Raise("the shop is down")

	testutil.Await(t, "every post", func() bool {
		_, taken, _ := hook.seen()
		return len(taken) >= len(want)
	})
	refused, taken, early := hook.seen()
	if early > 0 || taken[0] != want[0] || !slices.Equal(slices.Sorted(slices.Values(taken)), want) {
		t.Errorf("%d posts came before their time; it refused %q, and took %q", early, refused, taken)
	}
	wantAttempts(f, "channel", map[string]int{"sent": len(want), "throttled": len(refused), "failed": 0})
}

func TestBacklogOutlastsARestartAndGoesWorstFirst(t *testing.T) {
	t.Parallel()
	b := deploy.StartBinary(t)
	f := fixture.New(t, b)
	f.Apply(fixture.OneStage)
	testutil.Must(t, b.MailServer.Close())
	var waiting []string
	for i := range 8 {
		waiting = append(waiting, f.Raise(fmt.Sprint("note ", i), "--severity", "info").ID)
	}
	waiting = append(waiting, f.Raise("the shop is down").ID)
	f.Run("alert", "ack", f.Raise("answered").ID)
	f.AwaitDoctor("mail is failing")

	testutil.Must(t, b.Engine.Stop(syscall.SIGTERM))
	testutil.Must(t, b.MailServer.Reopen())
	testutil.Must(t, b.Serve())
	for _, id := range waiting {
		f.AwaitTimeline(id, "Mailed duty")
		f.WantMails("duty", f.Alert(id).Summary, 1)
	}
	f.WantText("the first mail", f.AwaitMail("duty", "").Subject, "the shop is down")
	f.AwaitDoctor("no page is waiting")
	f.WantMails("duty", "", len(waiting))
}
