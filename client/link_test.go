package client

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"rouse/shared/protocol"
)

// failFor makes a call that fails for some time, and returns its pauses.
func failFor(t *testing.T, l *Link, length time.Duration, failure error) (pauses []time.Duration) {
	start := time.Now()
	last := start
	_, _ = Retry(t.Context(), l, func(context.Context) (bool, error) {
		pauses, last = append(pauses, time.Since(last)), time.Now()
		if time.Since(start) < length {
			return false, failure
		}
		return true, nil
	}, Refused)
	return pauses[1:]
}

func TestOutageIsRetriedWithBackoffAndLoggedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		l := NewLink(slog.New(slog.NewTextHandler(&log, nil)))
		var calls sync.WaitGroup
		for range 3 {
			calls.Go(func() {
				pauses := failFor(t, l, time.Hour, errors.New("connection refused"))
				if pauses[0] > time.Second || len(pauses) > 600 {
					t.Errorf("%d tries in an hour, the first after %s", len(pauses), pauses[0])
				}
				for _, pause := range pauses {
					if pause > 30*time.Second {
						t.Errorf("paused for %s", pause)
					}
				}
			})
		}
		calls.Wait()
		failFor(t, l, time.Second, errors.New("another break"))
		if got := log.String(); strings.Count(got, "level=WARN") != 2 || strings.Count(got, "answers again") != 2 {
			t.Errorf("two breaks were logged as:\n%s", got)
		}
	})
}

func TestWhichRefusalsAreRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := NewLink(slog.New(slog.DiscardHandler))
		for status, want := range map[int]string{
			400: "never", 404: "never", 409: "never", 401: "slowly", 403: "never",
			302: "soon", 408: "soon", 429: "soon", 500: "soon", 503: "soon",
		} {
			got := "soon"
			if pauses := failFor(t, l, time.Millisecond, &protocol.Problem{Status: status}); len(pauses) == 0 {
				got = "never"
			} else if pauses[0] > 10*time.Second {
				got = "slowly"
			}
			if got != want {
				t.Errorf("%d is retried %s, want %s", status, got, want)
			}
		}
	})
}

func TestEndOfAnOutageWakesWaitingCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := NewLink(slog.New(slog.DiscardHandler))
		go failFor(t, l, time.Second, errors.New("connection refused"))
		pauses := failFor(t, l, time.Second, &protocol.Problem{Status: http.StatusUnauthorized})
		if pauses[0] > 2*time.Second {
			t.Errorf("waited %s, though another call had got through", pauses[0])
		}
	})
}
