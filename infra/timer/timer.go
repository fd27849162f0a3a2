// Package timer is the one binary's alarm clock. It works off the store's
// queues, so a waiting record costs neither memory nor a goroutine.
package timer

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"rouse/shared/engine/records"

	"rouse/shared/engine"
	"rouse/shared/store"
)

// Pulse is how often the timer looks at the clock, and so how soon it notices
// that the clock has jumped.
const Pulse = time.Second

const (
	wakeWorkers = 16
	// sendWorkers is well over what one service is sent at once, so that one which
	// hangs leaves enough for the others.
	sendWorkers = 64
	// slowSends is how many more may wait for a slow service and hold up no other.
	slowSends = 1024
)

// A Timer is an engine.Alarm.
type Timer struct {
	wakes, sends *pump
	clock        *clockWatch
}

// New returns a timer over the store's queues.
func New(records store.Store, log *slog.Logger) *Timer {
	return &Timer{wakes: newPump(records, store.Wakes, log), sends: newPump(records, store.Sends, log), clock: newClockWatch(log)}
}

// Set implements engine.Alarm.
func (t *Timer) Set(_ context.Context, wakeup records.Wakeup) error {
	t.wakes.set(wakeup.Key, wakeup.WakeAt)
	t.sends.set(wakeup.Key, wakeup.SendAt)
	return nil
}

// Run drives the engine until ctx ends. Work that is under way then has grace to
// finish, so that a mail which was sent is also recorded.
func (t *Timer) Run(ctx context.Context, e *engine.Engine, grace time.Duration) {
	work, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	e.Scheduler.Tick()
	var pumps sync.WaitGroup
	pumps.Go(func() {
		t.wakes.run(ctx, wakeWorkers, 0, func(key store.Key) error { return e.Scheduler.Wake(work, key) })
	})
	pumps.Go(func() {
		t.sends.run(ctx, sendWorkers, slowSends, func(key store.Key) error {
			_, err := e.Delivery.Deliver(work, key)
			return err
		})
	})
	pumps.Go(func() { t.clock.run(ctx, e) })
	for ticks := time.Tick(Pulse); ctx.Err() == nil; {
		select {
		case <-ticks:
			e.Scheduler.Tick()
			t.clock.look()
			t.wakes.lookIfDue()
			t.sends.lookIfDue()
		case <-ctx.Done():
		}
	}
	defer time.AfterFunc(grace, abandon).Stop()
	pumps.Wait()
}
