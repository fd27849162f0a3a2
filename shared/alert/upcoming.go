package alert

import (
	"cmp"
	"slices"
	"time"

	"rouse/shared/catalog"
)

// An Upcoming is the next page that an alert sends if nobody acts. It is a forecast, since
// schedules and expressions are asked again when the time comes.
type Upcoming struct {
	Stage string
	At    time.Time
	// Names are those of users, or else addresses. There are none if the stage would reach nobody.
	Names []string
}

// Upcoming returns the next page, or nil if none is to come. It passes over stages that only wait.
func (a *Alert) Upcoming(world World, now time.Time) *Upcoming {
	stage, at := a.nextEntry(world, now)
	for seen := map[string]bool{}; stage != nil && !seen[stage.Name]; stage, _ = a.after(stage, world, at) {
		seen[stage.Name], at = true, stage.OpensAt(at)
		if !stage.OnlyWaits() {
			targets, _ := a.Targets(stage, world, at) // A gap is recorded when the stage is entered.
			return &Upcoming{Stage: stage.Name, At: at, Names: namesOf(targets)}
		}
		at = at.Add(stage.Wait())
	}
	return nil
}

// nextEntry returns the stage that the alert enters next, which may be nil, and when.
func (a *Alert) nextEntry(world World, now time.Time) (stage *catalog.Escalation, at time.Time) {
	current := world.stage(a.Chain.Stage)
	switch {
	case a.State == Open && a.Chain.AwaitsHours:
		return current, a.Chain.NextAt
	case a.State == Open && !a.Chain.NextAt.IsZero():
		stage, _ = a.after(current, world, a.Chain.NextAt) // One that fails ends the chain.
		return stage, a.Chain.NextAt
	case a.State == Acknowledged && !a.ResumeAt.IsZero():
		return cmp.Or(current, a.findRoute(world.Catalog, now).stage), a.ResumeAt
	case a.State == Silenced && a.HeldBy().Cause == "":
		return a.findRoute(world.Catalog, now).stage, a.Silencing.deadline()
	case a.State == Repairing:
		return a.findRoute(world.Catalog, now).stage, a.Repair.Deadline
	}
	return nil, time.Time{}
}

// PagedNames names those whom a page has reached.
func (a *Alert) PagedNames() []string {
	var reached []Target
	for _, r := range a.Recipients {
		if r.Reached {
			reached = append(reached, r.Target)
		}
	}
	return namesOf(reached)
}

func namesOf(targets []Target) (names []string) {
	for _, target := range targets {
		if name := cmp.Or(target.User, target.Address); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Zone is that of the person whom the target reaches, and UTC for an address that is nobody's.
func (t Target) Zone(world World) *time.Location {
	if user := world.User(t.person(world.Catalog)); user != nil {
		return user.Zone()
	}
	return time.UTC
}
