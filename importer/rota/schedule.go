package rota

import (
	"slices"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/oncall"
	"rouse/shared/times"
)

const (
	// longestOverride is within Rouse's limit.
	longestOverride = 365 * 24 * time.Hour
	// Reach is how far ahead overrides are imported.
	Reach = 5 * longestOverride
)

// An Override puts User, or nobody if that is empty, on call for a time.
type Override struct {
	User string
	// Rotations limits it to those with these ids, while they are in force. Without any, it
	// replaces the whole schedule.
	Rotations []string
	// InsteadOf limits it to the turns of one user in those rotations.
	InsteadOf string
	From, To  time.Time
}

func (o Override) overlaps(from, to time.Time) bool { return o.From.Before(to) && from.Before(o.To) }

// A Reading is one way to understand a schedule of the service.
type Reading struct {
	// Rotations are in Rouse's order, in which a later one hides an earlier one.
	Rotations []Rotation
	// Of Overrides that overlap, the later wins.
	Overrides []Override
	// Forwards send all pages of InsteadOf to User, after the overrides.
	Forwards []Override
}

// A Result is a schedule for Rouse, and its coming overrides.
type Result struct {
	Schedule  *catalog.Schedule
	Overrides []oncall.Override
	// WrittenIn counts the overrides that became rotations, since Rouse's overrides cannot say them.
	WrittenIn int
}

// Build gives a copy of the blank schedule its rotations.
func (r Reading) Build(blank catalog.Schedule, clock Clock, now time.Time) Result {
	b := builder{blank: blank, now: now}
	for _, rotation := range r.Rotations {
		b.rotations = append(b.rotations, clock.set(rotation))
	}
	coming := b.coming(r.Overrides)
	for i, o := range coming {
		b.override(o, slices.Concat(coming[:i], coming[i+1:]))
	}
	b.Schedule = b.scheduleOf(b.rotations)
	for _, forward := range b.coming(r.Forwards) {
		b.forward(forward)
	}
	return b.Result
}

type builder struct {
	Result
	blank     catalog.Schedule
	now       time.Time
	rotations []Rotation
}

func (b *builder) coming(overrides []Override) (coming []Override) {
	for _, o := range overrides {
		o.From, o.To = o.From.Truncate(time.Second), times.Earlier(o.To.Truncate(time.Second), b.now.Add(Reach))
		if o.From.Before(b.now.Add(-longestOverride)) {
			o.From = b.now
		}
		if o.To.After(times.Later(o.From, b.now)) {
			coming = append(coming, o)
		}
	}
	return coming
}

func (b *builder) scheduleOf(rotations []Rotation) *catalog.Schedule {
	s := b.blank
	for _, r := range rotations {
		s.Rotations = append(s.Rotations, r.layers(s.Zone(), b.now)...)
	}
	if len(s.Rotations) < 2 {
		s.Overlap = ""
	}
	return &s
}

func (b *builder) shifts(s *catalog.Schedule, overrides []oncall.Override, o Override) []oncall.Shift {
	return oncall.Shifts(s, overrides, times.Later(o.From, b.now), o.To)
}

// serving returns whom some rotations put on call during an override.
func (b *builder) serving(rotations []Rotation, o Override) (users []string) {
	for _, shift := range b.shifts(b.scheduleOf(rotations), nil, o) {
		users = append(users, shift.Users...)
	}
	return slices.Compact(slices.Sorted(slices.Values(users)))
}

func (b *builder) override(o Override, others []Override) {
	if len(o.Rotations) == 0 && o.User != "" {
		b.add(o)
		return
	}
	var inside, outside []Rotation
	for _, r := range b.rotations {
		if o.covers(r) {
			inside = append(inside, r)
		} else {
			outside = append(outside, r)
		}
	}
	relieved := slices.DeleteFunc(b.serving(inside, o), func(user string) bool { return o.InsteadOf != "" && user != o.InsteadOf })
	// Rouse's override replaces a person wherever they are on call, and not a rotation.
	elsewhere := b.serving(outside, o)
	for _, other := range others {
		if other.overlaps(o.From, o.To) {
			elsewhere = append(elsewhere, other.User)
		}
	}
	hasEmptyTurn := func(r Rotation) bool {
		return len(r.Turns) == 0 || slices.ContainsFunc(r.Turns, func(turn []string) bool { return len(turn) == 0 })
	}
	if o.User == "" || o.InsteadOf == "" && slices.ContainsFunc(inside, hasEmptyTurn) ||
		slices.ContainsFunc(relieved, func(user string) bool { return slices.Contains(elsewhere, user) }) {
		b.writeIn(o)
		return
	}
	for _, user := range relieved {
		o.InsteadOf = user
		b.add(o)
	}
}

func (o Override) covers(r Rotation) bool {
	return len(o.Rotations) == 0 || slices.Contains(o.Rotations, r.ID)
}

// writeIn interrupts the rotations that an override covers, and puts its user between the parts.
func (b *builder) writeIn(o Override) {
	b.WrittenIn++
	var rotations []Rotation
	for _, r := range b.rotations {
		during := r.within(o.From, o.To)
		if !o.covers(r) || during.Over(b.now) {
			rotations = append(rotations, r)
			continue
		}
		during.Turns = o.turnsFor(r.Turns)
		rotations = append(rotations, r.within(time.Time{}, o.From), during, r.within(o.To, time.Time{}))
	}
	b.rotations = slices.DeleteFunc(rotations, func(r Rotation) bool { return r.Over(b.now) })
}

func (o Override) turnsFor(turns [][]string) (replaced [][]string) {
	if o.InsteadOf == "" {
		return [][]string{Turn(o.User)}
	}
	for _, turn := range turns {
		if slices.Contains(turn, o.InsteadOf) {
			turn = append(slices.DeleteFunc(slices.Clone(turn), func(user string) bool { return user == o.InsteadOf }), Turn(o.User)...)
		}
		replaced = append(replaced, turn)
	}
	return replaced
}

func (b *builder) forward(f Override) {
	spans := oncall.SpansOf(f.InsteadOf, b.shifts(b.Schedule, b.Overrides, f))
	if len(spans) == 0 {
		return
	}
	// One override for the whole time would also take back the shifts that the user has given away.
	if !slices.ContainsFunc(b.Overrides, func(o oncall.Override) bool { return o.InsteadOf == f.InsteadOf && f.overlaps(o.From, o.To) }) {
		b.add(f)
		return
	}
	for _, span := range spans {
		f.From, f.To = span.From, span.To
		b.add(f)
	}
}

func (b *builder) add(o Override) {
	for from := o.From; from.Before(o.To) && o.User != o.InsteadOf; from = from.Add(longestOverride) {
		if to := times.Earlier(o.To, from.Add(longestOverride)); to.After(b.now) {
			b.Overrides = append(b.Overrides, oncall.Override{Schedule: b.blank.Name, User: o.User, InsteadOf: o.InsteadOf, From: from.UTC(), To: to.UTC()})
		}
	}
}
