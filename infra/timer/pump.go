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
	// lookAhead is the longest between two looks at the queue, so a commit whose
	// outcome was never learned is still acted on.
	lookAhead = 10 * time.Second
	// After an error a record rests, so that it cannot crowd out the others, and
	// its worker pauses, so that a failing store is not hammered.
	recordRest  = 2 * time.Second
	workerPause = 100 * time.Millisecond
	// slowAfter is when a worker that is still on one record gets a stand-in.
	slowAfter = 250 * time.Millisecond
)

// A pump hands the due records of one queue to a bounded pool.
type pump struct {
	store store.Store
	queue store.Queue
	log   *slog.Logger
	keys  chan store.Key
	look  chan struct{}

	mu sync.Mutex
	// waiting holds the keys that are in the channel or resting.
	waiting map[store.Key]bool
	// resting holds the latter. One may be in the channel too, from before it failed.
	resting map[store.Key]bool
	// quietUntil keeps a store that fails every record from flooding the log.
	quietUntil time.Time
	// next is when the queue must be looked at, by the wall clock; zero while a
	// look has yet to find out.
	next  time.Time
	alarm *time.Timer
}

func newPump(records store.Store, queue store.Queue, log *slog.Logger) *pump {
	p := &pump{
		store: records, queue: queue, log: log,
		keys: make(chan store.Key, backlog), look: make(chan struct{}, 1),
		waiting: map[store.Key]bool{}, resting: map[store.Key]bool{},
	}
	p.alarm = time.AfterFunc(lookAhead, p.lookNow)
	return p
}

// set hands over a record that is due, without a look at the queue, unless the
// pool is behind.
func (p *pump) set(key store.Key, at time.Time) {
	if at.IsZero() {
		return
	}
	if !at.After(time.Now()) {
		added := p.enlist(key)
		if !added {
			return
		}
		select {
		case p.keys <- key:
			return
		default:
			p.dismiss(key)
		}
	}
	p.expect(at)
}

func (p *pump) expect(at time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.next.IsZero() || at.Before(p.next) {
		p.next = at.Round(0)
		p.alarm.Reset(time.Until(p.next))
	}
}

func (p *pump) lookNow() {
	select {
	case p.look <- struct{}{}:
	default:
	}
}

// lookIfDue covers for the alarm, which does not follow a clock that jumps.
func (p *pump) lookIfDue() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.next.IsZero() && !p.next.After(time.Now()) {
		p.lookNow()
	}
}

func (p *pump) enlist(key store.Key) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	fresh := !p.waiting[key]
	p.waiting[key] = true
	return fresh
}

func (p *pump) dismiss(key store.Key) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.waiting, key)
}

// A crew is the workers of a pump.
type crew struct {
	sync.WaitGroup
	attend func(store.Key) error
	// slow has a place for each worker that may wait while another stands in for it.
	slow chan struct{}
}

func (p *pump) run(ctx context.Context, workers, standIns int, attend func(store.Key) error) {
	c := &crew{attend: attend, slow: make(chan struct{}, standIns)}
	defer c.Wait()
	defer p.alarm.Stop()
	for range workers {
		c.Go(func() { p.work(ctx, c) })
	}
	for ctx.Err() == nil {
		p.mu.Lock()
		p.next = time.Time{}
		p.mu.Unlock()
		next, err := p.drain(ctx)
		if err != nil && ctx.Err() == nil {
			p.log.Error("could not list what is due", "error", err)
			next = time.Now().Add(recordRest)
		}
		p.expect(next)
		select {
		case <-p.look:
		case <-ctx.Done():
		}
	}
}

// drain hands over all that is due, and returns when to look again.
func (p *pump) drain(ctx context.Context) (time.Time, error) {
	began := time.Now().Round(0)
	horizon := began.Add(lookAhead)
	var after store.Due
	for {
		page, err := p.store.Due(ctx, p.queue, horizon, after, pageSize)
		if err != nil {
			return horizon, err
		}
		for _, after = range page {
			if after.At.After(began) {
				return after.At, nil
			}
			added := p.enlist(after.Key)
			if !added {
				continue
			}
			select {
			case p.keys <- after.Key:
			case <-ctx.Done():
				return horizon, ctx.Err()
			}
		}
		if len(page) < pageSize {
			return horizon, nil
		}
	}
}

func (p *pump) work(ctx context.Context, c *crew) {
	for ctx.Err() == nil {
		select {
		case key := <-p.keys:
			replaced := make(chan bool, 1)
			slow := time.AfterFunc(slowAfter, func() { replaced <- p.standIn(ctx, c) })
			p.attend(ctx, c, key)
			wasSlow := !slow.Stop()
			wasReplaced := wasSlow && <-replaced
			if wasReplaced {
				<-c.slow
				return
			}
		case <-ctx.Done():
		}
	}
}

// standIn starts a worker in place of a slow one, unless there are too many.
func (p *pump) standIn(ctx context.Context, c *crew) bool {
	select {
	case c.slow <- struct{}{}:
		c.Go(func() { p.work(ctx, c) })
		return true
	default:
		return false
	}
}

func (p *pump) attend(ctx context.Context, c *crew, key store.Key) {
	taken := p.take(key)
	if !taken {
		return
	}
	if err := c.attend(key); err != nil && ctx.Err() == nil {
		p.rest(key, err)
		time.Sleep(workerPause)
	}
}

// take reports false if the record rests. Otherwise a change to it must from here
// queue it again.
func (p *pump) take(key store.Key) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.resting[key] {
		return false
	}
	delete(p.waiting, key)
	return true
}

func (p *pump) rest(key store.Key, cause error) {
	p.mu.Lock()
	now := time.Now()
	tell := !now.Before(p.quietUntil)
	if tell {
		p.quietUntil = now.Add(recordRest / 2)
	}
	p.waiting[key], p.resting[key] = true, true
	p.mu.Unlock()
	if tell {
		p.log.Error("could not attend to a record, and will try again", "record", key.String(), "error", cause)
	}
	time.AfterFunc(recordRest, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.waiting, key)
		delete(p.resting, key)
		p.lookNow()
	})
}
