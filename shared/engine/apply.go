package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/fault"
)

// hiddenName stands for that of a definition which the caller may change and not view.
const hiddenName = "(hidden)"

const editsAtOnce = 2

// Revised is the outcome of a change to the catalog.
type Revised struct {
	// Revision is in force afterwards.
	Revision int
	Changes  []catalog.Change
	Warnings catalog.Problems
	// People is nil unless a dry run finds that something changes for them.
	People *Impact
}

// An edit is one way of changing the catalog.
type edit struct {
	// action names it in the audit trail, and preface in the history.
	action  catalog.Privilege
	preface string
	dryRun  bool
	// rehearsal stores nothing either, but is judged as the real thing.
	rehearsal bool
	// files and deleted are what the caller spelt out.
	files   []catalog.File
	deleted []catalog.Ref
	// next returns the catalog that should follow the current one.
	next func(current *revision) (*catalog.Catalog, catalog.Problems, error)
}

// Apply adds and replaces definitions. Mistakes come as catalog.Problems.
func (e *Engine) Apply(ctx context.Context, caller access.Caller, files []catalog.File, prune catalog.Prune, dryRun bool) (Revised, error) {
	return e.revise(ctx, caller, edit{
		action: auditApply, dryRun: dryRun, files: files,
		next: func(current *revision) (*catalog.Catalog, catalog.Problems, error) {
			return current.Apply(files, prune)
		},
	})
}

// Delete deletes definitions, unless others refer to them.
func (e *Engine) Delete(ctx context.Context, caller access.Caller, refs []catalog.Ref, dryRun bool) (Revised, error) {
	return e.revise(ctx, caller, deletion(refs, dryRun))
}

func deletion(refs []catalog.Ref, dryRun bool) edit {
	return edit{
		action: auditDelete, dryRun: dryRun, deleted: refs,
		next: func(current *revision) (*catalog.Catalog, catalog.Problems, error) { return current.Delete(refs) },
	}
}

// Rollback makes a new revision with the definitions of an earlier one.
func (e *Engine) Rollback(ctx context.Context, caller access.Caller, number int, dryRun bool) (Revised, error) {
	return e.revise(ctx, caller, e.rollback(ctx, number, dryRun))
}

func (e *Engine) rollback(ctx context.Context, number int, dryRun bool) edit {
	return edit{
		action: auditRollback, preface: fmt.Sprintf("roll back to %d: ", number), dryRun: dryRun,
		next: func(current *revision) (*catalog.Catalog, catalog.Problems, error) {
			if number < 1 || number > current.number {
				return nil, nil, fault.New(fault.NotFound, "there is no revision %d; see rouse history", number)
			}
			earlier, err := e.revisions.get(ctx, number)
			if err != nil {
				return nil, nil, err
			}
			return earlier.Catalog, nil, nil
		},
	}
}

func (e *Engine) revise(ctx context.Context, caller access.Caller, ed edit) (Revised, error) {
	stranger := caller.NeedAnyKind(catalog.Verbs()...)
	if caller.Kind != catalog.KindUser {
		return Revised{}, stranger
	}
	release, err := e.reserveEdit(ctx)
	if err != nil {
		return Revised{}, err
	}
	defer release()
	revised, err := transact(ctx, e, func(t *tx) (Revised, error) { return t.revise(caller.Subject, ed) })
	// The review's refusal is the better one, since it names what is missing.
	if stranger != nil && !fault.Is(err, fault.Forbidden) {
		return Revised{}, stranger
	}
	return revised, err
}

func (t *tx) revise(subject access.Subject, ed edit) (Revised, error) {
	current, err := t.catalog()
	if err != nil {
		return Revised{}, err
	}
	// The roles that count are those of the revision which is being replaced.
	caller, err := access.Identify(subject, current.Catalog)
	if err != nil {
		return Revised{}, err
	}
	if err := caller.MayEditDirectly(current.Catalog); err != nil && !ed.dryRun && ed.action != catalog.PromotionReceive {
		return Revised{}, err
	}
	next, warnings, err := ed.next(current)
	if mistakes, ok := errors.AsType[catalog.Problems](err); ok {
		return Revised{}, cmp.Or(ed.mayDelete(caller, current), error(caller.Redact(mistakes, current.Catalog, ed.files)))
	}
	if err != nil {
		return Revised{}, err
	}
	proposal := ed.proposal(current.Catalog, next)
	if proposal.Enrolled, err = t.enrolled(caller, proposal); err != nil {
		return Revised{}, err
	}
	if err := caller.Review(proposal); err != nil {
		return Revised{}, err
	}
	revised := Revised{Revision: current.number, Changes: changesFor(caller, proposal), Warnings: caller.Redact(warnings, current.Catalog, ed.files)}
	if ed.dryRun || ed.rehearsal || len(proposal.Changes) == 0 {
		revised.People, err = t.impact(caller, proposal)
		return revised, err
	}
	revised.Revision++
	entry := &historyEntry{Number: revised.Revision, At: t.now, By: caller.String(), Preface: ed.preface, Groups: groupChanges(proposal.Changes)}
	if err := t.putRevision(entry, next); err != nil {
		return Revised{}, err
	}
	detail := ed.preface + summarize(describeChanges(proposal.Changes, auditedChanges), len(proposal.Changes))
	return revised, t.audit(caller.String(), ed.action, fmt.Sprint("revision ", entry.Number), detail)
}

// mayDelete refuses a deletion that has failed, if it was not the caller's to try.
func (ed edit) mayDelete(caller access.Caller, current *revision) error {
	verb := catalog.VerbDelete
	if ed.dryRun {
		verb = catalog.VerbView
	}
	for _, ref := range ed.deleted {
		err := caller.NeedSomewhere(ref.Kind.Privilege(verb))
		if definition := current.Get(ref); definition != nil {
			err = caller.NeedOn(ref.Kind.Privilege(verb), definition)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (ed edit) proposal(before, after *catalog.Catalog) access.Proposal {
	p := access.Proposal{Before: before, After: after, Changes: catalog.Diff(before, after), Named: map[catalog.Ref]bool{}, DryRun: ed.dryRun}
	for _, ref := range ed.deleted {
		p.Named[ref] = true
	}
	if ed.files == nil {
		return p
	}
	for _, ref := range catalog.Restated(before, after) {
		p.Named[ref] = true
	}
	return p
}

func changesFor(caller access.Caller, p access.Proposal) []catalog.Change {
	changes := make([]catalog.Change, len(p.Changes))
	for i, change := range p.Changes {
		if changes[i] = change; !caller.Knows(p, change) {
			changes[i] = catalog.Change{Action: change.Action, Ref: catalog.Ref{Kind: change.Ref.Kind, Name: hiddenName}}
		}
	}
	return changes
}

// reserveEdit waits until there is room for one more edit or push, since YAML takes
// hundreds of times its size to read.
func (e *Engine) reserveEdit(ctx context.Context) (release func(), err error) {
	return func() { e.revising.Release(1) }, e.revising.Acquire(ctx, 1)
}
