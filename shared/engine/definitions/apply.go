package definitions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/audit"
	"rouse/shared/engine/profiles"
	"rouse/shared/engine/records"
	"rouse/shared/engine/rerouting"
	"rouse/shared/engine/schedules"
	"rouse/shared/engine/silences"
	"rouse/shared/fault"
	"rouse/shared/store"
)

// The actions that use as many privileges as they make changes.
const (
	auditApply    catalog.Privilege = "Catalog.Apply"
	auditDelete   catalog.Privilege = "Catalog.Delete"
	auditRollback catalog.Privilege = "Catalog.Rollback"
)

// auditedChanges is how many changes of the longest names fit in an entry.
const auditedChanges = 200

// hiddenName stands for that of a definition which the caller may change and not view.
const hiddenName = "(hidden)"

const editsAtOnce = 2

// Revised is the outcome of a change to the catalog.
type Revised struct {
	// Revision is in force afterwards.
	Revision int
	Changes  []catalog.Change
	Warnings catalog.Problems
	// People is nil unless a dry run or a preview finds that something changes for them.
	People *Impact
	// Routed counts the UNROUTED alerts that get a route.
	Routed rerouting.Tally
	// Secrets names those that were set with it.
	Secrets []string
	// Renamed says which of the deletions and creations among the Changes are one definition.
	Renamed []records.Rename
}

// An Edit is one way of changing the catalog.
type Edit struct {
	// Action names it in the audit trail, and preface in the history.
	Action  catalog.Privilege
	Preface string
	dryRun  bool
	// Preview stores nothing either, but is judged as the real thing.
	Preview bool
	// Files and deleted are what the caller spelt out.
	Files   []catalog.File
	deleted []catalog.Ref
	secrets []NewSecret
	// restores is the revision that a rollback returns to.
	restores int
	// only, if set, is all that is restored of that revision.
	only    catalog.Ref
	renames []records.Rename
	// Next returns the catalog that should follow the current one.
	Next func(current *records.Revision) (*catalog.Catalog, catalog.Problems, error)
}

// Apply adds and replaces definitions. Mistakes come as catalog.Problems.
func (svc *Service) Apply(ctx context.Context, caller access.Caller, files []catalog.File, prune catalog.Prune, dryRun bool) (Revised, error) {
	return svc.commitEdit(ctx, caller, Edit{
		Action: auditApply, dryRun: dryRun, Files: files,
		Next: func(current *records.Revision) (*catalog.Catalog, catalog.Problems, error) {
			return current.Apply(files, prune)
		},
	})
}

// Delete deletes definitions, unless others refer to them.
func (svc *Service) Delete(ctx context.Context, caller access.Caller, refs []catalog.Ref, dryRun bool) (Revised, error) {
	return svc.commitEdit(ctx, caller, deletion(refs, dryRun))
}

func deletion(refs []catalog.Ref, dryRun bool) Edit {
	return Edit{
		Action: auditDelete, dryRun: dryRun, deleted: refs,
		Next: func(current *records.Revision) (*catalog.Catalog, catalog.Problems, error) {
			return current.Delete(refs)
		},
	}
}

// Rollback makes a new revision with the definitions of an earlier one.
func (svc *Service) Rollback(ctx context.Context, caller access.Caller, number int, dryRun bool) (Revised, error) {
	return svc.commitEdit(ctx, caller, svc.rollbackEdit(ctx, number, dryRun))
}

func (svc *Service) rollbackEdit(ctx context.Context, number int, dryRun bool) Edit {
	return Edit{
		Action: auditRollback, Preface: fmt.Sprintf("roll back to %d: ", number), dryRun: dryRun, restores: number,
		Next: func(current *records.Revision) (*catalog.Catalog, catalog.Problems, error) {
			if number < 1 || number > current.Number {
				return nil, nil, fault.New(fault.NotFound, "there is no revision %d; see rouse history", number)
			}
			earlier, err := svc.db.Revisions.Get(ctx, number)
			if err != nil {
				return nil, nil, err
			}
			next, err := current.RollBack(earlier.Catalog)
			if err != nil {
				return nil, nil, err
			}
			return next, current.RollBackWarnings(next), nil
		},
	}
}

