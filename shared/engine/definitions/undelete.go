package definitions

import (
	"context"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
)

const (
	auditUndelete catalog.Privilege = "Catalog.Undelete"

	// revisionsSearched bounds the search for a deleted definition, since each is a whole catalog.
	revisionsSearched = 50
)

// An Undeletion asks for one deleted definition back.
type Undeletion struct {
	Ref catalog.Ref
	// From is a revision that has it. For 0, the latest ones are searched.
	From int
	// Preview is as in a Basis.
	DryRun, Preview bool
}

// Undelete brings back one definition, with what a rollback would bring back of it, and changes no other.
func (svc *Service) Undelete(ctx context.Context, caller access.Caller, u Undeletion) (Revised, error) {
	if err := caller.NeedSomewhere(u.Ref.Kind.Privilege(catalog.VerbView)); err != nil {
		return Revised{}, err
	}
	earlier, err := svc.lastWith(ctx, caller, u)
	if err != nil {
		return Revised{}, err
	}
	files := []catalog.File{{Content: catalog.YAML(earlier.Get(u.Ref))}}
	return svc.commitEdit(ctx, caller, Edit{
		Action: auditUndelete, Preface: "undelete: ", dryRun: u.DryRun, Preview: u.Preview, Files: files, restores: earlier.Number, only: u.Ref,
		Next: func(current *records.Revision) (*catalog.Catalog, catalog.Problems, error) {
			if current.Get(u.Ref) != nil {
				return nil, nil, fault.New(fault.Conflict, "the name %s is in use; to bring the deleted one back, first rename the one that has it", u.Ref.Name)
			}
			if current.WasRenamed(u.Ref, earlier) {
				return nil, nil, fault.New(fault.Conflict, "%s was not deleted, but renamed; rename it back", u.Ref)
			}
			return current.Edit(files, nil, nil)
		},
	})
}

// lastWith returns the revision from which the definition comes back.
func (svc *Service) lastWith(ctx context.Context, caller access.Caller, u Undeletion) (*records.Revision, error) {
	current, err := svc.db.Begin(ctx).Catalog()
	if err != nil {
		return nil, err
	}
	newest, oldest := current.Number, max(1, current.Number-revisionsSearched)
	if u.From != 0 {
		newest, oldest = min(u.From, current.Number), max(u.From, 1)
	}
	for number := newest; number >= oldest; number-- {
		earlier, err := svc.db.Revisions.Get(ctx, number)
		if err != nil || viewable(caller, earlier.Get(u.Ref)) != nil {
			return earlier, err
		}
	}
	if u.From != 0 {
		return nil, fault.New(fault.NotFound, "revision %d has no %.200s; see rouse history", u.From, u.Ref)
	}
	return nil, fault.New(fault.NotFound, "none of the last %d revisions has %.200s; name one that does with --from", revisionsSearched, u.Ref)
}
