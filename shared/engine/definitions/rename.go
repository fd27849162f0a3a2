package definitions

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/engine/auth"
	"rouse/shared/engine/checks"
	"rouse/shared/engine/heartbeats"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/profiles"
	"rouse/shared/engine/records"
	"rouse/shared/engine/schedules"
	"rouse/shared/fault"
	"rouse/shared/store"
)

const (
	auditRename catalog.Privilege = "Catalog.Rename"

	// spareWrites are for the history, the audit trail, and what the commit adds by itself.
	spareWrites = 6
	maxMentions = 10
)

// Rename gives a definition a new name, in all that refers to it and in what is stored of it.
// The warnings say what cannot follow. It needs what deleting it, creating it and editing those others do.
func (svc *Service) Rename(ctx context.Context, caller access.Caller, ref catalog.Ref, name string, dryRun bool) (Revised, error) {
	ed := renaming(caller, ref, name)
	ed.dryRun = dryRun
	return svc.commitEdit(ctx, caller, ed)
}

// RenameFrom is Rename, unless the definition has changed since: that is a *Collision.
func (svc *Service) RenameFrom(ctx context.Context, caller access.Caller, basis Basis, ref catalog.Ref, name string) (Revised, error) {
	return svc.reviseFrom(ctx, caller, basis, renaming(caller, ref, name), changesTo(caller, ref))
}

func renaming(caller access.Caller, ref catalog.Ref, name string) Edit {
	name = strings.TrimSpace(name)
	return Edit{
		Action: auditRename, Preface: "rename: ", deleted: []catalog.Ref{ref}, renames: []records.Rename{{Kind: ref.Kind, From: ref.Name, To: name}},
		Next: func(current *records.Revision) (*catalog.Catalog, catalog.Problems, error) {
			if _, err := (View{current, caller}).Get(ref); err != nil {
				return nil, nil, err
			}
			next, err := current.Rename(ref, name)
			return next, nil, err
		},
	}
}

// isRenamed reports whether a change is one half of a rename.
func (ed Edit) isRenamed(change catalog.Change) bool {
	return slices.ContainsFunc(ed.renames, func(r records.Rename) bool { return change.Ref == r.Old() || change.Ref == r.New() })
}

// followRenames makes the stored records follow, in the commit of the revision.
func followRenames(t *records.Tx, following *records.Revision) error {
	renames := following.NewRenames()
	if len(renames) == 0 {
		return nil
	}
	before := t.Revision
	t.Revision = following
	// Schedules go first, since the overrides that a user is renamed in are looked up by schedule.
	slices.SortStableFunc(renames, func(a, b records.Rename) int { return strings.Compare(string(a.Kind), string(b.Kind)) })
	for _, rename := range renames {
		for _, follow := range []func(*records.Tx, records.Rename) error{
			needAtRest, profiles.FollowRename, schedules.FollowRename, heartbeats.FollowRename, lifecycle.FollowRename,
			func(t *records.Tx, rename records.Rename) error { return auth.FollowRename(t, before, rename) },
		} {
			if err := follow(t, rename); err != nil {
				return err
			}
		}
		if t.Room() < spareWrites {
			return fault.New(fault.Conflict, "%s has more unresolved alerts, tokens or overrides than one commit can carry to the name %s; "+
				"resolve or revoke some, or try when it is quieter", rename.Old(), rename.To)
		}
	}
	return nil
}

// rehearseRenames refuses a preview as the real thing would be refused.
func (ed Edit) rehearseRenames(t *records.Tx, next *catalog.Catalog, restored *records.Revision) error {
	if len(ed.renames) == 0 {
		return nil
	}
	scratch := t.DB.Begin(t.Ctx)
	scratch.Revision = t.Revision
	following, err := scratch.PutRevision(next, restored, ed.renames)
	if err != nil {
		return err
	}
	return followRenames(scratch, following)
}

