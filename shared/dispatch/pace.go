package dispatch

import (
	"time"

	"rouse/shared/times"
)

const (
	// A run of refusals that is longer than slowestPace is a pause, and teaches no pace.
	slowestPace = 3 * time.Second
	// A pace that is unused for forgetPaceAfter is learnt again.
	forgetPaceAfter = 10 * time.Minute
	// idleAfter is a gap between sends that the pace did not ask for.
	idleAfter = time.Second
)

// These were chosen against token buckets and fixed and sliding windows; see the tests.
const (
	// Each success shortens the interval by quicken, and by quickenMore for each success
	// before it in the cycle, up to quickenMost.
	quicken, quickenMore, quickenMost = 0.005, 0.001, 0.2
	// slowDown follows a lone refusal, which only says that the pace is a little too fast.
	slowDown = 1.08
	// overshoot allows for the backoff, which makes a cycle longer than it had to be.
	overshoot = 0.87
)

// A Pace spaces the sends to a service. It starts with no limit. Between two runs of
// refusals a service takes exactly what its limit allows, so that cycle measures the limit.
// Each success then quickens the pace, more and more, until the service refuses again.
type Pace struct {
	// Interval is what has been learnt, and Quota the least that the service has published.
	Interval time.Duration `json:"interval,omitzero"`
	Quota    time.Duration `json:"quota,omitzero"`
	NextAt   time.Time     `json:"nextAt,omitzero"`
	// Accepted counts the sends that were taken since CycleStart.
	CycleStart time.Time `json:"cycleStart,omitzero"`
	Accepted   int       `json:"accepted,omitzero"`
}

func (p *Pace) interval() time.Duration { return max(p.Interval, p.Quota) }

// take uses up one turn. refused says that the service is in a run of refusals.
func (p *Pace) take(refused bool, now time.Time) {
	late := now.Sub(p.NextAt)
	if late > idleAfter && !refused {
		p.CycleStart, p.Accepted = now, 0
	}
	if late > forgetPaceAfter {
		p.Interval = 0
	}
	// A timer's lateness is made up for, or it would add to every interval.
	if late > p.interval()/4 {
		p.NextAt = now
	}
	p.NextAt = p.NextAt.Add(p.interval())
}

// giveBack returns a turn in which nothing was sent.
func (p *Pace) giveBack(now time.Time) {
	p.NextAt = times.Later(p.NextAt.Add(-p.interval()), now)
}

func (p *Pace) accept() {
	p.Accepted++
	p.Interval = scale(p.Interval, 1-min(quicken+quickenMore*float64(p.Accepted), quickenMost))
	if p.Interval < time.Millisecond {
		p.Interval = 0
	}
}

// firstWait is where the backoff after a refusal starts. It is short for a service that has
// just taken something, so that little of its limit goes unused.
func (p *Pace) firstWait() time.Duration {
	if p.Accepted == 0 {
		return time.Second / 4
	}
	return max(p.Interval/16, 12*time.Millisecond)
}

// endCycle learns from a run of refusals, which ended with a send that began at a time.
func (p *Pace) endCycle(refusals int, began time.Time) {
	switch {
	case p.Accepted == 0:
		p.Interval = 0
	case refusals == 1 && p.Interval > 0:
		p.Interval = scale(p.Interval, slowDown)
	default:
		p.Interval = scale(began.Sub(p.CycleStart)/time.Duration(p.Accepted), overshoot)
	}
	p.Interval = min(p.Interval, slowestPace)
	p.CycleStart, p.Accepted = began, 0
	p.NextAt = times.Later(p.NextAt, began.Add(p.interval()))
}

// restart forgets what has been learnt.
func (p *Pace) restart(now time.Time) {
	*p = Pace{Quota: p.Quota, NextAt: now.Add(p.Quota), CycleStart: now}
}

func scale(d time.Duration, factor float64) time.Duration { return time.Duration(float64(d) * factor) }
