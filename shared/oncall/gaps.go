package oncall

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/expression"
)

const maxWarnings, namedSources = 10, 3

// A gapList is the times at which something reaches nobody, in order.
type gapList struct {
	spans []Span
	// zone is that of the first schedule that has a part in it, if any has.
	zone *time.Location
}

// GapWarnings names the hours at which a critical alert of the chosen sources
// would reach nobody. Sources with the same hours share a line.
func (o *Outlook) GapWarnings(chosen func(catalog.Definition) bool) (warnings []string) {
	var order []string
	sources, descriptions := map[string][]string{}, map[string]string{}
	for _, source := range o.definitions.OfKind(catalog.KindSource) {
		if !chosen(source) {
			continue
		}
		starts := o.starts(source.(*catalog.Source))
		for _, stages := range starts {
			key, name := strings.Join(stages, "\x00"), source.Head().Name
			if _, known := descriptions[key]; !known {
				descriptions[key] = o.chainGaps(stages).describe(o.span)
			}
			if len(starts) > 1 {
				name += " (from stage " + stages[0] + ")"
			}
			if hours := descriptions[key]; hours != "" {
				sources[hours] = append(sources[hours], name)
				if len(sources[hours]) == 1 {
					order = append(order, hours)
				}
			}
		}
	}
	for _, hours := range order[:min(len(order), maxWarnings)] {
		warnings = append(warnings, fmt.Sprintf("%s %s would reach nobody but the fallback address %s",
			catalog.KindSource, joinAtMost(sources[hours], namedSources, ", "), hours))
	}
	if more := len(order) - maxWarnings; more > 0 {
		warnings = append(warnings, fmt.Sprintf("%d or more other sources would reach nobody at other hours", more))
	}
	if o.Exhausted() {
		warnings = append(warnings, "there are too many handoffs and stages to look at them all; other sources may have hours that reach nobody")
	}
	return warnings
}

// starts returns the stages at which a source's alerts may start. Those that the
// time of day chooses between stay together, since they cover for each other.
func (o *Outlook) starts(source *catalog.Source) (starts [][]string) {
	names, open := source.EscalationExpression.CandidateNames()
	known := slices.DeleteFunc(append(names, source.Escalation), func(name string) bool { return o.definitions.Escalation(name) == nil })
	slices.Sort(known)
	known = slices.Compact(known)
	switch {
	case !source.EscalationExpression.ReadsTime():
		return slices.Collect(slices.Chunk(known, 1))
	case open || len(known) == 0:
		return nil
	}
	return [][]string{known}
}

// chainGaps is when the stages, and all that may follow them, reach nobody.
// Whatever depends on the alert is assumed to reach someone.
func (o *Outlook) chainGaps(stages []string) gapList {
	gaps, seen := gapList{spans: []Span{o.span}}, map[string]bool{}
	for queue := slices.Clone(stages); len(queue) > 0 && len(gaps.spans) > 0; queue = queue[1:] {
		stage := o.definitions.Escalation(queue[0])
		if stage == nil || seen[stage.Name] {
			continue
		}
		seen[stage.Name] = true
		gaps = o.intersect(gaps, o.cachedGaps(stage.Ref(), func() gapList { return o.stageGaps(stage) }))
		next, open := stage.NextExpression.CandidateNames()
		if open {
			return gapList{}
		}
		queue = append(queue, next...)
		if stage.NextExpression.IsZero() {
			queue = append(queue, stage.Next)
		}
	}
	return gaps
}

func (o *Outlook) cachedGaps(ref catalog.Ref, find func() gapList) gapList {
	gaps, known := o.gaps[ref]
	if !known {
		gaps = find()
		o.gaps[ref] = gaps
	}
	return gaps
}

func (o *Outlook) stageGaps(stage *catalog.Escalation) gapList {
	gaps := gapList{spans: []Span{o.span}}
	for _, entry := range stage.Address {
		addresses, open := expression.NewText(entry).Candidates()
		if open {
			return gapList{}
		}
		for _, address := range addresses {
			gaps = o.intersect(gaps, o.addressGaps(address))
		}
	}
	return gaps
}

func (o *Outlook) addressGaps(address string) gapList {
	ref, _ := catalog.SplitAddress(address)
	switch d := o.definitions.Get(ref).(type) {
	case *catalog.Schedule:
		return o.cachedGaps(ref, func() gapList { return o.scheduleGaps(d) })
	case *catalog.User:
		if !Reachable(d) {
			return gapList{spans: []Span{o.span}}
		}
	}
	return gapList{}
}

func (o *Outlook) scheduleGaps(s *catalog.Schedule) gapList {
	unreachable := func(user string) bool { return !Reachable(o.definitions.User(user)) }
	// Where all can be reached, it does not matter whose turn it is.
	plain := *s
	if !slices.ContainsFunc(s.Rotations, func(r catalog.Rotation) bool { return slices.ContainsFunc(r.Users, unreachable) }) {
		plain.Rotations = slices.Clone(s.Rotations)
		for i := range plain.Rotations {
			r := &plain.Rotations[i]
			if r.During.IsZero() && !r.Start.In(s.ZoneOf(r)).After(o.span.From) {
				return gapList{}
			}
			r.Users = r.Users[:1]
		}
	}
	gaps := gapList{zone: s.Zone()}
	for _, shift := range o.budget.shifts(&plain, o.Overrides(s.Name), o.span.From, o.span.To) {
		switch last := len(gaps.spans) - 1; {
		case len(shift.Users) > 0 && !unreachable(shift.Users[0]):
		case last >= 0 && gaps.spans[last].To.Equal(shift.From):
			gaps.spans[last].To = shift.To
		default:
			gaps.spans = append(gaps.spans, Span{shift.From, shift.To})
		}
	}
	return gaps
}

// intersect returns the times that two lists have in common.
func (o *Outlook) intersect(first, second gapList) gapList {
	a, b := first.spans, second.spans
	o.budget -= budget(1 + len(a) + len(b))
	if o.Exhausted() {
		return gapList{}
	}
	common := gapList{zone: cmp.Or(first.zone, second.zone)}
	for len(a) > 0 && len(b) > 0 {
		if span := overlap(a[0], b[0]); span.To.After(span.From) {
			common.spans = append(common.spans, span)
		}
		if a[0].To.Before(b[0].To) {
			a = a[1:]
		} else {
			b = b[1:]
		}
	}
	return common
}
