package console

import (
	"fmt"
	"net/url"
	"slices"

	"rouse/shared/engine/definitions"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/fault"
)

// A regrant is a change of Roles and Users that the Security view asks for.
type regrant struct {
	Question string
	draft    definitions.Draft
}

func (v *visit) regrant(s *subject, basis definitions.Basis) (regrant, error) {
	user, role := v.field("user"), v.field("role")
	var privileges []catalog.Privilege
	for _, verb := range v.fields("verb") {
		privileges = append(privileges, s.Kind.Privilege(catalog.Verb(verb)))
	}
	switch v.field("change") {
	case "give":
		changed, err := withRole(s.edition, user, role, true)
		return regrant{fmt.Sprintf("Give %s the role %s?", user, role), draftOf(basis, s.edition, changed)}, err
	case "take":
		changed, err := withRole(s.edition, user, role, false)
		return regrant{fmt.Sprintf("Take the role %s from %s?", role, user), draftOf(basis, s.edition, changed)}, err
	case "edit":
		changed, err := withPrivileges(s, role, privileges)
		return regrant{fmt.Sprintf("Change the role %s?", role), draftOf(basis, s.edition, changed)}, err
	case "create":
		if len(privileges) == 0 {
			return regrant{}, fault.New(fault.Invalid, "tick at least one privilege for the new role")
		}
		changed, err := withRole(s.edition, user, role, true)
		draft := draftOf(basis, s.edition, changed)
		draft.Files = append(draft.Files, catalog.File{Name: "role", Content: catalog.YAML(newRoleFor(s, role, privileges))})
		return regrant{fmt.Sprintf("Create the role %s, and give it to %s?", role, user), draft}, err
	}
	return regrant{}, fault.New(fault.Invalid, "choose a change in the Security view")
}

func withRole(edition definitions.View, name, role string, has bool) (*catalog.User, error) {
	definition, err := edition.Get(access.User(name).Ref())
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
func withPrivileges(s *subject, name string, privileges []catalog.Privilege) (*catalog.Role, error) {
	definition, err := s.edition.Get(catalog.Ref{Kind: catalog.KindRole, Name: name})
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
func newRoleFor(s *subject, name string, privileges []catalog.Privilege) *catalog.Role {
	role := &catalog.Role{Header: catalog.Header{Kind: catalog.KindRole, Name: name, Application: s.Application}, Privileges: privileges}
	if s.Application != access.Everywhere {
		role.Applications = []string{s.Application}
	}
	return role
}

type grantPage struct {
	Subject *subject
	setback
	Question string
	// Asked repeats the change in the form that confirms it.
	Asked   url.Values
	Reaches []access.Reach
	Changes []difference
	Partial bool
}

func (c *console) offerGrant(v *visit, s *subject, met setback) error {
	change, err := v.regrant(s, definitions.Basis{Revision: s.Revision()})
	if err != nil {
		return v.failed(s.Home+"/security", err)
	}
	revised, reaches, err := c.engine.Definitions.Reach(v.ctx, v.caller, change.draft, s.Header)
	if err != nil {
		return v.failed(s.Home+"/security", err)
	}
	page := grantPage{
		Subject: s, setback: met, Question: change.Question, Reaches: reaches, Changes: differences(revised.Changes), Partial: v.seesOnlySomeHolders(),
		Asked: url.Values{"change": v.fields("change"), "user": v.fields("user"), "role": v.fields("role"), "verb": v.fields("verb")},
	}
	page.Warnings = revised.Warnings
	return v.showAs(page.status(), change.Question, "escalation-grant", page)
}

func (c *console) grant(v *visit, s *subject) error {
	basis, err := v.basis()
	if err != nil {
		return err
	}
	change, err := v.regrant(s, basis)
	if err != nil {
		return v.failed(s.Home+"/security", err)
	}
	// What the change was shown to reach depends on the role that is given, too.
	if role := (catalog.Ref{Kind: catalog.KindRole, Name: v.field("role")}); s.edition.Find(role) != nil {
		change.draft.Read = []catalog.Ref{role}
	}
	revised, err := c.engine.Definitions.SaveDraft(v.ctx, v.caller, change.draft)
	if err != nil {
		return c.offerGrant(v, s, v.setback(err))
	}
	return v.saved(s.Home+"/security", revised)
}
