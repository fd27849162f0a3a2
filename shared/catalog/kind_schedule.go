package catalog

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"rouse/shared/catalog/hours"
	"rouse/shared/catalog/yamldoc"
)

// A Schedule says who is on call when. A stage pages that person with the address
// `schedule:NAME`.
//
// Package oncall works that out.
type Schedule struct {
	Header
	Aliased
	// The time zone of the rotations, such as `Europe/London`.
	Timezone string `json:"timezone,omitempty" default:"UTC"`
	// Who is on call when several rotations are in force: the person of the `last` one in the
	// list, or those of `all` of them.
	Overlap Overlap `json:"overlap,omitempty" default:"last"`
	// Up to 200 rotations. If none is in force, nobody is on call.
	Rotations []Rotation `json:"rotations,omitempty"`
	// Whether people are told when their shifts begin and end, and when an override changes them.
	ShiftNotices *bool `json:"shiftNotices,omitempty" default:"true"`

	// nobodyUser is the name of a listed User that reads as Nobody. Catalog.Schedule sets it.
	nobodyUser string
}

// An Overlap says which of the rotations that are in force count.
type Overlap string

// The overlaps.
const (
	OverlapLast Overlap = "last"
	OverlapAll  Overlap = "all"
)

// Nobody is an empty turn in a rotation, unless a User has that name.
const Nobody = "nobody"

// IsNobody reports whether a name is Nobody, in any letter case.
func IsNobody(name string) bool { return strings.EqualFold(name, Nobody) }

// A Rotation is a list of users who take turns on call.
type Rotation struct {
	// Up to 1,000 users, in the order of their turns. A user may be listed twice. `nobody` is an
	// empty turn, in which the rotation is not in force, unless a User has that name.
	Users []string `json:"users" required:"true" names:"User"`
	// When the first turn starts. Before then, the rotation is not in force. It is required if
	// there are several users.
	Start hours.Local `json:"start,omitzero"`
	// When the rotation comes into force, if that is after `start`. Turns still count from `start`.
	From hours.Local `json:"from,omitzero"`
	// When the rotation stops being in force, even in the middle of a turn. Without it, it goes on.
	End hours.Local `json:"end,omitzero"`
	// How long a turn lasts. It is at least `1m`, and is required if there are several users
	// and no `recurrence`.
	// Monthly turns start on the day of `start`, or on the last day of a month that is too short.
	Every TurnLength `json:"every,omitzero"`
	// Whether `every` is elapsed time, so that handoffs move by an hour when the clocks change.
	Elapsed bool `json:"elapsed,omitempty" default:"false"`
	// In place of `every`, the days on which a shift begins, at the time of day of `start`. It is
	// an iCalendar RRULE, such as `FREQ=MONTHLY;BYDAY=1SA`. Turns pass only with shifts, and
	// between shifts the rotation is not in force.
	Recurrence hours.Recurrence `json:"recurrence,omitzero"`
	// How long each shift of a `recurrence` lasts, unless the next begins sooner. It is at least `1m`.
	Lasts Duration `json:"lasts,omitzero"`
	// How many shifts of a `recurrence` make one turn.
	ShiftsPerTurn int `json:"shiftsPerTurn,omitempty" default:"1"`
	// The hours of the week in which the rotation is in force. Without it, that is always.
	// Turns keep passing outside these hours.
	During hours.Ranges `json:"during,omitzero"`
	// The time zone of `start`, `from`, `end` and `during`. By default it is the schedule's.
	Timezone string `json:"timezone,omitempty"`
}

// Schedule returns the Schedule of that name, or nil. Unlike the one that Get returns, it knows
// whether Nobody is a User, so it is the one to ask who is on call.
func (c *Catalog) Schedule(name string) *Schedule {
	s := lookup[*Schedule](c, KindSchedule, name)
	if s == nil {
		return nil
	}
	for _, r := range s.Rotations {
		for _, user := range r.Users {
			if IsNobody(user) && c.User(user) != nil {
				bound := *s
				bound.nobodyUser = user
				return &bound
			}
		}
	}
	return s
}

// Schedules returns every Schedule, by name.
func (c *Catalog) Schedules() []*Schedule {
	schedules := make([]*Schedule, len(c.names[KindSchedule]))
	for i, name := range c.names[KindSchedule] {
		schedules[i] = c.Schedule(name)
	}
	return schedules
}

// ListsNobody reports whether a rotation has that name among its users.
func (s *Schedule) ListsNobody() bool {
	return slices.ContainsFunc(s.Rotations, func(r Rotation) bool { return slices.ContainsFunc(r.Users, IsNobody) })
}

// Turns returns the users of one of the schedule's rotations, with "" for each empty turn.
func (s *Schedule) Turns(r *Rotation) []string {
	if !slices.ContainsFunc(r.Users, IsNobody) {
		return r.Users
	}
	turns := slices.Clone(r.Users)
	for i, user := range turns {
		if IsNobody(user) && user != s.nobodyUser {
			turns[i] = ""
		}
	}
	return turns
}

// SendsNotices reports whether people are told of their shifts.
func (s *Schedule) SendsNotices() bool { return s.ShiftNotices == nil || *s.ShiftNotices }

// Zone is the schedule's time zone.
func (s *Schedule) Zone() *time.Location { return zoneNamed(s.Timezone) }

