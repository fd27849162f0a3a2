package alerts

import (
	"context"
	"slices"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
)

const (
	// A History has the last shownEarlier alerts, and any with notes among the last searchedEarlier,
	// since what someone wrote three weeks ago may be the cure.
	shownEarlier    = 5
	searchedEarlier = 25
	shownNotes      = 5
)

// An Earlier is a resolved alert of the same problem, with its last notes.
type Earlier struct {
	Alert *alert.Alert
	Notes []*lifecycle.Note
}

// History returns the earlier alerts of an alert's problem that the caller may view, newest first.
// A group has those of the member that it speaks of.
func (svc *Service) History(ctx context.Context, caller access.Caller, a *alert.Alert) ([]Earlier, error) {
	if a.Group.Leads {
		a = &alert.Alert{ID: a.Group.Representative, Content: a.Content}
	}
	ids, err := lifecycle.EarlierIDs(svc.db.BeginStale(ctx), a, searchedEarlier)
	if err != nil {
		return nil, err
	}
	history := make([]Earlier, len(ids))
	err = records.EachIndex(ctx, len(ids), func(ctx context.Context, i int) (err error) {
		t := svc.db.BeginStale(ctx)
		earlier, err := lifecycle.LoadAlert(t, lifecycle.AlertKey(ids[i]))
		if earlier == nil || i >= shownEarlier && earlier.Notes == 0 || caller.NeedUnless(access.Source(earlier.Source), catalog.AlertView, earlier.Application) != nil {
			return err
		}
		history[i].Alert = earlier
		if earlier.Notes > 0 {
			history[i].Notes, err = lifecycle.Notes(t, earlier.ID, max(0, earlier.Notes-shownNotes), shownNotes)
		}
		return err
	})
	return slices.DeleteFunc(history, func(e Earlier) bool { return e.Alert == nil }), err
}

// Paging says whom an alert has paged, and whom it pages next. For a member, both are its group's.
type Paging struct {
	Reached []string
	// Next is nil if no page is to come.
	Next *alert.Upcoming
}

// Paging returns that of an alert which the caller may view.
func (svc *Service) Paging(ctx context.Context, a *alert.Alert) (Paging, error) {
	t := svc.db.Begin(ctx)
	paging, err := lifecycle.PagingAlert(t, a)
	if err != nil {
		return Paging{}, err
	}
	world, err := lifecycle.LoadWorld(t, paging)
	if err != nil {
		return Paging{}, err
	}
	return Paging{Reached: paging.PagedNames(), Next: paging.Upcoming(world, t.Now)}, nil
}
