// Package rota turns another service's rotations and overrides into Rouse's. It does no I/O.
package rota

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/catalog/hours"
	"rouse/shared/times"
)

// A Rotation is one as either service has it.
type Rotation struct {
	// ID is what overrides call it.
	ID string
	// Turns has the users of each turn, who may be none or several.
	Turns [][]string
	// Turns count from First. It is in force from From until End, either of which may be zero.
	First, From, End time.Time
	// Zone is that of its wall clock.
	Zone *time.Location
	// Pattern has the fields that say how turns pass, such as Every and During.
	Pattern catalog.Rotation
}

// Over reports a rotation that is never in force from now on.
func (r Rotation) Over(now time.Time) bool {
	return !r.End.IsZero() && !r.End.After(times.Later(now, r.From))
}

// within returns the part of the rotation between two times, either of which may be zero.
func (r Rotation) within(from, to time.Time) Rotation {
	r.From, r.End = times.Later(r.From, from), times.Earlier(r.End, to)
	return r
}

func (r Rotation) local(t time.Time) hours.Local {
	if t.IsZero() {
		return hours.Local{}
	}
	return hours.LocalOf(t.Truncate(time.Second).In(r.Zone))
}

// layers writes the rotation for Rouse, whose turns have one person each. So a turn of several
// takes as many rotations.
func (r Rotation) layers(zone *time.Location, now time.Time) (layers []catalog.Rotation) {
	if r.Over(now) {
		return nil
	}
	timed := r.timing(now)
	if r.Zone.String() != zone.String() {
		timed.Timezone = r.Zone.String()
	}
	for seat := 0; slices.ContainsFunc(r.Turns, func(turn []string) bool { return len(turn) > seat }); seat++ {
		layer := timed
		for _, turn := range r.Turns {
			user := catalog.Nobody
			if seat < len(turn) {
				user = turn[seat]
			}
			layer.Users = append(layer.Users, user)
		}
		layers = append(layers, layer)
	}
	return layers
}

// timing leaves out the times that no longer matter.
func (r Rotation) timing(now time.Time) catalog.Rotation {
	timed := r.Pattern
	timed.End = r.local(r.End)
	switch {
	case !timed.Recurrence.IsZero():
		timed.Start = r.local(r.First)
	case len(r.Turns) > 1:
		timed.Start = r.start(times.Later(now, r.From))
	default:
		timed.Every, timed.Elapsed = catalog.TurnLength{}, false
		if r.From.After(now) {
			timed.Start = r.local(r.From)
		}
	}
	if r.From.After(now) && r.local(r.From).Reading().After(timed.Start.Reading()) {
		timed.From = r.local(r.From)
	}
	return timed
}

// start is First, unless Rouse cannot count from there because that is later than the rotation is
// needed, or before 1970. Then it is moved by whole rounds, which changes nobody's turn.
func (r Rotation) start(needed time.Time) hours.Local {
	first := r.local(r.First)
	if !r.First.After(needed) && first.Reading().Year() >= 1970 {
		return first
	}
	round := int64(len(r.Turns)) * int64(time.Duration(r.Pattern.Every.Fixed).Seconds())
	moved := func(from, to time.Time) time.Time {
		return time.Unix(to.Unix()-int64(modulo(int(to.Unix()-from.Unix()), int(round))), 0).UTC()
	}
	if r.Pattern.Elapsed {
		return r.local(moved(r.First, needed))
	}
	return hours.LocalOf(moved(first.Reading(), r.local(needed).Reading()))
}

// SkippingIdleDays returns a daily rotation whose turns do not pass on the days that lie wholly
// outside its hours. It returns any other rotation as it is.
func (r Rotation) SkippingIdleDays() Rotation {
	const day = 24 * time.Hour
	if time.Duration(r.Pattern.Every.Fixed) != day || r.Pattern.During.IsZero() || len(r.Turns) < 2 {
		return r
	}
	var days []string
	for i := range 7 {
		handoff := r.local(r.First).Reading().AddDate(0, 0, i)
		if from, _ := r.Pattern.During.Stretch(handoff); from.Before(handoff.Add(day)) {
			days = append(days, strings.ToUpper(handoff.Weekday().String()[:2]))
		}
	}
	if recurrence, err := hours.ParseRecurrence("FREQ=WEEKLY;BYDAY=" + strings.Join(days, ",")); err == nil && len(days) < 7 {
		r.Pattern = catalog.Rotation{Recurrence: recurrence, Lasts: catalog.Duration(day), During: r.Pattern.During}
	}
	return r
}

// Every is the Pattern of turns of one length.
func Every(length time.Duration) catalog.Rotation {
	return catalog.Rotation{Every: catalog.TurnLength{Fixed: catalog.Duration(length)}}
}

// Turn is that of one user, or an empty one for "".
func Turn(user string) []string {
	if user == "" {
		return nil
	}
	return []string{user}
}

// A Clock says which turns count elapsed time, where the others follow the wall clock. Neither
// service documents that.
type Clock int

// The clocks, the likeliest first.
const (
	AllOnTheWall Clock = iota
	HoursElapse
	AllElapse
)

func (c Clock) set(r Rotation) Rotation {
	length := time.Duration(r.Pattern.Every.Fixed)
	r.Pattern.Elapsed = length > 0 && (c == AllElapse || c == HoursElapse && length%(24*time.Hour) != 0)
	r.Zone = cmp.Or(r.Zone, time.UTC)
	return r
}
