package engine

import (
	"cmp"
	"context"
	"strings"

	"rouse/shared/check"
	"rouse/shared/heartbeat"
	"rouse/shared/process"
	"rouse/shared/promotion"
	"rouse/shared/rewind"
	"rouse/shared/session"
	"rouse/shared/store"
)

// Rewind brings forward the waits that began before the clock was set back, and
// changes no other. A runtime whose clock can be set calls it after that, and at
// its start.
func (e *Engine) Rewind(ctx context.Context) error { return e.eachWaiting(ctx, e.rewindRecord) }

// RewindForGood does the same for acknowledgements and heartbeats, once the clock
// has stayed as it is. Had it been wrong only for a moment, as after a boot, putting
// it right would make them all run out, and page for nothing.
func (e *Engine) RewindForGood(ctx context.Context) error {
	return e.eachWaiting(ctx, func(ctx context.Context, key store.Key) error {
		switch key.Sort {
		case alertSort:
			return e.update(ctx, func(t *tx) error { return t.rewindAcknowledgement(key) })
		case heartbeatSort:
			return e.update(ctx, func(t *tx) error { return t.rewindHeartbeat(key) })
		}
		return nil
	})
}

// eachWaiting visits the records that are not due soon. One that fails holds up no other.
func (e *Engine) eachWaiting(ctx context.Context, visit func(context.Context, store.Key) error) (failure error) {
	now := e.now()
	for _, queue := range []store.Queue{store.Sends, store.Wakes} {
		for after, more := (store.Due{At: now.Add(rewind.Tolerance)}), true; more; {
			page, err := e.config.Store.Due(ctx, queue, now.AddDate(1000, 0, 0), after, sweepPage)
			if err != nil {
				return err
			}
			for _, after = range page {
				failure = cmp.Or(failure, visit(ctx, after.Key))
			}
			more = len(page) == sweepPage
		}
	}
	return failure
}

func (e *Engine) rewindRecord(ctx context.Context, key store.Key) error {
	var rewinder func(*tx, store.Key) error
	switch {
	case key.Sort == alertSort:
		rewinder = (*tx).rewindAlert
	case strings.HasPrefix(key.Sort, checkPrefix):
		rewinder = (*tx).rewindCheck
	case strings.HasPrefix(key.Sort, activityPrefix):
		rewinder = (*tx).rewindActivity
	case key.Sort == sessionSort:
		rewinder = (*tx).rewindSession
	case key.Sort == presenceSort:
		rewinder = (*tx).rewindPresence
	case key.Sort == heartbeatSort:
		return nil
	case key.Sort == promotionSort:
		rewinder = (*tx).rewindPromotion
	default:
		// The rest is due at once, or at a time that a person chose.
		return e.Wake(ctx, key)
	}
	return e.update(ctx, func(t *tx) error { return rewinder(t, key) })
}

// rewindAlert has only to save, since loadAlert rewinds an alert.
func (t *tx) rewindAlert(key store.Key) error {
	a, err := loadAlert(t, key)
	if a == nil || !a.HasNews() {
		return err
	}
	return t.saveAlert(a)
}

func (t *tx) rewindAcknowledgement(key store.Key) error {
	a, err := loadAlert(t, key)
	if a == nil || !a.RewindAcknowledgement(t.engine.now()) {
		return err
	}
	return t.saveAlert(a)
}

func (t *tx) rewindCheck(key store.Key) error {
	state, err := load[check.State](t, key)
	if state != nil && state.Rewind(t.now) {
		t.saveCheck(key, state)
	}
	return err
}

func (t *tx) rewindActivity(key store.Key) error {
	activity, err := load[process.Activity](t, key)
	if activity == nil || !activity.Rewind(t.now) {
		return err
	}
	return t.saveActivity(activity)
}

func (t *tx) rewindSession(key store.Key) error {
	s, err := load[session.Session](t, key)
	if s == nil {
		return err
	}
	lease, err := t.lease()
	if err != nil || !s.Rewind(lease, t.now) && len(s.Loose) == 0 {
		return err
	}
	return t.saveSession(s)
}

func (t *tx) rewindPresence(key store.Key) error {
	presence, err := load[session.Presence](t, key)
	if presence == nil {
		return err
	}
	lease, err := t.lease()
	// If the agent is excused for longer, the wake finds that again.
	if err == nil && rewind.Cap(t.now.Add(firstConnectLeases*lease), &presence.MissedAt) {
		t.savePresence(idOf(key), presence)
	}
	return err
}

func (t *tx) rewindHeartbeat(key store.Key) error {
	current, err := t.catalog()
	if err != nil {
		return err
	}
	state, err := load[heartbeat.State](t, key)
	if definition := current.Heartbeat(idOf(key)); state != nil && definition != nil && state.Rewind(definition, t.now) {
		t.saveHeartbeat(definition, state)
	}
	return err
}

func (t *tx) rewindPromotion(key store.Key) error {
	p, err := load[promotion.Promotion](t, key)
	if p == nil {
		return err
	}
	gap := rewind.Gap(p.Since, t.now)
	if gap == 0 || p.State.Final() {
		return nil
	}
	rewind.Shift(gap, &p.Since, &p.DueAt)
	return t.savePromotion(p)
}
