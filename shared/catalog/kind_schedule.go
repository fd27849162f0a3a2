package catalog

import (
	"cmp"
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
	// The time zone of the rotations, such as `Europe/London`.
	Timezone string `json:"timezone,omitempty" default:"UTC"`
	// Up to 50 rotations. The last one that is in force says who is on call. If none is in
	// force, nobody is.
	Rotations []Rotation `json:"rotations,omitempty"`
}

// A Rotation is a list of users who take turns on call.
type Rotation struct {
	// Up to 1,000 users, in the order of their turns. A user may be listed twice.
	Users []string `json:"users" required:"true" names:"User"`
	// When the first turn starts. Before then, the rotation is not in force. It is required if
	// there are several users.
	Start hours.Local `json:"start,omitzero"`
	// How long a turn lasts. It is at least `1m`, and is required if there are several users.
	Every Duration `json:"every,omitzero"`
	// The hours of the week in which the rotation is in force. Without it, that is always.
	// Turns keep passing outside these hours.
	During hours.Ranges `json:"during,omitzero"`
	// The time zone of `start` and `during`. By default it is the schedule's.
	Timezone string `json:"timezone,omitempty"`
}

// Schedule returns the Schedule of that name, or nil.
func (c *Catalog) Schedule(name string) *Schedule { return lookup[*Schedule](c, KindSchedule, name) }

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
	maxRotations     = 50
	maxRotationUsers = 1000
)

func (s *Schedule) validate(f yamldoc.Field) {
	validateZone(f.At("timezone"), s.Timezone)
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
	validateCount(users, len(r.Users), maxRotationUsers)
	for i, name := range r.Users {
		validateName(users.Value(i), name)
		refuseAdministrator(users.Value(i), name)
	}
	if len(r.Users) > 1 && r.Start.IsZero() {
		f.At("start").Errorf("is missing; say when the first user's turn starts, such as 2026-10-01 08:30")
	}
	switch every := f.At("every"); {
	case len(r.Users) > 1 && !every.Given():
		every.Errorf("is missing; say how long a turn lasts, such as 1w")
	case every.Given() && time.Duration(r.Every) < time.Minute:
		every.Errorf("must be at least 1m, not %s", r.Every)
	}
	validateZone(f.At("timezone"), r.Timezone)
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
			r.warningOf = unreachableUserWarning
			references = append(references, r)
		}
	}
	return references
}
