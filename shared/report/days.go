package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"rouse/shared/alertrank"
)

// Figures are the numbers of a Report.
type Figures struct {
	Alerts, Healed, Paged int
	TimeToAcknowledge     Times
}

// Days counts alerts as a Report does, for each day, from only the facts in their ranks.
type Days struct {
	// ends has the end of each day but the last.
	ends   []time.Time
	days   []dayTally
	healed map[alertrank.Tag]Healing
}

type dayTally struct {
	Figures
	toAcknowledge waits
}

// A Healing counts the alerts of one check or source that one reaction healed.
type Healing struct {
	Count int
	// Newest is the id of the last of them.
	Newest string
}

// NewDays returns count empty days, in the zone of start.
func NewDays(start time.Time, count int) *Days {
	d := &Days{days: make([]dayTally, count), healed: map[alertrank.Tag]Healing{}}
	for i := range count - 1 {
		d.ends = append(d.ends, start.AddDate(0, 0, i+1))
	}
	return d
}

// Add counts an alert or a group on the day when it was raised, or on the nearest.
func (d *Days) Add(f alertrank.Facts, isGroup bool) {
	raised, index := f.RaisedAt(), 0
	for index < len(d.ends) && !raised.Before(d.ends[index]) {
		index++
	}
	day := &d.days[index]
	if !isGroup {
		day.Alerts++
	}
	if f.Paged {
		day.Paged++
	}
	if f.Answered {
		day.toAcknowledge = append(day.toAcknowledge, f.Wait)
	}
	if f.Healed != "" {
		day.Healed++
		before := d.healed[f.Healed]
		d.healed[f.Healed] = Healing{Count: before.Count + 1, Newest: max(before.Newest, f.ID)}
	}
}

// Figures returns those of each day, and of them all.
func (d *Days) Figures() (each []Figures, all Figures) {
	var toAcknowledge waits
	for _, day := range d.days {
		day.TimeToAcknowledge = day.toAcknowledge.times()
		each, toAcknowledge = append(each, day.Figures), append(toAcknowledge, day.toAcknowledge...)
		all.Alerts, all.Healed, all.Paged = all.Alerts+day.Alerts, all.Healed+day.Healed, all.Paged+day.Paged
	}
	all.TimeToAcknowledge = toAcknowledge.times()
	return each, all
}

// Healings returns them all, the most frequent first.
func (d *Days) Healings() []Healing {
	return slices.SortedFunc(maps.Values(d.healed), func(a, b Healing) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(b.Newest, a.Newest))
	})
}
