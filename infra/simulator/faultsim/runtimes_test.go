package faultsim

import (
	"context"
	"time"

	"rouse/shared/engine/records"
	"rouse/shared/engine/scheduler"

	"rouse/shared/engine"
	"rouse/shared/store"
)

// A driver is one of the two ways to drive the engine.
type driver interface {
	start()
	boot(engine.Config) *engine.Engine
	pulse() time.Duration
	set(records.Wakeup)
}

// queues is the one binary: Wake and Deliver, on an alarm or a look at what is due.
type queues struct {
	*night
	// alarms are those that are set, so that they do not multiply.
	alarms map[alarm]int
}

type alarm struct {
	queue store.Queue
	due   store.Due
}

func (*queues) pulse() time.Duration { return 10 * time.Second }

func (*queues) boot(config engine.Config) *engine.Engine {
	config.LongRunning = true
	e := engine.New(config)
	e.Scheduler.Tick()
	return e
}

func (q *queues) start() {
	q.alarms = map[alarm]int{}
	q.launch()
	q.after(q.ctx, 0, func(ctx context.Context) {
		for ok := true; ok; ok = q.sleep(ctx, q.pulse()) {
			q.look(ctx)
		}
	})
}

func (q *queues) look(ctx context.Context) {
	l := q.process()
	if l.down() {
		return
	}
	l.engine.Scheduler.Tick()
	for _, queue := range []store.Queue{store.Wakes, store.Sends} {
		due, _ := l.indexes().Due(ctx, queue, q.now, store.Due{}, 1000)
		for _, d := range due {
			q.ring(alarm{queue, d})
		}
	}
}

func (q *queues) set(wakeup records.Wakeup) {
	q.ring(alarm{store.Wakes, store.Due{Key: wakeup.Key, At: wakeup.WakeAt}})
	q.ring(alarm{store.Sends, store.Due{Key: wakeup.Key, At: wakeup.SendAt}})
}

func (q *queues) ring(a alarm) {
	if a.due.At.IsZero() || q.alarms[a] > 0 && !q.chance(q.weather.repeatedWake) {
		return
	}
	q.alarms[a]++
	l := q.process()
	q.after(q.ctx, a.due.At.Sub(q.now), func(ctx context.Context) {
		// What fails stays due, and the next look finds it.
		q.alarms[a]--
		switch {
		case l.down():
		case a.queue == store.Wakes:
			l.engine.Scheduler.Tick()
			_ = l.engine.Scheduler.Wake(ctx, a.due.Key)
		default:
			taskOf(ctx).sends = true
			_, _ = l.engine.Delivery.Deliver(ctx, a.due.Key)
		}
	})
}

// clocks is AWS: two processes, an execution for each alert that calls Step, and Sweep.
type clocks struct{ *night }

// stepAttempts is how often an execution tries a step before it leaves the alert to the sweep.
const stepAttempts = 3

func (*clocks) pulse() time.Duration { return time.Minute }

func (*clocks) boot(config engine.Config) *engine.Engine { return engine.New(config) }

func (c *clocks) start() {
	c.launch()
	c.launch()
	c.after(c.ctx, 0, func(ctx context.Context) {
		for c.sleep(ctx, c.pulse()) {
			if c.chance(c.weather.lostWake / 2) {
				continue
			}
			c.after(c.ctx, c.upTo(10*time.Second), c.sweep)
			if c.chance(c.weather.repeatedWake) {
				c.after(c.ctx, c.upTo(10*time.Second), c.sweep)
			}
		}
	})
}

func (c *clocks) sweep(ctx context.Context) {
	taskOf(ctx).sends = true
	report, err := c.engine().Scheduler.Sweep(ctx)
	// A clock that the last fault stopped is missed only when its alert is next due.
	settled := dusk.Add(stormy + longestRestart + loopsEvery + 3*time.Minute)
	if c.now.After(settled) && c.ctx.Err() == nil && (err != nil || report.Overdue > 0) {
		c.breach(nothingStaysDue, "long after the faults, a sweep finds %d alerts without an alarm clock (error: %v)", report.Overdue, err)
	}
}

func (c *clocks) set(wakeup records.Wakeup) {
	if wakeup.Generation != 0 {
		c.after(c.ctx, c.latency(), func(ctx context.Context) { c.execute(ctx, wakeup) })
	}
}

func (c *clocks) execute(ctx context.Context, wakeup records.Wakeup) {
	for failures := 0; failures < stepAttempts; {
		call := c.newTask(ctx)
		taskOf(call).sends = true
		step, err := c.engine().Scheduler.Step(call, wakeup.Alert, wakeup.Generation, c.chance(0.05))
		switch {
		case err != nil:
			failures++
			step.Wait = c.upTo(4 * time.Second)
		case step.Outcome != scheduler.Waiting, c.chance(c.weather.lostWake / 5):
			return
		default:
			failures = 0
		}
		running := c.sleep(ctx, (step.Wait + time.Second - 1).Truncate(time.Second))
		if !running {
			return
		}
	}
}
