package shift

import (
	"cmp"
	"slices"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/catalog/hours"
	"rouse/shared/oncall"
	"rouse/shared/times"
)

// maxStints keeps a Duty at about 150 kB, with the longest names.
const maxStints = 500

// A Duty says who was on call in one schedule, for a stretch within one month of UTC.
type Duty struct {
	Schedule string `json:"schedule"`
	// Application was the schedule's, and decides who may see the record.
	Application string    `json:"application,omitzero"`
	From        time.Time `json:"from"`
	Stints      []Stint   `json:"stints"`
	// Overrides are those that were in force, each until the stretch's end at the latest. Their
	// schedule forgets them after a week, and a replay needs them.
	Overrides []oncall.Override `json:"overrides,omitzero"`
}

// A Stint is one user's time on call, from From until just before To.
type Stint struct {
	User string    `json:"user"`
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	// Zone is that of their rotation, or else of the schedule.
	Zone string `json:"zone,omitzero"`
}

// MonthOf returns the start of the month of UTC that holds a time.
func MonthOf(t time.Time) time.Time {
	year, month, _ := t.UTC().Date()
	return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
}

// Record moves Until towards a later time, and returns who was on call meanwhile. It is called
// again until it gets there.
func (w *Watch) Record(terms Terms, until, now time.Time) Duty {
	s := terms.Schedule
	if s == nil {
		w.Until = until
		return Duty{}
	}
	duty := Duty{Schedule: s.Name, Application: s.Application, From: w.Until}
	latest := map[string]int{}
	for _, shift := range oncall.Shifts(s, terms.Overrides, w.Until, times.Earlier(until, MonthOf(w.Until).AddDate(0, 1, 0))) {
		if len(duty.Stints) >= maxStints {
			break
		}
		from, to := shift.From.UTC(), shift.To.UTC()
		w.end(terms, shift.Users, from, "", now)
		for _, user := range shift.Users {
			if i, found := latest[user]; found && duty.Stints[i].To.Equal(from) {
				duty.Stints[i].To = to
				continue
			}
			latest[user] = len(duty.Stints)
			duty.Stints = append(duty.Stints, Stint{user, from, to, ZoneIn(s, user)})
		}
		w.Until = to
	}
	for _, o := range terms.Overrides {
		if o.From.Before(w.Until) && o.To.After(duty.From) {
			o.From, o.To, o.By = o.From.UTC(), times.Earlier(o.To, w.Until).UTC(), ""
			duty.Overrides = append(duty.Overrides, o)
		}
	}
	return duty
}

// ZoneIn names the zone that a schedule suggests for a user who has none of their own.
func ZoneIn(s *catalog.Schedule, user string) string {
	for _, r := range s.Rotations {
		if r.Timezone != "" && slices.Contains(r.Users, user) {
			return r.Timezone
		}
	}
	return s.Timezone
}

// Zone returns the zone of a name that was once accepted. None means UTC.
func Zone(name string) *time.Location {
	zone, _ := hours.Zone(name)
	return cmp.Or(zone, time.UTC)
}
