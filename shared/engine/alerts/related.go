package alerts

import (
	"context"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/alertevent"
	"rouse/shared/catalog"
	"rouse/shared/engine/alertindex"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
)

// shownFormerMembers is how many of its alerts an ended group names.
const shownFormerMembers = 20

// Read returns those of some alerts that are kept, and that the caller may view.
func (svc *Service) Read(ctx context.Context, caller access.Caller, ids []string) ([]*alert.Alert, error) {
	entries := make([]alertindex.Entry, len(ids))
	for i, id := range ids {
		entries[i].ID = id
	}
	return alertindex.Read(ctx, svc.db, alertindex.Filter{States: alert.States(), Grouping: alertindex.GroupsAndMembers, Viewer: &caller}, entries)
}

// FormerMembers returns the first of the alerts that left a group unresolved, and so ended it.
func (svc *Service) FormerMembers(ctx context.Context, caller access.Caller, group *alert.Alert) ([]*alert.Alert, error) {
	if !group.Group.LeftUnresolved {
		return nil, nil
	}
	ids, err := lifecycle.FormerMembers(ctx, svc.db, group.ID)
	if err != nil {
		return nil, err
	}
	return svc.Read(ctx, caller, ids[:min(len(ids), shownFormerMembers)])
}

// Repeated returns the unresolved alert that Raise would repeat with the content. It is nil if
// there is none, or if the caller may not repeat it.
func (svc *Service) Repeated(ctx context.Context, caller access.Caller, content alert.Content) (*alert.Alert, error) {
	key, identified := lifecycle.IdentityKey(content)
	if !identified {
		return nil, nil
	}
	t := svc.db.Begin(ctx)
	known, err := records.LoadOrZero[alertevent.Identity](t, key)
	if err != nil {
		return nil, err
	}
	a, err := lifecycle.UnresolvedAlert(t, known.ID)
	if a == nil || !caller.Has(catalog.AlertRaise, a.Application) {
		return nil, err
	}
	return lifecycle.ShownTo(caller, a), nil
}
