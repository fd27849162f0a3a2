package alerts

import (
	"context"
	"sync"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/protocol"
)

const (
	// MaxRecent is how many alerts a Recent looks at.
	MaxRecent = 2000
	// keptPerAlert keeps a reading for longer the more it cost: a moment on a quiet
	// system, and ten minutes at MaxRecent.
	keptPerAlert = 300 * time.Millisecond
)

// A Recent remembers how the newest alerts went, for all who watch the overview.
// Its zero value is ready for use.
type Recent struct {
	mu        sync.Mutex
	since     time.Time
	keptUntil time.Time
	alerts    []recentAlert
	cutAt     time.Time
}

type recentAlert struct {
	application string
	outcome     protocol.Alert
}

// Recent returns what a report needs of the alerts raised since a time,
// newest first. If there are over MaxRecent, cutAt is how far back they go.
func (svc *Service) Recent(ctx context.Context, caller access.Caller, r *Recent, since time.Time) (alerts []protocol.Alert, cutAt time.Time, err error) {
	if err := caller.NeedSomewhere(catalog.AlertView); err != nil {
		return nil, cutAt, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.since.Equal(since) || !svc.db.Now().Before(r.keptUntil) {
		if err := r.read(ctx, svc, since); err != nil {
			return nil, cutAt, err
		}
	}
	alerts = make([]protocol.Alert, 0, len(r.alerts))
	for _, a := range r.alerts {
		if caller.Has(catalog.AlertView, a.application) {
			alerts = append(alerts, a.outcome)
		}
	}
	return alerts, r.cutAt, nil
}

func (r *Recent) read(ctx context.Context, svc *Service, since time.Time) error {
	var alerts []recentAlert
	var oldest time.Time
	search := Search{Paging: records.Paging{Limit: records.ParallelReads}, States: alert.States(), Budget: MaxRecent}
	next, err := svc.scanAlerts(ctx, search, func(a *alert.Alert) bool {
		oldest = a.RaisedAt
		if oldest.Before(since) {
			return false
		}
		alerts = append(alerts, recentAlert{a.Application, protocol.Alert{
			Source: a.Source, Server: a.Server, Check: a.Check, Reaction: a.Repair.Reaction, Healed: a.Healed(), Observed: a.Repair.Observed,
			RaisedAt: a.RaisedAt, PagedAt: a.PagedAt, AcknowledgedAt: a.AcknowledgedAt, ResolvedAt: a.ResolvedAt,
		}})
		return true
	})
	if err != nil {
		return err
	}
	r.since, r.alerts, r.cutAt = since, alerts, time.Time{}
	r.keptUntil = svc.db.Now().Add(time.Duration(len(alerts)) * keptPerAlert)
	if next != "" && !oldest.Before(since) {
		r.cutAt = oldest
	}
	return nil
}
