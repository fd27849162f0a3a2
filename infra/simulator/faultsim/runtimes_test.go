package faultsim

import (
	"context"
	"time"

	"rouse/shared/engine"
	"rouse/shared/engine/records"
	"rouse/shared/engine/scheduler"
	"rouse/shared/store"
)

// A driver is one of the two ways to drive the engine.
type driver interface {
	start()
	boot(engine.Config) *engine.Engine
	pulse() time.Duration
	set(records.Wakeup)
}

// standaloneDriver calls Wake and Deliver, when a timer fires or a poll finds something due.
type standaloneDriver struct {
	*simulation
	// timers counts those that are set, so that they do not multiply.
	timers map[timer]int
}

type timer struct {
	queue store.Queue
	due   store.Due
}

func (*standaloneDriver) pulse() time.Duration { return 10 * time.Second }

func (*standaloneDriver) boot(config engine.Config) *engine.Engine {
	config.LongRunning = true
	e := engine.New(config)
	e.Scheduler.Tick()
	return e
}

func (q *standaloneDriver) start() {
	q.timers = map[timer]int{}
	q.launch()
	q.after(q.ctx, 0, func(ctx context.Context) {
		for ok := true; ok; ok = q.sleep(ctx, q.pulse()) {
			q.poll(ctx)
		}
	})
}

func (q *standaloneDriver) poll(ctx context.Context) {
	proc := q.process()
	if proc.down() {
		return
	}
	proc.engine.Scheduler.Tick()
	for _, queue := range []store.Queue{store.Wakes, store.Sends} {
		due, _ := proc.indexes().Due(ctx, queue, q.now, store.Due{}, 1000)
		for _, d := range due {
			q.schedule(timer{queue, d})
		}
	}
}

func (q *standaloneDriver) set(wakeup records.Wakeup) {
	q.schedule(timer{store.Wakes, store.Due{Key: wakeup.Key, At: wakeup.WakeAt}})
	q.schedule(timer{store.Sends, store.Due{Key: wakeup.Key, At: wakeup.SendAt}})
}

func (q *standaloneDriver) schedule(a timer) {
	if a.due.At.IsZero() || q.timers[a] > 0 && !q.chance(q.faults.repeatedWake) {
		return
	}
	q.timers[a]++
	proc := q.process()
	q.after(q.ctx, a.due.At.Sub(q.now), func(ctx context.Context) {
		// What fails stays due, and the next poll finds it.
		q.timers[a]--
		switch {
		case proc.down():
		case a.queue == store.Wakes:
			proc.engine.Scheduler.Tick()
			_ = proc.engine.Scheduler.Wake(ctx, a.due.Key)
		default:
			taskOf(ctx).sends = true
			_, _ = proc.engine.Delivery.Deliver(ctx, a.due.Key)
		}
	})
}

// serverlessDriver has two processes, an execution for each alert that calls Step, and Sweep.
type serverlessDriver struct{ *simulation }

// stepAttempts is how often an execution tries a step before it leaves the alert to the sweep.
const stepAttempts = 3

func (*serverlessDriver) pulse() time.Duration { return time.Minute }

func (*serverlessDriver) boot(config engine.Config) *engine.Engine { return engine.New(config) }

func (c *serverlessDriver) start() {
	c.launch()
	c.launch()
	c.after(c.ctx, 0, func(ctx context.Context) {
		for c.sleep(ctx, c.pulse()) {
			if c.chance(c.faults.lostWake / 2) {
				continue
			}
			c.after(c.ctx, c.upTo(10*time.Second), c.sweep)
			if c.chance(c.faults.repeatedWake) {
				c.after(c.ctx, c.upTo(10*time.Second), c.sweep)
			}
		}
	})
}

func (c *serverlessDriver) sweep(ctx context.Context) {
	taskOf(ctx).sends = true
	report, err := c.engine().Scheduler.Sweep(ctx)
	// A timer that the last fault stopped is missed only when its alert is next due.
	recoveredAt := startTime.Add(faultPhase + longestRestart + loopsEvery + 3*time.Minute)
	if c.now.After(recoveredAt) && c.ctx.Err() == nil && (err != nil || report.Overdue > 0) {
		c.violate(nothingStaysDue, "long after the faults, a sweep finds %d alerts without a timer (error: %v)", report.Overdue, err)
	}
}

func (c *serverlessDriver) set(wakeup records.Wakeup) {
	if wakeup.Generation != 0 {
		c.after(c.ctx, c.latency(), func(ctx context.Context) { c.execute(ctx, wakeup) })
	}
}

func (c *serverlessDriver) execute(ctx context.Context, wakeup records.Wakeup) {
	for failures := 0; failures < stepAttempts; {
		call := c.newTask(ctx)
		taskOf(call).sends = true
		step, err := c.engine().Scheduler.Step(call, wakeup.Alert, wakeup.Generation, c.chance(0.05))
		switch {
		case err != nil:
			failures++
			step.Wait = c.upTo(4 * time.Second)
		case step.Outcome != scheduler.Waiting, c.chance(c.faults.lostWake / 5):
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
