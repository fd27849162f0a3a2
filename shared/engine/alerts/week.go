package alerts

import (
	"context"
	"maps"
	"strings"
	"sync"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/alertindex"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/report"
)

const (
	weekDays   = 7
	healedRows = 8
	// A Week is kept for keptPerCost times as long as it took to read: a moment on a quiet
	// system, and up to keptAtMost after a storm.
	keptPerCost = 100
	keptAtMost  = 10 * time.Minute
)

// A Week says how the alerts of the last seven days went.
type Week struct {
	Start time.Time
	report.Figures
	Days []report.Figures
	// HealedRows are the checks and sources that were healed most often.
	HealedRows []report.Row
	// CutAt is how far back it goes, if the index had more than one count goes through.
	CutAt time.Time

	keptUntil time.Time
}

// A WeekCache keeps a Week for all who may view the same applications, in one zone. Its zero value is
// ready for use.
type WeekCache struct {
	mu    sync.Mutex
	weeks map[string]Week
}

// WeekIn counts the alerts that the caller may view, by the days of a zone.
func (svc *Service) WeekIn(ctx context.Context, caller access.Caller, cache *WeekCache, zone *time.Location) (Week, error) {
	if err := caller.NeedSomewhere(catalog.AlertView); err != nil {
		return Week{}, err
	}
	cache.mu.Lock()
	defer cache.mu.Unlock()
	began := svc.db.Now()
	maps.DeleteFunc(cache.weeks, func(_ string, w Week) bool {
		return !began.Before(w.keptUntil) || w.keptUntil.Sub(began) > keptAtMost
	})
	scope := zone.String() + " " + strings.Join(caller.Applications(catalog.AlertView), " ")
	if w, kept := cache.weeks[scope]; kept {
		return w, nil
	}
	w, err := svc.readWeek(ctx, caller, began.In(zone))
	if err != nil {
		return Week{}, err
	}
	now := svc.db.Now()
	w.keptUntil = now.Add(min(now.Sub(began)*keptPerCost, keptAtMost))
	if cache.weeks == nil {
		cache.weeks = map[string]Week{}
	}
	cache.weeks[scope] = w
	return w, nil
}

func (svc *Service) readWeek(ctx context.Context, caller access.Caller, now time.Time) (Week, error) {
	w := Week{Start: time.Date(now.Year(), now.Month(), now.Day()+1-weekDays, 0, 0, 0, 0, now.Location())}
	days, oldest := report.NewDays(w.Start, weekDays), now
	filter := alertindex.Filter{States: alert.States(), Grouping: alertindex.GroupsAndMembers, Viewer: &caller, Since: w.Start}
	complete, err := alertindex.Visit(ctx, svc.db, filter, alertindex.Newest, func(e alertindex.Entry) bool {
		days.Add(e.Facts, e.IsGroup)
		oldest = e.RaisedAt()
		return true
	})
	if err != nil {
		return w, err
	}
	if !complete {
		w.CutAt = oldest
	}
	w.Days, w.Figures = days.Figures()
	healings := days.Healings()
	w.HealedRows, err = healedRowsOf(svc.db.BeginStale(ctx), caller, healings[:min(len(healings), healedRows)])
	return w, err
}

// healedRowsOf takes the names, which a rank has no room for, from the newest alert of each.
func healedRowsOf(t *records.Tx, caller access.Caller, healings []report.Healing) (rows []report.Row, err error) {
	for _, healing := range healings {
		a, err := lifecycle.LoadAlert(t, lifecycle.AlertKey(healing.Newest))
		if err != nil {
			return nil, err
		}
		if a != nil && caller.Has(catalog.AlertView, a.Application) {
			subject := report.RepairSubject(a.Source, a.Server, a.Check, a.Repair.Reaction)
			rows = append(rows, report.Row{Subject: subject, Count: healing.Count, LastAt: a.RaisedAt})
		}
	}
	return rows, nil
}
