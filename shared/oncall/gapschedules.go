package oncall

import (
	"slices"
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/expression"
)

// gapsOf returns the times at which a schedule has nobody on call who can be reached.
func (o *Outlook) gapsOf(s *catalog.Schedule) gapList {
	reached := func(user string) bool { return Reaches(o.definitions, user) }
	plain, allReached, covers := *s, true, false
	plain.Rotations = slices.Clone(s.Rotations)
	for i, l := range planOf(s).layers {
		if slices.ContainsFunc(l.members, func(user string) bool { return !reached(user) }) {
			allReached = false
			continue
		}
		// Where all can be reached, it does not matter whose turn it is.
		plain.Rotations[i].Users = l.Users[:1]
		covers = covers || l.During.IsZero() && l.Recurrence.IsZero() && !l.start.After(o.span.From) && (l.end.IsZero() || !l.end.Before(o.span.To))
	}
	if covers && (allReached || s.Overlap == catalog.OverlapAll) {
		return gapList{}
	}
	shifts := o.budget.shifts(&plain, o.Overrides(s.Name), o.span.From, o.span.To)
	if o.Exhausted() {
		return gapList{}
	}
	gaps := gapList{zone: s.Zone()}
	for _, shift := range shifts {
		if !slices.ContainsFunc(shift.Users, reached) {
			gaps.spans = appendSpan(gaps.spans, Span{shift.From, shift.To})
		}
	}
	return gaps
}

// scheduleWeaknesses returns the gaps of the schedules that a stage may page, but for those
// that are explained already.
func (o *Outlook) scheduleWeaknesses(explained map[scheduleGap]bool) (found []Weakness) {
	type inStage struct{ schedule, beside string }
	seen := map[inStage]bool{}
	note := func(s *catalog.Schedule, gaps func() gapList, beside string) {
		if seen[inStage{s.Name, beside}] || o.Exhausted() {
			return
		}
		seen[inStage{s.Name, beside}] = true
		if gap := (scheduleGap{s.Name, gaps().describe(o.span)}); gap.hours != "" && !explained[gap] {
			explained[gap] = true
			found = append(found, Weakness{s, Uncovered, s.Name, "has nobody on call " + gap.hours})
		}
	}
	for _, definition := range o.definitions.OfKind(catalog.KindEscalation) {
		stage := definition.(*catalog.Escalation)
		fixed, chosen := o.schedulesOf(stage)
		// Part-time schedules in one stage, such as days and nights, are meant to fill each other's gaps.
		partTime := slices.DeleteFunc(fixed, func(s *catalog.Schedule) bool { return len(o.scheduleGaps(s).spans) == 0 })
		if len(partTime)+len(chosen) == 0 {
			continue
		}
		// A gap at an hour in which the stage does not page is none.
		common, within := o.inHoursOf(stage, o.always()), ""
		if !stage.During.IsZero() {
			within = stage.Name
		}
		for _, s := range partTime {
			common = o.intersect(common, o.scheduleGaps(s))
		}
		beside := within
		if len(partTime) > 1 {
			beside = stage.Name
		}
		for _, s := range partTime {
			note(s, func() gapList { return common }, beside)
		}
		for _, s := range chosen {
			note(s, func() gapList { return o.inHoursOf(stage, o.scheduleGaps(s)) }, within)
		}
	}
	return found
}

// schedulesOf returns those that a stage always pages, and those that an expression in it may choose.
func (o *Outlook) schedulesOf(stage *catalog.Escalation) (fixed, chosen []*catalog.Schedule) {
	for _, written := range stage.Address {
		entry := expression.NewText(written)
		_, literal := entry.Literal()
		addresses, open := addressesIn(entry, expression.Text.CandidateNames)
		for _, address := range addresses {
			ref, _ := catalog.SplitAddress(address)
			switch s := o.definitions.Schedule(ref.Name); {
			case ref.Kind != catalog.KindSchedule || s == nil || namesNeighbour(address):
			case literal:
				fixed = append(fixed, s)
			default:
				chosen = append(chosen, s)
			}
		}
		if !open || o.Exhausted() {
			continue
		}
		prefix, suffix := entry.Ends()
		for _, s := range o.definitions.Schedules() {
			o.budget--
			if address := catalog.ScheduleAddress + s.Name; strings.HasPrefix(address, prefix) && strings.HasSuffix(address, suffix) {
				chosen = append(chosen, s)
			}
		}
	}
	return fixed, chosen
}

// namesNeighbour is true of next:NAME and previous:NAME, which reach someone even in a gap.
func namesNeighbour(address string) bool {
	address = strings.ToLower(address)
	return strings.HasPrefix(address, catalog.NextAddress) || strings.HasPrefix(address, catalog.PreviousAddress)
}
