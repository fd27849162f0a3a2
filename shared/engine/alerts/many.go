package alerts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/alertindex"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/store"
)

// maxGroupCounted is the most members of one group that a Tally counts.
const maxGroupCounted = 250_000

func privilegeFor(caller access.Caller, action alert.Action) (catalog.Privilege, error) {
	switch action {
	case alert.AcknowledgeAction:
		return catalog.AlertAcknowledge, caller.NeedSomewhere(catalog.AlertAcknowledge)
	case alert.ResolveAction:
		return catalog.AlertResolve, caller.NeedSomewhere(catalog.AlertResolve)
	}
	return "", fault.New(fault.Invalid, "the action is %s or %s, not %.40q", alert.AcknowledgeAction, alert.ResolveAction, action)
}

// AnswerEach acts on some alerts and groups that a person has chosen. It goes on past any that
// refuses. The tally is true even if there is an error.
func (svc *Service) AnswerEach(ctx context.Context, caller access.Caller, action alert.Action, ids []string) (alert.Tally, error) {
	privilege, err := privilegeFor(caller, action)
	if err != nil {
		return alert.Tally{}, err
	}
	return answering{svc: svc, caller: caller, privilege: privilege}.each(ctx, slices.Compact(slices.Sorted(slices.Values(ids))))
}

// An answering is one action by one caller. If look is set, it leaves what they have not seen.
type answering struct {
	svc       *Service
	caller    access.Caller
	privilege catalog.Privilege
	look      *Look
}

// An answered is what became of one alert. target is the alert or the group that was, or had been, answered.
type answered struct {
	alert.Tally
	target string
}

func (w answering) each(ctx context.Context, ids []string) (tally alert.Tally, err error) {
	results, failures := make([]answered, len(ids)), make([]error, len(ids))
	// A failure must not cancel the others, or it would not be known what became of them.
	err = records.EachIndex(ctx, len(ids), func(ctx context.Context, i int) error {
		results[i], failures[i] = records.Transact(ctx, w.svc.db, func(t *records.Tx) (answered, error) { return w.one(t, ids[i]) })
		return nil
	})
	for i, result := range results {
		refusal, refused := errors.AsType[*fault.Error](failures[i])
		changedHere := func(other answered) bool { return other.target == result.target && other.Already == 0 }
		switch {
		case refused && refusal.Code != fault.Standby:
			tally.Add(alert.Tally{Refused: 1, Reason: refusal.Message})
		case failures[i] != nil:
			err = failures[i]
		// A member that went with its group has been counted with that.
		case result.Already > 0 && (w.look != nil || slices.ContainsFunc(results, changedHere)):
		default:
			tally.Add(result.Tally)
		}
	}
	return tally, err
}

func (w answering) one(t *records.Tx, id string) (result answered, err error) {
	named, err := alertFor(t, w.caller, w.privilege, id)
	if err != nil {
		return result, err
	}
	target, acknowledges := named, w.privilege == catalog.AlertAcknowledge
	if acknowledges {
		if target, err = pagingFor(t, w.caller, w.privilege, named); err != nil {
			return result, err
		}
	}
	result.target = target.ID
	if target.State == alert.Resolved || acknowledges && target.State == alert.Acknowledged {
		result.Already = 1
		return result, nil
	}
	unseen, err := w.hasNews(t, target)
	if err != nil || unseen && !named.Group.Leads {
		result.Later = 1
		return result, err
	}
	result.Alerts = 1
	if target.Group.Leads {
		size, err := countMembers(t.Ctx, t.DB, target, store.Range{Limit: maxGroupCounted})
		if err != nil || unseen {
			return answered{Tally: alert.Tally{Later: size}}, err
		}
		result.Tally = alert.Tally{Alerts: size, InGroups: size, Groups: 1}
	}
	if acknowledges {
		return result, lifecycle.Acknowledge(t, named, w.caller.String())
	}
	_, err = resolveAs(t, w.caller, named.ID)
	return result, err
}

// hasNews reports an alert that has begun to page or been taken since the look, or a group that a later alert has joined.
func (w answering) hasNews(t *records.Tx, a *alert.Alert) (bool, error) {
	if w.look == nil {
		return false, nil
	}
	now := t.DB.Now()
	isNews := func(at time.Time) bool { return at.After(w.look.at) && !at.After(now) }
	if a.ReopenedSince(w.look.at, now) || isNews(a.PagedAt) || isNews(a.AcknowledgedAt) {
		return true, nil
	}
	later, err := countMembers(t.Ctx, t.DB, a, store.Range{After: lifecycle.MemberKey(a.ID, w.look.id).Sort, Limit: 1})
	return later > 0, err
}

// countMembers is 0 for an alert that is not a group.
func countMembers(ctx context.Context, db *records.DB, group *alert.Alert, r store.Range) (int, error) {
	if !group.Group.Leads {
		return 0, nil
	}
	return countMembersOf(ctx, db, group.ID, r)
}

func countMembersOf(ctx context.Context, db *records.DB, group string, r store.Range) (int, error) {
	r.Prefix = lifecycle.MemberPrefix
	count, err := store.Count(ctx, db.Store, lifecycle.MemberKey(group, "").Partition, r)
	if err != nil {
		return 0, fmt.Errorf("counting the members of group %s: %w", group, err)
	}
	return count, nil
}

// Chosen returns those of some alerts and groups that are unresolved, and how many alerts they stand for.
func (svc *Service) Chosen(ctx context.Context, caller access.Caller, ids []string) (chosen []*alert.Alert, size alertindex.Total, err error) {
	unresolved := alertindex.Filter{States: alertindex.Unresolved(), Grouping: alertindex.GroupsAndMembers, Viewer: &caller}
	if chosen, err = alertindex.ReadIDs(ctx, svc.db, unresolved, ids); err != nil {
		return nil, size, err
	}
	err = svc.RefreshGroups(ctx, caller, chosen)
	for _, a := range chosen {
		members := SizeOf(a)
		if !a.Group.Leads {
			members.N = 1
		}
		size.N, size.AtLeast = size.N+members.N, size.AtLeast || members.AtLeast
	}
	return chosen, size, err
}
