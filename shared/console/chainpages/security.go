package chainpages

import (
	"cmp"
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
}

// A roleHolder is a user with one role that grants something.
type roleHolder struct {
	User string
	roleRow
	MayRevoke bool
}

type roleRow struct {
	access.Holding
	MayEdit bool
}

// Grants reports whether the role has the verb.
func (r roleRow) Grants(verb catalog.Verb) bool { return slices.Contains(r.Verbs, verb) }

func showSecurity(req *web.Request, s *editing.Subject) error {
	page := securityPage{
		Subject: s, Verbs: catalog.Verbs(), Partial: seesOnlySomeHolders(req),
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
			page.Holders = append(page.Holders, roleHolder{user, role, editable && role.Within})
		}
	}
	slices.SortStableFunc(page.Holders, func(a, b roleHolder) int { return cmp.Compare(a.User, b.User) })
	// Defined roles are offered first, and admin last.
	slices.Reverse(page.Grantable)
	return req.Show(s.Name+": security", "escalation-security", page)
}

func seesOnlySomeHolders(req *web.Request) bool {
	return !req.Caller.Has(catalog.KindUser.Privilege(catalog.VerbView), access.Everywhere) ||
		!req.Caller.Has(catalog.KindRole.Privilege(catalog.VerbView), access.Everywhere)
}
