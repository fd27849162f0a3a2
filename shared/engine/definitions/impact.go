package definitions

import (
	"cmp"
	"slices"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/engine/schedules"
	"rouse/shared/oncall"
)

const (
	// maxImpacts bounds each list of an Impact.
	maxImpacts = 200
	// maxProbeWork bounds the stages that are walked, and their addresses.
	maxProbeWork = 100_000
)

// An Impact is what a change of the catalog does to people, as far as the caller may view it.
type Impact struct {
	Shifts     []ShiftChange
	FirstPaged []FirstPaged
	// Cut says that there was too much to look at or to list.
	Cut bool
}

// A ShiftChange is a user's time on call that is gained or lost within oncall.Horizon.
type ShiftChange struct {
	Schedule string
	oncall.TimeChange
}

// FirstPaged is whom a source's critical alert, with no labels, would page first now.
type FirstPaged struct {
	// Source is team:NAME for the alerts of a team.
	Source        string
	Before, After []string
}

// impactOf returns nil unless the proposal changes something for people.
func impactOf(t *records.Tx, caller access.Caller, p access.Proposal, newSchedules []string) (*Impact, error) {
	if !changesPaging(p.Changes) {
		return nil, nil
	}
	overrides, err := schedules.AllOverrides(t.Ctx, t.DB)
	if err != nil {
		return nil, err
	}
	for _, name := range newSchedules {
		delete(overrides, name)
	}
	p = withOwnPhones(t, p)
	before, after := newSide(caller, p.Before, overrides, t.Now), newSide(caller, p.After, overrides, t.Now)
	impact := &Impact{}
	impact.compareShifts(before, after, p.Changes)
	impact.compareFirstPaged(before, after)
	if len(impact.Shifts)+len(impact.FirstPaged) == 0 && !impact.Cut {
		return nil, nil
	}
	return impact, nil
}

func (i *Impact) compareShifts(before, after *side, changes []catalog.Change) {
	changed := map[catalog.Ref]bool{}
	for _, change := range changes {
		changed[change.Ref] = true
	}
	for _, ref := range refsOfBoth(catalog.KindSchedule, before, after) {
		// A change to a User can take their overrides away.
		if !changed[ref] && len(before.Overrides(ref.Name)) == len(after.Overrides(ref.Name)) || before.hides(ref) || after.hides(ref) {
			continue
		}
		changes := oncall.Compare(before.Shifts(ref.Name), after.Shifts(ref.Name))
		if before.Exhausted() || after.Exhausted() {
			i.Cut = true
			return
		}
		for _, change := range changes {
			if len(i.Shifts) == maxImpacts {
				i.Cut = true
				return
			}
			i.Shifts = append(i.Shifts, ShiftChange{ref.Name, change})
		}
	}
}

func (i *Impact) compareFirstPaged(before, after *side) {
	for _, ref := range slices.Concat(refsOfBoth(catalog.KindSource, before, after), refsOfBoth(catalog.KindTeam, before, after)) {
		was, shownBefore := before.firstPaged(ref)
		is, shownAfter := after.firstPaged(ref)
		switch differs := shownBefore && shownAfter && !slices.Equal(was, is); {
		case before.work+after.work > maxProbeWork, differs && len(i.FirstPaged) == maxImpacts:
			i.Cut = true
			return
		case differs && ref.Kind == catalog.KindTeam:
			i.FirstPaged = append(i.FirstPaged, FirstPaged{catalog.TeamAddress + ref.Name, was, is})
		case differs:
			i.FirstPaged = append(i.FirstPaged, FirstPaged{ref.Name, was, is})
		}
	}
}

func refsOfBoth(kind catalog.Kind, before, after *side) (refs []catalog.Ref) {
	for _, definition := range slices.Concat(before.world.Catalog.OfKind(kind), after.world.Catalog.OfKind(kind)) {
		refs = append(refs, definition.Head().Ref())
	}
	slices.SortFunc(refs, func(a, b catalog.Ref) int { return cmp.Compare(a.Name, b.Name) })
	return slices.Compact(refs)
}

// A side is one side of a change, as the caller may see it.
type side struct {
	*oncall.Outlook
	caller access.Caller
	world  alert.World
	now    time.Time
	work   int
}

func newSide(caller access.Caller, definitions *catalog.Catalog, overrides map[string][]oncall.Override, now time.Time) *side {
	outlook := oncall.NewOutlook(definitions, overrides, now)
	return &side{Outlook: outlook, caller: caller, now: now, world: alert.World{Catalog: definitions, Overrides: outlook.Overrides}}
}

func (p *side) hides(ref catalog.Ref) bool {
	definition := p.world.Catalog.Get(ref)
	return definition != nil && !p.caller.MayView(definition)
}

// firstPaged follows the chain of a source or a team to the first stage that reaches anyone. It
// returns false if that would show what the caller may not view.
func (p *side) firstPaged(ref catalog.Ref) (paged []string, shown bool) {
	definitions := p.world.Catalog
	if definitions.Get(ref) == nil || p.hides(ref) {
		return nil, !p.hides(ref)
	}
	probe := &alert.Alert{Content: alert.Content{Source: ref.Name, Severity: catalog.Critical}}
	variables, seen := probe.Variables(p.now), map[string]bool{}
	var stage *catalog.Escalation
	switch d := definitions.Get(ref).(type) {
	case *catalog.Team:
		stage = definitions.Stage(d.FirstStage())
	case *catalog.Source:
		stage, _ = definitions.FirstStage(d, variables)
		p.work += len(d.Routes)
	}
	for stage != nil && !seen[stage.Name] && p.work <= maxProbeWork {
		addresses, _ := stage.Recipients(variables)
		seen[stage.Name], p.work = true, p.work+len(stage.Address)+len(addresses)
		if p.hides(stage.Ref()) || slices.ContainsFunc(addresses, p.hidesPeople) {
			return nil, false
		}
		if targets, _ := probe.Targets(stage, p.world, p.now); len(targets) > 0 {
			return p.name(targets), true
		}
		next, _ := stage.Follow(variables)
		stage = definitions.Escalation(next)
	}
	return nil, true
}

func (p *side) hidesPeople(address string) bool {
	ref, _ := catalog.SplitAddress(address)
	return (ref.Kind == catalog.KindSchedule || ref.Kind == catalog.KindTeam) && p.hides(ref)
}

// name gives a user's mail, phone and channels only to a caller who may view the User.
func (p *side) name(targets []alert.Target) (names []string) {
	for _, target := range targets {
		if p.hides(access.User(target.User).Ref()) {
			names = append(names, target.User)
		} else {
			names = append(names, target.String())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
