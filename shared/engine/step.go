package engine

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"rouse/shared/store"
)

const (
	parallelSends = 8
	// recordReserve is kept back from a deadline, to record the last send.
	recordReserve = 3 * time.Second
)

// An Outcome says whether an alert's alarm clock goes on, or why it ends.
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

// A Step is the answer to an alarm clock that rang.
type Step struct {
	Outcome Outcome
	// Wait is the time until it should ring again, if the outcome is Waiting.
	Wait         time.Duration
	SendFailures int
}

// Step is Wake and Deliver in one, for a runtime that gives each alert, and each
// email activity, its own alarm clock. With rollOver it hands over to a new one.
func (e *Engine) Step(ctx context.Context, id string, generation int, rollOver bool) (Step, error) {
	key := clockKey(id)
	m, err := e.begin(ctx).mailing(key)
	if err != nil {
		return Step{}, err
	}
	failures := 0
	if outcome(m, generation) == Waiting && !m.dueAt().After(e.now()) {
		if failures, err = e.catchUp(ctx, key); err != nil {
			return Step{}, err
		}
	}
	return transact(ctx, e, func(t *tx) (Step, error) {
		m, err := t.mailing(key)
		if err != nil {
			return Step{}, err
		}
		step := Step{Outcome: outcome(m, generation), SendFailures: failures}
		switch {
		case step.Outcome != Waiting:
		case rollOver:
			step.Outcome, err = RolledOver, m.restart(t)
		default:
			step.Wait = max(m.dueAt().Sub(t.now), 0)
		}
		return step, err
	})
}

func outcome(m mailing, generation int) Outcome {
	switch {
	case m == nil:
		return Resolved
	case m.generation() != generation:
		return Superseded
	case !m.dueAt().IsZero():
		return Waiting
	}
	return m.outcome()
}

// catchUp raises what is due and sends what is pending, and counts the sends
// that failed. It stops at a failure, so that an outage holds up no stage. Its
// caller sees to the alarm clock.
func (e *Engine) catchUp(ctx context.Context, key store.Key) (int, error) {
	ctx = stepping(ctx, key)
	if err := e.Wake(ctx, key); err != nil {
		return 0, err
	}
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-recordReserve))
		defer cancel()
	}
	var failures atomic.Int32
	var senders errgroup.Group
	var send func() error
	send = func() error {
		for ctx.Err() == nil {
			attempt, err := e.deliver(ctx, key, func() { senders.TryGo(send) })
			if attempt == WillRetry {
				failures.Add(1)
			}
			// After a failure the clock rings again, and sends the rest then.
			if err != nil || attempt != Settled {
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
