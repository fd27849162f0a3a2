package engine

import (
	"cmp"
	"context"
	"time"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/fault"
	"rouse/shared/notify"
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
func (e *Engine) OnCall(ctx context.Context, caller access.Caller, name, at string) (Roster, error) {
	t := e.begin(ctx)
	schedule, _, err := t.overrideBookFor(caller, catalog.KindSchedule.Privilege(catalog.VerbView), name)
	if err != nil {
		return Roster{}, err
	}
	from, err := parseAt(at, t.now.In(schedule.Zone()))
	if err != nil {
		return Roster{}, err
	}
	return t.roster(schedule, from, rosterShifts)
}

// EveryOnCall lists the rosters by name, each with one shift and the next. The
// time is in UTC unless it says.
func (e *Engine) EveryOnCall(ctx context.Context, caller access.Caller, at string, paging Paging) (Page[*Roster], error) {
	schedules, err := e.begin(ctx).listDefinitions(caller, catalog.KindSchedule, paging)
	if err != nil {
		return Page[*Roster]{}, err
	}
	from, err := parseAt(at, e.now())
	if err != nil {
		return Page[*Roster]{}, err
	}
	page := Page[*Roster]{Next: schedules.Next}
	for _, schedule := range schedules.Items {
		page.Items = append(page.Items, &Roster{Schedule: schedule.(*catalog.Schedule)})
	}
	return page, each(ctx, page.Items, func(ctx context.Context, roster *Roster) (err error) {
		*roster, err = e.begin(ctx).roster(roster.Schedule, from, 2)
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

func (t *tx) roster(schedule *catalog.Schedule, from time.Time, most int) (Roster, error) {
	overrides, err := t.overrides(schedule.Name)
	shifts := oncall.Coming(schedule, overrides, from, most+1)
	return Roster{Schedule: schedule, Shifts: shifts[:min(len(shifts), most)], Open: len(shifts) <= most}, err
}

// examineCover names the hours at which a source would reach nobody.
func (e *Engine) examineCover(ctx context.Context, caller access.Caller, definitions *catalog.Catalog) (findings []notify.Finding) {
	const subject = "on-call cover"
	overrides, err := e.allOverrides(ctx)
	if err != nil {
		return []notify.Finding{notify.Judge(subject, err, "")}
	}
	outlook := oncall.NewOutlook(definitions, overrides, e.now())
	warnings := outlook.GapWarnings(caller.MayView)
	if !outlook.Exhausted() && len(outlook.GapWarnings(func(source catalog.Definition) bool { return !caller.MayView(source) })) > 0 {
		warnings = append(warnings, "a source that you may not view would reach nobody at some hours")
	}
	for _, warning := range warnings {
		findings = append(findings, notify.Finding{Subject: subject, Verdict: notify.Warning, Detail: warning})
	}
	if len(findings) == 0 && len(definitions.OfKind(catalog.KindSchedule)) > 0 {
		findings = append(findings, notify.Judge(subject, nil, "has no gap in the next 90 days, with the overrides counted"))
	}
	return findings
}
