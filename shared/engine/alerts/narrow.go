package alerts

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/alertquery"
	"rouse/shared/catalog"
	"rouse/shared/engine/alertindex"
	"rouse/shared/fault"
)

// Owners picks alerts by whose they are.
type Owners struct {
	// Team and Source are names, in any letter case.
	Team, Source string
	// Mine picks those that are assigned to the caller, were acknowledged by them, paged them,
	// or belong to one of their teams.
	Mine bool
}

// Narrow is OwnedBy with a search as it was typed, in the form of alertquery.Parse. A search lists
// members in place of their groups, since a group has the words of only one of them.
func (svc *Service) Narrow(ctx context.Context, caller access.Caller, filter alertindex.Filter, owners Owners, typed string) (alertindex.Filter, error) {
	if err := mayList(caller); err != nil {
		return filter, err
	}
	if !filter.Until.IsZero() && !filter.Since.Before(filter.Until) {
		return filter, fault.New(fault.Invalid, "the period ends before it begins")
	}
	query, err := alertquery.Parse(typed)
	if err != nil {
		return filter, err
	}
	if !query.IsZero() {
		if filter.Grouping == alertindex.Groups {
			filter.Grouping = alertindex.Members
		}
		filter.Viewer = &caller
		filter.Labels, filter.Words = query.CutLabels(filter.Labels)
		if filter, err = filter.WithID(ctx, svc.db); err != nil {
			return filter, err
		}
	}
	return svc.OwnedBy(ctx, caller, filter, owners)
}

// OwnedBy returns the filter for List or Count, narrowed to the alerts of some owners.
func (svc *Service) OwnedBy(ctx context.Context, caller access.Caller, filter alertindex.Filter, owners Owners) (alertindex.Filter, error) {
	if err := mayList(caller); err != nil || owners == (Owners{}) {
		return filter, err
	}
	current, err := svc.db.Begin(ctx).Catalog()
	if err != nil {
		return filter, err
	}
	if filter.Team, err = svc.named(ctx, caller, current.Catalog, catalog.KindTeam, cmp.Or(owners.Team, filter.Team)); err != nil {
		return filter, err
	}
	if filter.Source, err = svc.named(ctx, caller, current.Catalog, catalog.KindSource, cmp.Or(owners.Source, filter.Source)); err != nil {
		return filter, err
	}
	if !owners.Mine {
		return filter, nil
	}
	if caller.Kind != catalog.KindUser {
		return filter, fault.New(fault.Invalid, "mine is for the token of a user; that of %s lists only its own alerts anyway", caller.Subject)
	}
	email := ""
	if user := current.User(caller.Name); user != nil {
		email = user.Email
	}
	filter.Mine, err = alertindex.NewPerson(ctx, svc.db, filter, caller.Name, email, teamsOf(current.Catalog, caller.Name))
	return filter, err
}

func teamsOf(definitions *catalog.Catalog, user string) (teams []string) {
	for _, definition := range definitions.OfKind(catalog.KindTeam) {
		if team := definitions.Team(definition.Head().Name); slices.Contains(team.Members, user) {
			teams = append(teams, team.Name)
		}
	}
	return teams
}

// named refuses the mistyped name of a team or a source, which would look like one with no
// trouble. One that has been deleted is known by its alerts.
func (svc *Service) named(ctx context.Context, caller access.Caller, definitions *catalog.Catalog, kind catalog.Kind, typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	typed, alike := strings.TrimSpace(typed), ""
	for _, definition := range definitions.OfKind(kind) {
		if name := definition.Head().Name; name == typed || alike == "" && strings.EqualFold(name, typed) {
			alike = name
		}
	}
	if alike != "" {
		return alike, nil
	}
	unknown := fault.New(fault.Invalid, "there is no %s %.128q; rouse get %s lists them", kind, typed, kind)
	if typed == "" || caller.Kind != catalog.KindUser {
		return "", unknown
	}
	found := false
	itsAlerts := alertindex.Filter{States: alert.States(), Viewer: &caller, Criteria: alertindex.Criteria{Team: typed}}
	if kind == catalog.KindSource {
		itsAlerts.Criteria = alertindex.Criteria{Source: typed}
	}
	_, err := alertindex.Visit(ctx, svc.db, itsAlerts, alertindex.Newest, func(alertindex.Entry) bool {
		found = true
		return false
	})
	if err == nil && !found {
		err = unknown
	}
	return typed, err
}
