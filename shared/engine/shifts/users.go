package shifts

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/protocol"
	"rouse/shared/report"
	"rouse/shared/shift"
	"rouse/shared/store"
)

const readAtOnce = 2000

var viewSchedules = catalog.KindSchedule.Privilege(catalog.VerbView)

// A survey gathers what a caller may see of each person in a period. That is all of their own.
type survey struct {
	db     *records.DB
	caller access.Caller
	period report.Period

	mu     sync.Mutex
	people map[string]*report.Person
}

func reportUsers(t *records.Tx, caller access.Caller, q Query, period report.Period, r *protocol.Report) error {
	off, err := report.ParseOffHours(q.Night, q.Weekend)
	if err != nil {
		return err
	}
	head, err := t.Head()
	if err != nil {
		return err
	}
	s := &survey{db: t.DB, caller: caller, period: period, people: map[string]*report.Person{}}
	// In this order, a stretch that is recorded meanwhile is read twice, which does no harm.
	for _, read := range []func(context.Context) error{s.readUnrecorded, s.readDuties, s.readPages} {
		if err := read(t.Ctx); err != nil {
			return err
		}
	}
	names := slices.Sorted(maps.Keys(s.people))
	r.Night, r.Weekend, r.Users = off.Night.String(), off.Weekend.String(), make([]protocol.UserFigures, len(names))
	if head.RecordedSince.After(period.From) {
		r.Notes = append(r.Notes, fmt.Sprintf("The record of shifts and pages begins at %s, so nothing before then is counted.", inNote(head.RecordedSince, period)))
	}
	if !caller.Has(viewSchedules, access.Everywhere) || !caller.Has(catalog.AlertView, access.Everywhere) {
		r.Notes = append(r.Notes, "For other people, it counts only the schedules and alerts that you may view.")
	}
	return records.EachIndex(t.Ctx, len(names), func(ctx context.Context, i int) (err error) {
		person := s.people[names[i]]
		person.Zones, err = loadZones(ctx, t.DB, person.Name)
		r.Users[i] = person.Figures(period, off)
		return err
	})
}

// add changes a person, if the caller may see what it is about.
func (s *survey) add(user string, privilege catalog.Privilege, application string, change func(*report.Person)) {
	if s.caller.NeedUnless(access.User(user), privilege, application) != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.people[user] == nil {
		s.people[user] = &report.Person{Name: user}
	}
	change(s.people[user])
}

func (s *survey) addDuty(duty *shift.Duty) {
	for _, stint := range duty.Stints {
		if stint.To.After(s.period.From) && stint.From.Before(s.period.To) {
			s.add(stint.User, viewSchedules, duty.Application, func(p *report.Person) { p.Stints = append(p.Stints, stint) })
		}
	}
}

// readUnrecorded works out the time since each schedule was last woken.
func (s *survey) readUnrecorded(ctx context.Context) error {
	head, err := s.db.Begin(ctx).Head()
	if err != nil {
		return err
	}
	var names []string
	for number := head.PropagatedRevision; number <= head.Revision; number++ {
		revision, err := s.db.Revisions.Get(ctx, number)
		if err != nil {
			return err
		}
		names = append(names, scheduleNames(revision)...)
	}
	slices.Sort(names)
	return records.Each(ctx, slices.Compact(names), func(ctx context.Context, schedule string) error {
		f, err := follow(s.db.Begin(ctx), schedule, math.MaxInt)
		if err != nil {
			return err
		}
		for _, duty := range f.duties {
			s.addDuty(&duty)
		}
		return nil
	})
}

func (s *survey) readDuties(ctx context.Context) error {
	return readBetween(ctx, s.db, dutyPartition, shift.MonthOf(s.period.From), s.period.To, s.addDuty)
}

func (s *survey) readPages(ctx context.Context) error {
	return records.EachIndex(ctx, pagePartitions, func(ctx context.Context, number int) error {
		return readBetween(ctx, s.db, pagePartition(number), s.period.From, s.period.To, func(page *report.Page) {
			if s.period.Contains(page.At) {
				s.add(page.User, catalog.AlertView, page.Application, func(p *report.Person) { p.Pages = append(p.Pages, page.At) })
			}
		})
	})
}

// readBetween visits the records of a partition whose sort keys start with a time in a period, and perhaps some later ones.
func readBetween[Record any](ctx context.Context, db *records.DB, partition string, from, to time.Time, visit func(*Record)) error {
	for r := (store.Range{After: stamp(from), Limit: records.PageSize}); r.After != "" && r.After < stamp(to); r.Limit = readAtOnce {
		page, err := records.Query[Record](ctx, db, partition, r)
		if err != nil {
			return err
		}
		for _, record := range page.Items {
			visit(record)
		}
		r.After = page.Next
	}
	return nil
}
