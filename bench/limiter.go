//go:build linux

package main

import (
	"sync"
	"time"
)

// A limitMode is what a relay does with mail that comes too fast.
type limitMode int

const (
	unlimited limitMode = iota
	refusing
	delaying
)

// A limiter holds a relay to a rate. The zero value takes everything at once.
type limiter struct {
	mode     limitMode
	interval time.Duration
	burst    int // How many mails a refusing relay takes at once after a rest.

	mu      sync.Mutex
	next    time.Time // When the mails taken so far would end, at the rate.
	refused int
}

// refuses says whether a mail that comes now is over the limit. If it is not,
// the mail uses up a token.
func (l *limiter) refuses(now time.Time) bool {
	if l.mode != refusing {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.next.Sub(now) > time.Duration(l.burst-1)*l.interval {
		l.refused++
		return true
	}
	l.reserve(now)
	return false
}

// delay returns how long a mail that comes now must wait for its turn.
func (l *limiter) delay(now time.Time) time.Duration {
	if l.mode != delaying {
		return 0
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.reserve(now)
}

func (l *limiter) reserve(now time.Time) (wait time.Duration) {
	wait = max(0, l.next.Sub(now))
	l.next = now.Add(wait + l.interval)
	return wait
}

func (l *limiter) refusals() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.refused
}
