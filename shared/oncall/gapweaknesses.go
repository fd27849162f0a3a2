package oncall

import (
	"fmt"
	"slices"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/text"
)

const maxLines, namedPerLine = 10, 3

// A Grade says how bad a Weakness is.
type Grade int

// The grades.
const (
	// Unreached means that critical alerts of a source would reach no person.
	Unreached Grade = iota
	// Uncovered is a gap that someone else fills, or that may concern no critical alert.
	Uncovered
	// Unexamined means that it depends on the alert whether a person is reached.
	Unexamined
)

// A Weakness is something about a source or a schedule that may keep a page from a person.
type Weakness struct {
	Of    catalog.Definition
	Grade Grade
	// Name is the definition's, with the first stage if it has several. Text follows it in a sentence.
	Name, Text string
}

// Weaknesses returns those of every source, and of every schedule that a stage may page.
func (o *Outlook) Weaknesses() []Weakness {
	ofSources, explained := o.sourceWeaknesses()
	return append(ofSources, o.scheduleWeaknesses(explained)...)
}

// Describe writes the weaknesses of one grade in the chosen definitions. Those that are alike share a line.
func Describe(weaknesses []Weakness, grade Grade, chosen func(catalog.Definition) bool) (lines []string) {
	type sentence struct {
		kind catalog.Kind
		text string
	}
	var order []sentence
	names := map[sentence][]string{}
	for _, w := range weaknesses {
		if w.Grade != grade || !chosen(w.Of) {
			continue
		}
		s := sentence{w.Of.Head().Kind, w.Text}
		if names[s] == nil {
			order = append(order, s)
		}
		names[s] = append(names[s], w.Name)
	}
	for _, s := range order[:min(len(order), maxLines)] {
		lines = append(lines, fmt.Sprintf("%s %s %s", s.kind, text.JoinAtMost(names[s], namedPerLine, ", "), s.text))
	}
	if more := len(order) - maxLines; more > 0 {
		lines = append(lines, fmt.Sprintf("the like is true of %d or more other definitions", more))
	}
	return lines
}

// Incomplete is the warning of an Outlook that is Exhausted.
const Incomplete = "there are too many handoffs and stages to look at them all; other sources may have hours that reach nobody"

// unpagedWeaknesses returns the gaps of the schedules that no stage pages yet. They harm no page, but whoever
// writes such a schedule should hear of them.
func (o *Outlook) unpagedWeaknesses() (found []Weakness) {
	paged := map[string]bool{}
	for _, stage := range o.definitions.OfKind(catalog.KindEscalation) {
		for _, s := range slices.Concat(o.schedulesOf(stage.(*catalog.Escalation))) {
			paged[s.Name] = true
		}
	}
	for _, s := range o.definitions.Schedules() {
		if paged[s.Name] || len(s.Rotations) == 0 || o.Exhausted() {
			continue
		}
		if hours := o.scheduleGaps(s).describe(o.span); hours != "" {
			found = append(found, Weakness{s, Uncovered, s.Name, "has nobody on call " + hours})
		}
	}
	return found
}

// GapWarnings names the hours at which the chosen sources and schedules would reach nobody.
func (o *Outlook) GapWarnings(chosen func(catalog.Definition) bool) []string {
	return o.warnings(append(o.Weaknesses(), o.unpagedWeaknesses()...), chosen)
}

// NewGapWarnings is GapWarnings for the gaps that a change of the catalog opens or alters.
func NewGapWarnings(before, after *catalog.Catalog, now time.Time, chosen func(catalog.Definition) bool) []string {
	is, was := NewOutlook(after, nil, now), NewOutlook(before, nil, now)
	return is.warnings(append(newOf(is.Weaknesses(), was.Weaknesses), newOf(is.unpagedWeaknesses(), was.unpagedWeaknesses)...), chosen)
}

// newOf leaves out the weaknesses that there were earlier. It asks for those only if it must.
func newOf(found []Weakness, earlier func() []Weakness) []Weakness {
	if len(found) == 0 {
		return nil
	}
	known := map[string]bool{}
	for _, w := range earlier() {
		known[w.Name+" "+w.Text] = true
	}
	return slices.DeleteFunc(found, func(w Weakness) bool { return known[w.Name+" "+w.Text] })
}

func (o *Outlook) warnings(weaknesses []Weakness, chosen func(catalog.Definition) bool) []string {
	warnings := append(Describe(weaknesses, Unreached, chosen), Describe(weaknesses, Uncovered, chosen)...)
	if o.Exhausted() {
		warnings = append(warnings, Incomplete)
	}
	return warnings
}
