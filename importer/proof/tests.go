package proof

import (
	"slices"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/expression"
	"rouse/shared/oncall"
)

// KindTest is the kind of a Test's document.
const KindTest catalog.Kind = "Test"

// A Test has the fields of that document which an import uses.
type Test struct {
	catalog.Header
	Start  string           `json:"start"`
	For    catalog.Duration `json:"for"`
	Events []event          `json:"events"`
	Expect []expectation    `json:"expect"`
}

type event struct {
	At        catalog.Duration `json:"at"`
	Do        string           `json:"do"`
	Source    string           `json:"source"`
	Schedule  string           `json:"schedule"`
	User      string           `json:"user"`
	InsteadOf string           `json:"insteadOf"`
	For       catalog.Duration `json:"for"`
}

type expectation struct {
	OnCall   []string         `json:"onCall"`
	Schedule string           `json:"schedule"`
	Told     []string         `json:"told"`
	From     catalog.Duration `json:"from"`
	Before   catalog.Duration `json:"before"`
}

func newTest(name, description string, start time.Time, length time.Duration) *Test {
	return &Test{
		Header: catalog.Header{Kind: KindTest, Name: name, Description: description},
		Start:  start.UTC().Format(time.RFC3339), For: catalog.Duration(length),
	}
}

// ShiftsTest expects at most so many of the timeline's shifts, or is nil if it can expect none.
func ShiftsTest(name, service string, definitions *catalog.Catalog, schedule string, overrides []oncall.Override, timeline []oncall.Shift, most int) *Test {
	// Counted from a midnight, the times read as days and a time of day.
	start := timeline[0].From.UTC().Truncate(24 * time.Hour)
	length := timeline[0].From.Sub(start) + Length
	t := newTest(name, "Who "+service+" had on call.", start, length)
	undefined := func(user string) bool { return definitions.User(user) == nil }
	known := slices.DeleteFunc(slices.Clone(timeline), func(s oncall.Shift) bool { return slices.ContainsFunc(s.Users, undefined) })
	for _, shift := range sample(known, most) {
		users := shift.Users
		if len(users) == 0 {
			users = []string{catalog.Nobody}
		}
		t.Expect = append(t.Expect, expectation{
			OnCall: users, Schedule: schedule, From: catalog.Duration(shift.From.Sub(start)), Before: catalog.Duration(shift.To.Sub(start)),
		})
	}
	if len(t.Expect) == 0 {
		return nil
	}
	t.Events = overrideEvents(overrides, start, length)
	return t
}

// sample takes half from the front, so that a whole round is there, and spreads the rest to the end.
func sample(shifts []oncall.Shift, most int) []oncall.Shift {
	if len(shifts) <= most {
		return shifts
	}
	front := most / 2
	chosen, rest, spread := slices.Clone(shifts[:front]), shifts[front:], most-front
	for i := 1; i <= spread; i++ {
		chosen = append(chosen, rest[i*len(rest)/spread-1])
	}
	return chosen
}

// overrideEvents are in order of time, and the newest override wins. So when one begins, those
// that must win over it begin again.
func overrideEvents(overrides []oncall.Override, start time.Time, length time.Duration) (events []event) {
	begins := func(o oncall.Override) time.Duration { return max(0, o.From.Sub(start)) }
	var moments []time.Duration
	for _, o := range overrides {
		if begins(o) < length {
			moments = append(moments, begins(o))
		}
	}
	for _, at := range slices.Compact(slices.Sorted(slices.Values(moments))) {
		first := slices.IndexFunc(overrides, func(o oncall.Override) bool { return begins(o) == at })
		for _, o := range overrides[first:] {
			if left := o.To.Sub(start) - at; begins(o) <= at && left > 0 {
				events = append(events, event{
					At: catalog.Duration(at), Do: "override", Schedule: o.Schedule, User: o.User, InsteadOf: o.InsteadOf, For: catalog.Duration(left),
				})
			}
		}
	}
	return events
}

// PagingTest expects a critical alert of the source to page those whom its first stage names. It
// is nil if that is nobody, or if a maintenance window may hold the alert.
func PagingTest(name string, definitions *catalog.Catalog, source *catalog.Source, at time.Time) *Test {
	for _, window := range definitions.MaintenanceWindows() {
		if from, _ := window.Occurrence(at); from.Before(at.Add(time.Minute)) {
			return nil
		}
	}
	alert := expression.Alert{Source: source.Name, Severity: string(catalog.Critical), Summary: "Simulated alert", Now: at}
	stage, _ := definitions.FirstStage(source, alert)
	if stage != nil && stage.OnlyWaits() && stage.Wait() == 0 {
		next, _ := stage.Follow(alert)
		stage = definitions.Escalation(next)
	}
	if stage == nil {
		return nil
	}
	var told []string
	for _, address := range stage.Address {
		var users []string
		switch ref, _ := catalog.SplitAddress(address); {
		case ref.Kind == catalog.KindUser:
			users = []string{ref.Name}
		case ref.Kind == catalog.KindTeam:
			users = definitions.Team(ref.Name).Members
		case address == catalog.ScheduleAddress+ref.Name:
			users = oncall.At(definitions.Schedule(ref.Name), nil, at)
		}
		for _, user := range users {
			if definitions.User(user).Email != "" && !slices.Contains(told, catalog.UserAddress+user) {
				told = append(told, catalog.UserAddress+user)
			}
		}
	}
	if len(told) == 0 {
		return nil
	}
	t := newTest(name, "Whom a critical alert paged first on the day of the import, but for overrides.", at, time.Minute)
	t.Events, t.Expect = []event{{Do: "raise", Source: source.Name}}, []expectation{{Told: told}}
	return t
}
