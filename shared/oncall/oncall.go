// Package oncall works out who is on call, from a schedule and its overrides.
package oncall

import (
	"math"
	"slices"
	"time"

	"rouse/shared/catalog"
)

// An Override puts a user on call from From until just before To. With
// InsteadOf, it does so only while that user would be on.
type Override struct {
	ID        string    `json:"id"`
	Schedule  string    `json:"schedule"`
	User      string    `json:"user"`
	InsteadOf string    `json:"insteadOf,omitempty"`
	From      time.Time `json:"from"`
	To        time.Time `json:"to"`
	By        string    `json:"by,omitempty"`
}

// Effective leaves out the overrides of users who have been deleted or can no
// longer be reached, so that the rotation's own person is paged.
func Effective(overrides []Override, definitions *catalog.Catalog) []Override {
	return slices.DeleteFunc(slices.Clone(overrides), func(o Override) bool { return !Reachable(definitions.User(o.User)) })
}

// Reachable reports whether a critical alert has a way to a user, who may be nil.
func Reachable(user *catalog.User) bool {
	return user != nil && (user.Email != "" || len(user.Channels) > 0)
}

// A Shift lasts from From until just before To. One with no Users is a gap.
type Shift struct {
	From  time.Time `json:"from"`
	To    time.Time `json:"to"`
	Users []string  `json:"users"`
}

// At returns the names of the users who are on call at t. The overrides are in
// the order in which they were made; those of other schedules are ignored.
func At(s *catalog.Schedule, overrides []Override, t time.Time) []string {
	return Shifts(s, overrides, t, t.Add(time.Nanosecond))[0].Users
}

// Shifts returns what At gives from from until to, with no two alike in a row.
// The first and the last are cut to fit. Times are in the schedule's zone. With
// tens of thousands of handoffs, the last ends early.
func Shifts(s *catalog.Schedule, overrides []Override, from, to time.Time) []Shift {
	return new(budget(scheduleBudget)).shifts(s, overrides, from, to)
}

// Coming returns the first shifts from a time on, as far as the Horizon. The last
// one may be cut short.
func Coming(s *catalog.Schedule, overrides []Override, from time.Time, count int) []Shift {
	return new(budget(comingBudget)).first(count, s, overrides, Span{from, from.Add(Horizon)})
}

// A budget is how many more steps a question may take, so that no definition
// can make it slow.
type budget int

const (
	comingBudget   = 10_000
	scheduleBudget = 100_000
	catalogBudget  = 2_000_000
	// overridesPerStep can be looked at for the cost of one rotation.
	overridesPerStep = 20
)

func (b *budget) exhausted() bool { return *b <= 0 }

func (b *budget) shifts(s *catalog.Schedule, overrides []Override, from, to time.Time) []Shift {
	return b.first(math.MaxInt, s, overrides, Span{from, to})
}

func (b *budget) first(count int, s *catalog.Schedule, overrides []Override, span Span) []Shift {
	from, to := span.From, span.To
	layers, zone := layersOf(s), s.Zone()
	overrides = slices.DeleteFunc(slices.Clone(overrides), func(o Override) bool {
		return o.Schedule != s.Name || !o.To.After(from) || !o.From.Before(to)
	})
	var shifts []Shift
	for t := from; t.Before(to) && len(shifts) < count && !b.exhausted(); {
		on := applyOverrides(overrides, t, scheduled(layers, t, to))
		if last := len(shifts) - 1; last >= 0 && slices.Equal(shifts[last].Users, on.users()) {
			shifts[last].To = on.until.In(zone)
		} else {
			shifts = append(shifts, Shift{t.In(zone), on.until.In(zone), on.users()})
		}
		t = on.until
		*b -= budget(1 + len(layers) + len(overrides)/overridesPerStep)
	}
	return shifts
}

// A turn is who is on call, or "", and when that may next change.
type turn struct {
	user  string
	until time.Time
}

func (t turn) users() []string {
	if t.user == "" {
		return []string{}
	}
	return []string{t.user}
}

func (t *turn) endBy(end time.Time) {
	if end.Before(t.until) {
		t.until = end
	}
}

// applyOverrides applies the overrides to a turn.
func applyOverrides(overrides []Override, t time.Time, on turn) turn {
	// A second cover for someone replaces the first, though they are no longer on.
	var covered []string
	for _, o := range overrides {
		switch {
		case t.Before(o.From):
			on.endBy(o.From)
		case !t.Before(o.To):
		case o.InsteadOf == "":
			on.user, covered = o.User, nil
			on.endBy(o.To)
		case o.InsteadOf == on.user || slices.Contains(covered, o.InsteadOf):
			on.user, covered = o.User, append(covered, o.InsteadOf)
			on.endBy(o.To)
		}
	}
	return on
}
