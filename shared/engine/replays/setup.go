package replays

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/profiles"
	"rouse/shared/engine/records"
	"rouse/shared/engine/schedules"
	"rouse/shared/engine/shifts"
	"rouse/shared/fault"
	"rouse/shared/oncall"
	"rouse/shared/protocol"
	"rouse/shared/replay"
	"rouse/shared/report"
)

// A page ends at either of these, since each user and each schedule costs reads.
const (
	definitionsInPage = 1000
	overridesInPage   = 4000
)

// Setup returns a page of the definitions that the caller may view, with the profiles and zones of its
// users and the period's overrides of its schedules. The times are as they were typed.
func (svc *Service) Setup(ctx context.Context, caller access.Caller, from, to, cursor string) (setup protocol.ReplaySetup, err error) {
	if err := caller.NeedSomewhere(catalog.AlertView); err != nil {
		return setup, err
	}
	t := svc.db.Begin(ctx)
	period, err := report.ParsePeriod(from, to, t.Now)
	if err != nil {
		return setup, err
	}
	if now := t.Now.Add(time.Millisecond); period.To.After(now) {
		period.To = now
	}
	current, err := t.Catalog()
	if err != nil {
		return setup, err
	}
	shown, partial := replay.InView(current.Catalog, caller.MayView)
	first, err := readCursor(cursor, current.Number, len(shown))
	if err != nil {
		return setup, err
	}
	setup = protocol.ReplaySetup{From: period.From, To: period.To, Revision: current.Number, Partial: partial, Notes: notes(caller, current.Catalog, partial, period, t.Now)}
	if caller.Has(catalog.AlertView, access.Everywhere) {
		setup.Fallback = svc.db.Fallback
	}
	page := shown[first:min(len(shown), first+definitionsInPage)]
	extras, err := svc.readExtras(ctx, current, page, first, period)
	if err != nil {
		return setup, err
	}
	var definitions, own strings.Builder
	for i, definition := range page {
		if definitions.Len()+own.Len() > records.MaxPageBytes || len(setup.Overrides) > overridesInPage {
			page = page[:i]
			break
		}
		definitions.WriteString("---\n" + catalog.YAML(definition))
		own.WriteString(extras[i].profile)
		setup.Zones, setup.Overrides = append(setup.Zones, extras[i].zones...), append(setup.Overrides, extras[i].overrides...)
	}
	setup.Definitions, setup.Profiles = definitions.String(), own.String()
	if next := first + len(page); next < len(shown) {
		setup.Next = fmt.Sprintf("%d/%d", current.Number, next)
	}
	return setup, nil
}

func readCursor(cursor string, current, definitions int) (first int, _ error) {
	revision := current
	if _, err := fmt.Sscanf(cursor, "%d/%d", &revision, &first); cursor != "" && err != nil || first < 0 || revision == current && first > definitions {
		return 0, fault.New(fault.Invalid, "the cursor is not one of this list")
	}
	if revision != current {
		return 0, fault.New(fault.Conflict, "the definitions changed while they were being read; try again")
	}
	return first, nil
}

func notes(caller access.Caller, definitions *catalog.Catalog, partial bool, period report.Period, now time.Time) (notes []string) {
	if keepFor := definitions.Settings().KeepFor(); period.From.Before(now.Add(-keepFor - time.Minute)) {
		notes = append(notes, fmt.Sprintf("Alerts are kept for %s, so those that were resolved before %s are missing.", catalog.Duration(keepFor), now.Add(-keepFor).Format("2006-01-02 15:04 MST")))
	}
	if !caller.Has(catalog.AlertView, access.Everywhere) {
		notes = append(notes, "It plays only the alerts that you may view.")
	}
	if partial {
		notes = append(notes, "Definitions that you may not view are left out, with all that depend on them. If the Settings are among them, the defaults apply.")
	}
	return notes
}

// extras are what is stored of a user or a schedule, beside its definition.
type extras struct {
	profile   string
	zones     []protocol.PastZone
	overrides []protocol.PastOverride
}

// readExtras takes definitions that are numbered from first.
func (svc *Service) readExtras(ctx context.Context, current *records.Revision, page []catalog.Definition, first int, period report.Period) (all []extras, err error) {
	var recorded map[string]map[string]oncall.Override
	if slices.ContainsFunc(page, func(d catalog.Definition) bool { return d.Head().Kind == catalog.KindSchedule }) {
		if recorded, err = shifts.RecordedOverrides(ctx, svc.db, period); err != nil {
			return nil, err
		}
	}
	all = make([]extras, len(page))
	return all, records.EachIndex(ctx, len(page), func(ctx context.Context, i int) (err error) {
		t := svc.db.BeginStale(ctx)
		t.Revision = current
		switch head := page[i].Head(); head.Kind {
		case catalog.KindUser:
			all[i], err = readUser(t, head.Name, first+i)
		case catalog.KindSchedule:
			all[i].overrides, err = readOverrides(t, head.Name, recorded[head.Name], period)
		}
		return err
	})
}

func readUser(t *records.Tx, name string, number int) (e extras, _ error) {
	own, err := profiles.Own(t, name)
	if err != nil {
		return e, err
	}
	if len(own.Own()) > 0 {
		user := &catalog.User{Header: catalog.Header{Kind: catalog.KindUser, Name: name}, Timezone: own.Timezone, Notify: own.Notify}
		if own.Phone != "" {
			user.Phone = fmt.Sprintf("+1999%07d", number) // The real one is private.
		}
		e.profile = "---\n" + catalog.YAML(user)
	}
	zones, err := shifts.Zones(t.Ctx, t.DB, name)
	for _, change := range zones {
		e.zones = append(e.zones, protocol.PastZone{User: name, At: change.At, Zone: change.Zone})
	}
	return e, err
}

// readOverrides adds those that the schedule still has to those that were recorded, in the order in which they were made.
func readOverrides(t *records.Tx, schedule string, recorded map[string]oncall.Override, period report.Period) (overrides []protocol.PastOverride, _ error) {
	kept, err := schedules.LoadOverrides(t, schedule)
	all := map[string]oncall.Override{}
	maps.Copy(all, recorded)
	for _, o := range kept {
		all[o.ID] = o
	}
	for _, id := range slices.Sorted(maps.Keys(all)) {
		if o := all[id]; o.To.After(period.From) && o.From.Before(period.To) {
			overrides = append(overrides, protocol.PastOverride{Schedule: schedule, User: o.User, InsteadOf: o.InsteadOf, From: o.From, To: o.To})
		}
	}
	return overrides, err
}
