package definitions

import (
	"slices"

	"rouse/shared/access"
	"rouse/shared/catalog"
)

// ReferringTo returns the definitions that name one, as far as the caller may view them.
func (ed View) ReferringTo(ref catalog.Ref) (refs []catalog.Ref) {
	for _, link := range ed.revision.LinksTo(ref) {
		if ed.Find(link.From) != nil {
			refs = append(refs, link.From)
		}
	}
	return slices.Compact(refs)
}

// IsPagedAndCannotAcknowledge reports whether a stage, a team or a schedule names a user whose roles
// let them acknowledge nothing.
func (ed View) IsPagedAndCannotAcknowledge(user string) bool {
	return isPagedAndCannotAcknowledge(ed.revision.Catalog, user)
}

func isPagedAndCannotAcknowledge(definitions *catalog.Catalog, user string) bool {
	pages := func(link catalog.Link) bool {
		return link.From.Kind == catalog.KindTeam || link.From.Kind == catalog.KindSchedule || link.Field == "address"
	}
	if !slices.ContainsFunc(definitions.LinksTo(access.User(user).Ref()), pages) {
		return false
	}
	as, err := access.Identify(access.User(user), definitions)
	return err == nil && as.NeedSomewhere(catalog.AlertAcknowledge) != nil
}

// muteWarnings names the users whom a change takes from being able to answer a page, or has paged
// though their roles do not let them. One with no role never signs in, and answers by the link in the page.
func muteWarnings(caller access.Caller, p access.Proposal) (warnings catalog.Problems) {
	for _, definition := range p.After.OfKind(catalog.KindUser) {
		user := definition.(*catalog.User)
		if len(user.Roles) > 0 && caller.MayView(user) && isPagedAndCannotAcknowledge(p.After, user.Name) && !isPagedAndCannotAcknowledge(p.Before, user.Name) {
			warnings = append(warnings, catalog.Problem{Ref: user.Ref(), Message: "is paged, but no role of theirs lets them acknowledge in the console; give them one such as operator"})
		}
	}
	return warnings
}
