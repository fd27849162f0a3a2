package definitions

import (
	"slices"

	"rouse/shared/access"
	"rouse/shared/catalog"
)

// LongestChain is the most stages that a Chain holds.
const LongestChain = 100

// A Chain is the stages that follow each other from a first one, whatever the alert. It stops at
// an expression, at a stage that is out of view, where it loops, and at LongestChain.
type Chain []*catalog.Escalation

// Last is the stage at which it stops.
func (c Chain) Last() *catalog.Escalation { return c[len(c)-1] }

// Index returns the place of a stage, or -1.
func (c Chain) Index(name string) int {
	return slices.IndexFunc(c, func(stage *catalog.Escalation) bool { return stage.Name == name })
}

// Stage returns an escalation, or nil if it is missing or out of view.
func (ed View) Stage(name string) *catalog.Escalation {
	stage, _ := ed.Find(catalog.Ref{Kind: catalog.KindEscalation, Name: name}).(*catalog.Escalation)
	return stage
}

func (ed View) stageAfter(stage *catalog.Escalation) *catalog.Escalation {
	if !stage.NextExpression.IsZero() {
		return nil
	}
	return ed.Stage(stage.Next)
}

// Chain returns the one that starts at a stage.
func (ed View) Chain(first *catalog.Escalation) Chain {
	return ed.follow(first, map[*catalog.Escalation]bool{}, LongestChain)
}

// follow stops before a stage that has been seen, and adds the others to those.
func (ed View) follow(first *catalog.Escalation, seen map[*catalog.Escalation]bool, most int) (chain Chain) {
	for stage := first; stage != nil && !seen[stage] && len(chain) < most; stage = ed.stageAfter(stage) {
		seen[stage], chain = true, append(chain, stage)
	}
	return chain
}

// FirstStages returns the names of the stages that start a chain: those to which something sends
// alerts, and those that follow no other. Every stage in view is in one of their chains.
func (ed View) FirstStages() map[string]bool {
	stages, follows := ed.OfKind(catalog.KindEscalation), map[*catalog.Escalation]bool{}
	for _, stage := range stages {
		follows[ed.stageAfter(stage.(*catalog.Escalation))] = true
	}
	first, seen := map[string]bool{}, map[*catalog.Escalation]bool{}
	for _, definition := range stages {
		stage := definition.(*catalog.Escalation)
		entered := slices.ContainsFunc(ed.revision.LinksTo(stage.Ref()), func(link catalog.Link) bool {
			return link.From.Kind != catalog.KindEscalation && ed.Find(link.From) != nil
		})
		if entered || !follows[stage] {
			first[stage.Name] = true
			ed.follow(stage, seen, len(stages))
		}
	}
	// What is left are loops that nothing leads into.
	for _, definition := range stages {
		if stage := definition.(*catalog.Escalation); len(ed.follow(stage, seen, len(stages))) > 0 {
			first[stage.Name] = true
		}
	}
	return first
}

// Referrers are the definitions that name another.
type Referrers struct {
	Refs []catalog.Ref
	// Hidden says that there are others, which are out of view.
	Hidden bool
}

// Any reports whether there is one.
func (r Referrers) Any() bool { return r.Hidden || len(r.Refs) > 0 }

// LeadingTo returns what sends alerts to a stage, but for the stages that are named.
func (ed View) LeadingTo(stage string, but []string) (r Referrers) {
	for _, link := range ed.revision.LinksTo(catalog.Ref{Kind: catalog.KindEscalation, Name: stage}) {
		switch {
		case link.From.Kind == catalog.KindEscalation && slices.Contains(but, link.From.Name):
		case ed.Find(link.From) == nil:
			r.Hidden = true
		default:
			r.Refs = append(r.Refs, link.From)
		}
	}
	r.Refs = slices.Compact(r.Refs)
	return r
}

// Obstacle returns what keeps the caller from editing a definition, though a role lets them.
func (ed View) Obstacle(to catalog.Definition) access.Obstacle {
	return ed.caller.Obstacle(to, ed.revision.Catalog)
}

// ObstacleFor is Obstacle for another user, as far as the caller may know it.
func (ed View) ObstacleFor(user string, to catalog.Definition) access.Obstacle {
	return ed.caller.ObstacleFor(user, to, ed.revision.Catalog)
}
