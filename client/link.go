package client

import (
	"context"
	"log/slog"
	"math"
	"math/rand/v2"
	"sync"
	"time"
)

const (
	tryTimeout    = 20 * time.Second
	shortestPause = 250 * time.Millisecond
	longestPause  = 15 * time.Second
	deniedPause   = 30 * time.Second

	forever time.Duration = math.MaxInt64
)

// A Link follows the health of the connection over many calls, so that an outage
// is logged once, and every waiting call is retried as soon as it ends.
type Link struct {
	log *slog.Logger

	mu        sync.Mutex
	retrying  int             // Calls that have failed and are still being tried.
	logged    map[string]bool // The warnings logged in this outage.
	recovered chan struct{}   // Closed, and replaced, when a retried call gets through.
}

// NewLink returns a link that writes to log.
func NewLink(log *slog.Logger) *Link {
	return &Link{log: log, logged: map[string]bool{}, recovered: make(chan struct{})}
}

// Retry repeats try until it succeeds, its error is final, or ctx ends. It is
// for calls that are safe to repeat.
func Retry[Answer any](ctx context.Context, l *Link, try func(context.Context) (Answer, error), final func(error) bool) (Answer, error) {
	return retry(ctx, l, timeouts{perTry: tryTimeout, perOutage: forever}, try, final)
}

// timeouts bound each try, and the time for which tries may keep failing.
type timeouts struct{ perTry, perOutage time.Duration }

func retry[Answer any](ctx context.Context, l *Link, limits timeouts, try func(context.Context) (Answer, error), final func(error) bool) (Answer, error) {
	var failingSince time.Time
	for {
		tryCtx, cancel := context.WithTimeout(ctx, limits.perTry)
		answer, err := try(tryCtx)
		cancel()
		answered, retrying := err == nil || final(err), !failingSince.IsZero()
		if answered || ctx.Err() != nil || retrying && time.Since(failingSince) >= limits.perOutage {
			if retrying {
				l.leave(answered)
			}
			return answer, err
		}
		if !retrying {
			failingSince = time.Now()
			l.enter()
		}
		failingFor := time.Since(failingSince)
		recovered := l.logFailure(err)
		select {
		case <-recovered:
		case <-time.After(min(backoff(err, failingFor), limits.perOutage-failingFor)):
		case <-ctx.Done():
		}
	}
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// backoff grows with the length of the outage. It is jittered, so that a fleet
// does not come back all at once.
func backoff(err error, failingFor time.Duration) time.Duration {
	longest := min(max(failingFor/4, shortestPause), longestPause)
	if denied(err) {
		longest = deniedPause
	}
	return longest - rand.N(longest/2)
}

func (l *Link) enter() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.retrying++
}

// logFailure logs each kind of failure once. It returns a channel that closes
// when it is worth trying again early.
func (l *Link) logFailure(err error) <-chan struct{} {
	warning := "a call to the engine failed; trying again"
	if denied(err) {
		warning = "the engine refuses the token; trying again slowly"
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.logged[warning] {
		l.logged[warning] = true
		l.log.Warn(warning, "error", err)
	}
	return l.recovered
}

func (l *Link) leave(answered bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.retrying--
	if answered {
		close(l.recovered)
		l.recovered = make(chan struct{})
	}
	if l.retrying == 0 {
		clear(l.logged)
		if answered {
			l.log.Info("the engine answers again")
		}
	}
}
