package lifecycle

import (
	"cmp"
	"fmt"
	"strings"

	"rouse/shared/alert"
	"rouse/shared/engine/records"
	"rouse/shared/notify"
	"rouse/shared/store"
	"rouse/shared/text"
)

const (
	memberHeadlineChars = 200
	// Members are counted up to countedMembers, and named up to namedMembers.
	countedMembers = 100_000
	namedMembers   = 50
	membersPage    = 5000
)

// A Member is an item in its group's partition. Joining and leaving write only
// that, never the group, so a storm does not queue on one record.
type Member struct {
	ID       string `json:"id"`
	Headline string `json:"headline"`
}

// A Departure is due work: it may have been the last member that left.
type Departure struct {
	Unresolved bool `json:"unresolved,omitzero"`
	Expired    bool `json:"expired,omitzero"`
	// ClosedFailing is as in the member.
	ClosedFailing bool `json:"closedFailing,omitzero"`
}

// updateMembership keeps a group and its members in step with an alert that is saved.
func updateMembership(t *records.Tx, a *alert.Alert) error {
	if a.Group.Leads {
		return queueGroupUpdate(t, a)
	}
	placement := a.TakePlacement()
	if a.Group.In && (placement != nil || a.State != alert.Open && a.State != alert.Acknowledged) {
		if err := leaveGroup(t, a); err != nil {
			return err
		}
	}
	if placement == nil || placement.Key == "" || a.State != alert.Open {
		return nil
	}
	return joinGroup(t, a, *placement)
}

func joinGroup(t *records.Tx, a *alert.Alert, placement alert.Placement) error {
	world, err := LoadWorld(t, nil)
	if err != nil {
		return err
	}
	newest, err := records.LoadOrZero[records.Pointer](t, groupKey(placement.Key))
	if err != nil {
		return err
	}
	group, err := UnresolvedAlert(t, newest.ID)
	if err != nil {
		return err
	}
	founded := group == nil || !group.TakesMembers(t.Now) || group.WouldHide(a)
	if founded {
		group = alert.NewGroup(t.DB.NewID(), a, placement.Caption, world, t.Now)
		newest.ID = group.ID
		records.Put(t, store.Item{Key: groupKey(placement.Key), ExpiresAt: t.Now.Add(alert.GroupOpenFor)}, newest)
	}
	headline := text.OneLine(a.Headline())
	if a.Server != "" && !strings.Contains(headline, a.Server) {
		headline = a.Server + ": " + headline
	} else if labels := notify.IdentifyingLabels(a); a.Server == "" && labels != "" {
		headline += " (" + labels + ")"
	}
	records.Put(t, store.Item{Key: MemberKey(group.ID, a.ID)}, &Member{ID: a.ID, Headline: text.CutChars(headline, memberHeadlineChars)})
	groupChanged := a.Join(group, world, t.Now)
	if groupChanged || founded {
		return SaveAlert(t, group)
	}
	// An acknowledgement either comes first, and this joins another group, or comes
	// after, and finds this member.
	t.RequireUnchanged(AlertKey(group.ID))
	return nil
}

func leaveGroup(t *records.Tx, a *alert.Alert) error {
	a.Group.In = false
	key := MemberKey(a.Group.ID, a.ID)
	if _, err := records.Load[Member](t, key); err != nil {
		return err
	}
	t.Remove(key)
	due := store.Item{Key: departureKey(a.Group.ID, t.DB.NewID()), WakeAt: t.Now}
	records.Put(t, due, &Departure{Unresolved: a.State != alert.Resolved, Expired: a.Expired, ClosedFailing: a.ClosedFailing})
	t.WakeAfterCommit(due.Key)
	if a.State == alert.Resolved {
		return nil
	}
	return keepFormerMember(t, a)
}

// queueGroupUpdate leaves a change of a group's state as due work, since its members
// are more than a commit holds.
func queueGroupUpdate(t *records.Tx, group *alert.Alert) error {
	if group.Group.MemberState != group.State {
		UpdateMembers(t, group)
	}
	return nil
}

// FollowGroup gives a member its group's state.
func FollowGroup(t *records.Tx, memberID string) error {
	a, err := UnresolvedAlert(t, memberID)
	if a == nil || !a.Group.In {
		return err
	}
	group, err := LoadAlert(t, AlertKey(a.Group.ID))
	if group == nil {
		return err
	}
	world, err := LoadWorld(t, a)
	if err != nil {
		return err
	}
	followed := a.FollowGroup(group, world, t.Now)
	snoozed := a.FollowSnooze(group)
	if !followed && !snoozed {
		return nil
	}
	if group.State == alert.Open {
		// Someone may be acknowledging it again, which this must not undo.
		t.RequireUnchanged(AlertKey(group.ID))
	}
	return SaveAlert(t, a)
}

// CurrentAlert is UnresolvedAlert for a report or a silence, which must not act on
// a member that has yet to hear of the answer to its group.
func CurrentAlert(t *records.Tx, id string) (*alert.Alert, error) {
	if err := FollowGroup(t, id); err != nil {
		return nil, err
	}
	return UnresolvedAlert(t, id)
}

// PagingAlert returns the alert that pages for one: its group, or itself.
func PagingAlert(t *records.Tx, a *alert.Alert) (*alert.Alert, error) {
	if !a.Group.In {
		return a, nil
	}
	group, err := UnresolvedAlert(t, a.Group.ID)
	return cmp.Or(group, a), err
}

// GroupMembers returns the first of a group's unresolved members, and their number.
func GroupMembers(t *records.Tx, group *alert.Alert) (first []*Member, count int, err error) {
	for r := (store.Range{Prefix: MemberPrefix, Limit: membersPage}); group.Group.Leads && count < countedMembers; {
		items, err := t.DB.Store.Query(t.Ctx, MemberKey(group.ID, "").Partition, r)
		if err != nil {
			return nil, 0, fmt.Errorf("reading the members of group %s: %w", group.ID, err)
		}
		for _, item := range items[:min(len(items), namedMembers-len(first))] {
			member, err := records.Decode[Member](item)
			if err != nil {
				return nil, 0, err
			}
			first = append(first, member)
		}
		count += len(items)
		if len(items) < membersPage {
			break
		}
		r.After = items[membersPage-1].Key.Sort
	}
	return first, count, nil
}
