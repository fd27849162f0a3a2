package scheduler

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"rouse/shared/engine/delivery"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/session"
	"rouse/shared/store"
)

const sweepWorkers = 8

// A SweepReport says what a sweep found.
type SweepReport struct {
	// Woken counts the records that were woken, and Overdue the alerts among
	// them whose timer had failed.
	Woken, Overdue int
	SendFailures   int
	// Well says that nothing was overdue and that no mail is failing.
	Well bool
}

// Sweep is the backstop of a runtime that gives each alert its own timer.
// It wakes the records that have none, and takes over the alerts whose timer has
// failed. A record that cannot be woken holds up no other.
func (svc *Service) Sweep(ctx context.Context) (SweepReport, error) {
	s := &sweep{svc: svc, began: svc.db.Now(), seen: map[store.Key]bool{}}
	s.workers.SetLimit(sweepWorkers)
	s.fail(s.drain(ctx, store.Sends, s.began.Add(-records.OverdueAfter)))
	s.fail(svc.db.RecordSweep(ctx))
	s.fail(s.drain(ctx, store.Wakes, s.began))
	s.fail(s.endLeases(ctx))
	s.fail(s.workers.Wait())

	s.report.Well = s.err == nil && s.report.Overdue == 0 && delivery.FindFailingSends(ctx, svc.db) == nil
	return s.report, s.err
}

type sweep struct {
	svc     *Service
	began   time.Time
	seen    map[store.Key]bool
	workers errgroup.Group

	mu     sync.Mutex
	report SweepReport
	err    error
}

func (s *sweep) drain(ctx context.Context, queue store.Queue, until time.Time) error {
	var after store.Due
	for {
		page, err := s.svc.db.Store.Due(ctx, queue, until, after, records.PageSize)
		if err != nil {
			return fmt.Errorf("listing what is due: %w", err)
		}
		for _, after = range page {
			key := after.Key
			onTime := key.Sort == lifecycle.AlertSort && s.began.Sub(after.At) < records.OverdueAfter
			if onTime || s.seen[key] {
				continue
			}
			s.seen[key] = true
			s.workers.Go(func() error { return s.wake(ctx, key, queue == store.Sends || key.Sort == lifecycle.AlertSort) })
		}
		if len(page) < records.PageSize {
			return nil
		}
	}
}

// endLeases wakes the sessions whose leases seem to have run out. The wake reads
// each again, so a stale read ends none.
func (s *sweep) endLeases(ctx context.Context) error {
	return s.svc.db.EachMember(ctx, lifecycle.SessionList, "", func(_ context.Context, member store.Member) error {
		seen, err := records.Load[session.Session](s.svc.db.BeginStale(ctx), member.Key)
		// One that cannot be read fails in its wake, where it holds up no other.
		if err != nil || (seen != nil && seen.Connected() && !seen.LeaseEnd.After(s.began)) {
			s.workers.Go(func() error { return s.wake(ctx, member.Key, false) })
		}
		return nil
	})
}

func (s *sweep) wake(ctx context.Context, key store.Key, hasTimer bool) (err error) {
	overdue, failures := false, 0
	if hasTimer {
		overdue, failures, err = s.svc.rescue(ctx, key)
	} else {
		err = s.svc.Wake(ctx, key)
	}
	if err != nil {
		s.svc.db.Log.Error("could not wake a record", "record", key.String(), "error", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.report.Woken++
	s.report.SendFailures += failures
	if overdue {
		s.report.Overdue++
	}
	return err
}

func (s *sweep) fail(err error) { s.err = errors.Join(s.err, err) }

// rescue does an overdue record's step itself, since a new timer may fail
// as the old one did, and then starts one.
func (svc *Service) rescue(ctx context.Context, key store.Key) (overdue bool, failures int, err error) {
	m, err := delivery.LoadNotification(svc.db.Begin(ctx), key)
	if m == nil || m.DueAt().IsZero() || svc.db.Now().Sub(m.DueAt()) < records.OverdueAfter {
		return false, 0, err
	}
	failures, err = svc.catchUp(ctx, key)
	return true, failures, errors.Join(err, svc.db.Update(ctx, func(t *records.Tx) error {
		m, err := delivery.LoadNotification(t, key)
		if m == nil || m.DueAt().IsZero() {
			return err
		}
		return m.RestartTimer(t)
	}))
}