func (svc *Service) commitEdit(ctx context.Context, caller access.Caller, ed Edit) (Revised, error) {
	refusal := caller.NeedAnyKind(catalog.Verbs()...)
	if caller.Kind != catalog.KindUser {
		return Revised{}, refusal
	}
	release, err := svc.ReserveEdit(ctx)
	if err != nil {
		return Revised{}, err
	}
	defer release()
	revised, err := records.Transact(ctx, svc.db, func(t *records.Tx) (Revised, error) { return Revise(t, caller.Subject, ed) })
	// The review's refusal is the better one, since it names what is missing.
	if refusal != nil && !fault.Is(err, fault.Forbidden) {
		return Revised{}, refusal
	}
	return revised, err
}

// Revise reviews an edit as the subject and, unless it is a dry run or a preview, stores the new revision.
func Revise(t *records.Tx, subject access.Subject, ed Edit) (Revised, error) {
	current, err := t.Catalog()
	if err != nil {
		return Revised{}, err
	}
	// The roles that count are those of the revision which is being replaced.
	caller, err := access.Identify(subject, current.Catalog)
	if err != nil {
		return Revised{}, err
	}
	if err := caller.MayEditDirectly(current.Catalog); err != nil && !ed.dryRun && ed.Action != catalog.PromotionReceive {
		return Revised{}, err
	}
	next, warnings, err := ed.Next(current)
	if mistakes, ok := errors.AsType[catalog.Problems](err); ok {
		return Revised{}, cmp.Or(ed.mayDelete(caller, current), error(caller.Redact(mistakes, current.Catalog, ed.Files)))
	}
	if err != nil {
		return Revised{}, err
	}
	if err := ed.setSecrets(t, caller); err != nil {
		return Revised{}, err
	}
	proposal := ed.proposal(current.Catalog, next)
	restored, err := ed.restored(t, next)
	if err != nil {
		return Revised{}, err
	}
	if restored != nil {
		ed.renames = current.RenamesBackTo(restored)
	}
	proposal.Changes = current.WithRestorations(proposal.Changes, restored)
	if err := caller.Review(proposal); err != nil {
		return Revised{}, err
	}
	ignored, err := schedules.CheckOverrides(t, current.Catalog, next, slices.DeleteFunc(slices.Clone(proposal.Changes), ed.isRenamed))
	if mistakes, ok := errors.AsType[catalog.Problems](err); ok {
		return Revised{}, caller.Redact(mistakes, current.Catalog, ed.Files)
	}
	if err != nil {
		return Revised{}, err
	}
	hidden, err := profiles.CheckChanges(t, proposal.Changes)
	if err != nil {
		return Revised{}, err
	}
	warnings = slices.Concat(warnings, ignored, hidden)
	revised := Revised{Revision: current.Number, Changes: changesFor(caller, proposal), Warnings: caller.Redact(warnings, current.Catalog, ed.Files)}
	revised.Warnings = append(revised.Warnings, unusedWarnings(caller, proposal, t.Now)...)
	revised.Warnings = append(revised.Warnings, gapWarnings(caller, withOwnPhones(t, proposal), t.Now)...)
	revised.Warnings = append(revised.Warnings, ed.renameWarnings(caller, next)...)
	if ed.Preview && ed.Action == auditApply {
		revised.Warnings = append(revised.Warnings, muteWarnings(caller, proposal)...)
	}
	revised.Renamed = ed.renames
	revised.Warnings = append(revised.Warnings, ed.sharedSecretWarnings(caller, proposal)...)
	for _, secret := range ed.secrets {
		revised.Secrets = append(revised.Secrets, secret.Name)
	}
	// Nobody waits for the answer to an import.
	if rerouting.Concerns(proposal.Changes) && (ed.Preview || ed.Action != catalog.PromotionReceive) {
		if revised.Routed, err = rerouting.Count(t.Ctx, t.DB, caller, next); err != nil {
			return Revised{}, err
		}
	}
	if ed.dryRun || ed.Preview || len(proposal.Changes) == 0 {
		// Whoever is renamed would seem to lose their shifts to someone else.
		if (ed.dryRun || ed.Preview) && ed.Action != auditRename {
			revised.People, err = impactOf(t, caller, proposal, ed.newSchedules(proposal.Changes))
		}
		return revised, cmp.Or(err, ed.rehearseRenames(t, next, restored))
	}
	revised.Revision++
	return revised, ed.store(t, caller, proposal, revised.Revision, restored)
}

