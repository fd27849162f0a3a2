package schedules

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/audit"
	"rouse/shared/engine/profiles"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/oncall"
	"rouse/shared/store"
)

const overrideList = "overrides" // ranked by schedule

func overridesKey(schedule string) store.Key {
	return store.Key{Partition: "schedule/" + schedule, Sort: "overrides"}
}

// AddedOverride is an override that has been made.
type AddedOverride struct {
	oncall.Override
	// Changes is what it does to each user's time on call.
	Changes []oncall.TimeChange
	// Warnings say when it makes its user both first and second line.
	Warnings []string
}

// AddOverride puts a user on call.
func (svc *Service) AddOverride(ctx context.Context, caller access.Caller, request oncall.OverrideRequest) (AddedOverride, error) {
	return records.Transact(ctx, svc.db, func(t *records.Tx) (AddedOverride, error) {
		schedule, list, err := overridesFor(t, caller, catalog.ScheduleOverride, request.Schedule)
		if err != nil {
			return AddedOverride{}, err
		}
		missing := func(user string) error { return t.Revision.Missing(caller, access.User(user).Ref()) }
		if err := request.CheckUsers(profiles.Reachable(t, t.Revision.Catalog, []string{request.User}), missing); err != nil {
			return AddedOverride{}, err
		}
		added := oncall.Override{ID: svc.db.NewID(), Schedule: schedule.Name, User: request.User, InsteadOf: request.InsteadOf, By: caller.String()}
		if added.From, added.To, err = request.Times(t.Now.In(schedule.Zone())); err != nil {
			return AddedOverride{}, err
		}
		if err := list.MakeRoom(t.Now); err != nil {
			return AddedOverride{}, err
		}
		others := effective(t, list)
		from := slices.MaxFunc([]time.Time{added.From, t.Now}, time.Time.Compare)
		before, after := oncall.Shifts(schedule, others, from, added.To), oncall.Shifts(schedule, append(others, added), from, added.To)
		warnings, err := bothLinesWarnings(t, caller, added, before, after)
		if err != nil {
			return AddedOverride{}, err
		}
		list.Overrides = append(list.Overrides, added)
		// Deleting the user writes the head too, so one of the two sees the other.
		h, err := t.Head()
		if err != nil {
			return AddedOverride{}, err
		}
		t.SaveHead(h)
		return AddedOverride{inZone(added, schedule), oncall.Compare(before, after), warnings}, svc.saveOverrides(t, caller, list, "add", inZone(added, schedule))
	})
}

// RemoveOverride ends an override now, or cancels one that is planned.
func (svc *Service) RemoveOverride(ctx context.Context, caller access.Caller, name, id string) (oncall.Override, error) {
	return records.Transact(ctx, svc.db, func(t *records.Tx) (oncall.Override, error) {
		schedule, list, err := overridesFor(t, caller, catalog.ScheduleOverride, name)
		if err != nil {
			return oncall.Override{}, err
		}
		removed, found := list.Remove(id, t.Now)
		if !found {
			return oncall.Override{}, fault.New(fault.NotFound, "%s has no override %.40q in force or planned", schedule.Ref(), id)
		}
		removed = inZone(removed, schedule)
		return removed, svc.saveOverrides(t, caller, list, "remove", removed)
	})
}

// Overrides lists those of a schedule that are in force or planned. Of two that
// overlap, the later in the list wins.
func (svc *Service) Overrides(ctx context.Context, caller access.Caller, name string, paging records.Paging) (page records.Page[oncall.Override], err error) {
	t := svc.db.Begin(ctx)
	schedule, list, err := overridesFor(t, caller, catalog.KindSchedule.Privilege(catalog.VerbView), name)
	if err != nil {
		return page, err
	}
	list.Prune(t.Now)
	for _, override := range effective(t, list) {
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

func overridesFor(t *records.Tx, caller access.Caller, privilege catalog.Privilege, name string) (*catalog.Schedule, *oncall.OverrideList, error) {
	_, err := t.DefinitionFor(caller, privilege, catalog.Ref{Kind: catalog.KindSchedule, Name: name})
	if err != nil {
		return nil, nil, err
	}
	list, err := records.LoadOrZero[oncall.OverrideList](t, overridesKey(name))
	return t.Revision.Schedule(name), list, err
}

func (svc *Service) saveOverrides(t *records.Tx, caller access.Caller, list *oncall.OverrideList, verb string, o oncall.Override) error {
	expiry := list.Expire(t.Now)
	records.Put(t, store.Item{Key: overridesKey(o.Schedule), List: overrideList, Rank: o.Schedule, ExpiresAt: expiry}, list)
	if svc.OverridesChanged != nil {
		if err := svc.OverridesChanged(t, o.Schedule); err != nil {
			return err
		}
	}
	who := o.User
	if o.InsteadOf != "" {
		who += " instead of " + o.InsteadOf
	}
	detail := fmt.Sprintf("%s override %s: %s from %s to %s", verb, o.ID, who, o.From.Format(time.RFC3339), o.To.Format(time.RFC3339))
	return audit.Record(t, caller.String(), catalog.ScheduleOverride, catalog.Ref{Kind: catalog.KindSchedule, Name: o.Schedule}.String(), detail)
}

// LoadOverrides returns those of a schedule that count.
func LoadOverrides(t *records.Tx, schedule string) ([]oncall.Override, error) {
	if _, err := t.Catalog(); err != nil {
		return nil, err
	}
	list, err := records.LoadOrZero[oncall.OverrideList](t, overridesKey(schedule))
	if err != nil {
		return nil, err
	}
	return effective(t, list), nil
}

func effective(t *records.Tx, list *oncall.OverrideList) []oncall.Override {
	return oncall.Effective(list.Overrides, Reachable(t, t.Revision.Catalog, list.Overrides))
}

// Reachable is profiles.Reachable for the users of some overrides.
func Reachable(t *records.Tx, definitions *catalog.Catalog, overrides []oncall.Override) *catalog.Catalog {
	users := make([]string, len(overrides))
	for i, o := range overrides {
		users[i] = o.User
	}
	return profiles.Reachable(t, definitions, users)
}

// AllOverrides reads only the schedules that have any. Their list may lag, so
// this is for forecasts and never for a page.
func AllOverrides(ctx context.Context, db *records.DB) (map[string][]oncall.Override, error) {
	var guard sync.Mutex
	all := map[string][]oncall.Override{}
	err := db.EachMember(ctx, overrideList, "", func(ctx context.Context, member store.Member) error {
		list, err := records.Load[oncall.OverrideList](db.Begin(ctx), member.Key)
		if list != nil {
			guard.Lock()
			defer guard.Unlock()
			all[records.IDOf(member.Key)] = list.Overrides
		}
		return err
	})
	return all, err
}
