package definitions

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
)

// revisionsTraced bounds the search for those who caused a Collision.
const revisionsTraced = 20

// A Basis is what an editor started from.
type Basis struct {
	// Revision is that of the View which it showed.
	Revision int
	// Preview stores nothing, and is judged as the real thing.
	Preview bool
}

// A Draft is what an editor hands in. Its files hold the definitions that it
// opened; any other in them must be new.
type Draft struct {
	Basis
	Opened []catalog.Ref
	Files  []catalog.File
	// Read are definitions that it relies on, and does not change.
	Read []catalog.Ref
	// Deleted go in the same revision, and the Secrets are set in the same commit.
	Deleted []catalog.Ref
	Secrets []NewSecret
}

// A Collision refuses an edit, because what it started from has changed since.
type Collision struct {
	// Revision is in force. An edit that starts from it knowingly replaces the Changes.
	Revision int
	// Changes are the other people's, as far as the caller may view them.
	Changes []catalog.Change
	// By names those who made the Changes, latest first, as far as the newest revisions tell.
	By []string
}

func (c *Collision) Error() string { return c.Unwrap().Error() }

// Unwrap makes it a refusal like any other.
func (c *Collision) Unwrap() error {
	by := cmp.Or(strings.Join(c.By, " and "), "someone else")
	return fault.New(fault.Conflict, "since you opened this, %s changed it, so nothing was saved", by)
}

// SaveDraft is Apply, unless a definition that was opened has changed since: that is a *Collision.
func (svc *Service) SaveDraft(ctx context.Context, caller access.Caller, draft Draft) (Revised, error) {
	return svc.reviseFrom(ctx, caller, draft.Basis, draft.edit(), changesTo(caller, draft.reliedOn()...))
}

func (d Draft) reliedOn() []catalog.Ref {
	read := slices.DeleteFunc(slices.Clone(d.Read), func(ref catalog.Ref) bool { return slices.Contains(d.Opened, ref) })
	return slices.Concat(read, d.Opened, d.Deleted)
}

func (d Draft) edit() Edit {
	return Edit{Action: auditApply, Files: d.Files, deleted: d.Deleted, secrets: d.Secrets, Next: func(current *records.Revision) (*catalog.Catalog, catalog.Problems, error) {
		return current.Edit(d.Files, d.Opened, d.Deleted)
	}}
}

// DeleteFrom is Delete, unless the definition has changed since: that is a *Collision.
func (svc *Service) DeleteFrom(ctx context.Context, caller access.Caller, basis Basis, ref catalog.Ref) (Revised, error) {
	return svc.reviseFrom(ctx, caller, basis, deletion([]catalog.Ref{ref}, false), changesTo(caller, ref))
}

// RollbackFrom is Rollback, unless any definition has changed since: that is a *Collision.
func (svc *Service) RollbackFrom(ctx context.Context, caller access.Caller, basis Basis, number int) (Revised, error) {
	return svc.reviseFrom(ctx, caller, basis, svc.rollbackEdit(ctx, number, false), func(from, current *records.Revision) ([]catalog.Change, error) {
		return catalog.Diff(from.Catalog, current.Catalog), nil
	})
}

// An overlap returns the changes between two revisions that an edit would undo.
type overlap func(from, current *records.Revision) ([]catalog.Change, error)

// changesTo refuses definitions that are out of view, or a collision would tell when they changed.
func changesTo(caller access.Caller, refs ...catalog.Ref) overlap {
	return func(from, current *records.Revision) (changes []catalog.Change, err error) {
		for _, ref := range refs {
			was, is := from.Get(ref), current.Get(ref)
			if _, err := (View{current, caller}).Get(ref); err != nil && (is != nil || viewable(caller, was) == nil) {
				return nil, err
			}
			if change, differs := catalog.Compare(was, is); differs {
				changes = append(changes, change)
			}
		}
		return changes, nil
	}
}