// restored returns the revision whose credentials the edit brings back, or nil.
func (ed Edit) restored(t *records.Tx, next *catalog.Catalog) (*records.Revision, error) {
	if ed.restores == 0 {
		return nil, nil
	}
	earlier, err := t.DB.Revisions.Get(t.Ctx, ed.restores)
	if err != nil || ed.only == (catalog.Ref{}) {
		return earlier, err
	}
	return t.Revision.WithUndeleted(next, ed.only, earlier), nil
}

// store writes a revision with all that follows from it.
func (ed Edit) store(t *records.Tx, caller access.Caller, proposal access.Proposal, number int, restored *records.Revision) error {
	following, err := t.PutRevision(proposal.After, restored, ed.renames)
	if err != nil {
		return err
	}
	if err := schedules.ForgetOverrides(t, ed.newSchedules(proposal.Changes)); err != nil {
		return err
	}
	if err := silences.FollowWindows(t, proposal.After, proposal.Changes); err != nil {
		return err
	}
	if rerouting.Concerns(proposal.Changes) {
		if err := rerouting.Begin(t, number); err != nil {
			return err
		}
	}
	if err := followRenames(t, following); err != nil {
		return err
	}
	entry := &HistoryEntry{Number: number, At: t.Now, By: caller.String(), Preface: ed.Preface, Groups: groupChanges(proposal.Changes)}
	records.Put(t, store.Item{Key: records.RevisionKey(number)}, entry)
	detail := ed.Preface + summarize(describeChanges(proposal.Changes, auditedChanges), len(proposal.Changes))
	return audit.Record(t, caller.String(), ed.Action, fmt.Sprint("revision ", number), detail)
}

// newSchedules names those that the changes create. One that a rollback restores is not new.
func (ed Edit) newSchedules(changes []catalog.Change) (names []string) {
	for _, change := range changes {
		if change.Ref.Kind == catalog.KindSchedule && change.Action == catalog.Create && ed.restores == 0 && !ed.isRenamed(change) {
			names = append(names, change.Ref.Name)
		}
	}
	return names
}

// mayDelete refuses a deletion that has failed, if it was not the caller's to try.
func (ed Edit) mayDelete(caller access.Caller, current *records.Revision) error {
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

func (ed Edit) proposal(before, after *catalog.Catalog) access.Proposal {
	p := access.Proposal{Before: before, After: after, Changes: catalog.Diff(before, after), Named: map[catalog.Ref]bool{}, DryRun: ed.dryRun}
	for _, ref := range ed.deleted {
		p.Named[ref] = true
	}
	if ed.Files == nil {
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
		changes[i] = change
		if !caller.Knows(p, change) {
			changes[i] = catalog.Change{Action: change.Action, Ref: catalog.Ref{Kind: change.Ref.Kind, Name: hiddenName}}
		}
	}
	return changes
}

// ReserveEdit waits until there is room for one more edit or push, since YAML takes
// hundreds of times its size to read.
func (svc *Service) ReserveEdit(ctx context.Context) (release func(), err error) {
	if err := svc.revising.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	return func() { svc.revising.Release(1) }, nil
}
