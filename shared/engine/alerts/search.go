package alerts

import (
	"context"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/alertindex"
	"rouse/shared/engine/records"
)

// sourceReach bounds a page for a source's token, which many machines hold and which may be
// asked often, more tightly than one for a person.
const sourceReach = 10_000

// List returns a page of the alerts that the search finds and the caller may view.
func (svc *Service) List(ctx context.Context, caller access.Caller, search alertindex.Search) (records.Page[*alert.Alert], error) {
	if err := mayList(caller); err != nil {
		return records.Page[*alert.Alert]{}, err
	}
	search.Viewer = &caller
	if caller.Kind == catalog.KindSource {
		search.Reach = sourceReach
	}
	page, err := alertindex.List(ctx, svc.db, search)
	if err != nil {
		return page, err
	}
	return page, svc.RefreshGroups(ctx, caller, page.Items)
}

// ListAndCount is List with the total of all its pages.
func (svc *Service) ListAndCount(ctx context.Context, caller access.Caller, search alertindex.Search) (alertindex.Listing, error) {
	if err := caller.NeedSomewhere(catalog.AlertView); err != nil {
		return alertindex.Listing{}, err
	}
	search.Viewer = &caller
	listing, err := alertindex.ListAndCount(ctx, svc.db, search)
	if err != nil {
		return listing, err
	}
	return listing, svc.RefreshGroups(ctx, caller, listing.Items)
}

// Resume goes on with a listing that was Unfinished. The search's After is its Next, and found has the ids of its alerts.
func (svc *Service) Resume(ctx context.Context, caller access.Caller, search alertindex.Search, found []string) (alertindex.Listing, error) {
	if err := caller.NeedSomewhere(catalog.AlertView); err != nil {
		return alertindex.Listing{}, err
	}
	search.Viewer = &caller
	listing, err := alertindex.Resume(ctx, svc.db, search, found)
	if err != nil {
		return listing, err
	}
	return listing, svc.RefreshGroups(ctx, caller, listing.Items)
}

// Count counts the alerts that pass the filter and that the caller may view.
func (svc *Service) Count(ctx context.Context, caller access.Caller, filter alertindex.Filter) (alertindex.Total, error) {
	if err := caller.NeedSomewhere(catalog.AlertView); err != nil {
		return alertindex.Total{}, err
	}
	filter.Viewer = &caller
	return alertindex.Count(ctx, svc.db, filter)
}

func mayList(caller access.Caller) error {
	if caller.Kind == catalog.KindSource {
		return nil
	}
	return caller.NeedSomewhere(catalog.AlertView)
}
