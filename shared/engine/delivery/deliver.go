package delivery

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"rouse/shared/alert"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/notify"
	"rouse/shared/store"
)

var errWithdrawn = errors.New("the delivery is no longer due")

type deliveryKey struct {
	record   store.Key
	delivery int
}

// A claim is what this process knows of a delivery that the store does not.
type claim int

const (
	sending claim = iota + 1
	// sentUnrecorded keeps a full disk from sending one mail over and over.
	sentUnrecorded
)

// The outbox keeps two goroutines from sending one delivery. It is not stored:
// after a crash a mail may be repeated, but is never held up.
type outbox struct {
	mu     sync.Mutex
	claims map[deliveryKey]claim
}

// A claimedDelivery is a claimed delivery.
type claimedDelivery struct {
	delivery
	key  deliveryKey
	sent bool
	// more says that other deliveries of the record are due and unclaimed.
	more bool
}

// An Attempt is what came of a call of Deliver.
type Attempt int

// The attempts. Done means sent, or refused for good.
const (
	NothingDue Attempt = iota
	Done
	WillRetry
)

// Deliver sends one due mail of a record in the Sends queue, and records what
// came of it. If more are due it sets the alarm, so that they go side by side.
func (svc *Service) Deliver(ctx context.Context, key store.Key) (Attempt, error) {
	return svc.DeliverWith(ctx, key, func() { svc.db.SetAlarm(ctx, records.Wakeup{Key: key, SendAt: svc.db.Now()}) })
}

// DeliverWith is Deliver for a caller that runs sends side by side itself. It calls
// sendMore if other deliveries of the record are due.
func (svc *Service) DeliverWith(ctx context.Context, key store.Key, sendMore func()) (Attempt, error) {
	t := svc.db.Begin(ctx)
	p, err := svc.outbox.claim(t, key)
	if p == nil {
		return NothingDue, err
	}
	if p.more {
		sendMore()
	}
	var failure error
	if !p.sent {
		failure = svc.send(t, p)
	}
	if errors.Is(failure, errWithdrawn) {
		svc.outbox.release(p, false)
		return Done, nil
	}
	// The outcome is recorded even if ctx has ended, or the mail would be repeated.
	attempt, err := svc.recordSend(store.Unhurried(context.WithoutCancel(ctx)), p, failure)
	svc.outbox.release(p, failure == nil && err != nil)
	return attempt, err
}

// claim reads the record under the lock, so that it cannot see a delivery as
// pending which another goroutine has since recorded and released. This is also
// the read just before the send, which lets an acknowledgement stop it.
func (o *outbox) claim(t *records.Tx, key store.Key) (*claimedDelivery, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	m, err := LoadNotification(t, key)
	if m == nil {
		return nil, err
	}
	var p *claimedDelivery
	for _, due := range m.due(t.DB.Now()) {
		claimed := deliveryKey{key, due.id}
		state := o.claims[claimed]
		switch {
		case state == sending:
		// What is unsent goes first, since on a full disk nothing gets recorded.
		case p == nil || p.sent && state != sentUnrecorded:
			p = &claimedDelivery{delivery: due, key: claimed, sent: state == sentUnrecorded, more: p != nil}
		default:
			p.more = true
		}
	}
	if p != nil {
		o.claims[p.key] = sending
	}
	return p, nil
}

func (o *outbox) release(p *claimedDelivery, unrecorded bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.claims, p.key)
	if unrecorded {
		o.claims[p.key] = sentUnrecorded
	}
}

func (svc *Service) send(t *records.Tx, p *claimedDelivery) (failure error) {
	lane := svc.lanes.of(p.channel)
	waited, err := lane.enter(t.Ctx)
	if err != nil {
		return err
	}
	defer func() {
		_, refused := errors.AsType[*notify.RefusedError](failure)
		lane.leave(failure == nil || refused)
	}()
	if waited {
		// It may have been acknowledged meanwhile.
		t = svc.db.Begin(t.Ctx)
		if err := p.reread(t); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(t.Ctx, lane.timeout)
	defer cancel()
	return p.send(ctx, svc, t)
}

func (p *claimedDelivery) reread(t *records.Tx) error {
	m, err := LoadNotification(t, p.key.record)
	if m == nil {
		return cmp.Or(err, errWithdrawn)
	}
	for _, due := range m.due(t.Now) {
		if due.id == p.id {
			p.delivery = due
			return nil
		}
	}
	return errWithdrawn
}

func (svc *Service) recordSend(ctx context.Context, p *claimedDelivery, failure error) (Attempt, error) {
	_, refused := errors.AsType[*notify.RefusedError](failure)
	news, err := records.Transact(ctx, svc.db, func(t *records.Tx) (bool, error) { return p.record(t, failure) })
	if news {
		svc.db.Log.Warn("a notification was not sent", "record", p.key.record.Partition, "to", p.to, "retried", !refused, "error", failure)
	}
	if failure != nil && !refused {
		return WillRetry, err
	}
	return Done, err
}

// Bounce records that a mail which was taken has come back for good.
func (svc *Service) Bounce(ctx context.Context, alertID string, delivery int, reason string) error {
	return svc.db.Update(ctx, func(t *records.Tx) error {
		return lifecycle.ChangeAlert(t, lifecycle.AlertKey(records.CanonicalID(alertID)), func(a *alert.Alert, world alert.World, now time.Time) bool {
			return a.Bounced(delivery, reason, world, now)
		})
	})
}
