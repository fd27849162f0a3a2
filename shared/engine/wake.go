package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"rouse/shared/store"
)

// Wake does what is due for a record in the Wakes queue. It never waits for a
// mail service, and waking a record early or twice does no harm.
func (e *Engine) Wake(ctx context.Context, key store.Key) error {
	switch {
	case key.Sort == alertSort:
		// A script that cannot be run holds up no stage.
		scriptErr := e.runScripts(ctx, key)
		return errors.Join(scriptErr, e.update(ctx, func(t *tx) error { return t.wakeAlert(key) }))
	case strings.HasPrefix(key.Sort, checkPrefix):
		return e.update(ctx, func(t *tx) error { return t.wakeCheck(key) })
	case key.Sort == sessionSort:
		return e.wakeSession(ctx, idOf(key))
	case key.Sort == heartbeatSort:
		return e.update(ctx, func(t *tx) error { return t.wakeHeartbeat(idOf(key)) })
	case key.Sort == presenceSort:
		return e.wakePresence(ctx, idOf(key))
	case strings.HasPrefix(key.Sort, activityPrefix):
		return e.wakeActivity(ctx, key)
	case strings.HasPrefix(key.Sort, departurePrefix):
		return e.update(ctx, func(t *tx) error { return t.wakeDeparture(key) })
	case strings.HasPrefix(key.Sort, tidingsPrefix):
		return e.wakeTidings(ctx, key)
	case key == silencesKey():
		return e.wakeSilences(ctx)
	case key.Sort == promotionSort:
		return e.wakePromotion(ctx, key)
	case key == headKey():
		return e.wakeHead(ctx)
	}
	return fmt.Errorf("%s is due, but is nothing that this release knows how to wake", key)
}

// Tick tells the engine that it is running. A long-running process calls it before
// the first request, and then once each Pulse.
func (e *Engine) Tick() { e.upSince() }

// upSince returns when the engine last came back from being down. Clients could
// not reach it before then, so that time does not count against them.
func (e *Engine) upSince() time.Time {
	e.uptime.mu.Lock()
	defer e.uptime.mu.Unlock()
	e.uptime.pulse.beat(e.config.Pulse, e.now())
	return e.uptime.pulse.UpSince
}

type uptime struct {
	mu    sync.Mutex
	pulse pulse
}

// A pulse shows when the engine was last seen running, and since when.
type pulse struct {
	At      time.Time `json:"at"`
	UpSince time.Time `json:"upSince,omitzero"`
}

func (p *pulse) beat(every time.Duration, now time.Time) {
	if p.lapsed(every, now) {
		p.UpSince = now
	}
	p.At = now
}

// lapsed allows for a schedule that fires anywhere within each period. A clock
// that is set back counts too, or UpSince could lie in the future.
func (p *pulse) lapsed(every time.Duration, now time.Time) bool {
	return now.Sub(p.At).Abs() > every*5/2
}

// settleNow does at once what a commit has left due, since a sweep may be a
// minute away. Whatever it does not get to stays due.
func (e *Engine) settleNow(ctx context.Context, key store.Key) {
	ctx, cancel := context.WithTimeout(ctx, settleWithin)
	defer cancel()
	if err := e.Wake(ctx, key); err != nil && ctx.Err() == nil {
		e.config.Log.Warn("a record is left for its alarm", "record", key.String(), "error", err)
	}
}
