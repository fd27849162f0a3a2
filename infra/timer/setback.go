package timer

import (
	"context"
	"log/slog"
	"time"

	"rouse/shared/engine"
	"rouse/shared/rewind"
)

// believedAfter is longer than a host takes to learn the time once it has booted.
const believedAfter = 10 * time.Minute

// A clockWatch has the engine rewind its records when the clock is set back.
type clockWatch struct {
	log  *slog.Logger
	last time.Time
	// Each rings when a rewind is owed.
	atOnce, again, forGood *time.Timer
}

// newClockWatch owes the rewinds, as the clock may have been set while nothing ran.
func newClockWatch(log *slog.Logger) *clockWatch {
	w := &clockWatch{log: log, last: time.Now(), atOnce: time.NewTimer(0), again: time.NewTimer(0), forGood: time.NewTimer(believedAfter)}
	w.again.Stop()
	return w
}

// look holds the wall clock against the monotonic one.
func (w *clockWatch) look() {
	now := time.Now()
	jump := now.Round(0).Sub(w.last.Round(0)) - now.Sub(w.last)
	w.last = now
	if jump.Abs() > rewind.Tolerance {
		w.log.Warn("the clock has jumped", "by", jump.Round(time.Second))
	}
	if jump < -rewind.Tolerance {
		w.atOnce.Reset(0)
		// For the commits that were under way, with the former time in them.
		w.again.Reset(lookAhead)
		w.forGood.Reset(believedAfter)
	}
}

func (w *clockWatch) run(ctx context.Context, e *engine.Engine) {
	attempt := func(owed *time.Timer, work func(context.Context) error) {
		if err := work(ctx); err != nil && ctx.Err() == nil {
			w.log.Error("could not hold what is waiting against the clock, and will try again", "error", err)
			owed.Reset(time.Minute)
		}
	}
	for {
		select {
		case <-w.atOnce.C:
			attempt(w.atOnce, e.Scheduler.Rewind)
		case <-w.again.C:
			attempt(w.again, e.Scheduler.Rewind)
		case <-w.forGood.C:
			attempt(w.forGood, e.Scheduler.RewindForGood)
		case <-ctx.Done():
			return
		}
	}
}
