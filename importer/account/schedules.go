package account

import (
	"slices"
	"time"

	"rouse/importer/proof"
	"rouse/importer/rota"
	"rouse/shared/catalog"
	"rouse/shared/catalog/hours"
	"rouse/shared/oncall"
)

// maxOverrides is what a schedule can hold.
const maxOverrides = 200

// A Draft is a schedule of the service, which NameAll has named.
type Draft struct {
	Foreign
	Team, Description string
	Zone              *time.Location
	Overlap           catalog.Overlap
	// Readings are the ways to understand it, the likeliest first. There are several where the
	// service does not document what it does.
	Readings []rota.Reading
	// Final is the service's own answer to who is on call. Unproved says why there is none.
	Final    []proof.Period
	Unproved string
}

// A Schedule is one that has been converted.
type Schedule struct {
	rota.Result
	Team string
	// Timeline is the service's. It is nil if Unproved says why.
	Timeline    []oncall.Shift
	Unproved    string
	Differences []proof.Difference
}

// Zone returns the zone of that name. For one that Rouse does not know, it is UTC, with a note.
func (a *Account) Zone(name, subject string) *time.Location {
	zone, err := hours.Zone(name)
	if err == nil {
		return zone
	}
	if name != "" {
		a.Note(MayPageFewer, subject, "Rouse does not know its time zone, and uses UTC.", "Set the right zone, and correct the times.")
	}
	return time.UTC
}

// Hours is rota.Hours, with a note if they cannot be written. Then it is zero, which means always.
func (a *Account) Hours(stretches []rota.Stretch, subject string) hours.Ranges {
	ranges, err := rota.Hours(stretches)
	if err != nil {
		a.Note(MayPageFewer, subject, "Its restrictions cannot be written as hours of the week, so it applies at all times.", "Write the hours by hand.")
	}
	return ranges
}

// AddSchedule defines the reading of a schedule that agrees best with the service's timeline.
func (a *Account) AddSchedule(d Draft) {
	blank := catalog.Schedule{Header: a.Header(catalog.KindSchedule, d.Foreign, d.Description), Aliased: a.Aliased(catalog.KindSchedule, d.Foreign), Overlap: d.Overlap}
	if d.Zone.String() != "UTC" {
		blank.Timezone = d.Zone.String()
	}
	s := &Schedule{Team: d.Team, Unproved: d.Unproved}
	if d.Unproved == "" {
		s.Timeline = proof.Timeline(d.Final, a.At)
	}
	s.Result = a.bestReading(d, blank, s.Timeline)
	a.noteSchedule(d, s)
	s.Overrides = s.Overrides[:min(len(s.Overrides), maxOverrides)]
	for _, r := range s.Schedule.Rotations {
		a.pages(r.Users...)
	}
	for _, o := range s.Overrides {
		a.pages(o.User)
	}
	a.Schedules = append(a.Schedules, s)
	a.Add(d.Team, s.Schedule)
}

func (a *Account) bestReading(d Draft, blank catalog.Schedule, timeline []oncall.Shift) (best rota.Result) {
	least := proof.Length + 1
	for _, clock := range []rota.Clock{rota.AllOnTheWall, rota.HoursElapse, rota.AllElapse} {
		for _, reading := range d.Readings {
			result := reading.Build(blank, clock, a.At)
			if timeline == nil {
				return result
			}
			switch differing := proof.Total(proof.Compare(result.Schedule, result.Overrides, timeline)); {
			case differing == 0:
				return result
			case best.Schedule == nil:
				// If none agrees, the likeliest is the easiest to mend by hand.
				best, least = result, differing
			case differing < least/10:
				best, least = result, differing
			}
		}
	}
	return best
}

func (a *Account) noteSchedule(d Draft, s *Schedule) {
	subject, likeliest := s.Schedule.Ref().String(), d.Readings[0]
	if slices.ContainsFunc(likeliest.Rotations, func(r rota.Rotation) bool { return r.Over(a.At) }) {
		a.Note(LeftOut, subject, "It has rotations that have ended.", "Nothing.")
	}
	if s.WrittenIn > 0 {
		a.Note(Changed, subject, "An override puts nobody on call, or replaces someone in only one of their rotations. It is written into the Schedule, as an interruption of that rotation.", "Tidy the Schedule when the override has passed.")
	}
	if len(s.Overrides) > maxOverrides {
		a.Note(MayPageFewer, subject, "A schedule holds 200 overrides, and the rest are left out.", "Add them with `rouse override` as the earlier ones pass.")
	}
	if slices.ContainsFunc(likeliest.Overrides, func(o rota.Override) bool { return o.To.After(a.At.Add(rota.Reach)) }) {
		a.Note(LeftOut, subject, "It has overrides that lie or end more than five years ahead. They are imported only that far.", "If one is meant to last, change the rotation instead.")
	}
	change := hours.NextClockChange(a.At.In(d.Zone)).Sub(a.At)
	if change > proof.Length && change < 366*24*time.Hour && slices.ContainsFunc(s.Schedule.Rotations, func(r catalog.Rotation) bool {
		return time.Duration(r.Every.Fixed)%(24*time.Hour) != 0
	}) {
		a.Note(Approximated, subject, "Its turns are counted in hours, and the clocks do not change within the 90 days. So the comparison cannot show whether handoffs should keep their time of day when they do.", "They keep it unless the rotation has `elapsed: true`. Check that this is what the team wants.")
	}
}

// Prove compares each schedule with the service's timeline, as Rouse has read it from the files.
func (a *Account) Prove(definitions *catalog.Catalog) {
	for _, s := range a.Schedules {
		if s.Timeline != nil {
			s.Differences = proof.Compare(definitions.Schedule(s.Schedule.Name), oncall.Effective(s.Overrides, definitions), s.Timeline)
		}
	}
}