// reviseFrom looks for a collision in each attempt at the commit, so none can slip in between.
func (svc *Service) reviseFrom(ctx context.Context, caller access.Caller, basis Basis, ed Edit, undone overlap) (Revised, error) {
	next := ed.Next
	ed.Preview = basis.Preview
	ed.Next = func(current *records.Revision) (*catalog.Catalog, catalog.Problems, error) {
		if basis.Revision < 0 || basis.Revision > current.Number {
			return nil, nil, fault.New(fault.Invalid, "the edit started from revision %d, which does not exist; open it again", basis.Revision)
		}
		from, err := svc.db.Revisions.Get(ctx, basis.Revision)
		if err != nil {
			return nil, nil, err
		}
		changes, err := undone(from, current)
		if err != nil {
			return nil, nil, err
		}
		if len(changes) > 0 {
			return nil, nil, svc.collision(ctx, caller, from, current, viewableChanges(caller, changes))
		}
		return next(current)
	}
	revised, err := svc.commitEdit(ctx, caller, ed)
	for i, change := range revised.Changes {
		revised.Changes[i].Before, revised.Changes[i].After = viewable(caller, change.Before), viewable(caller, change.After)
	}
	return revised, err
}

// collision returns a *Collision, which names only those whom the caller's history would.
func (svc *Service) collision(ctx context.Context, caller access.Caller, from, current *records.Revision, changes []catalog.Change) error {
	c := &Collision{Revision: current.Number, Changes: changes}
	for after := current; after.Number > max(from.Number, current.Number-revisionsTraced); {
		before, err := svc.db.Revisions.Get(ctx, after.Number-1)
		if err != nil {
			return err
		}
		entry, err := records.LoadOrZero[HistoryEntry](svc.db.Begin(ctx), records.RevisionKey(after.Number))
		if err != nil {
			return err
		}
		madeHere := func(change catalog.Change) bool {
			_, differs := catalog.Compare(viewable(caller, before.Get(change.Ref)), viewable(caller, after.Get(change.Ref)))
			return differs
		}
		if entry.summaryFor(caller) != "" && !slices.Contains(c.By, entry.By) && slices.ContainsFunc(changes, madeHere) {
			c.By = append(c.By, entry.By)
		}
		after = before
	}
	return c
}

// viewableChanges leaves out each side of a change that the caller may not view.
func viewableChanges(caller access.Caller, changes []catalog.Change) (shown []catalog.Change) {
	for _, change := range changes {
		change.Before, change.After = viewable(caller, change.Before), viewable(caller, change.After)
		if change.Before != nil || change.After != nil {
			shown = append(shown, change)
		}
	}
	return shown
}

// A Difference is an entry of the history, with the changes that it made.
type Difference struct {
	Revision
	Changes []catalog.Change
}

// Difference returns what a revision changed of all that the caller may view.
func (svc *Service) Difference(ctx context.Context, caller access.Caller, number int) (Difference, error) {
	if err := caller.NeedAnyKind(catalog.VerbView); err != nil {
		return Difference{}, err
	}
	entry, err := records.Load[HistoryEntry](svc.db.Begin(ctx), records.RevisionKey(number))
	if err != nil {
		return Difference{}, err
	}
	if entry == nil || entry.summaryFor(caller) == "" {
		return Difference{}, fault.New(fault.NotFound, "there is no revision %d that changed what you may view", number)
	}
	before, err := svc.db.Revisions.Get(ctx, number-1)
	if err != nil {
		return Difference{}, err
	}
	after, err := svc.db.Revisions.Get(ctx, number)
	if err != nil {
		return Difference{}, err
	}
	return Difference{
		Revision: Revision{Number: number, At: entry.At, By: entry.By, Summary: entry.summaryFor(caller)},
		Changes:  viewableChanges(caller, catalog.Diff(before.Catalog, after.Catalog)),
	}, nil
}

// Reach previews a draft, and says whose privileges it changes. Only the
// definitions that the caller may view are counted.
func (svc *Service) Reach(ctx context.Context, caller access.Caller, draft Draft, of *catalog.Header) (Revised, []access.Reach, error) {
	draft.Preview = true
	revised, err := svc.SaveDraft(ctx, caller, draft)
	if err != nil {
		return Revised{}, nil, err
	}
	current, err := svc.db.Revisions.Get(ctx, revised.Revision)
	if err != nil {
		return Revised{}, nil, err
	}
	return revised, caller.Reaches(revised.Changes, of, current.Catalog), nil
}
