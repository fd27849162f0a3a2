package scheduler

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"rouse/shared/alert"
	"rouse/shared/engine/delivery"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/process"
	"rouse/shared/store"
)

const parallelSends = 8

// An Outcome says whether an alert's timer goes on, or why it ends.
type Outcome string

// The outcomes.
const (
	Waiting      Outcome = "Waiting"
	Acknowledged Outcome = "Acknowledged"
	Resolved     Outcome = "Resolved"
	ChainEnded   Outcome = "ChainEnded"
	Superseded   Outcome = "Superseded"
	RolledOver   Outcome = "RolledOver"
)

// A Step is the answer to a timer that fired.
type Step struct {
	Outcome Outcome
	// Wait is the time until it should fire again, if the outcome is Waiting.
	Wait         time.Duration
	SendFailures int
}

// Step is Wake and Deliver in one, for a runtime that gives each alert, and each
// email activity, its own timer. With rollOver it hands over to a new one.
func (svc *Service) Step(ctx context.Context, id string, generation int, rollOver bool) (Step, error) {
	key := timerKey(id)
	m, err := delivery.LoadNotification(svc.db.Begin(ctx), key)
	if err != nil {
		return Step{}, err
	}
	failures := 0
	if outcome(m, generation) == Waiting && !m.DueAt().After(svc.db.Now()) {
		if failures, err = svc.catchUp(ctx, key); err != nil {
			return Step{}, err
		}
	}
	return records.Transact(ctx, svc.db, func(t *records.Tx) (Step, error) {
		m, err := delivery.LoadNotification(t, key)
		if err != nil {
			return Step{}, err
		}
		step := Step{Outcome: outcome(m, generation), SendFailures: failures}
		switch {
		case step.Outcome != Waiting:
		case rollOver:
			step.Outcome, err = RolledOver, m.RestartTimer(t)
		default:
			step.Wait = max(m.DueAt().Sub(t.Now), 0)
		}
		return step, err
	})
}

func outcome(m delivery.Notification, generation int) Outcome {
	switch {
	case m == nil:
		return Resolved
	case m.Generation() != generation:
		return Superseded
	case !m.DueAt().IsZero():
		return Waiting
	case m.AlertState() == alert.Resolved:
		return Resolved
	case m.AlertState() == alert.Acknowledged:
		return Acknowledged
	}
	return ChainEnded
}

// catchUp does what is due and sends what is pending, and counts the sends
// that failed. It stops at a failure, so that an outage holds up no stage. Its
// caller sees to the timer.
func (svc *Service) catchUp(ctx context.Context, key store.Key) (int, error) {
	ctx = records.Stepping(ctx, key)
	if err := svc.Wake(ctx, key); err != nil {
		return 0, err
	}
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-records.ShutdownMargin))
		defer cancel()
	}
	var failures atomic.Int32
	var senders errgroup.Group
	var send func() error
	send = func() error {
		for ctx.Err() == nil {
			attempt, err := svc.owners.Delivery.DeliverWith(ctx, key, func() { senders.TryGo(send) })
			if attempt == delivery.WillRetry {
				failures.Add(1)
			}
			// After a failure the timer fires again, and sends the rest then.
			if err != nil || attempt != delivery.Done {
				return err
			}
		}
		return nil
	}
	senders.SetLimit(parallelSends)
	senders.Go(send)
	err := senders.Wait()
	return int(failures.Load()), err
}

// timerKey returns the key of the alert or the activity with the id.
func timerKey(id string) store.Key {
	if processID, step := process.SplitActivityID(id); step != 0 {
		return lifecycle.ActivityKey(records.CanonicalID(processID), step)
	}
	return lifecycle.AlertKey(records.CanonicalID(id))
}
