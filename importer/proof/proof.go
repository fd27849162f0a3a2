// Package proof compares who Rouse would have on call with a service's own timeline, and writes
// Tests that keep it so. It does no I/O.
package proof

import (
	"maps"
	"slices"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/oncall"
	"rouse/shared/times"
)

// Length is how far ahead the comparison looks.
const Length = 90 * 24 * time.Hour

// A Period is a time for which the service has one user on call. Periods may overlap.
type Period struct {
	User     string
	From, To time.Time
}

// Timeline returns the periods as shifts that cover the Length from a time on, gaps included.
// Fractions of a second are dropped, as in a Schedule.
func Timeline(periods []Period, from time.Time) (shifts []oncall.Shift) {
	type change struct {
		at   time.Time
		user string
		by   int
	}
	to := from.Add(Length)
	changes := []change{{at: to}}
	for _, p := range periods {
		if start, end := times.Later(p.From.Truncate(time.Second), from), p.To.Truncate(time.Second); start.Before(end) && start.Before(to) {
			changes = append(changes, change{start, p.User, 1}, change{times.Earlier(end, to), p.User, -1})
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return a.at.Compare(b.at) })
	on := map[string]int{}
	for _, c := range changes {
		if c.at.After(from) {
			users := slices.Sorted(maps.Keys(on))
			if last := len(shifts) - 1; last >= 0 && slices.Equal(shifts[last].Users, users) {
				shifts[last].To = c.at
			} else {
				shifts = append(shifts, oncall.Shift{From: from, To: c.at, Users: users})
			}
			from = c.at
		}
		if on[c.user] += c.by; on[c.user] == 0 {
			delete(on, c.user)
		}
	}
	return shifts
}

// A Difference is a time at which the service and Rouse have other people on call.
type Difference struct {
	From, To       time.Time
	Service, Rouse []string
}

// Compare returns every difference between a schedule and what Timeline returned.
func Compare(s *catalog.Schedule, overrides []oncall.Override, timeline []oncall.Shift) (differences []Difference) {
	rest := timeline
	for ours := range oncall.Walk(s, overrides, timeline[0].From, timeline[len(timeline)-1].To) {
		for t := ours.From; t.Before(ours.To); {
			theirs := rest[0]
			until := times.Earlier(ours.To, theirs.To)
			if !slices.Equal(ours.Users, theirs.Users) {
				differences = append(differences, Difference{t.In(s.Zone()), until.In(s.Zone()), theirs.Users, ours.Users})
			}
			if t = until; t.Equal(theirs.To) {
				rest = rest[1:]
			}
		}
	}
	return differences
}

// Total is how long the differences last.
func Total(differences []Difference) (total time.Duration) {
	for _, d := range differences {
		total += d.To.Sub(d.From)
	}
	return total
}
