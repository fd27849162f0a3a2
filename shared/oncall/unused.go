package oncall

import (
	"fmt"
	"slices"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/text"
	"rouse/shared/times"
)

const (
	week = 7 * day
	// clockCycle holds every change of the clocks, which move zones against each other.
	clockCycle = 53 * week
	// calendarCycle is when the months have begun on every day of the week in every order.
	calendarCycle = 28 * clockCycle
	// maxUnused bounds the warnings of one catalog.
	maxUnused = 50
)

// UnusedWarnings names the rotations of the chosen schedules that will never be in force, and
// the members who never get a turn. It says nothing of what would take too long to be sure of.
func UnusedWarnings(definitions *catalog.Catalog, now time.Time, chosen func(catalog.Definition) bool) (warnings catalog.Problems) {
	total := budget(catalogBudget)
	for _, s := range definitions.Schedules() {
		if !chosen(s) {
			continue
		}
		p := planOf(s)
		for i := range p.layers {
			if total.exhausted() || len(warnings) == maxUnused {
				return warnings
			}
			b := budget(scheduleBudget)
			if finding := b.unused(p, i, now); finding != "" && !b.exhausted() {
				warnings = append(warnings, catalog.Problem{Ref: s.Ref(), Message: fmt.Sprintf("rotation %d: %s", i+1, finding)})
			}
			total -= scheduleBudget - b
		}
	}
	return warnings
}

// unused says what is never used of one layer, or "".
func (b *budget) unused(p plan, i int, now time.Time) string {
	l, rivals := p.layers[i], p.rivalsOf(i)
	members := without(slices.Compact(slices.Sorted(slices.Values(l.members))), []string{""})
	switch {
	case len(members) == 0:
		return "never applies, as all its turns are empty"
	case !l.end.IsZero() && !l.end.After(now):
		return fmt.Sprintf("never applies again, as it ended at %s", l.End)
	}
	if len(b.whoServes(l, rivals, now, 1)) == 0 {
		if len(b.whoServes(l, nil, now, 1)) > 0 {
			return "never applies, as a later rotation is in force whenever it would be; put it last, or set overlap: all"
		}
		return "never applies, as none of its turns falls within its hours"
	}
	if len(members) == 1 {
		return ""
	}
	// A rotation that is soon to end or be replaced has no turn left for most.
	from := now
	if !l.end.IsZero() || slices.ContainsFunc(rivals, func(rival layer) bool { return rival.start.After(now) }) {
		from = l.start
	}
	idle := without(members, b.whoServes(l, rivals, from, len(members)))
	if len(idle) == 0 {
		return ""
	}
	who := text.JoinAtMost(idle, 2*namedPerLine, ", ") + " never serve"
	if len(idle) == 1 {
		who += "s"
	}
	return who + ", as " + b.whyIdle(l, len(members))
}

func (b *budget) whyIdle(l layer, members int) string {
	endless := l
	endless.end = time.Time{}
	switch {
	case len(b.whoServes(l, nil, l.start, members)) == members:
		return "a later rotation is in force throughout their turns"
	case len(b.whoServes(endless, nil, l.start, members)) == members:
		return "the rotation ends before they have had a turn"
	}
	return fmt.Sprintf("their turns always fall outside %s; turns keep passing outside those hours, so change every or the number of users", l.During)
}

// rivalsOf returns the layers that win over one, without the handoffs that do not matter to it.
func (p plan) rivalsOf(i int) []layer {
	if p.all {
		return nil
	}
	rivals := slices.Clone(p.layers[i+1:])
	for j, rival := range rivals {
		if !slices.Contains(rival.members, "") {
			rivals[j].members = rival.members[:1]
		}
	}
	return rivals
}

// whoServes returns the members whom a layer ever puts on call from a time on. It stops at enough.
func (b *budget) whoServes(l layer, rivals []layer, from time.Time, enough int) (serving []string) {
	p := plan{layers: append([]layer{l}, rivals...)}
	for _, span := range p.samples(Span{times.Later(from, l.start), l.end}) {
		for t := span.From; t.Before(span.To) && len(serving) < enough && !b.exhausted(); {
			on := p.at(t, span.To)
			if len(on.seats) > 0 && on.seats[0].layer == &p.layers[0] && !slices.Contains(serving, on.seats[0].user) {
				serving = append(serving, on.seats[0].user)
			}
			t = on.until
			*b -= budget(1 + len(p.layers))
		}
	}
	return serving
}

// samples returns parts of a span, which may have no end, in which everything happens that
// ever does. Between one start or end of a layer and the next, the turns only repeat.
func (p plan) samples(within Span) (spans []Span) {
	edges := []time.Time{within.From}
	for _, l := range p.layers {
		for _, edge := range []time.Time{l.start, l.end} {
			if edge.After(within.From) && (within.To.IsZero() || edge.Before(within.To)) {
				edges = append(edges, edge)
			}
		}
	}
	slices.SortFunc(edges, time.Time.Compare)
	edges = append(edges, within.To)
	seconds := p.period() + int64(clockCycle.Seconds())
	for i, from := range edges[:len(edges)-1] {
		spans = append(spans, Span{from, times.Earlier(edges[i+1], time.Unix(from.Unix()+seconds, 0))})
	}
	return spans
}

// period is how many seconds pass before the turns fall on the week as they did. It is cut at
// a length that no budget reaches the end of.
func (p plan) period() int64 {
	const (
		longest      = 1 << 40
		longestMonth = 31 * day
	)
	period := int64(week.Seconds())
	for _, l := range p.layers {
		count := int64(len(l.members))
		switch {
		case !l.Recurrence.IsZero():
			return longest
		case count == 1:
		case l.Every.Months > 0:
			period += int64(calendarCycle.Seconds()) + count*int64(l.Every.Months)*int64(longestMonth.Seconds())
		default:
			round := count * int64(time.Duration(l.Every.Fixed).Seconds())
			factor := round / gcd(period, round)
			if factor > longest/period {
				return longest
			}
			period *= factor
		}
	}
	return period
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
