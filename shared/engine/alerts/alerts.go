package alerts

import (
	"cmp"
	"context"
	"slices"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/alertevent"
	"rouse/shared/catalog"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/outbox"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/store"
)

// A page of a timeline has the entries of up to timelinePage commits. They are read
// timelineStride at a time, since those with a script's output are large.
const (
	timelinePage   = 1000
	timelineStride = 100
)

// Get returns an alert and the newest part of its timeline, oldest entry
// first. The page's Next, given as before, reads the part before it.
func (svc *Service) Get(ctx context.Context, caller access.Caller, id, before string) (*alert.Alert, records.Page[alert.Entry], error) {
	t := svc.db.Begin(ctx)
	a, err := alertFor(t, caller, catalog.AlertView, id)
	if err != nil {
		return nil, records.Page[alert.Entry]{}, err
	}
	paging, err := lifecycle.PagingAlert(t, a)
	if err != nil {
		return nil, records.Page[alert.Entry]{}, err
	}
	a.Chain = paging.Chain
	timeline, err := svc.readTimeline(ctx, a, before)
	return a, timeline, err
}

func (svc *Service) readTimeline(ctx context.Context, a *alert.Alert, before string) (timeline records.Page[alert.Entry], err error) {
	newestFirst := store.Range{Prefix: lifecycle.TimelinePrefix, After: before, Descending: true, Limit: timelineStride}
	for range timelinePage / timelineStride {
		saves, err := records.Query[[]alert.Entry](ctx, svc.db, lifecycle.AlertKey(a.ID).Partition, newestFirst)
		if err != nil {
			return timeline, err
		}
		var earlier []alert.Entry
		for _, entries := range slices.Backward(saves.Items) {
			earlier = append(earlier, *entries...)
		}
		if len(timeline.Items) > 0 && alert.Size(earlier)+alert.Size(timeline.Items) > records.MaxPageBytes {
			break
		}
		timeline.Items, timeline.Next = append(earlier, timeline.Items...), saves.Next
		if saves.Next == "" {
			break
		}
		newestFirst.After = saves.Next
	}
	return timeline, nil
}

// Waits says why those of an alert's notifications that are late have not been sent yet.
func (svc *Service) Waits(ctx context.Context, a *alert.Alert) ([]string, error) {
	t := svc.db.Begin(ctx)
	paging, err := lifecycle.PagingAlert(t, a)
	if err != nil {
		return nil, err
	}
	return outbox.Waits(t, paging)
}

// Raise raises an alert by the name of its source. While an alert with that
// source and key is unresolved, this is a repeat of it.
func (svc *Service) Raise(ctx context.Context, caller access.Caller, content alert.Content) (*alert.Alert, error) {
	content = content.Cut()
	return svc.actOnAlert(ctx, caller, func(t *records.Tx) (*alert.Alert, error) {
		current, err := t.Catalog()
		if err != nil {
			return nil, err
		}
		if err := current.Admit(caller); err != nil {
			return nil, err
		}
		// A sender may still spell out the name that its source had.
		content := content
		content.Source = current.Current(access.Source(content.Source).Ref()).Name
		source := access.Source(content.Source)
		if err := caller.NeedUnless(source, catalog.AlertRaise, current.ApplicationOf(source.Ref())); err != nil {
			return nil, err
		}
		if err := content.Validate(); err != nil {
			return nil, err
		}
		// A person can correct a word, and a sender cannot.
		if _, err := current.Source(content.Source).SeverityOf(content.SeverityWord); err != nil && caller.Kind != catalog.KindSource {
			return nil, fault.New(fault.Invalid, "%.200v", err)
		}
		// A person's report with no key cannot be repeated, so their silence means nothing.
		content.MayExpire = caller.Kind == catalog.KindSource || content.Key != ""
		return raiseAs(t, caller, content.ReadSeverity(current.Source(content.Source)))
	})
}

// raiseAs holds a user to the teams in whose applications they may raise alerts. On a source that
// teams share, a key could otherwise rewrite another team's alert, or take it.
func raiseAs(t *records.Tx, caller access.Caller, content alert.Content) (*alert.Alert, error) {
	mayRaise := func(a *alert.Alert) error {
		if a == nil || a.Team == "" || caller.Kind == catalog.KindSource {
			return nil
		}
		return caller.Need(catalog.AlertRaise, a.Application)
	}
	if key, identified := lifecycle.IdentityKey(content); identified {
		known, err := records.LoadOrZero[alertevent.Identity](t, key)
		if err != nil {
			return nil, err
		}
		repeated, err := lifecycle.UnresolvedAlert(t, known.ID)
		if err := cmp.Or(err, mayRaise(repeated)); err != nil {
			return nil, err
		}
	}
	a, err := lifecycle.TakeReport(t, lifecycle.Report{
		Content: content, By: caller.String(), Application: access.Everywhere,
		// A person who raises it again means a new failure.
		HadReaction: func(last alertevent.Chance) bool { return last.Lasts && caller.Kind == catalog.KindSource },
	})
	if err != nil {
		return nil, err
	}
	return a, mayRaise(a)
}
