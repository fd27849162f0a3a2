package dispatch_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"rouse/shared/dispatch"
)

// A limiter reports whether a service takes a send that reaches it at a time.
type limiter func(time.Time) bool

func bucket(burst int) func(rate float64) limiter {
	return func(rate float64) limiter {
		size := float64(burst)
		if burst == 0 {
			size = rate
		}
		tokens, last := size, start
		return func(now time.Time) bool {
			tokens, last = min(size, tokens+now.Sub(last).Seconds()*rate), now
			if tokens < 1-1e-9 {
				return false
			}
			tokens--
			return true
		}
	}
}

func fixedWindow(rate float64) limiter {
	taken := map[int64]float64{}
	return func(now time.Time) bool {
		window := now.Add(300 * time.Millisecond).Unix()
		taken[window]++
		return taken[window] <= rate
	}
}

func slidingWindow(rate float64) limiter {
	var taken []time.Time
	return func(now time.Time) bool {
		if len(taken) >= int(rate) && now.Sub(taken[len(taken)-int(rate)]) < time.Second {
			return false
		}
		taken = append(taken, now)
		return true
	}
}

func limited(takes limiter, latency, retryAfter time.Duration) service {
	return func(_ *dispatch.Attempt, now time.Time) (dispatch.Outcome, time.Duration) {
		if takes(now) {
			return dispatch.Outcome{Result: dispatch.Sent}, latency
		}
		return dispatch.Outcome{Result: dispatch.Throttled, RetryAfter: retryAfter}, latency / 2
	}
}

func TestPaceIsLearntFromRefusals(t *testing.T) {
	limiters := map[string]func(float64) limiter{
		"a second's burst": bucket(0), "no burst": bucket(1), "a burst of 100": bucket(100), "fixed window": fixedWindow, "sliding window": slidingWindow,
	}
	for name, newLimiter := range limiters {
		for _, c := range []struct {
			pages   int
			rate    float64
			latency time.Duration
			// least is the part of the limit that must be used. A refusal that is slow to come wastes some.
			least float64
		}{
			{500, 14, time.Millisecond, 0.92}, {5000, 14, 10 * time.Millisecond, 0.9}, {200, 1, 300 * time.Millisecond, 0.9},
			{500, 14, 100 * time.Millisecond, 0.8}, {3000, 100, 4 * time.Millisecond, 0.8},
		} {
			t.Run(fmt.Sprint(name, c), func(t *testing.T) {
				d := newDriver(dispatch.Mail, limited(newLimiter(c.rate), c.latency, 0))
				d.add(c.pages, critical, "%d@example.com", "Ops")
				d.pass(time.Hour)
				sent, refusals := d.with(dispatch.Sent), len(d.with(dispatch.Throttled))
				used := float64(len(sent)) / c.rate / sent[len(sent)-1].ends.Sub(start).Seconds()
				if len(sent) != c.pages || used < c.least || refusals >= c.pages/2 {
					t.Errorf("%d were sent at %.0f%% of the limit, with %d refusals", len(sent), 100*used, refusals)
				}
			})
		}
	}
}

func TestChanceRefusalsDoNotSlowAFastService(t *testing.T) {
	for seed := range uint64(5) {
		random := rand.New(rand.NewPCG(seed, 0))
		d := newDriver(dispatch.Mail, limited(func(time.Time) bool { return random.IntN(10) > 0 }, 10*time.Millisecond, 0))
		last := d.add(2000, critical, "%d@example.com", "Ops")
		d.pass(time.Hour)
		if took := d.sentAfter(last); took < 0 || took > time.Minute {
			t.Errorf("seed %d: 2,000 took %s", seed, took)
		}
	}
}

func TestAddressesThatAreAlwaysThrottledSlowNoStorm(t *testing.T) {
	d := newDriver(dispatch.Mail, func(a *dispatch.Attempt, _ time.Time) (dispatch.Outcome, time.Duration) {
		if address := a.Notifications[0].Address; strings.HasPrefix(address, "bad") {
			return dispatch.Outcome{Result: dispatch.Throttled, Reason: "451 <" + address + "> try later"}, 20 * time.Millisecond
		}
		return dispatch.Outcome{Result: dispatch.Sent}, 20 * time.Millisecond
	})
	d.add(3, critical, "bad%d@example.com", "Ops")
	d.pass(time.Second)
	if want := "451 <the recipient> try later"; d.Gate.Reason != want {
		t.Errorf("the service's reason is %q, want %q", d.Gate.Reason, want)
	}
	d.add(2000, info, "%d@example.com", "Ops")
	d.pass(15 * time.Second)
	if sent := len(d.with(dispatch.Sent)); sent != 2000 {
		t.Errorf("%d were sent, want 2000", sent)
	}
}
