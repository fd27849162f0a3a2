package timer

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"rouse/shared/store"
)

const (
	backlog  = 1024
	pageSize = 256
	// pollInterval is the longest time between two polls of the queue. Polling finds the
	// work of a commit whose outcome was never learned.
	pollInterval = 10 * time.Second
	// After an error a record is left alone for retryDelay, so that it cannot crowd out
	// the others. Its worker pauses, so that a failing store is not hammered.
	retryDelay  = 2 * time.Second
	workerPause = 100 * time.Millisecond
)

// A dispatcher hands the due records of one queue to a bounded pool of workers.
type dispatcher struct {
	store store.Store
	queue store.Queue
	log   *slog.Logger
	keys  chan store.Key
	poll  chan struct{}

	mu sync.Mutex
	// waiting holds the keys that are in the channel or backing off.
	waiting map[store.Key]bool
	// backingOff holds the keys that failed recently. Such a key may be in the channel
	// too, from before it failed.
	backingOff map[store.Key]bool
	// logMutedUntil keeps a store that fails every record from flooding the log.
	logMutedUntil time.Time
	// next is the wall-clock time of the next poll. It is zero while a poll is running.
	next  time.Time
	timer *time.Timer
}

func newDispatcher(records store.Store, queue store.Queue, log *slog.Logger) *dispatcher {
	d := &dispatcher{
		store: records, queue: queue, log: log,
		keys: make(chan store.Key, backlog), poll: make(chan struct{}, 1),
		waiting: map[store.Key]bool{}, backingOff: map[store.Key]bool{},
	}
	d.timer = time.AfterFunc(pollInterval, d.pollNow)
	return d
}

// set hands a due record straight to the workers. If the record is not due yet, or the
// workers are behind, it schedules a poll instead.
func (d *dispatcher) set(key store.Key, at time.Time) {
	if at.IsZero() {
		return
	}
	if !at.After(time.Now()) {
		added := d.markWaiting(key)
		if !added {
			return
		}
		select {
		case d.keys <- key:
			return
		default:
			d.unmarkWaiting(key)
		}
	}
	d.pollBy(at)
}

func (d *dispatcher) pollBy(at time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.next.IsZero() || at.Before(d.next) {
		d.next = at.Round(0)
		d.timer.Reset(time.Until(d.next))
	}
}

func (d *dispatcher) pollNow() {
	select {
	case d.poll <- struct{}{}:
	default:
	}
}

// pollIfDue is needed because a Go timer does not follow a wall clock that jumps.
func (d *dispatcher) pollIfDue() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.next.IsZero() && !d.next.After(time.Now()) {
		d.pollNow()
	}
}

func (d *dispatcher) markWaiting(key store.Key) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	fresh := !d.waiting[key]
	d.waiting[key] = true
	return fresh
}

func (d *dispatcher) unmarkWaiting(key store.Key) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.waiting, key)
}

func (d *dispatcher) run(ctx context.Context, handle func(store.Key) error) {
	var pool sync.WaitGroup
	defer pool.Wait()
	defer d.timer.Stop()
	for range workers {
		pool.Go(func() { d.work(ctx, handle) })
	}
	for ctx.Err() == nil {
		d.mu.Lock()
		d.next = time.Time{}
		d.mu.Unlock()
		next, err := d.drain(ctx)
		if err != nil && ctx.Err() == nil {
			d.log.Error("could not list what is due", "error", err)
			next = time.Now().Add(retryDelay)
		}
		d.pollBy(next)
		select {
		case <-d.poll:
		case <-ctx.Done():
		}
	}
}

// drain hands all due records to the workers, and returns when to poll again.
func (d *dispatcher) drain(ctx context.Context) (time.Time, error) {
	began := time.Now().Round(0)
	horizon := began.Add(pollInterval)
	var after store.Due
	for {
		page, err := d.store.Due(ctx, d.queue, horizon, after, pageSize)
		if err != nil {
			return horizon, err
		}
		for _, after = range page {
			if after.At.After(began) {
				return after.At, nil
			}
			added := d.markWaiting(after.Key)
			if !added {
				continue
			}
			select {
			case d.keys <- after.Key:
			case <-ctx.Done():
				return horizon, ctx.Err()
			}
		}
		if len(page) < pageSize {
			return horizon, nil
		}
	}
}

func (d *dispatcher) work(ctx context.Context, handle func(store.Key) error) {
	for ctx.Err() == nil {
		select {
		case key := <-d.keys:
			d.handle(ctx, handle, key)
		case <-ctx.Done():
		}
	}
}

func (d *dispatcher) handle(ctx context.Context, handle func(store.Key) error, key store.Key) {
	taken := d.take(key)
	if !taken {
		return
	}
	if err := handle(key); err != nil && ctx.Err() == nil {
		d.backOff(key, err)
		time.Sleep(workerPause)
	}
}

// take reports false if the record is backing off. Otherwise it unmarks the record, so
// that a change to it from now on queues it again.
func (d *dispatcher) take(key store.Key) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.backingOff[key] {
		return false
	}
	delete(d.waiting, key)
	return true
}

func (d *dispatcher) backOff(key store.Key, cause error) {
	d.mu.Lock()
	now := time.Now()
	shouldLog := !now.Before(d.logMutedUntil)
	if shouldLog {
		d.logMutedUntil = now.Add(retryDelay / 2)
	}
	d.waiting[key], d.backingOff[key] = true, true
	d.mu.Unlock()
	if shouldLog {
		d.log.Error("could not process a record, and will try again", "record", key.String(), "error", cause)
	}
	time.AfterFunc(retryDelay, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.waiting, key)
		delete(d.backingOff, key)
		d.pollNow()
	})
}
