package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"rouse/shared/alert"
	"rouse/shared/notify"
	"rouse/shared/protocol"
	"rouse/shared/text"
)

const (
	// minHealings is how often a reaction has healed one thing before it keeps doing so.
	minHealings     = 2
	maxProblemChars = 160
)

// namingLabels name the rule that fired: Prometheus's or Grafana's, CloudWatch's, or a heartbeat.
var namingLabels = []string{"alertname", "alarm", "heartbeat"}

// fleetingLabels change when a container is replaced, which is what many reactions do.
var fleetingLabels = []string{"pod", "pod_name", "pod_ip", "container_id", "id", "taskid"}

// A problem is what alerts have in common if one reaction could deal with them all. Its name is
// in lower case.
type problem struct{ source, name string }

// problemOf also returns the name as it is shown. A check is one problem on all its servers, and
// so is a sender's rule, whatever its summaries say.
func problemOf(a *alert.Alert) (p problem, shown string) {
	name := a.Check
	for _, label := range namingLabels {
		name = cmp.Or(name, text.OneLine(a.Labels[label]))
	}
	if name == "" {
		name = text.Mask(a.Summary)
	}
	shown = text.CutChars(name, maxProblemChars)
	return problem{a.Source, strings.ToLower(shown)}, shown
}

// placeOf says where a problem was: on a server, or at what its labels describe.
func placeOf(a *alert.Alert) string {
	if a.Server != "" {
		return a.Server
	}
	lasting := maps.Clone(a.Labels)
	maps.DeleteFunc(lasting, func(name, _ string) bool {
		name = strings.ToLower(name)
		return slices.Contains(namingLabels, name) || slices.Contains(fleetingLabels, name)
	})
	if a.Labels["pod"] != "" {
		delete(lasting, "instance") // It is the pod's address.
	}
	return notify.IdentifyingLabels(&alert.Alert{Content: alert.Content{Labels: lasting}})
}

// hadReaction also holds for one that was observed, or was kept from running. Of that, a check's
// alert of an earlier format keeps only the verdict.
func hadReaction(a *alert.Alert) bool {
	return a.Repair.Defined || a.Repair.Reaction != "" || a.Repair.ChanceUsed || strings.HasPrefix(a.Repair.Verdict, "Reaction ")
}

// Problems finds what is worth automating, and what is automated but never fixed.
type Problems struct {
	paged  map[problem]*pagedRow
	healed map[healedThing]*protocol.RepeatedRepair
}

type pagedRow struct {
	protocol.PagingProblem
	groups, places map[string]bool
	toResolve      waits
}

type healedThing struct {
	problem
	place, reaction string
}

// NewProblems returns an empty count.
func NewProblems() *Problems {
	return &Problems{paged: map[problem]*pagedRow{}, healed: map[healedThing]*protocol.RepeatedRepair{}}
}

// Add counts an alert. A group may hold several problems, so it is counted through its members.
func (p *Problems) Add(a *alert.Alert) {
	switch {
	case a.Group.Leads:
	case a.Healed():
		p.addHealed(a)
	case !a.PagedAt.IsZero() && !hadReaction(a):
		p.addPaged(a)
	}
}

func (p *Problems) addPaged(a *alert.Alert) {
	key, name := problemOf(a)
	row := p.paged[key]
	if row == nil {
		row = &pagedRow{groups: map[string]bool{}, places: map[string]bool{}}
		p.paged[key] = row
	}
	row.Alerts++
	if place := placeOf(a); place != "" {
		row.places[place] = true
	}
	if a.PagedByGroup() {
		row.groups[a.Group.ID] = true
	} else {
		row.Pages++
	}
	if !a.Expired {
		row.toResolve.add(a.PagedAt, a.ResolvedAt)
	}
	if a.RaisedAt.After(row.LastAt) {
		row.Source, row.Problem, row.LastAt, row.LastAlert = a.Source, name, a.RaisedAt, a.ID
	}
}

func (p *Problems) addHealed(a *alert.Alert) {
	key, name := problemOf(a)
	thing := healedThing{key, placeOf(a), a.Repair.Reaction}
	row := p.healed[thing]
	if row == nil {
		row = &protocol.RepeatedRepair{Reaction: thing.reaction, Source: a.Source, Place: thing.place}
		p.healed[thing] = row
	}
	row.Times++
	if a.RaisedAt.After(row.LastAt) {
		row.Problem, row.LastAt, row.LastAlert = name, a.RaisedAt, a.ID
	}
}

// ToAutomate returns the problems that paged and had no reaction, the most pages first.
func (p *Problems) ToAutomate() []protocol.PagingProblem {
	rows := []protocol.PagingProblem{}
	for _, counted := range p.paged {
		row := counted.PagingProblem
		row.Pages += len(counted.groups)
		row.Places, row.TimeToResolve = len(counted.places), counted.toResolve.times()
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b protocol.PagingProblem) int {
		return cmp.Or(cmp.Compare(b.Pages, a.Pages), cmp.Compare(b.Alerts, a.Alerts), b.LastAt.Compare(a.LastAt), cmp.Compare(b.LastAlert, a.LastAlert))
	})
	return rows
}

// KeepsHealing returns what one reaction has healed more than once, the most frequent first.
func (p *Problems) KeepsHealing() []protocol.RepeatedRepair { return p.healedAtLeast(minHealings) }

func (p *Problems) healedAtLeast(times int) []protocol.RepeatedRepair {
	rows := []protocol.RepeatedRepair{}
	for _, row := range p.healed {
		if row.Times >= times {
			rows = append(rows, *row)
		}
	}
	slices.SortFunc(rows, func(a, b protocol.RepeatedRepair) int {
		return cmp.Or(cmp.Compare(b.Times, a.Times), b.LastAt.Compare(a.LastAt), cmp.Compare(b.LastAlert, a.LastAlert))
	})
	return rows
}
