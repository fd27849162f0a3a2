package records

import (
	"slices"
	"strings"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/catalog/spelling"
	"rouse/shared/fault"
)

// DefinitionFor returns a definition to a caller with the privilege in its
// application.
func (t *Tx) DefinitionFor(caller access.Caller, privilege catalog.Privilege, ref catalog.Ref) (catalog.Definition, error) {
	current, err := t.Catalog()
	if err != nil {
		return nil, err
	}
	return current.DefinitionFor(caller, privilege, ref)
}

// DefinitionFor is that of a Tx, in this revision.
func (r *Revision) DefinitionFor(caller access.Caller, privilege catalog.Privilege, ref catalog.Ref) (catalog.Definition, error) {
	if err := caller.NeedSomewhere(privilege); err != nil {
		return nil, err
	}
	definition := r.Get(ref)
	if definition == nil {
		return nil, r.Missing(caller, ref)
	}
	if err := caller.NeedOn(privilege, definition); err != nil {
		return nil, err
	}
	return definition, nil
}

// ListDefinitions returns a page of those of a kind that the caller may view, by name.
func (t *Tx) ListDefinitions(caller access.Caller, kind catalog.Kind, paging Paging) (Page[catalog.Definition], error) {
	if err := caller.NeedSomewhere(kind.Privilege(catalog.VerbView)); err != nil {
		return Page[catalog.Definition]{}, err
	}
	current, err := t.Catalog()
	if err != nil {
		return Page[catalog.Definition]{}, err
	}
	all := caller.Visible(kind, current.Catalog)
	start, found := slices.BinarySearchFunc(all, paging.After, func(d catalog.Definition, name string) int {
		return strings.Compare(d.Head().Name, name)
	})
	if found {
		start++
	}
	page := Page[catalog.Definition]{Items: all[start:]}
	if len(page.Items) > paging.Limit {
		page.Items = page.Items[:paging.Limit]
		page.Next = page.Items[paging.Limit-1].Head().Name
	}
	return page, nil
}

// Missing suggests only a name that the caller may view.
func (r *Revision) Missing(caller access.Caller, ref catalog.Ref) error {
	if err := catalog.CheckName(ref.Name); err != nil {
		return fault.New(fault.NotFound, "there is no such %s: %v", ref.Kind, err)
	}
	var names []string
	for _, definition := range caller.Visible(ref.Kind, r.Catalog) {
		names = append(names, definition.Head().Name)
	}
	return fault.New(fault.NotFound, "%s does not exist%s", ref, spelling.Hint(ref.Name, names))
}
