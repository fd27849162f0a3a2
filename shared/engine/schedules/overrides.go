package schedules

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/audit"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/oncall"
	"rouse/shared/store"
	"rouse/shared/timeparse"
)

const overrideList = "overrides" // ranked by schedule

func overridesKey(schedule string) store.Key {
	return store.Key{Partition: "schedule/" + schedule, Sort: "overrides"}
}

const (
	maxOverrides    = 200
	longestOverride = 366 * 24 * time.Hour
	// KeepEnded lets people ask who was on call last night.
	keepEnded = 7 * 24 * time.Hour
)

// An OverrideBook holds a schedule's overrides, in the order in which they were made.
type OverrideBook struct {
	Overrides []oncall.Override `json:"overrides"`
}

// A OverrideRequest asks for an override. Its times are as they were typed, since only the
// schedule knows their zone.
type OverrideRequest struct{ Schedule, User, InsteadOf, From, To string }

// AddedOverride is an override that has been made.
type AddedOverride struct {
	oncall.Override
	// Changes is what it does to each user's time on call.
	Changes []oncall.Swing
}

// AddOverride puts a user on call.
func (svc *Service) AddOverride(ctx context.Context, caller access.Caller, cover OverrideRequest) (AddedOverride, error) {
	return records.Transact(ctx, svc.db, func(t *records.Tx) (AddedOverride, error) {
		schedule, book, err := overrideBookFor(t, caller, catalog.ScheduleOverride, cover.Schedule)
		if err != nil {
			return AddedOverride{}, err
		}
		if err := cover.checkUsers(caller, t.Revision); err != nil {
			return AddedOverride{}, err
		}
		added := oncall.Override{ID: svc.db.NewID(), Schedule: schedule.Name, User: cover.User, InsteadOf: cover.InsteadOf, By: caller.String()}
		if added.From, added.To, err = cover.times(t.Now.In(schedule.Zone())); err != nil {
			return AddedOverride{}, err
		}
		if err := book.makeRoom(t.Now); err != nil {
			return AddedOverride{}, err
		}
		before := oncall.Standing(book.Overrides, t.Revision.Catalog)
		from := slices.MaxFunc([]time.Time{added.From, t.Now}, time.Time.Compare)
		changes := oncall.Compare(oncall.Shifts(schedule, before, from, added.To), oncall.Shifts(schedule, append(before, added), from, added.To))
		book.Overrides = append(book.Overrides, added)
		return AddedOverride{inZone(added, schedule), changes}, saveOverrides(t, caller, book, "add", inZone(added, schedule))
	})
}

func (c OverrideRequest) checkUsers(caller access.Caller, current *records.Revision) error {
	switch user := current.User(c.User); {
	case c.User == catalog.Administrator:
		return fault.New(fault.Invalid, "the built-in administrator has no email or channels; name a User")
	case user == nil:
		return current.Missing(caller, access.User(c.User).Ref())
	case !oncall.Reachable(user):
		return fault.New(fault.Invalid, "%s has no email and no channels, so nothing can reach them", user.Ref())
	case c.InsteadOf == c.User:
		return fault.New(fault.Invalid, "%s cannot stand in for themselves", user.Ref())
	case c.InsteadOf != "" && current.User(c.InsteadOf) == nil:
		return current.Missing(caller, access.User(c.InsteadOf).Ref())
	}
	return nil
}

func (c OverrideRequest) times(now time.Time) (from, to time.Time, err error) {
	if from, err = timeparse.Parse(c.From, now); err != nil {
		return from, to, fault.New(fault.Invalid, "from %v", err)
	}
	if to, err = timeparse.ParseEnd(c.To, from, now); err != nil {
		return from, to, fault.New(fault.Invalid, "to %v", err)
	}
	from, to = from.Truncate(time.Millisecond), to.Truncate(time.Millisecond)
	switch {
	case !to.After(from):
		err = fault.New(fault.Invalid, "the override would end at %s, which is not after its start, %s", to.Format(time.RFC3339), from.Format(time.RFC3339))
	case !to.After(now):
		err = fault.New(fault.Invalid, "the override would have ended at %s, which is past", to.Format(time.RFC3339))
	case to.Sub(from) > longestOverride:
		err = fault.New(fault.Invalid, "an override lasts at most 366d; for longer, change the schedule")
	}
	return from, to, err
}

func (b *OverrideBook) makeRoom(now time.Time) error {
	if len(b.Overrides) >= maxOverrides {
		b.prune(now)
	}
	if len(b.Overrides) >= maxOverrides {
		return fault.New(fault.Conflict, "the schedule has %d overrides in force or planned, which is the limit", maxOverrides)
	}
	return nil
}

