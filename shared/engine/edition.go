package engine

import (
	"context"
	"slices"

	"rouse/shared/access"
	"rouse/shared/catalog"
)

// An Edition is one revision of the catalog, as far as one caller may view it.
// An editor shows from it, and says in its Draft which one that was.
type Edition struct {
	revision *revision
	caller   access.Caller
}

// Edition returns the revision in force.
func (e *Engine) Edition(ctx context.Context, caller access.Caller) (Edition, error) {
	current, err := e.begin(ctx).catalog()
	return Edition{current, caller}, err
}

// Revision is its number.
func (ed Edition) Revision() int { return ed.revision.number }

// Get returns a definition, or says why not.
func (ed Edition) Get(ref catalog.Ref) (catalog.Definition, error) {
	return ed.revision.definitionFor(ed.caller, ref.Kind.Privilege(catalog.VerbView), ref)
}

// Find returns a definition, or nil if it is missing or out of view.
func (ed Edition) Find(ref catalog.Ref) catalog.Definition {
	return viewable(ed.caller, ed.revision.Get(ref))
}

func viewable(caller access.Caller, definition catalog.Definition) catalog.Definition {
	if definition == nil || !caller.MayView(definition) {
		return nil
	}
	return definition
}

// OfKind returns the definitions of a kind, by name.
func (ed Edition) OfKind(kind catalog.Kind) []catalog.Definition {
	return ed.caller.Visible(kind, ed.revision.Catalog)
}

// Applications returns those that the definitions in view have, in order.
func (ed Edition) Applications() []string {
	var applications []string
	for _, kind := range catalog.Kinds() {
		for _, definition := range ed.OfKind(kind) {
			if application := definition.Head().Application; application != access.Everywhere {
				applications = append(applications, application)
			}
		}
	}
	slices.Sort(applications)
	return slices.Compact(applications)
}

// Holdings returns the roles in view that cover a definition's application, and who has them.
func (ed Edition) Holdings(of *catalog.Header) []access.Holding {
	return ed.caller.Holdings(of, ed.revision.Catalog)
}
