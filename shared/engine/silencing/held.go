package silencing

import (
	"context"
	"slices"
	"strings"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/alertrank"
	"rouse/shared/catalog"
	"rouse/shared/engine/alertindex"
	"rouse/shared/engine/records"
	"rouse/shared/engine/silences"
	"rouse/shared/fault"
)

// Get returns one of those that List has.
func (svc *Service) Get(ctx context.Context, caller access.Caller, id string) (Listed, error) {
	if err := caller.NeedSomewhere(catalog.SilenceView); err != nil {
		return Listed{}, err
	}
	t := svc.db.Begin(ctx)
	found, err := list(t, caller, func(s alert.Silence) bool {
		return s.To.After(t.Now) && (s.ID == id || s.Window == "" && strings.EqualFold(s.ID, id))
	})
	if err != nil {
		return Listed{}, err
	}
	if len(found) == 0 {
		return Listed{}, fault.New(fault.NotFound, "no silence %.140q that you may view is in force or planned", id)
	}
	return found[0], nil
}

// Held returns a page of the alerts that a silence holds and the caller may view, the worst first.
func (svc *Service) Held(ctx context.Context, caller access.Caller, silence Listed, paging records.Paging) (page records.Page[*alert.Alert], err error) {
	all, err := silences.Load(svc.db.Begin(ctx))
	if err != nil {
		return page, err
	}
	// The index tells which alerts are held by just one other silence, so those are not read.
	others := map[alertrank.Tag]bool{}
	for _, other := range all {
		others[alertrank.TagOf(other.ID)] = other.ID != silence.ID
	}
	return alertindex.List(ctx, svc.db, alertindex.Search{
		Filter: alertindex.Filter{States: []alert.State{alert.Silenced}, Viewer: &caller, Keep: func(e alertindex.Entry) bool { return !others[e.Silences] }},
		Order:  alertindex.Worst, Paging: paging,
		Match: func(a *alert.Alert) bool { return slices.Contains(a.Silencing.Silences(), silence.ID) },
	})
}