func (b *OverrideBook) prune(endedBy time.Time) {
	b.Overrides = slices.DeleteFunc(b.Overrides, func(o oncall.Override) bool { return !o.To.After(endedBy) })
}

// RemoveOverride ends an override now, or cancels one that is planned.
func (svc *Service) RemoveOverride(ctx context.Context, caller access.Caller, name, id string) (oncall.Override, error) {
	return records.Transact(ctx, svc.db, func(t *records.Tx) (oncall.Override, error) {
		schedule, book, err := overrideBookFor(t, caller, catalog.ScheduleOverride, name)
		if err != nil {
			return oncall.Override{}, err
		}
		i := slices.IndexFunc(book.Overrides, func(o oncall.Override) bool { return strings.EqualFold(o.ID, id) && o.To.After(t.Now) })
		if i < 0 {
			return oncall.Override{}, fault.New(fault.NotFound, "%s has no override %.40q in force or planned", schedule.Ref(), id)
		}
		removed := inZone(book.Overrides[i], schedule)
		book.Overrides[i].To = t.Now
		if !removed.From.Before(t.Now) {
			book.Overrides = slices.Delete(book.Overrides, i, i+1)
		}
		return removed, saveOverrides(t, caller, book, "remove", removed)
	})
}

// Overrides lists those of a schedule that are in force or planned. Of two that
// overlap, the later in the list wins.
func (svc *Service) Overrides(ctx context.Context, caller access.Caller, name string, paging records.Paging) (page records.Page[oncall.Override], err error) {
	t := svc.db.Begin(ctx)
	schedule, book, err := overrideBookFor(t, caller, catalog.KindSchedule.Privilege(catalog.VerbView), name)
	if err != nil {
		return page, err
	}
	book.prune(t.Now)
	for _, override := range oncall.Standing(book.Overrides, t.Revision.Catalog) {
		switch {
		case override.ID <= paging.After:
		case len(page.Items) == paging.Limit:
			page.Next = page.Items[paging.Limit-1].ID
		default:
			page.Items = append(page.Items, inZone(override, schedule))
		}
	}
	return page, nil
}

func inZone(o oncall.Override, schedule *catalog.Schedule) oncall.Override {
	o.From, o.To = o.From.In(schedule.Zone()), o.To.In(schedule.Zone())
	return o
}

func overrideBookFor(t *records.Tx, caller access.Caller, privilege catalog.Privilege, name string) (*catalog.Schedule, *OverrideBook, error) {
	definition, err := t.DefinitionFor(caller, privilege, catalog.Ref{Kind: catalog.KindSchedule, Name: name})
	if err != nil {
		return nil, nil, err
	}
	book, err := records.LoadOrZero[OverrideBook](t, overridesKey(name))
	return definition.(*catalog.Schedule), book, err
}

func saveOverrides(t *records.Tx, caller access.Caller, book *OverrideBook, verb string, o oncall.Override) error {
	book.prune(t.Now.Add(-keepEnded))
	last := t.Now
	for _, kept := range book.Overrides {
		if kept.To.After(last) {
			last = kept.To
		}
	}
	records.Put(t, store.Item{Key: overridesKey(o.Schedule), List: overrideList, Rank: o.Schedule, ExpiresAt: last.Add(keepEnded)}, book)
	who := o.User
	if o.InsteadOf != "" {
		who += " instead of " + o.InsteadOf
	}
	detail := fmt.Sprintf("%s override %s: %s from %s to %s", verb, o.ID, who, o.From.Format(time.RFC3339), o.To.Format(time.RFC3339))
	return audit.Record(t, caller.String(), catalog.ScheduleOverride, catalog.Ref{Kind: catalog.KindSchedule, Name: o.Schedule}.String(), detail)
}

// LoadOverrides returns those of a schedule that count.
func LoadOverrides(t *records.Tx, schedule string) ([]oncall.Override, error) {
	current, err := t.Catalog()
	if err != nil {
		return nil, err
	}
	book, err := records.LoadOrZero[OverrideBook](t, overridesKey(schedule))
	if err != nil {
		return nil, err
	}
	return oncall.Standing(book.Overrides, current.Catalog), nil
}

// AllOverrides reads only the schedules that have any. Their list may lag, so
// this is for forecasts and never for a page.
func AllOverrides(ctx context.Context, db *records.DB) (map[string][]oncall.Override, error) {
	var guard sync.Mutex
	all := map[string][]oncall.Override{}
	err := db.EachMember(ctx, overrideList, "", func(ctx context.Context, member store.Member) error {
		book, err := records.Load[OverrideBook](db.Begin(ctx), member.Key)
		if book != nil {
			guard.Lock()
			defer guard.Unlock()
			all[records.IDOf(member.Key)] = book.Overrides
		}
		return err
	})
	return all, err
}
