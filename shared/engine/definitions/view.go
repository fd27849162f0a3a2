package definitions

import (
	"context"
	"slices"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
)

// An View is one revision of the catalog, as far as one caller may view it.
// An editor shows from it, and says in its Draft which one that was.
type View struct {
	revision *records.Revision
	caller   access.Caller
}

// View returns the revision in force.
func (svc *Service) View(ctx context.Context, caller access.Caller) (View, error) {
	current, err := svc.db.Begin(ctx).Catalog()
	return View{current, caller}, err
}

// Revision is its number.
func (ed View) Revision() int { return ed.revision.Number }

// Get returns a definition, or says why not.
func (ed View) Get(ref catalog.Ref) (catalog.Definition, error) {
	return ed.revision.DefinitionFor(ed.caller, ref.Kind.Privilege(catalog.VerbView), ref)
}

// Find returns a definition, or nil if it is missing or out of view.
func (ed View) Find(ref catalog.Ref) catalog.Definition {
	return viewable(ed.caller, ed.revision.Get(ref))
}

func viewable(caller access.Caller, definition catalog.Definition) catalog.Definition {
	if definition == nil || !caller.MayView(definition) {
		return nil
	}
	return definition
}

// OfKind returns the definitions of a kind, by name.
func (ed View) OfKind(kind catalog.Kind) []catalog.Definition {
	return ed.caller.Visible(kind, ed.revision.Catalog)
}

// Applications returns those that the definitions in view have, in order.
func (ed View) Applications() []string {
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
func (ed View) Holdings(of *catalog.Header) []access.Holding {
	return ed.caller.Holdings(of, ed.revision.Catalog)
}
