package agent

import (
	"sync"
	"time"

	"rouse/shared/times"
)

const (
	// tick is a step that survives JSON and the engine's store.
	tick = time.Millisecond
	// longestLag is the most that a slow response explains. An engine whose time falls
	// back further has had its clock set, and rejects timestamps from before that.
	longestLag = time.Minute
)

// An engineClock tells the engine's time from its last response and the
// monotonic time since, so that a wrong or jumping host clock does not matter.
type engineClock struct {
	mu         sync.Mutex
	engineTime time.Time
	receivedAt time.Time
	lowest     time.Time
}

func (c *engineClock) set(now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.engineTime, c.receivedAt = now, time.Now()
	if c.lowest.Sub(now) > longestLag {
		c.lowest = time.Time{}
	}
}

// passed records a time that is known to be past. The clock lags by the time that a
// response takes, and a run after a reaction must not seem to precede its end.
func (c *engineClock) passed(t time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lowest = times.Later(c.lowest, t.Add(tick))
}

func (c *engineClock) now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return times.Later(c.engineTime.Add(time.Since(c.receivedAt)), c.lowest)
}

// stampAfter returns the time for a check's run that follows one stamped last.
func (c *engineClock) stampAfter(last time.Time) time.Time {
	now := c.now()
	if last.Sub(now) > longestLag {
		return now
	}
	return times.Later(now, last.Add(tick))
}
