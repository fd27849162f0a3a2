package dispatch

import (
	"slices"
	"time"

	"rouse/shared/rewind"
	"rouse/shared/times"
)

const (
	firstProbeAfter = time.Second
	// probeEvery leaves a second, of the 15 that the manual promises, for a timer that
	// counts whole seconds.
	probeEvery = 14 * time.Second
	// longestRetryAfter keeps a mistaken header from stopping a service for days.
	longestRetryAfter = time.Hour
	// A service that only throttles for throttledIsDown is down.
	throttledIsDown = 2 * time.Minute
	// forgetFailureAfter is how long a failure counts, if nothing has been tried since.
	forgetFailureAfter = 5 * time.Minute
	// deferringIsDown is how many addresses in a row must be deferred to suspect the service.
	deferringIsDown = 3
	// maxThrottledAlone bounds Gate.ThrottledAlone.
	maxThrottledAlone = 64
)

// A Gate is the one pace and the one pause of a service.
type Gate struct {
	Pace Pace `json:"pace,omitzero"`
	// PausedUntil ends the backoff, and RetryAt is what the service itself asked for.
	PausedUntil time.Time `json:"pausedUntil,omitzero"`
	RetryAt     time.Time `json:"retryAt,omitzero"`
	// Failures counts those in a row. Sends that fail together count once.
	Failures int `json:"failures,omitzero"`
	// ThrottledSince is when those began, if they are for going too fast.
	ThrottledSince time.Time `json:"throttledSince,omitzero"`
	// Down says that it gets only probes.
	Down bool `json:"down,omitzero"`
	// Deferring holds the first addresses that it has deferred since it last took anything.
	Deferring []string `json:"deferring,omitzero"`
	// ThrottledAlone holds the addresses that it throttled while it took mail for another.
	// That is a deferral, unless it turns out to have a limit after all.
	ThrottledAlone []string `json:"throttledAlone,omitzero"`
	// FailingSince is zero if it took the last send. Reason is that of the last failure.
	FailingSince time.Time `json:"failingSince,omitzero"`
	Reason       string    `json:"reason,omitzero"`
	TakenAt      time.Time `json:"takenAt,omitzero"`
	FailedAt     time.Time `json:"failedAt,omitzero"`
}

// ResumesAt is when the pause ends. It may be in the past.
func (g *Gate) ResumesAt() time.Time { return times.Later(g.PausedUntil, g.RetryAt) }

// IsFailing reports a service that takes nothing, as far as the last sends show.
func (g *Gate) IsFailing() bool { return g.Down || len(g.Deferring) >= deferringIsDown }

func (g *Gate) begin(name string, now time.Time) {
	if !g.FailingSince.IsZero() && now.Sub(times.Later(g.FailedAt, g.ResumesAt())) > forgetFailureAfter {
		g.recover()
	}
	g.Pace.take(g.Failures > 0, now)
	// After a failure one send goes alone. The next waits only so long, since it may hang.
	switch {
	case g.Down:
		g.PausedUntil = now.Add(backoff(probeEvery, probeEvery, 1, name, now))
	case g.Failures > 0:
		g.PausedUntil = now.Add(firstProbeAfter)
	}
}

// withdraw undoes begin.
func (g *Gate) withdraw(now time.Time) {
	g.Pace.giveBack(now)
	if g.Failures > 0 {
		g.PausedUntil = now
	}
}

// answer notes a send that the service dealt with. Only one that is current, having begun
// after the last failure, shows that the failures are over.
func (g *Gate) answer(began time.Time, current bool) {
	if g.Failures > 0 && current {
		if g.Down || began.Sub(g.ThrottledSince) > slowestPace {
			g.Pace.restart(began)
		} else {
			g.Pace.endCycle(g.Failures, began)
		}
		g.Failures, g.Down, g.PausedUntil, g.ThrottledAlone = 0, false, time.Time{}, nil
	}
	g.Pace.accept()
	if g.Failures == 1 && !g.Down {
		// Refusals come back sooner than successes, so the pause was set without knowing of this one.
		g.PausedUntil = times.Earlier(g.PausedUntil, g.ThrottledSince.Add(g.Pace.firstWait()))
	}
}

// blame ends a run of refusals that were about one address, and so teach no pace.
func (g *Gate) blame(address string, now time.Time) {
	g.Failures, g.Down, g.PausedUntil = 0, false, time.Time{}
	g.Pace.CycleStart, g.Pace.Accepted = now, 0
	g.ThrottledAlone = append([]string{address}, g.ThrottledAlone[:min(len(g.ThrottledAlone), maxThrottledAlone-1)]...)
}

func (g *Gate) succeed(now time.Time) {
	g.TakenAt = now
	if g.Failures == 0 {
		g.recover()
	}
}

func (g *Gate) recover() {
	g.Failures, g.Down, g.Deferring, g.FailingSince, g.Reason = 0, false, nil, time.Time{}, ""
}

func (g *Gate) note(reason string, began, now time.Time) {
	g.FailingSince, g.Reason, g.FailedAt = times.Earlier(g.FailingSince, times.Later(began, g.TakenAt)), reason, now
}

func (g *Gate) deferAddress(address string) {
	if len(g.Deferring) < deferringIsDown && !slices.Contains(g.Deferring, address) {
		g.Deferring = append(slices.Clip(g.Deferring), address)
	}
}

// fail counts an outage. The backoff runs from the start of the last send, so that one which
// took long to fail does not widen the gap between probes.
func (g *Gate) fail(name string, began time.Time) {
	if !g.Down {
		g.Down, g.Failures = true, 0
	}
	g.Failures++
	g.PausedUntil = began.Add(backoff(firstProbeAfter, probeEvery, g.Failures, name, began))
}

func (g *Gate) throttle(name string, now time.Time) {
	if g.Failures == 0 {
		g.ThrottledSince = now
	}
	g.Failures++
	g.Pace.NextAt = now
	g.PausedUntil = now.Add(backoff(g.Pace.firstWait(), probeEvery, g.Failures, name, now))
	g.Down = times.Later(g.RetryAt, now).Sub(g.FailingSince) >= throttledIsDown
}

func (g *Gate) retryAfter(wait time.Duration, now time.Time) {
	g.RetryAt = times.Later(g.RetryAt, now.Add(min(wait, longestRetryAfter)))
}

func (g *Gate) rewind(gap time.Duration) {
	rewind.Shift(gap, &g.Pace.NextAt, &g.Pace.CycleStart, &g.PausedUntil, &g.RetryAt, &g.ThrottledSince, &g.FailingSince, &g.TakenAt, &g.FailedAt)
}
