package oncall

import (
	"slices"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/catalog/hours"
)

// A layer is a rotation in its zone.
type layer struct {
	*catalog.Rotation
	zone *time.Location
}

func layersOf(s *catalog.Schedule) []layer {
	layers := make([]layer, len(s.Rotations))
	for i := range s.Rotations {
		layers[i] = layer{&s.Rotations[i], s.ZoneOf(&s.Rotations[i])}
	}
	return layers
}

// scheduled returns the turn of the last layer that is in force at t, up to the horizon.
func scheduled(layers []layer, t, horizon time.Time) turn {
	on := turn{until: horizon}
	for _, l := range slices.Backward(layers) {
		l.fill(&on, t.In(l.zone))
		if on.user != "" {
			break
		}
	}
	return on
}

// fill gives the turn a user if the layer is in force, and ends it when that may change.
func (l layer) fill(on *turn, t time.Time) {
	if start := l.Start.In(l.zone); t.Before(start) {
		on.endBy(start)
		return
	}
	if !l.During.IsZero() {
		on.endBy(l.During.NextEdge(t))
		if !l.During.Contains(t) {
			return
		}
	}
	if len(l.Users) == 1 {
		on.user = l.Users[0]
		return
	}
	n := max(0, hours.LocalOf(t).Reading().UnixMilli()-l.Start.Reading().UnixMilli()) / l.everyMilli()
	// When the clocks have gone back, handoffs have happened that they do not yet show.
	next := l.handoff(n + 1)
	for ; !next.After(t); next = l.handoff(n + 1) {
		n++
	}
	on.user = l.Users[n%int64(len(l.Users))]
	on.endBy(next)
}

// handoff is when turn n starts. Turns are counted on the wall clock, so that a
// handoff keeps its time of day; Local.In says what a change of the clocks does.
func (l layer) handoff(n int64) time.Time {
	reading := time.UnixMilli(l.Start.Reading().UnixMilli() + n*l.everyMilli()).UTC()
	return hours.LocalOf(reading).In(l.zone)
}

// everyMilli is in milliseconds, since a time.Duration cannot span three centuries.
func (l layer) everyMilli() int64 { return time.Duration(l.Every).Milliseconds() }
