package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"rouse/shared/session"
	"rouse/shared/store"
)

// overdueAfter is how late a record may be before its alarm counts as lost.
const overdueAfter = time.Minute

// sweepPage is how many records are listed at a time by work that goes through them all.
const sweepPage = 200

const sweepWorkers = 8

// A SweepReport says what a sweep found.
type SweepReport struct {
	// Woken counts the records that were attended to, and Overdue the alerts among
	// them whose alarm clock had failed.
	Woken, Overdue int
	SendFailures   int
	// Well says that nothing was overdue and that no mail is failing.
	Well bool
}

// Sweep is the backstop of a runtime that gives each alert its own alarm clock.
// It wakes the records that have none, and takes over the alerts whose clock has
// failed. A record that cannot be woken holds up no other.
func (e *Engine) Sweep(ctx context.Context) (SweepReport, error) {
	s := &sweep{engine: e, began: e.now(), seen: map[store.Key]bool{}}
	s.workers.SetLimit(sweepWorkers)
	s.fail(s.drain(ctx, store.Sends, s.began.Add(-overdueAfter)))
	s.fail(e.recordSweep(ctx))
	s.fail(s.drain(ctx, store.Wakes, s.began))
	s.fail(s.endLeases(ctx))
	s.fail(s.workers.Wait())

	s.report.Well = s.err == nil && s.report.Overdue == 0 && e.findFailingSends(ctx) == nil
	return s.report, s.err
}

// A sweepRecord keeps a unit's pulse in the store, since no process lasts from
// one sweep to the next.
type sweepRecord struct {
	Unit  string `json:"unit"`
	Pulse pulse  `json:"pulse"`
}

func (e *Engine) recordSweep(ctx context.Context) error {
	stored, err := transact(ctx, e, func(t *tx) (*sweepRecord, error) {
		stored, err := loadOrZero[sweepRecord](t, sweepKey(e.config.Unit))
		if err != nil {
			return nil, err
		}
		if stored.Pulse.At.IsZero() {
			stored.Unit, stored.Pulse.At = e.config.Unit, t.now
		}
		stored.Pulse.beat(e.config.Pulse, t.now)
		put(t, store.Item{Key: sweepKey(e.config.Unit)}, stored)
		return stored, nil
	})
	if err == nil {
		e.uptime.mu.Lock()
		defer e.uptime.mu.Unlock()
		e.uptime.pulse = stored.Pulse
	}
	return err
}

type sweep struct {
	engine  *Engine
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
		page, err := s.engine.config.Store.Due(ctx, queue, until, after, sweepPage)
		if err != nil {
			return fmt.Errorf("listing what is due: %w", err)
		}
		for _, after = range page {
			key := after.Key
			onTime := key.Sort == alertSort && s.began.Sub(after.At) < overdueAfter
			if onTime || s.seen[key] {
				continue
			}
			s.seen[key] = true
			s.workers.Go(func() error { return s.attend(ctx, key, queue == store.Sends || key.Sort == alertSort) })
		}
		if len(page) < sweepPage {
			return nil
		}
	}
}

// endLeases wakes the sessions whose leases seem to have run out. The wake reads
// each again, so a stale glance ends none.
func (s *sweep) endLeases(ctx context.Context) error {
	return s.engine.eachMember(ctx, sessionList, "", func(_ context.Context, member store.Member) error {
		seen, err := load[session.Session](s.engine.glance(ctx), member.Key)
		// One that cannot be read fails in its wake, where it holds up no other.
		if err != nil || (seen != nil && seen.Connected() && !seen.LeaseEnd.After(s.began)) {
			s.workers.Go(func() error { return s.attend(ctx, member.Key, false) })
		}
		return nil
	})
}

func (s *sweep) attend(ctx context.Context, key store.Key, hasClock bool) (err error) {
	overdue, failures := false, 0
	if hasClock {
		overdue, failures, err = s.engine.rescue(ctx, key)
	} else {
		err = s.engine.Wake(ctx, key)
	}
	if err != nil {
		s.engine.config.Log.Error("could not wake a record", "record", key.String(), "error", err)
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

// rescue does an overdue record's step itself, since a new alarm clock may fail
// as the old one did, and then starts one.
func (e *Engine) rescue(ctx context.Context, key store.Key) (overdue bool, failures int, err error) {
	m, err := e.begin(ctx).mailing(key)
	if m == nil || m.dueAt().IsZero() || e.now().Sub(m.dueAt()) < overdueAfter {
		return false, 0, err
	}
	failures, err = e.catchUp(ctx, key)
	return true, failures, errors.Join(err, e.update(ctx, func(t *tx) error {
		m, err := t.mailing(key)
		if m == nil || m.dueAt().IsZero() {
			return err
		}
		return m.restart(t)
	}))
}
