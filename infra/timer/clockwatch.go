package timer

import (
	"context"
	"log/slog"
	"time"

	"rouse/shared/engine"
	"rouse/shared/rewind"
)

// clockTrustedAfter is longer than a host takes to learn the time once it has booted.
const clockTrustedAfter = 10 * time.Minute

// A clockWatch has the engine rewind its records when the clock is set back.
type clockWatch struct {
	log  *slog.Logger
	last time.Time
	// Each timer fires when a rewind is due.
	immediate, repeat, final *time.Timer
}

// newClockWatch schedules rewinds from the start, since the clock may have been set
// back while Rouse was not running.
func newClockWatch(log *slog.Logger) *clockWatch {
	w := &clockWatch{log: log, last: time.Now(), immediate: time.NewTimer(0), repeat: time.NewTimer(0), final: time.NewTimer(clockTrustedAfter)}
	w.repeat.Stop()
	return w
}

// detectJump compares the wall clock with the monotonic one.
func (w *clockWatch) detectJump() {
	now := time.Now()
	jump := now.Round(0).Sub(w.last.Round(0)) - now.Sub(w.last)
	w.last = now
	if jump.Abs() > rewind.Tolerance {
		w.log.Warn("the clock has jumped", "by", jump.Round(time.Second))
	}
	if jump < -rewind.Tolerance {
		w.immediate.Reset(0)
		// Commits that were in flight still carry the old time.
		w.repeat.Reset(pollInterval)
		w.final.Reset(clockTrustedAfter)
	}
}

func (w *clockWatch) run(ctx context.Context, e *engine.Engine) {
	attempt := func(timer *time.Timer, work func(context.Context) error) {
		if err := work(ctx); err != nil && ctx.Err() == nil {
			w.log.Error("could not adjust deadlines to the clock, and will try again", "error", err)
			timer.Reset(time.Minute)
		}
	}
	for {
		select {
		case <-w.immediate.C:
			attempt(w.immediate, e.Scheduler.Rewind)
		case <-w.repeat.C:
			attempt(w.repeat, e.Scheduler.Rewind)
		case <-w.final.C:
			attempt(w.final, e.Scheduler.RewindOnceStable)
		case <-ctx.Done():
			return
		}
	}
}
