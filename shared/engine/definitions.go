package engine

import (
	"context"
	"slices"
	"strings"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/catalog/spelling"
	"rouse/shared/fault"
)

// Definition returns one definition.
func (e *Engine) Definition(ctx context.Context, caller access.Caller, ref catalog.Ref) (catalog.Definition, error) {
	return e.begin(ctx).definitionFor(caller, ref.Kind.Privilege(catalog.VerbView), ref)
}

// definitionFor returns a definition to a caller with the privilege in its
// application.
func (t *tx) definitionFor(caller access.Caller, privilege catalog.Privilege, ref catalog.Ref) (catalog.Definition, error) {
	current, err := t.catalog()
	if err != nil {
		return nil, err
	}
	return current.definitionFor(caller, privilege, ref)
}

// definitionFor is that of a tx, in this revision.
func (r *revision) definitionFor(caller access.Caller, privilege catalog.Privilege, ref catalog.Ref) (catalog.Definition, error) {
	if err := caller.NeedSomewhere(privilege); err != nil {
		return nil, err
	}
	definition := r.Get(ref)
	if definition == nil {
		return nil, r.missing(caller, ref)
	}
	if err := caller.NeedOn(privilege, definition); err != nil {
		return nil, err
	}
	return definition, nil
}

// Definitions lists the definitions of a kind, by name.
func (e *Engine) Definitions(ctx context.Context, caller access.Caller, kind catalog.Kind, paging Paging) (Page[catalog.Definition], error) {
	return e.begin(ctx).listDefinitions(caller, kind, paging)
}

// listDefinitions returns a page of those of a kind that the caller may view, by name.
func (t *tx) listDefinitions(caller access.Caller, kind catalog.Kind, paging Paging) (Page[catalog.Definition], error) {
	if err := caller.NeedSomewhere(kind.Privilege(catalog.VerbView)); err != nil {
		return Page[catalog.Definition]{}, err
	}
	current, err := t.catalog()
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

// missing suggests only a name that the caller may view.
func (r *revision) missing(caller access.Caller, ref catalog.Ref) error {
	if err := catalog.CheckName(ref.Name); err != nil {
		return fault.New(fault.NotFound, "there is no such %s: %v", ref.Kind, err)
	}
	var names []string
	for _, definition := range caller.Visible(ref.Kind, r.Catalog) {
		names = append(names, definition.Head().Name)
	}
	return fault.New(fault.NotFound, "%s does not exist%s", ref, spelling.Hint(ref.Name, names))
}
