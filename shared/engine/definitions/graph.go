package definitions

import (
	"context"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/diagram"
	"rouse/shared/engine/records"
)

// Related returns the links between a definition and the others that the caller may view.
func (svc *Service) Related(ctx context.Context, caller access.Caller, ref catalog.Ref) (diagram.Related, error) {
	view, err := viewAround(svc.db.Begin(ctx), caller, ref)
	if err != nil {
		return diagram.Related{}, err
	}
	return view.Related(ref), nil
}

// Diagram returns the drawing of a definition, with what the caller may view around it.
func (svc *Service) Diagram(ctx context.Context, caller access.Caller, ref catalog.Ref) (*diagram.Graph, error) {
	view, err := viewAround(svc.db.Begin(ctx), caller, ref)
	if err != nil {
		return nil, err
	}
	return view.Draw(ref), nil
}

// viewAround returns the catalog as a caller sees it, unless ref is out of view.
func viewAround(t *records.Tx, caller access.Caller, ref catalog.Ref) (diagram.View, error) {
	if _, err := t.DefinitionFor(caller, ref.Kind.Privilege(catalog.VerbView), ref); err != nil {
		return diagram.View{}, err
	}
	current, err := t.Catalog()
	if err != nil {
		return diagram.View{}, err
	}
	return diagram.View{Catalog: current.Catalog, MayView: func(h *catalog.Header) bool {
		return caller.Has(h.Kind.Privilege(catalog.VerbView), h.Application)
	}}, nil
}
