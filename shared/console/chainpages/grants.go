package chainpages

import (
	"fmt"
	"net/url"
	"slices"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
	"rouse/shared/fault"
)

// A grantChange is a change of Roles and Users that the Security view asks for.
type grantChange struct {
	Question string
	draft    definitions.Draft
}

func askedGrant(req *web.Request, s *editing.Subject, basis definitions.Basis) (grantChange, error) {
	user, role := req.Field("user"), req.Field("role")
	var privileges []catalog.Privilege
	for _, verb := range req.Fields("verb") {
		privileges = append(privileges, s.Kind.Privilege(catalog.Verb(verb)))
	}
	// The console changes only what it can show, so the others are of no use without View.
	if view := s.Kind.Privilege(catalog.VerbView); len(privileges) > 0 && !slices.Contains(privileges, view) {
		privileges = slices.Insert(privileges, 0, view)
	}
	switch req.Field("change") {
	case "give":
		changed, err := withRole(s.View, user, role, true)
		return grantChange{fmt.Sprintf("Give %s the role %s?", user, role), editing.DraftOf(basis, s.View, changed)}, err
	case "take":
		changed, err := withRole(s.View, user, role, false)
		return grantChange{fmt.Sprintf("Take the role %s from %s?", role, user), editing.DraftOf(basis, s.View, changed)}, err
	case "edit":
		changed, err := withPrivileges(s, role, privileges)
		return grantChange{fmt.Sprintf("Change the role %s?", role), editing.DraftOf(basis, s.View, changed)}, err
	case "create":
		if len(privileges) == 0 {
			return grantChange{}, fault.New(fault.Invalid, "tick at least one privilege for the new role")
		}
		changed, err := withRole(s.View, user, role, true)
		draft := editing.DraftOf(basis, s.View, changed)
		draft.Files = append(draft.Files, catalog.File{Name: "role", Content: catalog.YAML(newRoleFor(s, role, privileges))})
		return grantChange{fmt.Sprintf("Create the role %s, and give it to %s?", role, user), draft}, err
	}
	return grantChange{}, fault.New(fault.Invalid, "choose a change in the Security view")
}

func withRole(view definitions.View, name, role string, has bool) (*catalog.User, error) {
	definition, err := view.Get(access.User(name).Ref())
	if err != nil {
		return new(catalog.User), err
	}
	user := *definition.(*catalog.User)
	switch {
	case !has:
		user.Roles = slices.DeleteFunc(slices.Clone(user.Roles), func(held string) bool { return held == role })
	case !slices.Contains(user.Roles, role):
		user.Roles = append(slices.Clone(user.Roles), role)
	}
	return &user, nil
}

// withPrivileges returns a role with just these of the privileges on the subject's kind.
func withPrivileges(s *editing.Subject, name string, privileges []catalog.Privilege) (*catalog.Role, error) {
	definition, err := s.View.Get(catalog.Ref{Kind: catalog.KindRole, Name: name})
	if err != nil {
		return new(catalog.Role), err
	}
	role := *definition.(*catalog.Role)
	// Reading it back drops those that it then has twice.
	role.Privileges = slices.Concat(role.Privileges, privileges)
	for _, verb := range catalog.Verbs() {
		if privilege := s.Kind.Privilege(verb); !slices.Contains(privileges, privilege) {
			role.Privileges = slices.DeleteFunc(role.Privileges, func(held catalog.Privilege) bool { return held == privilege })
		}
	}
	return &role, nil
}

// newRoleFor returns the narrowest role that reaches the subject.
func newRoleFor(s *editing.Subject, name string, privileges []catalog.Privilege) *catalog.Role {
	role := &catalog.Role{Header: catalog.Header{Kind: catalog.KindRole, Name: name, Application: s.Application}, Privileges: privileges}
	if s.Application != access.Everywhere {
		role.Applications = []string{s.Application}
	}
	return role
}

type grantPage struct {
	Subject *editing.Subject
	editing.Feedback
	Question string
	// Asked repeats the change in the form that confirms it.
	Asked   url.Values
	Reaches []access.Reach
	Changes []editing.Diff
	Partial bool
}

// Usable returns what a user can really do to the subject afterwards.
func (grantPage) Usable(reach access.Reach) []catalog.Verb {
	return slices.DeleteFunc(slices.Clone(reach.Keeps), func(verb catalog.Verb) bool { return barred(reach.Obstacle, verb) })
}

func offerGrant(req *web.Request, s *editing.Subject, fb editing.Feedback) error {
	change, err := askedGrant(req, s, definitions.Basis{Revision: s.Revision()})
	if err != nil {
		return showSecurity(req, s, req.Explain(err))
	}
	revised, reaches, err := req.Engine.Definitions.Reach(req.Ctx, req.Caller, change.draft, s.Header)
	if err != nil {
		return showSecurity(req, s, req.Explain(err))
	}
	page := grantPage{
		Subject: s, Feedback: fb, Question: change.Question, Reaches: reaches, Changes: editing.Diffs(revised.Changes), Partial: !req.Caller.SeesAllHolders(),
		Asked: url.Values{"change": req.Fields("change"), "user": req.Fields("user"), "role": req.Fields("role"), "verb": req.Fields("verb")},
	}
	page.Warnings = revised.Warnings
	return req.ShowAs(page.Status(), change.Question, "escalation-grant", page)
}

func grant(req *web.Request, s *editing.Subject) error {
	basis, err := editing.BasisOf(req)
	if err != nil {
		return err
	}
	change, err := askedGrant(req, s, basis)
	if err != nil {
		return showSecurity(req, s, req.Explain(err))
	}
	// The preview also depended on the role that is given, so an edit to it is a conflict.
	if role := (catalog.Ref{Kind: catalog.KindRole, Name: req.Field("role")}); s.View.Find(role) != nil {
		change.draft.Read = []catalog.Ref{role}
	}
	revised, err := req.Engine.Definitions.SaveDraft(req.Ctx, req.Caller, change.draft)
	if err != nil {
		return offerGrant(req, s, editing.FeedbackOf(req, err))
	}
	return editing.ReportSaved(req, s.Home+"/security", revised)
}
