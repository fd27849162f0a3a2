package schedules

import (
	"cmp"
	"context"
	"time"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/oncall"
	"rouse/shared/timeparse"
)

// rosterShifts is how many shifts a roster holds at most.
const rosterShifts = 20

// A Roster is who is on call in a schedule at a time, and who follows.
type Roster struct {
	Schedule *catalog.Schedule
	// Shifts start at the time that was asked for.
	Shifts []oncall.Shift
	// Open says that the last shift goes on past what was looked at.
	Open bool
}

// OnCall returns a schedule's roster. The time is as it was typed, in the
// schedule's zone unless it says; by default, now.
func (svc *Service) OnCall(ctx context.Context, caller access.Caller, name, at string) (Roster, error) {
	t := svc.db.Begin(ctx)
	schedule, _, err := overridesFor(t, caller, catalog.KindSchedule.Privilege(catalog.VerbView), name)
	if err != nil {
		return Roster{}, err
	}
	from, err := parseAt(at, t.Now.In(schedule.Zone()))
	if err != nil {
		return Roster{}, err
	}
	return rosterOf(t, schedule, from, rosterShifts)
}

// EveryOnCall lists the rosters by name, each with one shift and the next. The
// time is in UTC unless it says.
func (svc *Service) EveryOnCall(ctx context.Context, caller access.Caller, at string, paging records.Paging) (records.Page[*Roster], error) {
	t := svc.db.Begin(ctx)
	schedules, err := t.ListDefinitions(caller, catalog.KindSchedule, paging)
	if err != nil {
		return records.Page[*Roster]{}, err
	}
	from, err := parseAt(at, svc.db.Now())
	if err != nil {
		return records.Page[*Roster]{}, err
	}
	page := records.Page[*Roster]{Next: schedules.Next}
	for _, schedule := range schedules.Items {
		page.Items = append(page.Items, &Roster{Schedule: t.Revision.Schedule(schedule.Head().Name)})
	}
	return page, records.Each(ctx, page.Items, func(ctx context.Context, roster *Roster) (err error) {
		*roster, err = rosterOf(svc.db.Begin(ctx), roster.Schedule, from, 2)
		return err
	})
}

func parseAt(typed string, now time.Time) (time.Time, error) {
	at, err := timeparse.Parse(cmp.Or(typed, "now"), now)
	if err != nil {
		return at, fault.New(fault.Invalid, "at %v", err)
	}
	return at, nil
}

func rosterOf(t *records.Tx, schedule *catalog.Schedule, from time.Time, most int) (Roster, error) {
	overrides, err := LoadOverrides(t, schedule.Name)
	shifts := oncall.Coming(schedule, overrides, from, most+1)
	return Roster{Schedule: schedule, Shifts: shifts[:min(len(shifts), most)], Open: len(shifts) <= most}, err
}

// A Rota is all that decides who is on call in a schedule.
type Rota struct {
	Schedule *catalog.Schedule
	// Overrides are those that count, in the order in which they were made. Some may have ended.
	Overrides []oncall.Override
}

// Rota returns that of a schedule.
func (svc *Service) Rota(ctx context.Context, caller access.Caller, name string) (Rota, error) {
	t := svc.db.Begin(ctx)
	schedule, _, err := overridesFor(t, caller, catalog.KindSchedule.Privilege(catalog.VerbView), name)
	if err != nil {
		return Rota{}, err
	}
	overrides, err := LoadOverrides(t, name)
	return Rota{schedule, overrides}, err
}
