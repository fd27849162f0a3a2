package chainpages

import (
	"cmp"
	"net/url"
	"slices"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
)

type securityPage struct {
	Subject *editing.Subject
	Verbs   []catalog.Verb
	Holders []roleHolder
	Roles   []roleRow
	// Users are those whose roles the caller may change, and Grantable the roles that would give them something.
	Users, Grantable    []string
	MayAddRole, Partial bool
	editing.Feedback
	asked url.Values
}

// A roleHolder is a user with one role that grants something.
type roleHolder struct {
	User string
	roleRow
	MayRevoke bool
	Obstacle  access.Obstacle
}

// Barred reports whether the user cannot use a verb that the role grants.
func (h roleHolder) Barred(verb catalog.Verb) bool { return barred(h.Obstacle, verb) }

func barred(obstacle access.Obstacle, verb catalog.Verb) bool {
	return obstacle != access.NoObstacle && (verb == catalog.VerbEdit || verb == catalog.VerbDelete)
}

type roleRow struct {
	access.Holding
	MayEdit bool
}

// Grants reports whether the role has the verb.
func (r roleRow) Grants(verb catalog.Verb) bool { return slices.Contains(r.Verbs, verb) }

// Asked returns what a refused change had in a field of one of the forms.
func (p securityPage) Asked(change, field string) string {
	if p.asked.Get("change") != change {
		return ""
	}
	return p.asked.Get(field)
}

// Ticked reports whether the form for a new role has the verb.
func (p securityPage) Ticked(verb catalog.Verb) bool {
	return verb == catalog.VerbView || p.asked.Get("change") == "create" && slices.Contains(p.asked["verb"], string(verb))
}

// showSecurity shows the tab, and why a change was refused if one was.
func showSecurity(req *web.Request, s *editing.Subject, refusal *web.Refusal) error {
	page := securityPage{
		Feedback: editing.Feedback{Refusal: refusal}, asked: req.HTTP.Form,
		Subject: s, Verbs: catalog.Verbs(), Partial: !req.Caller.SeesAllHolders(),
		MayAddRole: req.Caller.Has(catalog.KindRole.Privilege(catalog.VerbCreate), s.Application),
	}
	for _, user := range s.View.OfKind(catalog.KindUser) {
		if editing.MayDo(req, catalog.VerbEdit, user) {
			page.Users = append(page.Users, user.Head().Name)
		}
	}
	for _, holding := range s.View.Holdings(s.Header) {
		role := roleRow{holding, holding.Within && holding.Defined != nil && editing.MayDo(req, catalog.VerbEdit, holding.Defined)}
		page.Roles = append(page.Roles, role)
		if len(role.Verbs) == 0 {
			continue
		}
		if role.Within {
			page.Grantable = append(page.Grantable, role.Role)
		}
		for _, user := range role.Users {
			_, editable := slices.BinarySearch(page.Users, user)
			page.Holders = append(page.Holders, roleHolder{user, role, editable && role.Within, s.View.ObstacleFor(user, s.Definition)})
		}
	}
	slices.SortStableFunc(page.Holders, func(a, b roleHolder) int { return cmp.Compare(a.User, b.User) })
	// Defined roles are offered first, and admin last.
	slices.Reverse(page.Grantable)
	return req.ShowAs(page.Status(), s.Name+": security", "escalation-security", page)
}
