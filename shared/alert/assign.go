package alert

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/fault"
)

// An Assignment is what routing needs to know of an alert's assignments, besides the Assignee.
type Assignment struct {
	// Chain is the last team:NAME or stage to which it was assigned. It outlasts an assignment to a
	// person, whom it backs up.
	Chain string `json:"chain,omitzero"`
	// ChosenBy assigned it to that chain. It is empty if routing leads there anyway.
	ChosenBy string `json:"chosenBy,omitzero"`
	// Group is the id of the group that was assigned, if it was not the alert alone.
	Group string `json:"group,omitzero"`
	// Count tells one assignment from the next.
	Count int `json:"count"`
}

// AssignedUser is the name of the user to whom the alert is assigned, or "".
func (a *Alert) AssignedUser() string {
	if name, isUser := strings.CutPrefix(a.Assignee, catalog.UserAddress); isUser {
		return name
	}
	return ""
}

// Assign hands the alert to team:NAME, user:NAME or a stage, and reports whether it changed. The old
// chain stops and the new owner is paged, unless that is the user by, who acknowledges instead.
// A member leaves its group, and a group takes its members along.
func (a *Alert) Assign(to, by string, world World, now time.Time) (bool, error) {
	switch {
	case a.Group.LeftUnresolved:
		return false, fault.New(fault.Conflict, "group %s has ended, because its alerts were silenced or routed again; assign those", a.ID)
	case a.State == Resolved:
		return false, fault.New(fault.Conflict, "alert %s is already resolved", a.ID)
	}
	to, err := parseAssignee(to, by, world.Catalog)
	if err != nil {
		return false, err
	}
	first, toSelf := firstStageOf(to, world.Catalog), to == catalog.UserAddress+by
	if !toSelf && !a.canReachFrom(world.stage(first), world, now) {
		return false, fault.New(fault.Conflict, "%s would reach nobody now for an alert of severity %s, so alert %s was not assigned", to, a.Severity, a.ID)
	}
	done := toSelf && a.AcknowledgedBy == by || !toSelf && a.State == Open && a.Chain.Stage == first
	if done && a.Assignee == to && !a.Group.In {
		return false, nil
	}
	a.record(now, EntryAssigned, "Assigned to %s by %s", to, by)
	a.setAssignee(to, by, world.Catalog, now)
	if a.Group.Leads {
		// This has its members brought up to date, even if its state stays the same.
		a.Group.MemberState, a.Group.Closed = "", true
	}
	// A member pages for itself from here on. It is taken out of its group when it is saved.
	member := a.Group.In
	a.Group.In = false
	if toSelf {
		a.takeOn(by, world, now)
	} else {
		a.pageAssignee(by, world, now)
	}
	a.Group.In, a.placement = member, &Placement{}
	return true, nil
}

// InheritRecipients has those whom a member's group has paged hear what becomes of the member, once
// it is assigned out of the group. takes says who may.
func (a *Alert) InheritRecipients(group *Alert, takes func(Target) bool, now time.Time) {
	for _, paged := range group.Recipients {
		if !paged.wasAlerted() || a.recipient(paged.Address) != nil || !takes(paged.Target) {
			continue
		}
		if r := a.addRecipient(paged.Target, now); r != nil {
			r.Reached, r.Quiet, r.FirstMail = true, paged.Quiet, paged.FirstMail
		}
	}
}

// parseAssignee returns the standard spelling of one that exists.
func parseAssignee(written, by string, definitions *catalog.Catalog) (string, error) {
	written = strings.TrimSpace(written)
	ref, named := catalog.SplitAddress(written)
	prefix := map[catalog.Kind]string{catalog.KindUser: catalog.UserAddress, catalog.KindTeam: catalog.TeamAddress}[ref.Kind]
	if !named {
		ref = catalog.Ref{Kind: catalog.KindEscalation, Name: written}
	}
	if named && prefix == "" || catalog.CheckName(ref.Name) != nil {
		return "", fault.New(fault.Invalid, "cannot assign to %.150q; write team:NAME, user:NAME or the name of an AlertEscalation", written)
	}
	// The administrator has no definition, and can still take an alert.
	if definitions.Get(ref) != nil || ref == access.User(by).Ref() {
		return prefix + ref.Name, nil
	}
	hint := definitions.SuggestCase(ref)
	switch {
	case named:
	case definitions.Team(ref.Name) != nil:
		hint = "; did you mean " + catalog.TeamAddress + ref.Name + "?"
	case definitions.User(ref.Name) != nil:
		hint = "; did you mean " + catalog.UserAddress + ref.Name + "?"
	}
	return "", fault.New(fault.Invalid, "cannot assign to %s, which does not exist%s", ref, hint)
}

// AssigneeRef is the Team, the User or the stage that an assignee names.
func AssigneeRef(assignee string) catalog.Ref {
	if ref, named := catalog.SplitAddress(assignee); named {
		return ref
	}
	return catalog.Ref{Kind: catalog.KindEscalation, Name: assignee}
}

// firstStageOf returns the name of the stage that pages an assignee, or "" if they are gone or have none.
func firstStageOf(assignee string, definitions *catalog.Catalog) string {
	switch found := definitions.Get(AssigneeRef(assignee)).(type) {
	case nil:
		return ""
	case *catalog.Team:
		return found.FirstStage()
	}
	return assignee
}

