package alerts

import (
	"context"
	"slices"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/store"
)

// searchStride is how far a search reads ahead in the lists, once its first
// step has not filled the page.
const searchStride = 250

// A Search looks for alerts, newest first, and reads at most Budget of them.
type Search struct {
	records.Paging
	States []alert.State
	// Grouped puts groups in place of their members.
	Grouped bool
	// Keep, if set, picks among those that the caller may view.
	Keep   func(*alert.Alert) bool
	Budget int
}

// Search is List at a bounded cost. A page that is not full and has a
// Next has used up the budget.
func (svc *Service) Search(ctx context.Context, caller access.Caller, search Search) (page records.Page[*alert.Alert], err error) {
	if err := caller.NeedSomewhere(catalog.AlertView); err != nil {
		return page, err
	}
	if search.After != "" {
		search.After = records.CanonicalID(search.After)
	}
	page.Next, err = svc.scanAlerts(ctx, search, func(a *alert.Alert) bool {
		if caller.Has(catalog.AlertView, a.Application) && (search.Keep == nil || search.Keep(a)) {
			page.Items = append(page.Items, a)
		}
		return len(page.Items) < search.Limit
	})
	return page, err
}

// scanAlerts gives alerts to take until that returns false or the budget is
// spent. It returns where to go on, or "" if no alert is left.
func (svc *Service) scanAlerts(ctx context.Context, s Search, take func(*alert.Alert) bool) (next string, err error) {
	lists, next := alertLists(s.States, s.Grouped), s.After
	for stride, left := s.Limit, s.Budget; left > 0; stride = searchStride {
		stride = min(stride, left)
		members, err := svc.db.ListMembers(ctx, lists, store.Range{After: next, Limit: stride + 1, Descending: true})
		if err != nil || len(members) == 0 {
			return "", err
		}
		for batch := range slices.Chunk(members[:min(len(members), stride)], records.ParallelReads) {
			alerts, err := svc.readAlerts(ctx, lists, batch)
			if err != nil {
				return "", err
			}
			for i, a := range alerts {
				next = batch[i].Rank
				goOn := a == nil || take(a)
				if len(members) <= stride && batch[i] == members[len(members)-1] {
					return "", nil
				}
				if !goOn {
					return next, nil
				}
			}
		}
		left -= stride
	}
	return next, nil
}

// readAlerts gives nil for a member that has left the lists, which may lag.
func (svc *Service) readAlerts(ctx context.Context, lists []string, members []store.Member) ([]*alert.Alert, error) {
	items, err := svc.db.ReadAll(ctx, members)
	if err != nil {
		return nil, err
	}
	alerts, now := make([]*alert.Alert, len(items)), svc.db.Now()
	for i, item := range items {
		if slices.Contains(lists, item.List) && !records.Expired(item, now) {
			if alerts[i], err = records.Decode[alert.Alert](item); err != nil {
				return nil, err
			}
		}
	}
	return alerts, nil
}
