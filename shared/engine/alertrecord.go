package engine

import (
	"time"

	"rouse/shared/alert"
	"rouse/shared/alertevent"
	"rouse/shared/fault"
	"rouse/shared/oncall"
	"rouse/shared/store"
)

// timelinePartBytes leaves room in an item for one more entry with its output.
const timelinePartBytes = 200_000

// loadAlert returns the alert with the key, or nil. It corrects the alert for a clock
// that was set back, before any rule sets a time by the clock as it is now.
func loadAlert(t *tx, key store.Key) (*alert.Alert, error) {
	first := !t.loaded(key)
	a, err := load[alert.Alert](t, key)
	if a != nil && first {
		// Not t.now, which in a slow tx is older than what others have saved since.
		a.Rewind(t.engine.now())
	}
	return a, err
}

// alert returns the alert with the id, or refuses.
func (t *tx) alert(id string) (*alert.Alert, error) {
	a, err := loadAlert(t, alertKey(canonicalID(id)))
	if a == nil && err == nil {
		err = fault.New(fault.NotFound, "there is no alert %.40q", id)
	}
	return a, err
}

// world gathers what the rules need to move an alert on; a is nil for a new one.
func (t *tx) world(a *alert.Alert) (alert.World, error) {
	current, err := t.catalog()
	if err != nil {
		return alert.World{}, err
	}
	world := alert.World{Catalog: current.Catalog, Revision: current.number, Fallback: t.engine.config.Fallback}
	world.Overrides = func(schedule string) []oncall.Override {
		overrides, err := t.overrides(schedule)
		t.fail(err)
		return overrides
	}
	if world.Silences, err = t.silences(); err != nil {
		return alert.World{}, err
	}
	if a != nil && a.LostItsStage(current.Catalog) {
		own, err := t.engine.revisions.get(t.ctx, a.Chain.Revision)
		if err != nil {
			return alert.World{}, err
		}
		world.Own = own.Catalog
	}
	return world, nil
}

// saveAlert writes an alert with all that follows from its state, so that no
// use case can forget a part.
func (t *tx) saveAlert(a *alert.Alert) error {
	// From here on, loading the alert finds it, even if it is new.
	put(t, store.Item{Key: alertKey(a.ID)}, a)
	for _, follow := range []func(*alert.Alert) error{t.withdrawReaction, t.answerActivity, t.raiseMishaps, t.releaseIdentity, t.keepGroup} {
		if err := follow(a); err != nil {
			return err
		}
	}
	expiry, err := t.expiry()
	if err != nil {
		return err
	}
	a.SavedAt = t.now
	a.TimeAcknowledgement(t.revision.Catalog)
	item := store.Item{Key: alertKey(a.ID), List: listOf(a), Rank: a.ID, WakeAt: a.WakeAt(), SendAt: a.SendAt()}
	if a.State == alert.Resolved && a.DueAt().IsZero() {
		item.ExpiresAt = expiry
	}
	put(t, item, a)
	if t.needsSoonerTimer(item.Key, a.DueAt()) {
		t.restartClock(item.Key, a.ID, &a.Generation)
	}
	t.appendTimeline(a, expiry)
	return nil
}

func listOf(a *alert.Alert) string {
	switch {
	case a.Group.Leads:
		return groupList(a.State)
	case a.Group.In, a.Group.ID != "" && a.State == alert.Resolved:
		return memberList(a.State)
	}
	return alertList(a.State)
}

// appendTimeline keeps what one commit adds in one item, as far as that holds it.
func (t *tx) appendTimeline(a *alert.Alert, expiry time.Time) {
	for _, entry := range a.TakeEntries() {
		part := held[[]alert.Entry](t, timelineKey(a.ID, a.Saves))
		if part == nil || alert.Size(*part) > timelinePartBytes {
			a.Saves++
			part = new([]alert.Entry)
			put(t, store.Item{Key: timelineKey(a.ID, a.Saves), ExpiresAt: expiry}, part)
		}
		*part = append(*part, entry)
	}
}

// releaseIdentity lets the next report of a resolved alert's key be a new alert.
func (t *tx) releaseIdentity(a *alert.Alert) error {
	if a.State != alert.Resolved {
		return nil
	}
	key, identified := identityKey(a.Content)
	if !identified {
		return nil
	}
	known, err := load[alertevent.Identity](t, key)
	switch {
	case known == nil || known.ID != a.ID:
	case a.Stamp.IsZero():
		t.remove(key)
	default:
		t.keepEnded(key, &alertevent.Identity{Ended: a.Stamp})
	}
	return err
}

// unresolvedAlert returns nil if id is empty, or its alert is resolved or gone.
func (t *tx) unresolvedAlert(id string) (*alert.Alert, error) {
	if id == "" {
		return nil, nil
	}
	a, err := loadAlert(t, alertKey(id))
	if a == nil || a.State == alert.Resolved {
		return nil, err
	}
	return a, nil
}

// changeAlert applies a rule to an alert, unless that is gone, and saves it if
// the rule says that it changed.
func (t *tx) changeAlert(key store.Key, rule func(*alert.Alert, alert.World, time.Time) bool) error {
	a, err := loadAlert(t, key)
	if a == nil {
		return err
	}
	world, err := t.world(a)
	if err != nil || !rule(a, world, t.now) {
		return err
	}
	return t.saveAlert(a)
}

func (t *tx) wakeAlert(key store.Key) error {
	a, err := loadAlert(t, key)
	if a == nil {
		return err
	}
	if a.IsDueGroup(t.now) {
		return t.wakeGroup(a)
	}
	followed, err := t.followSharedRun(a)
	if err != nil {
		return err
	}
	// Only a process that stays up can tell its own start from an outage.
	if t.engine.config.LongRunning && a.ExcuseRepair(t.engine.upSince()) {
		followed = true
	}
	return t.changeAlert(key, func(a *alert.Alert, world alert.World, now time.Time) bool { return a.Wake(world, now) || followed })
}

// resolvePointedTo resolves the alert whose id a record holds, and clears the id.
func (t *tx) resolvePointedTo(id *string, by string) error {
	a, err := t.unresolvedAlert(*id)
	if *id = ""; a == nil {
		return err
	}
	a.Resolve(by, t.now)
	return t.saveAlert(a)
}
