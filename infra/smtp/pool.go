package smtp

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

const (
	// idleTimeout is shorter than the idle timeouts of servers and firewalls.
	idleTimeout = 5 * time.Second
	// limitTTL is how long a server's limit on connections is remembered.
	limitTTL = 15 * time.Second
	// stallTimeout ends the wait for a connection when none has come back for so
	// long, since those that fill the limit may all hang.
	stallTimeout = 2 * time.Second
)

var errClosed = errors.New("the mailer is closed")

// A pool keeps idle connections, and learns how many the server allows. Each
// connection, from before it is dialled, has a slot in it.
type pool struct {
	mu      sync.Mutex
	slots   int
	idle    []*conn
	waiters []waiter
	closed  bool

	limit      int
	limitUntil time.Time
	// lastPut is when a connection last came back in working order.
	lastPut time.Time
}

// A waiter wants a connection.
type waiter struct {
	grants chan grant
	// rejection is why its last connection failed, at rejectedAt, if it had one.
	rejection  error
	rejectedAt time.Time
}

// A grant is a connection, or a failure, or, with neither, a slot to dial one.
type grant struct {
	conn *conn
	err  error
}

// take returns a connection. If it returns neither that nor an error, the
// caller has a slot, to fill by dialling or to give up. A caller whose last
// connection the server rejected gives up that slot by passing the rejection.
func (p *pool) take(ctx context.Context, rejection error) (*conn, error) {
	w := waiter{grants: make(chan grant, 1), rejection: rejection}
	p.update(func() {
		if rejection != nil {
			w.rejectedAt = time.Now()
			p.shrink()
		}
		p.waiters = append(p.waiters, w)
	})
	var ticks <-chan time.Time
	if len(w.grants) == 0 {
		ticks = time.Tick(stallTimeout / 4)
	}
	for {
		select {
		case g := <-w.grants:
			return g.conn, g.err
		case <-ticks:
			p.update(func() {})
		case <-ctx.Done():
			p.cancelWait(w)
			return nil, &stepError{"waiting for one of the connections that it allows", context.Cause(ctx)}
		}
	}
}

// cancelWait passes on a grant that came too late.
func (p *pool) cancelWait(w waiter) {
	p.update(func() {
		p.waiters = slices.DeleteFunc(p.waiters, func(other waiter) bool { return other.grants == w.grants })
	})
	select {
	case g := <-w.grants:
		if g.conn != nil {
			p.put(g.conn)
		} else if g.err == nil {
			p.releaseSlot()
		}
	default:
	}
}

// put takes a connection back after use.
func (p *pool) put(c *conn) {
	kept := false
	p.update(func() {
		kept = !c.broken && !p.closed
		if kept {
			c.reused, c.expiry = true, time.AfterFunc(idleTimeout, func() { p.expire(c) })
			p.idle, p.lastPut = append(p.idle, c), time.Now()
		}
	})
	if !kept {
		p.discard(c)
	}
}

func (p *pool) expire(c *conn) {
	i := -1
	p.update(func() {
		i = slices.Index(p.idle, c)
		if i >= 0 {
			p.idle = slices.Delete(p.idle, i, i+1)
		}
	})
	if i >= 0 {
		p.discard(c)
	}
}

func (p *pool) discard(c *conn) {
	c.quit()
	p.releaseSlot()
}

// releaseSlot gives up a slot.
func (p *pool) releaseSlot() { p.update(func() { p.slots-- }) }

// releaseRejected gives up the slot of a connection that was one too many for the server.
func (p *pool) releaseRejected() { p.update(p.shrink) }

// shrink gives up a slot, and limits the pool to those that are left.
func (p *pool) shrink() {
	p.slots--
	p.limit, p.limitUntil = p.slots, time.Now().Add(limitTTL)
}

func (p *pool) close() {
	var idle []*conn
	p.update(func() { idle, p.idle, p.closed = p.idle, nil, true })
	var quitting sync.WaitGroup
	for _, c := range idle {
		c.expiry.Stop()
		quitting.Go(func() { p.discard(c) })
	}
	quitting.Wait()
}

// update makes a change, then serves the waiters that it can, in their order.
func (p *pool) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	waiting := p.waiters[:0]
	for _, w := range p.waiters {
		g, ok := p.nextGrant(w)
		if ok {
			w.grants <- g
		} else {
			waiting = append(waiting, w)
		}
	}
	p.waiters = waiting
}

func (p *pool) nextGrant(w waiter) (grant, bool) {
	switch last := len(p.idle) - 1; {
	case p.closed:
		return grant{err: errClosed}, true
	case last >= 0:
		// The newest, so that the others expire when a storm is over.
		c := p.idle[last]
		p.idle = slices.Delete(p.idle, last, last+1)
		c.expiry.Stop()
		return grant{conn: c}, true
	case p.slots < p.limit:
		p.slots++
		return grant{}, true
	case w.rejection != nil:
		// The other slots get a moment to prove that the server is at a limit, and not down.
		return grant{err: w.rejection}, p.slots == 0 || p.stalled() && time.Since(w.rejectedAt) >= stallTimeout
	case p.slots == 0 || p.stalled() || time.Now().After(p.limitUntil):
		p.slots++
		p.limitUntil = time.Time{}
		return grant{}, true
	}
	return grant{}, false
}

func (p *pool) stalled() bool { return time.Since(p.lastPut) >= stallTimeout }
