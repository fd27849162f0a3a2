package delivery

import (
	"context"
	"errors"
	"slices"
	"time"

	"rouse/shared/dispatch"
	"rouse/shared/engine/records"
	"rouse/shared/notify"
	"rouse/shared/store"
)

// rereadAfter is how long a mail server may take to get ready before the alert is read again.
const rereadAfter = time.Second

var errWithdrawn = errors.New("the notification is no longer due")

// An attempt reads the records of one message, sends it, and records what came of it. It is
// the notify.Handover of its mail.
type attempt struct {
	*dispatch.Attempt
	sender *sender
	// ctx ends with work, or when another attempt at the message has got further.
	ctx, work context.Context
	began     time.Time

	// parts are those whose outcome is still to be recorded.
	parts []part
	// carried are all its parts, for a simulation.
	carried []part
	outcome outcome
}

// An outcome is what came of a message.
type outcome struct {
	dispatch.Outcome
	// partial is nil unless some of a channel's targets took it.
	partial *notify.PartialError
	// firstPage is the part under which it counts as a page, or nil.
	firstPage *alertPart
}

func (a *attempt) run() {
	s := a.sender
	m, err := s.svc.compose(a.ctx, a.Notifications)
	if m.send != nil {
		a.outcome = outcomeOf(a.ctx, m.send(a.ctx, a))
	}
	a.parts, a.carried, a.outcome.firstPage = m.parts, m.parts, firstPage(m.parts)
	for _, n := range m.stale {
		s.withdraw(n)
	}
	a.finish()
	if m.send != nil {
		// A page that is to be tried again must not wait for the stale ones beside it. Any that stay are found again.
		defer func() { _ = s.dropStale(a.work, m.stale) }()
	} else if err := errors.Join(err, s.dropStale(a.work, m.stale)); err != nil {
		// Its notifications stay out of the queue meanwhile, so that they hold up no others.
		s.warn(a.ctx, "could not read a notification, and will try again", err)
		s.svc.sleep(a.work, storeRetry)
	}
	recorded, first := a.record(), false
	s.locked(func(q *dispatch.Queue, now time.Time) {
		s.busy--
		if recorded {
			q.Release(a.Attempt, now)
		} else {
			s.unrecorded, first = append(s.unrecorded, a), len(s.unrecorded) == 0
		}
	})
	s.wake()
	if first {
		s.recordLater(a.work)
	}
}

// finish makes room for the next send, which need not wait for this one's record.
func (a *attempt) finish() {
	s := a.sender
	s.locked(func(q *dispatch.Queue, now time.Time) {
		a.outcome.Result = q.Finish(a.Attempt, a.outcome.Outcome, now)
		s.cancels[a.Attempt]()
		delete(s.cancels, a.Attempt)
		if a.outcome.Result == dispatch.Sent || a.outcome.Result == dispatch.Refused {
			a.cancelOthers()
		}
	})
	s.wake()
}

// cancelOthers ends the other attempts at the message. The sender is locked.
func (a *attempt) cancelOthers() {
	for other, cancel := range a.sender.cancels {
		if other.Message == a.Message && other != a.Attempt {
			cancel()
		}
	}
}

// Prepare implements notify.Handover.
func (a *attempt) Prepare() {
	a.sender.locked(func(q *dispatch.Queue, _ time.Time) { q.Prepare(a.Attempt) })
}

// Begin implements notify.Handover.
func (a *attempt) Begin() error {
	s := a.sender
	if s.svc.now().Sub(a.began) >= rereadAfter && !slices.ContainsFunc(a.Notifications, a.isStillDue) {
		return errWithdrawn
	}
	err := errWithdrawn
	s.locked(func(q *dispatch.Queue, _ time.Time) {
		first := q.HandOver(a.Attempt)
		if first {
			err = nil
			a.cancelOthers()
		}
	})
	return err
}

// isStillDue is false for a page that has become a resolution. If the store fails, the
// earlier read stands.
func (a *attempt) isStillDue(n dispatch.Notification) bool {
	o, err := loadOwner(a.sender.svc.db.Begin(a.ctx), n)
	return err != nil || o.isPending(n) && o.place(n).Class.IsPage() == n.Class.IsPage()
}

// ResultOf says what the error of a send means, given the context that it had.
func ResultOf(ctx context.Context, err error) dispatch.Result { return outcomeOf(ctx, err).Result }

func outcomeOf(ctx context.Context, err error) (o outcome) {
	if err == nil {
		o.Result = dispatch.Sent
		return o
	}
	o.Reason = err.Error()
	o.partial, _ = errors.AsType[*notify.PartialError](err)
	refusal, _ := errors.AsType[*notify.RefusedError](err)
	throttle, _ := errors.AsType[*notify.ThrottledError](err)
	_, deferred := errors.AsType[*notify.DeferredError](err)
	switch {
	case refusal != nil && o.partial != nil:
		o.Result = dispatch.Sent
	case refusal != nil:
		o.Result, o.Reason = dispatch.Refused, refusal.Reply
	case throttle != nil:
		o.Result, o.RetryAfter = dispatch.Throttled, throttle.RetryAfter
	case deferred, o.partial != nil:
		o.Result = dispatch.Deferred
	case errors.Is(err, errWithdrawn), ctx.Err() != nil:
		o.Result = dispatch.Withdrawn
	default:
		o.Result = dispatch.Outage
	}
	return o
}

// record reports false if something that must be recorded has not been. A failure need not
// be, unless it says who has the post already.
func (a *attempt) record() bool {
	o, db := a.outcome, a.sender.svc.db
	if o.Result == dispatch.Withdrawn && o.partial == nil {
		return true
	}
	// The outcome is recorded even if the work has ended, or the mail would be repeated.
	ctx := store.Unhurried(withSender(context.WithoutCancel(a.work), a.sender))
	failures, news := make([]error, len(a.parts)), make([]bool, len(a.parts))
	_ = records.EachIndex(ctx, len(a.parts), func(ctx context.Context, i int) error {
		news[i], failures[i] = records.Transact(ctx, db, func(t *records.Tx) (bool, error) { return a.parts[i].record(t, o) })
		return nil
	})
	if len(news) > 0 && news[0] {
		first := a.Notifications[0]
		db.Log.Warn("a notification was not sent", "for", first.Owner, "to", first.Address, "refused", o.Result == dispatch.Refused, "error", o.Reason)
	}
	var left []part
	for i, failure := range failures {
		if failure != nil {
			left = append(left, a.parts[i])
		}
	}
	if len(left) > 0 && len(left) == len(a.parts) {
		a.sender.warn(a.work, "could not record what came of a notification", failures[0])
	}
	a.parts = left
	return len(left) == 0 || o.Result != dispatch.Sent && o.Result != dispatch.Refused && o.partial == nil
}

// recordLater goes round the unrecorded attempts until none is left.
func (s *sender) recordLater(work context.Context) {
	for failed, left := true, 1; left > 0; {
		if failed && !s.svc.sleep(work, storeRetry) {
			return
		}
		var a *attempt
		s.locked(func(*dispatch.Queue, time.Time) { a = s.unrecorded[0] })
		failed = !a.record()
		s.locked(func(q *dispatch.Queue, now time.Time) {
			s.unrecorded = s.unrecorded[1:]
			if failed {
				s.unrecorded = append(s.unrecorded, a)
			} else {
				q.Release(a.Attempt, now)
			}
			left = len(s.unrecorded)
		})
		s.wake()
	}
}
