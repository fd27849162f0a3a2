package alerts

import (
	"context"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/outbox"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/store"
)

// Members returns the first of a group's unresolved members, and their number.
func (svc *Service) Members(ctx context.Context, group *alert.Alert) (first []*lifecycle.Member, count int, err error) {
	return lifecycle.GroupMembers(svc.db.Begin(ctx), group)
}

// WakeDeparture resolves a group whose last member has left.
func WakeDeparture(t *records.Tx, key store.Key) error {
	left, err := records.Load[lifecycle.Departure](t, key)
	if left == nil {
		return err
	}
	t.Remove(key)
	// The group is read first, so that an answer to a member who joins meanwhile conflicts.
	group, err := lifecycle.UnresolvedAlert(t, records.IDOf(key))
	if group == nil {
		return err
	}
	remaining, err := t.DB.Store.Query(t.Ctx, key.Partition, store.Range{Prefix: lifecycle.MemberPrefix, Limit: 1})
	if err != nil {
		return err
	}
	if len(remaining) > 0 {
		return renameAfterAssignment(t, group, left)
	}
	// An all-clear would name this member, which may have left earlier.
	named, err := lifecycle.LoadAlert(t, lifecycle.AlertKey(group.Group.Representative))
	if err != nil {
		return err
	}
	stillDown := named != nil && named.State != alert.Resolved
	group.Superseded = named != nil && named.Superseded
	group.Expired = left.Expired || named != nil && named.Expired
	group.ClosedFailing = left.ClosedFailing || named != nil && named.ClosedFailing
	changed := group.Empty(!left.Unresolved && !stillDown, t.Now)
	if !changed {
		return nil
	}
	return lifecycle.SaveAlert(t, group)
}

// renameAfterAssignment keeps a group from speaking of a member that now pages for itself.
func renameAfterAssignment(t *records.Tx, group *alert.Alert, left *lifecycle.Departure) error {
	if !left.Unresolved {
		return nil
	}
	named, err := lifecycle.UnresolvedAlert(t, group.Group.Representative)
	if named == nil || named.Assignee == "" || named.IsMemberOf(group) {
		return err
	}
	if _, err := readyToPage(t, group); err != nil && !fault.Is(err, fault.Conflict) {
		return err
	}
	return lifecycle.SaveAlert(t, group)
}

// WakeGroupUpdate gives each member the state that its group has by then.
func (svc *Service) WakeGroupUpdate(ctx context.Context, key store.Key) error {
	if err := svc.updateMembers(ctx, key); err != nil {
		return err
	}
	if err := svc.answerFormerMembers(ctx, records.IDOf(key)); err != nil {
		return err
	}
	return svc.db.Update(ctx, func(t *records.Tx) error {
		update, err := records.Load[struct{}](t, key)
		if update != nil {
			t.Remove(key)
		}
		return err
	})
}

// A standing is what members copy from their group, with enough to tell that it has changed and changed back.
type standing struct {
	state                     alert.State
	stageEntries, assignments int
	snoozedUntil              int64
}

func (svc *Service) standingOf(ctx context.Context, id string) (standing, error) {
	group, err := lifecycle.LoadAlert(svc.db.Begin(ctx), lifecycle.AlertKey(id))
	if group == nil {
		return standing{}, err
	}
	return standing{group.State, group.Chain.StageEntries, group.Assignment.Count, group.SnoozedUntil.UnixMilli()}, nil
}

// updateMembers starts again if the group has changed meanwhile, as when an acknowledgement is
// taken back at once. A member might else be given the old state after the new one.
func (svc *Service) updateMembers(ctx context.Context, key store.Key) error {
	var followed standing
	for first := true; ; first = false {
		current, err := svc.standingOf(ctx, records.IDOf(key))
		if err != nil || !first && current == followed {
			return err
		}
		followed = current
		for members, err := range records.Pages[lifecycle.Member](ctx, svc.db, key.Partition, store.Range{Prefix: lifecycle.MemberPrefix, Limit: records.PageSize}) {
			if err != nil {
				return err
			}
			if err := records.Each(ctx, members, func(ctx context.Context, member *lifecycle.Member) error {
				return svc.db.Update(ctx, func(t *records.Tx) error { return lifecycle.FollowGroup(t, member.ID) })
			}); err != nil {
				return err
			}
		}
	}
}

