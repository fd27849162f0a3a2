package smtp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

const (
	// idleTimeout is shorter than the idle timeouts of servers and firewalls.
	idleTimeout = 5 * time.Second
	// limitTTL is how long a server's limit on connections is remembered.
	limitTTL = 15 * time.Second
)

var errClosed = errors.New("the mailer is closed")

// A pool keeps idle connections, and learns how many the server allows. Each
// connection, from before it is dialled, has a slot in it.
type pool struct {
	mu      sync.Mutex
	slots   int
	idle    []*conn
	waiters []chan grant
	closed  bool

	limit      int
	limitUntil time.Time
	limitCause error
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
	waiter := make(chan grant, 1)
	p.update(func() {
		p.waiters = append(p.waiters, waiter)
		if rejection != nil {
			p.shrink(rejection)
		}
	})
	select {
	case g := <-waiter:
		return g.conn, g.err
	case <-ctx.Done():
		return nil, p.cancelWait(waiter, &stepError{"waiting for a connection", context.Cause(ctx)})
	}
}

// cancelWait passes on a grant that came too late, and adds to err the reason for
// the wait.
func (p *pool) cancelWait(waiter chan grant, err error) error {
	p.update(func() {
		if i := slices.Index(p.waiters, waiter); i >= 0 {
			p.waiters = slices.Delete(p.waiters, i, i+1)
			err = fmt.Errorf("%w; a further one failed at %w", err, p.limitCause)
		}
	})
	select {
	case g := <-waiter:
		if g.conn != nil {
			p.put(g.conn)
		} else if g.err == nil {
			p.releaseSlot()
		}
	default:
	}
	return err
}

// put takes a connection back after use.
func (p *pool) put(c *conn) {
	kept := false
	p.update(func() {
		kept = !c.broken && !p.closed
		if kept {
			c.reused, c.expiry = true, time.AfterFunc(idleTimeout, func() { p.expire(c) })
			p.idle = append(p.idle, c)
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

// shrink limits the pool to the slots that are left. If there are none, the
// server is down rather than at its limit, and every waiter gets the error.
func (p *pool) shrink(rejection error) {
	p.slots--
	p.limit, p.limitUntil, p.limitCause = p.slots, time.Now().Add(limitTTL), rejection
	if p.slots > 0 {
		return
	}
	for _, waiter := range p.waiters {
		waiter <- grant{err: rejection}
	}
	p.waiters, p.limitUntil = nil, time.Time{}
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
	for len(p.waiters) > 0 {
		g, ok := p.nextGrant()
		if !ok {
			return
		}
		p.waiters[0] <- g
		p.waiters = slices.Delete(p.waiters, 0, 1)
	}
}

func (p *pool) nextGrant() (grant, bool) {
	switch last := len(p.idle) - 1; {
	case p.closed:
		return grant{err: errClosed}, true
	case last >= 0:
		// The newest, so that the others expire when a storm is over.
		c := p.idle[last]
		p.idle = slices.Delete(p.idle, last, last+1)
		c.expiry.Stop()
		return grant{conn: c}, true
	case p.slots < p.limit || time.Now().After(p.limitUntil):
		p.slots++
		return grant{}, true
	}
	return grant{}, false
}
