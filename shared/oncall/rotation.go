package oncall

import (
	"slices"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/catalog/hours"
	"rouse/shared/times"
)

// A plan is a schedule's rotations, ready to be asked about any time.
type plan struct {
	layers []layer
	// all says that every layer in force counts, and not only the last.
	all bool
}

// A layer is a rotation in its zone.
type layer struct {
	*catalog.Rotation
	zone *time.Location
	// members has "" for an empty turn.
	members []string
	// It is in force from start until end, and its turns count from first. Each is zero if the
	// rotation has none.
	first, start, end time.Time
}

func planOf(s *catalog.Schedule) plan {
	p := plan{layers: make([]layer, len(s.Rotations)), all: s.Overlap == catalog.OverlapAll}
	for i := range s.Rotations {
		r := &s.Rotations[i]
		l := layer{Rotation: r, zone: s.ZoneOf(r), members: s.Turns(r)}
		if !r.Start.IsZero() {
			l.first = r.Start.In(l.zone)
			l.start = l.first
		}
		if !r.From.IsZero() {
			l.start = r.From.In(l.zone)
		}
		if !r.End.IsZero() {
			l.end = r.End.In(l.zone)
		}
		p.layers[i] = l
	}
	return p
}

// at returns whom the rotations put on call at t, and until when, up to the horizon.
func (p plan) at(t, horizon time.Time) turn {
	on := turn{until: horizon}
	for i := range slices.Backward(p.layers) {
		l := &p.layers[i]
		l.fill(&on, t.In(l.zone))
		if len(on.seats) > 0 && !p.all {
			break
		}
	}
	return on
}

// fill gives the turn a seat if the layer is in force, and ends it when that may change.
func (l *layer) fill(on *turn, t time.Time) {
	if t.Before(l.start) {
		on.endBy(l.start)
		return
	}
	if !l.end.IsZero() {
		if !t.Before(l.end) {
			return
		}
		on.endBy(l.end)
	}
	if !l.During.IsZero() {
		on.endBy(l.During.NextEdge(t))
		if !l.During.Contains(t) {
			return
		}
	}
	var n int64
	switch {
	case !l.Recurrence.IsZero():
		shift, until := l.shiftAt(t)
		on.endBy(times.Earlier(until, on.until))
		if shift < 0 {
			return
		}
		n = int64(shift / max(1, l.ShiftsPerTurn))
	case len(l.members) > 1:
		var next time.Time
		n, next = l.turnAt(t)
		on.endBy(next)
	}
	if user := l.member(n); user != "" {
		on.seats = append(on.seats, seat{user: user, layer: l, turn: n})
	}
}

// shiftAt returns the number of the recurrence's shift that is under way, or -1, and until when
// that holds, which is zero for ever.
func (l *layer) shiftAt(t time.Time) (shift int, until time.Time) {
	begun := l.Recurrence.Count(l.Start, hours.LocalOf(t))
	var next time.Time
	// When the clocks have gone back, a shift may have begun that they do not yet show.
	for ; ; begun++ {
		coming, ok := l.Recurrence.Nth(l.Start, begun)
		if !ok {
			break
		}
		if begins := coming.In(l.zone); begins.After(t) {
			next = begins
			break
		}
	}
	if begun == 0 {
		return -1, next
	}
	began, _ := l.Recurrence.Nth(l.Start, begun-1)
	ends := hours.LocalOf(began.Reading().Add(time.Duration(l.Lasts))).In(l.zone)
	if !ends.After(t) {
		return -1, next
	}
	return begun - 1, times.Earlier(ends, next)
}

// member is who has turn n, which may be negative.
func (l *layer) member(n int64) string {
	count := int64(len(l.members))
	return l.members[(n%count+count)%count]
}

// turnAt returns the number of the turn that is under way, and when the next one starts.
func (l *layer) turnAt(t time.Time) (n int64, next time.Time) {
	if l.Elapsed {
		n = (t.UnixMilli() - l.first.UnixMilli()) / l.everyMilli()
		return n, time.UnixMilli(l.first.UnixMilli() + (n+1)*l.everyMilli()).In(l.zone)
	}
	shown, first := hours.LocalOf(t).Reading(), l.Start.Reading()
	if l.Every.Months > 0 {
		// The handoff of this month may be yet to come.
		months := 12*(shown.Year()-first.Year()) + int(shown.Month()-first.Month()) - 1
		n = int64(max(0, months) / l.Every.Months)
	} else {
		n = max(0, shown.UnixMilli()-first.UnixMilli()) / l.everyMilli()
	}
	// When the clocks have gone back, handoffs have happened that they do not yet show.
	for next = l.handoff(n + 1); !next.After(t); next = l.handoff(n + 1) {
		n++
	}
	return n, next
}

// handoff is when turn n starts. Turns are counted on the wall clock, so that a
// handoff keeps its time of day; Local.In says what a change of the clocks does.
func (l *layer) handoff(n int64) time.Time {
	if l.Every.Months > 0 {
		return l.Start.AddMonths(int(n) * l.Every.Months).In(l.zone)
	}
	reading := time.UnixMilli(l.Start.Reading().UnixMilli() + n*l.everyMilli()).UTC()
	return hours.LocalOf(reading).In(l.zone)
}

// everyMilli is in milliseconds, since a time.Duration cannot span three centuries.
func (l *layer) everyMilli() int64 { return time.Duration(l.Every.Fixed).Milliseconds() }
