package definitions

import (
	"context"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
)

// Get returns one definition.
func (svc *Service) Get(ctx context.Context, caller access.Caller, ref catalog.Ref) (catalog.Definition, error) {
	return svc.db.Begin(ctx).DefinitionFor(caller, ref.Kind.Privilege(catalog.VerbView), ref)
}

// List lists the definitions of a kind, by name.
func (svc *Service) List(ctx context.Context, caller access.Caller, kind catalog.Kind, paging records.Paging) (records.Page[catalog.Definition], error) {
	return svc.db.Begin(ctx).ListDefinitions(caller, kind, paging)
}
