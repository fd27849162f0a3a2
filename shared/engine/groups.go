package engine

import (
	"cmp"
	"context"
	"strings"

	"rouse/shared/alert"
	"rouse/shared/store"
	"rouse/shared/text"
)

const (
	memberHeadlineChars = 200
	// Members are counted up to countedMembers, and named up to namedMembers.
	countedMembers = 10_000
	namedMembers   = 50
)

// A Member is an item in its group's partition. Joining and leaving write only
// that, never the group, so a storm does not queue on one record.
type Member struct {
	ID       string `json:"id"`
	Headline string `json:"headline"`
}

// A departure is due work: it may have been the last member that left.
type departure struct {
	Unresolved bool `json:"unresolved,omitzero"`
}

// keepGroup keeps a group and its members in step with an alert that is saved.
func (t *tx) keepGroup(a *alert.Alert) error {
	if a.Group.Leads {
		return t.tellMembers(a)
	}
	placement := a.TakePlacement()
	if a.Group.In && (placement != nil || a.State != alert.Open && a.State != alert.Acknowledged) {
		if err := t.leaveGroup(a); err != nil {
			return err
		}
	}
	if placement == nil || placement.Key == "" || a.State != alert.Open {
		return nil
	}
	return t.joinGroup(a, *placement)
}

func (t *tx) joinGroup(a *alert.Alert, placement alert.Placement) error {
	world, err := t.world(nil)
	if err != nil {
		return err
	}
	newest, err := loadOrZero[pointer](t, groupKey(placement.Key))
	if err != nil {
		return err
	}
	group, err := t.unresolvedAlert(newest.ID)
	if err != nil {
		return err
	}
	founded := group == nil || !group.TakesMembers(t.now)
	if founded {
		group = alert.NewGroup(t.engine.newID(), a, placement.Caption, world, t.now)
		newest.ID = group.ID
		put(t, store.Item{Key: groupKey(placement.Key), ExpiresAt: t.now.Add(alert.GroupOpenFor)}, newest)
	}
	headline := text.OneLine(a.Headline())
	if a.Server != "" && !strings.Contains(headline, a.Server) {
		headline = a.Server + ": " + headline
	}
	put(t, store.Item{Key: memberKey(group.ID, a.ID)}, &Member{ID: a.ID, Headline: text.CutChars(headline, memberHeadlineChars)})
	if a.Join(group, world, t.now) || founded {
		return t.saveAlert(group)
	}
	// An acknowledgement either comes first, and this joins another group, or comes
	// after, and finds this member.
	t.unchanged(alertKey(group.ID))
	return nil
}

func (t *tx) leaveGroup(a *alert.Alert) error {
	a.Group.In = false
	key := memberKey(a.Group.ID, a.ID)
	if _, err := load[Member](t, key); err != nil {
		return err
	}
	t.remove(key)
	due := store.Item{Key: departureKey(a.Group.ID, t.engine.newID()), WakeAt: t.now}
	put(t, due, &departure{Unresolved: a.State != alert.Resolved})
	t.wakeAfterCommit(due.Key)
	return nil
}

// wakeDeparture resolves a group whose last member has left.
func (t *tx) wakeDeparture(key store.Key) error {
	left, err := load[departure](t, key)
	if left == nil {
		return err
	}
	t.remove(key)
	// The group is read first, so that an answer to a member who joins meanwhile conflicts.
	group, err := t.unresolvedAlert(idOf(key))
	if group == nil {
		return err
	}
	remaining, err := t.engine.config.Store.Query(t.ctx, key.Partition, store.Range{Prefix: memberPrefix, Limit: 1})
	if err != nil || len(remaining) > 0 {
		return err
	}
	// An all-clear would name this member, which may have left earlier.
	stillDown, err := t.unresolvedAlert(group.Group.Face)
	if err != nil || !group.Empty(!left.Unresolved && stillDown == nil, t.now) {
		return err
	}
	return t.saveAlert(group)
}

// tellMembers leaves a change of a group's state as due work, since its members
// are more than a commit holds.
func (t *tx) tellMembers(group *alert.Alert) error {
	if group.Group.Told != group.State {
		group.Group.Told, group.Group.Closed = group.State, true
		due := store.Item{Key: tidingsKey(group.ID, t.engine.newID()), WakeAt: t.now}
		put(t, due, &struct{}{})
		t.wakeAfterCommit(due.Key)
	}
	return nil
}

// wakeTidings gives each member the state that its group has by then.
func (e *Engine) wakeTidings(ctx context.Context, key store.Key) error {
	for members, err := range pages[Member](ctx, e, key.Partition, store.Range{Prefix: memberPrefix, Limit: sweepPage}) {
		if err != nil {
			return err
		}
		if err := each(ctx, members, func(ctx context.Context, member *Member) error {
			return e.update(ctx, func(t *tx) error { return t.followGroup(member.ID) })
		}); err != nil {
			return err
		}
	}
	return e.update(ctx, func(t *tx) error {
		tidings, err := load[struct{}](t, key)
		if tidings != nil {
			t.remove(key)
		}
		return err
	})
}

// followGroup gives a member its group's state.
func (t *tx) followGroup(memberID string) error {
	a, err := t.unresolvedAlert(memberID)
	if a == nil || !a.Group.In {
		return err
	}
	group, err := loadAlert(t, alertKey(a.Group.ID))
	if group == nil {
		return err
	}
	world, err := t.world(a)
	if err != nil || !a.FollowGroup(group, world, t.now) {
		return err
	}
	if group.State == alert.Open {
		// Someone may be acknowledging it again, which this must not undo.
		t.unchanged(alertKey(group.ID))
	}
	return t.saveAlert(a)
}

// standingAlert is unresolvedAlert for a report or a silence, which must not act on
// a member that has yet to hear of the answer to its group.
func (t *tx) standingAlert(id string) (*alert.Alert, error) {
	if err := t.followGroup(id); err != nil {
		return nil, err
	}
	return t.unresolvedAlert(id)
}

// pager returns the alert that pages for one: its group, or itself.
func (t *tx) pager(a *alert.Alert) (*alert.Alert, error) {
	if !a.Group.In {
		return a, nil
	}
	group, err := t.unresolvedAlert(a.Group.ID)
	return cmp.Or(group, a), err
}

// Members returns the first of a group's unresolved members, and their number.
func (e *Engine) Members(ctx context.Context, group *alert.Alert) (first []*Member, count int, err error) {
	return e.begin(ctx).groupMembers(group)
}

// groupMembers returns the first of a group's unresolved members, and their number.
func (t *tx) groupMembers(group *alert.Alert) (first []*Member, count int, err error) {
	if !group.Group.Leads {
		return nil, 0, nil
	}
	for members, err := range pages[Member](t.ctx, t.engine, memberKey(group.ID, "").Partition, store.Range{Prefix: memberPrefix, Limit: countedMembers}) {
		if err != nil {
			return nil, 0, err
		}
		if first == nil {
			first = members[:min(len(members), namedMembers)]
		}
		if count += len(members); count >= countedMembers {
			break
		}
	}
	return first, count, nil
}