// canReachFrom reports whether any stage of a chain would have someone to page, when its time came.
func (a *Alert) canReachFrom(stage *catalog.Escalation, world World, at time.Time) bool {
	for seen := map[string]bool{}; stage != nil && !seen[stage.Name]; {
		seen[stage.Name], at = true, stage.OpensAt(at)
		if targets, _ := a.Targets(stage, world, at); len(targets) > 0 {
			return true
		}
		if stage.OnlyWaits() {
			at = at.Add(stage.Wait())
		}
		next, _ := stage.Follow(a.Variables(at)) // One that fails ends the chain.
		stage = world.stage(next)
	}
	return false
}

func (a *Alert) setAssignee(to, by string, definitions *catalog.Catalog, now time.Time) {
	a.EnsureSource(definitions, now)
	a.Assignee, a.Assignment.Group = to, ""
	a.Assignment.Count++
	if a.Group.Leads {
		a.Assignment.Group = a.ID
	}
	if a.AssignedUser() != "" {
		return
	}
	a.Assignment.Chain, a.Assignment.ChosenBy = to, by
	if own := a.findOwnRoute(definitions, now).stage; own != nil && own.Name == firstStageOf(to, definitions) {
		a.Assignment.ChosenBy = ""
	}
	name, isTeam := strings.CutPrefix(to, catalog.TeamAddress)
	if !isTeam {
		return
	}
	was := a.Application
	a.takeTeam(definitions.Team(name), definitions.Source(a.Source))
	if a.AwaitsReply() && a.Application != was {
		// Otherwise the right to acknowledge here, and to reply elsewhere, would decide the process.
		a.Application = was
		a.record(now, EntryAssigned, "It keeps its application, because a process waits for its reply")
	}
}

// takeOn acknowledges the alert for the user who has assigned it to themselves. If that
// acknowledgement ends, they are paged first.
func (a *Alert) takeOn(user string, world World, now time.Time) {
	a.setStage(world.stage(catalog.UserAddress+user), world)
	repairing := a.IsBeingRepaired()
	if a.State == Acknowledged && a.AcknowledgedBy != user {
		a.State = Open
	}
	_, _ = a.Acknowledge(user, now) // It is not resolved.
	a.Repair.Watched = repairing
}

func (a *Alert) pageAssignee(by string, world World, now time.Time) {
	a.Inhibiting.Exempt = true
	if a.IsBeingRepaired() {
		a.Repair.Watched = false
		a.SkipRepair(by+" assigned it without waiting for the reaction", now)
	}
	// A silence that holds a reaction back ends by rules of its own, which then route the alert.
	if a.State == Silenced && a.Silencing.ResultTimeout > 0 {
		a.wakeSilenced(world, now)
		return
	}
	a.stop("assigned", now)
	a.Route(world, now)
}

// followAssignment gives a member its group's owner, and reports whether that is a change.
func (a *Alert) followAssignment(group *Alert, now time.Time) bool {
	if group.Assignment == a.Assignment {
		return false
	}
	a.copyOwner(group)
	a.Chain.Stage = group.Chain.Stage
	if a.State == Acknowledged && group.State == Acknowledged {
		a.AcknowledgedBy, a.AcknowledgedAt = group.AcknowledgedBy, group.AcknowledgedAt
	}
	a.record(now, EntryAssigned, "Assigned to %s, with its group", a.Assignee)
	return true
}

// assignedStages names the first stages of the assigned user and of the assigned chain, if they exist.
func (a *Alert) assignedStages(definitions *catalog.Catalog) (names []string) {
	if a.Assignee == "" {
		return nil
	}
	for _, assignee := range []string{a.Assignee, a.Assignment.Chain} {
		names = appendNew(names, firstStageOf(assignee, definitions))
	}
	return names
}

func appendNew(names []string, name string) []string {
	if name == "" || slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

// assignerMayRun keeps the choice of a chain from lending anyone the privileges of an actionSubject.
func (a *Alert) assignerMayRun(stage *catalog.Escalation, world World) bool {
	if a.Assignment.ChosenBy == "" || !stage.PostAlert.UsesSession() {
		return true
	}
	definitions := world.Catalog
	if definitions.Escalation(stage.Name) == nil {
		definitions = cmp.Or(world.Own, definitions)
	}
	assigner, _ := access.Identify(access.User(a.Assignment.ChosenBy), definitions) // One who is deleted has no roles.
	return assigner.MayTrigger(stage, definitions)
}

// isPersonalStage reports a stage that is named for its address, such as user:ann.
func isPersonalStage(name string) bool { return catalog.IsDirectStage(name) }

func (w World) personalStage(name string) *catalog.Escalation { return w.Catalog.Stage(name) }

// afterPersonalStage returns what backs up a person, or a team with no escalation: the chain that the
// alert was assigned to, or else that of its route, or else that of its source. A person with
// none of those, or a team that was paged by hand, is followed by the fallback address.
func (a *Alert) afterPersonalStage(stage *catalog.Escalation, world World, at time.Time) *catalog.Escalation {
	if stage.Name == world.Fallback {
		return nil
	}
	order, own := a.assignedStages(world.Catalog), a.findOwnRoute(world.Catalog, at)
	if own.stage != nil {
		order = appendNew(order, own.stage.Name)
	}
	if own.source != nil {
		if ofSource, _ := world.Catalog.StageOf(world.Catalog.OwnPath(own.source), a.Variables(at)); ofSource != nil {
			order = appendNew(order, ofSource.Name)
		}
	}
	if rest := order[slices.Index(order, stage.Name)+1:]; len(rest) > 0 {
		return world.stage(rest[0])
	}
	if strings.HasPrefix(stage.Name, catalog.UserAddress) || a.Type == catalog.SourceAdhoc && a.Source == "" {
		return world.stage(world.Fallback)
	}
	return nil
}