// ZoneOf is the time zone of one of the schedule's rotations.
func (s *Schedule) ZoneOf(r *Rotation) *time.Location {
	return zoneNamed(cmp.Or(r.Timezone, s.Timezone))
}

// zoneNamed takes a name that Apply has accepted. None means UTC.
func zoneNamed(name string) *time.Location {
	zone, _ := hours.Zone(name)
	return cmp.Or(zone, time.UTC)
}

func validateZone(f yamldoc.Field, name string) {
	if !f.Given() {
		return
	}
	if _, err := hours.Zone(name); err != nil {
		f.Errorf("%v", err)
	}
}

const (
	maxRotations     = 200
	maxRotationUsers = 1000
)

func (s *Schedule) validate(f yamldoc.Field) {
	validateZone(f.At("timezone"), s.Timezone)
	oneOf(f.At("overlap"), &s.Overlap, OverlapLast, OverlapAll)
	rotations := f.At("rotations")
	if len(s.Rotations) == 0 {
		rotations.Warn("is missing, so nobody is on call but by an override")
	}
	validateCount(rotations, len(s.Rotations), maxRotations)
	if rotations.Refused() {
		return
	}
	for i := range s.Rotations {
		s.Rotations[i].validate(rotations.Item(i, ""))
	}
}

func (r *Rotation) validate(f yamldoc.Field) {
	users := f.At("users")
	if len(r.Users) == 0 {
		users.Errorf("is missing")
	}
	if users.HadEmptyItem() {
		users.Errorf("has an item with no value; remove it, or write nobody for an empty turn")
	}
	validateCount(users, len(r.Users), maxRotationUsers)
	for i, name := range r.Users {
		validateName(users.Value(i), name)
		refuseAdministrator(users.Value(i), name)
	}
	if (len(r.Users) > 1 || !r.Recurrence.IsZero()) && r.Start.IsZero() {
		f.At("start").Errorf("is missing; say when the first user's turn starts, such as 2026-10-01 08:30")
	}
	if !r.End.IsZero() && !r.End.Reading().After(r.Start.Reading()) {
		f.At("end").Errorf("must be after the start, %s", r.Start)
	}
	switch from := r.From.Reading(); {
	case r.From.IsZero():
	case from.Before(r.Start.Reading()):
		f.At("from").Errorf("must not be before the start, %s", r.Start)
	case !r.End.IsZero() && !r.End.Reading().After(from):
		f.At("from").Errorf("must be before the end, %s", r.End)
	}
	if f.At("recurrence").Given() {
		r.validateRecurrence(f)
	} else {
		r.validateEvery(f)
	}
	validateZone(f.At("timezone"), r.Timezone)
}

func (r *Rotation) validateRecurrence(f yamldoc.Field) {
	for _, key := range []string{"every", "elapsed"} {
		if f.At(key).Given() {
			f.At(key).Errorf("cannot be given with recurrence; for longer turns, use shiftsPerTurn")
		}
	}
	switch lasts := f.At("lasts"); {
	case !lasts.Given():
		lasts.Errorf("is missing; say how long each shift lasts, such as 8h")
	case time.Duration(r.Lasts) < time.Minute:
		lasts.Errorf("must be at least 1m, not %s", r.Lasts)
	}
	if shifts := f.At("shiftsPerTurn"); shifts.Given() && r.ShiftsPerTurn < 1 {
		shifts.Errorf("must be at least 1, not %d", r.ShiftsPerTurn)
	}
	if r.Recurrence.IsZero() || r.Start.IsZero() {
		return
	}
	if _, occurs := r.Recurrence.Nth(r.Start, 0); !occurs {
		f.At("recurrence").Errorf("picks no day from the start, %s", r.Start)
	}
}

func (r *Rotation) validateEvery(f yamldoc.Field) {
	for _, key := range []string{"lasts", "shiftsPerTurn"} {
		if f.At(key).Given() {
			f.At(key).Errorf("has no effect without recurrence")
		}
	}
	if r.Elapsed && r.Every.Months > 0 {
		f.At("elapsed").Errorf("cannot be given with months, which follow the calendar")
	}
	switch every := f.At("every"); {
	case len(r.Users) > 1 && !every.Given():
		every.Errorf("is missing; say how long a turn lasts, such as 1w")
	case every.Given() && r.Every.Months == 0 && time.Duration(r.Every.Fixed) < time.Minute:
		every.Errorf("must be at least 1m, not %s", r.Every)
	}
}

// refuseAdministrator is for a user who is to be paged.
func refuseAdministrator(f yamldoc.Field, name string) {
	if strings.EqualFold(name, Administrator) {
		f.Errorf("cannot name the built-in administrator, who has no email or channels; define a User")
	}
}

func (s *Schedule) references(f yamldoc.Field) []reference {
	var references []reference
	for i, rotation := range s.Rotations {
		for _, r := range listReferences(f.At("rotations").Item(i, "").At("users"), KindUser, rotation.Users) {
			r.warningOf, r.builtIn = unreachableUserWarning, []string{Nobody}
			if IsNobody(r.to.Name) {
				r.optional, r.warningOf = true, nobodyIsUserWarning
			}
			references = append(references, r)
		}
	}
	return references
}

func nobodyIsUserWarning(c *Catalog, user Definition) string {
	return cmp.Or(unreachableUserWarning(c, user), "is the name of a User, so those turns are theirs and not empty")
}