// answerFormerMembers carries out the late answer to a group, if it has one.
func (svc *Service) answerFormerMembers(ctx context.Context, id string) error {
	group, err := lifecycle.LoadAlert(svc.db.Begin(ctx), lifecycle.AlertKey(id))
	if group == nil || group.Group.LateAnswer.By == "" {
		return err
	}
	members, err := lifecycle.FormerMembers(ctx, svc.db, id)
	if err != nil {
		return err
	}
	answer := group.Group.LateAnswer
	return records.Each(ctx, members, func(ctx context.Context, member string) error {
		return svc.db.Update(ctx, func(t *records.Tx) error {
			a, err := lifecycle.UnresolvedAlert(t, member)
			if a == nil {
				return err
			}
			return lifecycle.AcknowledgeListed(t, a, id, answer.By, answer.Seen)
		})
	})
}

// chooseRepresentative has a group that is about to page speak of a member that is still
// down and not silenced. It reports a group whose members are all silenced: they
// learn of a silence late, and not at all while they are acknowledged.
func chooseRepresentative(t *records.Tx, group *alert.Alert, world alert.World) (allSilenced bool, err error) {
	representative, err := lifecycle.UnresolvedAlert(t, group.Group.Representative)
	if err != nil || representative != nil && representative.IsMemberOf(group) && !representative.IsCovered(world, t.Now) {
		return false, err
	}
	for r := (store.Range{Prefix: lifecycle.MemberPrefix, Limit: records.ParallelReads}); ; {
		members, err := memberAlerts(t, group, r)
		if err != nil {
			return false, err
		}
		for _, member := range members.Items {
			if !member.IsCovered(world, t.Now) {
				group.SetRepresentative(member)
				return false, nil
			}
			allSilenced = true
		}
		r.After = members.Next
		if r.After == "" {
			return allSilenced, nil
		}
	}
}

// memberAlerts reads a page of a group's members, not to change them.
func memberAlerts(t *records.Tx, group *alert.Alert, r store.Range) (page records.Page[*alert.Alert], err error) {
	members, err := records.Query[lifecycle.Member](t.Ctx, t.DB, lifecycle.MemberKey(group.ID, "").Partition, r)
	if err != nil {
		return page, err
	}
	keys := make([]store.Member, len(members.Items))
	for i, member := range members.Items {
		keys[i].Key = lifecycle.AlertKey(member.ID)
	}
	items, err := t.DB.ReadAll(t.Ctx, keys)
	if err != nil {
		return page, err
	}
	for _, item := range items {
		if item.Version == store.Absent {
			continue
		}
		member, err := records.Decode[alert.Alert](item)
		if err != nil {
			return page, err
		}
		page.Items = append(page.Items, member)
	}
	page.Next = members.Next
	return page, nil
}

// wakeGroup is the wake of a group that is due to page again.
func wakeGroup(t *records.Tx, group *alert.Alert) error {
	world, err := lifecycle.LoadWorld(t, group)
	if err != nil {
		return err
	}
	allSilenced, err := chooseRepresentative(t, group, world)
	switch {
	case err != nil:
		return err
	case allSilenced:
		group.Empty(false, t.Now)
	default:
		group.Wake(world, t.Now)
	}
	return lifecycle.SaveAlert(t, group)
}

// countGroup sends the updates of a group that has been joined since it was last counted.
func countGroup(t *records.Tx, group *alert.Alert) error {
	world, err := lifecycle.LoadWorld(t, group)
	if err != nil {
		return err
	}
	named := group.Group.Representative
	allSilenced, err := chooseRepresentative(t, group, world)
	if err != nil {
		return err
	}
	_, size, err := lifecycle.GroupMembers(t, group)
	if err != nil {
		return err
	}
	wanted := func(to alert.Target) bool { return !allSilenced && outbox.Takes(t, to, catalog.UpdateEvent) }
	group.Count(size, group.Group.Representative != named, wanted, t.Now)
	return lifecycle.SaveAlert(t, group)
}