// needAtRest refuses to rename a server or a queue that is in the middle of something, which would be lost or done twice.
func needAtRest(t *records.Tx, rename records.Rename) error {
	ref := rename.Old()
	if ref.Kind != catalog.KindServer && ref.Kind != catalog.KindQueue {
		return nil
	}
	head, err := t.Head()
	if err != nil {
		return err
	}
	if ref.Kind == catalog.KindQueue && slices.Contains(head.HeldQueues, ref.Name) {
		return fault.New(fault.Conflict, "%s is held; release it before it is renamed", ref)
	}
	switch work, err := t.DB.Store.List(t.Ctx, lifecycle.WorkList(ref), store.Range{Limit: 1}); {
	case err != nil:
		return err
	case len(work) > 0:
		return fault.New(fault.Conflict, "%s has work under way; rename it when that is done", ref)
	case ref.Kind == catalog.KindQueue:
		return nil
	}
	for _, c := range t.Revision.ChecksOf(t.Revision.Server(rename.To)) {
		state, err := records.Load[check.State](t, checks.Key(ref.Name, c.Name))
		if err != nil {
			return err
		}
		if state != nil && (state.Failure.Alert != "" || state.Failure.ChanceUsed) {
			return fault.New(fault.Conflict, "the check %s is failing on %s; rename the server when it passes, or its reaction would run again", c.Name, ref.Name)
		}
	}
	return nil
}

// leftBehind says, by kind, what cannot follow a rename from the first name to the second.
var leftBehind = map[catalog.Kind]string{
	catalog.KindUser:     "Reports, timelines and the audit trail keep %[1]s for what has happened. Their client sessions end.",
	catalog.KindTeam:     "Resolved alerts and reports keep the team %[1]s. A silence that names it does not hold the alerts of %[2]s.",
	catalog.KindSchedule: "Reports keep %[1]s for past shifts.",
	catalog.KindSource: "Resolved alerts keep the source %[1]s. A silence that names it does not hold the alerts of %[2]s, " +
		"new alerts start new groups, and its reactions' limits start afresh. A sender that spells out the old name works until another source takes it.",
	catalog.KindServer: "The agent's session ends, with anything that it is running. Its token stays valid. Its checks and their limits start afresh, " +
		"alerts keep the server %[1]s, and a silence that names that does not hold the alerts of %[2]s.",
	catalog.KindProcess:          "Programs that call %[1]s must now call %[2]s, and its limits start afresh. Processes that have started keep the old name.",
	catalog.KindQueue:            "A process that has started still offers its later activities to %[1]s, and so cannot finish them.",
	catalog.KindChannel:          "A webhook's signing key depends on the name. If the receiver checks signatures, give it the key of %[2]s in place of that of %[1]s.",
	catalog.KindHeartbeat:        "Its URL keeps working, but its alerts get the label heartbeat=%[2]s, which a route or a silence for %[1]s does not match.",
	catalog.KindIdentityProvider: "Its redirect URI changes from /signin/oidc/%[1]s/callback to /signin/oidc/%[2]s/callback, which the provider must allow. Those who signed in through it sign in again.",
	catalog.KindRemote:           "Promotions that are under way with %[1]s cannot finish, and must be sent again to %[2]s.",
}

func (ed Edit) renameWarnings(caller access.Caller, next *catalog.Catalog) (warnings catalog.Problems) {
	for _, rename := range ed.renames {
		if viewable(caller, next.Get(rename.New())) == nil {
			continue
		}
		if sentence := leftBehind[rename.Kind]; sentence != "" {
			warnings = append(warnings, catalog.Problem{Ref: rename.Old(), Message: fmt.Sprintf(sentence, rename.From, rename.To)})
		}
		shown := slices.DeleteFunc(next.Mentioning(rename.From), func(d catalog.Definition) bool { return !caller.MayView(d) })
		for _, definition := range shown[:min(len(shown), maxMentions)] {
			message := fmt.Sprintf("still has the word %s in a condition, a template or a match. If that means %s, change it to %s.", rename.From, rename.Old(), rename.To)
			warnings = append(warnings, catalog.Problem{Ref: definition.Head().Ref(), Message: message})
		}
	}
	return warnings
}

// Current returns the name now of what was called ref before it was renamed, and otherwise ref.
func (ed View) Current(ref catalog.Ref) catalog.Ref { return ed.revision.Current(ref) }
