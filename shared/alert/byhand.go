package alert

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/fault"
	"rouse/shared/text"
)

// maxNamedUnable is how many people a warning names.
const maxNamedUnable = 5

// NewPage returns an alert with no source, by which a user pages team:NAME, user:NAME or a stage.
// It is as if they had raised it and assigned it, so it needs the privileges for both.
func NewPage(id string, content Content, to string, by access.Caller, world World, now time.Time) (*Alert, error) {
	if strings.TrimSpace(content.Summary) == "" {
		return nil, fault.New(fault.Invalid, "summary is empty; say in one line what is wrong")
	}
	// With no name of the caller's, the administrator, who cannot be paged, is not found.
	to, err := parseAssignee(withPrefix(strings.TrimSpace(to), world.Catalog), "", world.Catalog)
	if err != nil {
		return nil, fault.New(fault.Invalid, "%s", strings.Replace(err.Error(), "cannot assign to", "cannot page", 1))
	}
	content.Type = catalog.SourceAdhoc
	a := New(id, content, by.String(), now)
	a.record(now, EntryAssigned, "%s pages %s by hand", by, to)
	a.setAssignee(to, by.String(), world.Catalog, now)
	if a.Application, err = a.applicationOfPage(by, world, now); err != nil {
		return nil, err
	}
	if !a.canReachFrom(world.stage(firstStageOf(to, world.Catalog)), world, now) {
		return nil, fault.New(fault.Conflict, "%s would reach nobody now at severity %s, so no alert was raised", to, a.Severity)
	}
	a.Inhibiting.Exempt = true
	a.Route(world, now)
	return a, nil
}

// withPrefix takes the bare name of a person or a team, unless something else has it too.
func withPrefix(name string, definitions *catalog.Catalog) string {
	isUser, isTeam := definitions.User(name) != nil, definitions.Team(name) != nil
	switch {
	case definitions.Escalation(name) != nil || isUser == isTeam:
		return name
	case isUser:
		return catalog.UserAddress + name
	}
	return catalog.TeamAddress + name
}

// isPageByHand reports an alert that NewPage made.
func (a *Alert) isPageByHand() bool {
	return a.Type == catalog.SourceAdhoc && a.Source == "" && a.Assignee != ""
}

// applicationOfPage chooses among the applications in which the caller may raise and assign
// alerts: that of whom they page if it can, and one where those paged can answer.
func (a *Alert) applicationOfPage(by access.Caller, world World, now time.Time) (string, error) {
	people := a.assignedPeople(world, now)
	choices := []string{world.Catalog.Get(AssigneeRef(a.Assignee)).Head().Application}
	for _, person := range people {
		choices = append(choices, person.Applications(catalog.AlertAcknowledge)...)
	}
	choices = slices.DeleteFunc(append(choices, by.Applications(catalog.AlertRaise)...), func(application string) bool {
		return !by.Has(catalog.AlertRaise, application) || !by.Has(catalog.AlertAcknowledge, application)
	})
	if len(choices) == 0 {
		return "", fault.New(fault.Forbidden, "%s lacks the privileges %s and %s in one application, which paging someone needs", by.Subject, catalog.AlertRaise, catalog.AlertAcknowledge)
	}
	for _, application := range choices {
		if len(lacking(people, catalog.AlertView, application)) == 0 {
			return application, nil
		}
	}
	return choices[0], nil
}

// assignedPeople returns the users whom the assignee's first stage pages now.
func (a *Alert) assignedPeople(world World, now time.Time) (people []access.Caller) {
	stage := world.stage(firstStageOf(a.Assignee, world.Catalog))
	if stage == nil {
		return nil
	}
	targets, _ := a.Targets(stage, world, stage.OpensAt(now))
	var names []string
	for _, target := range targets {
		names = appendNew(names, target.User)
	}
	for _, name := range names {
		if person, err := access.Identify(access.User(name), world.Catalog); err == nil {
			people = append(people, person)
		}
	}
	return people
}

func lacking(people []access.Caller, privilege catalog.Privilege, application string) (names []string) {
	for _, person := range people {
		if !person.Has(privilege, application) {
			names = append(names, person.Name)
		}
	}
	return names
}

// AssigneeWarning names those whom an assignment pages and who may not view the alert, or else
// may not acknowledge it. It is empty if there are none.
func (a *Alert) AssigneeWarning(world World, now time.Time) string {
	if a.Assignee == "" {
		return ""
	}
	people := a.assignedPeople(world, now)
	names, verb := lacking(people, catalog.AlertView, a.Application), "view"
	if len(names) == 0 {
		names, verb = lacking(people, catalog.AlertAcknowledge, a.Application), "acknowledge"
	}
	if len(names) == 0 {
		return ""
	}
	who := strings.Join(names[:min(len(names), maxNamedUnable)], ", ")
	if more := len(names) - maxNamedUnable; more > 0 {
		who += " and " + text.Count(more, "other")
	}
	return fmt.Sprintf("the roles of %s do not let them %s this alert, so they can answer only by the link in its page", who, verb)
}
