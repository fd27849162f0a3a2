package access

import (
	"reflect"
	"slices"

	"rouse/shared/catalog"
)

// A Proposal is a change to the catalog that someone asks for.
type Proposal struct {
	Before, After *catalog.Catalog
	// Changes is the difference between the two.
	Changes []catalog.Change
	// Named holds the definitions that the caller spelt out, changed or not.
	Named  map[catalog.Ref]bool
	DryRun bool
}

// A review gathers what a caller lacks for a proposal.
type review struct {
	Proposal
	caller        Caller
	before, after *side
	routes        *routes
	captureWork   int
	// usersByAddress holds those from before the change by lower-case email, once it is needed.
	usersByAddress map[string][]*catalog.User
}

// Review refuses a proposal that needs a privilege which the caller lacks, or that
// would give them one. The refusal names each.
func (c Caller) Review(p Proposal) error {
	if c.hasEveryPrivilege() {
		return nil
	}
	r := &review{Proposal: p, caller: c, before: newSide(c, p.Before, nil), after: newSide(c, p.After, p.Named)}
	hidden := r.hidden()
	refusal, unchanged := &refusal{caller: c}, len(hidden)
	hiddenRefused := false
	for _, change := range p.Changes {
		if hidden[change.Ref] {
			unchanged--
			hiddenRefused = hiddenRefused || len(r.check(change)) > 0
		} else {
			refusal.add(r.title(change), r.check(change))
		}
	}
	// The refusal must read the same whether or not a hidden definition changed. Otherwise
	// it would confirm a guess at what that definition holds.
	if hiddenRefused || unchanged > 0 || !refusal.empty() {
		for _, ref := range sortedRefs(hidden) {
			refusal.add(ref.String(), r.checkHidden(ref))
		}
	}
	return refusal.err()
}

// hidden returns the definitions that the caller restates or replaces, and may not view.
func (r *review) hidden() map[catalog.Ref]bool {
	hidden := map[catalog.Ref]bool{}
	for ref := range r.Named {
		if old := r.Before.Get(ref); old != nil && r.After.Get(ref) != nil && !r.caller.MayView(old) {
			hidden[ref] = true
		}
	}
	return hidden
}

func (r *review) checkHidden(ref catalog.Ref) []missingPrivileges {
	old, next := r.Before.Get(ref), r.After.Get(ref)
	if r.DryRun {
		return r.before.needVerb(old, catalog.VerbView)
	}
	lacks := r.before.need(old, "", ref.Kind.Privilege(catalog.VerbView), ref.Kind.Privilege(catalog.VerbEdit))
	return append(lacks, r.indirectNeeds(catalog.Change{Action: catalog.Update, Ref: ref, After: next})...)
}

// title names a changed definition, unless that would show it.
func (r *review) title(change catalog.Change) string {
	if r.caller.Knows(r.Proposal, change) {
		return change.Ref.String()
	}
	return hiddenOne(change.Ref.Kind)
}

// Knows reports whether the caller may be told which definition a change is to.
func (c Caller) Knows(p Proposal, change catalog.Change) bool {
	return p.Named[change.Ref] || change.Before != nil && c.MayView(change.Before) || change.After != nil && c.MayView(change.After)
}

func (r *review) check(change catalog.Change) []missingPrivileges {
	if r.DryRun {
		return append(r.before.needVerb(change.Before, catalog.VerbView), r.after.needVerb(change.After, catalog.VerbView)...)
	}
	verb := verbOf(change)
	return slices.Concat(r.before.needVerb(change.Before, verb), r.after.needVerb(change.After, verb), r.indirectNeeds(change))
}

func verbOf(change catalog.Change) catalog.Verb {
	switch change.Action {
	case catalog.Create:
		return catalog.VerbCreate
	case catalog.Delete:
		return catalog.VerbDelete
	}
	return catalog.VerbEdit
}

// indirectNeeds returns what the caller lacks for the indirect effects of a change. A
// rule against a new kind of privilege escalation belongs in this list.
func (r *review) indirectNeeds(change catalog.Change) []missingPrivileges {
	return slices.Concat(
		r.before.grantedBy(change.Before), r.after.grantedBy(change.After),
		r.move(change), r.engineWide(change), r.scripts(change), r.secrets(change), r.routing(change), r.capture(change),
		r.gates(change), r.redirection(change), r.naming(change), r.providers(change), r.silencing(change), r.emptyTurns(change),
		r.raisingOnTeams(change), r.handingOver(change), r.teamChange(change), r.contacts(change), r.sharedSteps(change),
		r.connections(change), r.remapping(change),
	)
}

// These are the nouns of privileges over things that inherit a definition's application.
const (
	alerts    = "Alert"
	checks    = "Check"
	processes = "Process"
	sessions  = "Session"
	tokens    = "Token"
)

var dependents = map[catalog.Kind][]string{
	catalog.KindSource:  {alerts, tokens},
	catalog.KindServer:  {alerts, checks, sessions, tokens},
	catalog.KindProcess: {alerts, processes, sessions},
	catalog.KindUser:    {sessions, tokens},
	catalog.KindTeam:    {alerts},
}

func (r *review) move(change catalog.Change) []missingPrivileges {
	if change.Before == nil || change.After == nil {
		return nil
	}
	from, to := change.Before.Head().Application, change.After.Head().Application
	if from == to {
		return nil
	}
	over := privilegesOver(append([]string{string(change.Ref.Kind)}, dependents[change.Ref.Kind]...)...)
	return r.before.need(change.Before, "the move would give you that over it", r.caller.gains(from, to, over...)...)
}

// engineWide keeps the Settings, which hold for all applications, from being claimed by one.
func (r *review) engineWide(change catalog.Change) []missingPrivileges {
	if change.Ref.Kind != catalog.KindSettings {
		return nil
	}
	return r.after.needEverywhere("", catalog.KindSettings.Privilege(verbOf(change)))
}

// onlyDescriptionChanged is true of an edit to nothing but the description.
func onlyDescriptionChanged(change catalog.Change) bool {
	if change.Before == nil || change.After == nil || change.Before.Head().Description == change.After.Head().Description {
		return false
	}
	copied := reflect.New(reflect.TypeOf(change.After).Elem())
	copied.Elem().Set(reflect.ValueOf(change.After).Elem())
	redescribed := copied.Interface().(catalog.Definition)
	redescribed.Head().Description = change.Before.Head().Description
	return catalog.YAML(redescribed) == catalog.YAML(change.Before)
}
