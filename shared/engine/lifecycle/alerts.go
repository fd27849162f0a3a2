package lifecycle

import (
	"time"

	"rouse/shared/alert"
	"rouse/shared/alertrank"
	"rouse/shared/catalog"
	"rouse/shared/engine/outbox"
	"rouse/shared/engine/profiles"
	"rouse/shared/engine/records"
	"rouse/shared/engine/schedules"
	"rouse/shared/engine/silences"
	"rouse/shared/fault"
	"rouse/shared/oncall"
	"rouse/shared/store"
)

// timelinePartBytes leaves room in an item for one more entry with its output.
const timelinePartBytes = 200_000

// LoadAlert returns the alert with the key, or nil. It corrects the alert for a clock
// that was set back, before any rule sets a time by the clock as it is now.
func LoadAlert(t *records.Tx, key store.Key) (*alert.Alert, error) {
	first := !t.Loaded(key)
	a, err := records.Load[alert.Alert](t, key)
	if a != nil && first {
		// Not t.Now, which in a slow Tx is older than what others have saved since.
		a.Rewind(t.DB.Now())
	}
	return a, err
}

// NeedAlert returns the alert with the id, or refuses.
func NeedAlert(t *records.Tx, id string) (*alert.Alert, error) {
	a, err := LoadAlert(t, AlertKey(records.CanonicalID(id)))
	if a == nil && err == nil {
		err = fault.New(fault.NotFound, "there is no alert %.40q", id)
	}
	return a, err
}

// LoadWorld gathers what the rules need to move an alert on; a is nil for a new one.
func LoadWorld(t *records.Tx, a *alert.Alert) (alert.World, error) {
	if a != nil && a.IsDrill() {
		return a.Drill.World(), nil
	}
	current, err := t.Catalog()
	if err != nil {
		return alert.World{}, err
	}
	world := alert.World{Catalog: current.Catalog, Revision: current.Number, Fallback: t.DB.Fallback, UpSince: t.UpSince}
	world.Causes = CausesIn(t, current.Catalog)
	world.Overrides = func(schedule string) []oncall.Override {
		overrides, err := schedules.LoadOverrides(t, schedule)
		t.Fail(err)
		return overrides
	}
	world.Profile = func(name string) *catalog.User {
		user, err := profiles.Effective(t, name)
		t.Fail(err)
		return user
	}
	if world.Silences, err = silences.Load(t); err != nil {
		return alert.World{}, err
	}
	if a != nil && a.LostItsStage(current.Catalog) {
		own, err := t.DB.Revisions.Get(t.Ctx, a.Chain.Revision)
		if err != nil {
			return alert.World{}, err
		}
		world.Own = own.Catalog
	}
	return world, nil
}

// SaveAlert writes an alert with all that follows from its state, so that no
// use case can forget a part.
func SaveAlert(t *records.Tx, a *alert.Alert) error {
	// From here on, loading the alert finds it, even if it is new.
	records.Put(t, store.Item{Key: AlertKey(a.ID)}, a)
	if a.IsDrill() {
		saveDrill(t, a)
		return nil
	}
	// The end of a silence starts the reaction that it held back.
	if err := startAwaitedReaction(t, a, nil); err != nil {
		return err
	}
	for _, follow := range []func(*records.Tx, *alert.Alert) error{withdrawReaction, answerActivity, raiseConfigErrors, releaseIdentity, updateMembership, listParts, tellOutcome} {
		if err := follow(t, a); err != nil {
			return err
		}
	}
	expiry, err := t.Expiry()
	if err != nil {
		return err
	}
	a.SavedAt = t.Now
	a.TimeAcknowledgement(t.Revision.Catalog)
	a.TimeExpiry(t.Revision.Catalog, t.Now)
	a.QueueNotices(t.Revision.Catalog, func(to alert.Target) bool { return outbox.Takes(t, to, catalog.AcknowledgementEvent) }, t.Now)
	appendTimeline(t, a, expiry)
	addToHistory(t, a, expiry)
	// Its notifications take what room the other writes leave.
	t.BeforeCommit(AlertKey(a.ID), func() { placeAlert(t, a, expiry) })
	return nil
}

func placeAlert(t *records.Tx, a *alert.Alert, expiry time.Time) {
	item := store.Item{Key: AlertKey(a.ID), List: listOf(a), Rank: alertrank.Of(a), WakeAt: a.WakeAt(), SendAt: outbox.Sync(t, a.Places())}
	putTimed(t, a, item, a.State == alert.Resolved && !a.HasUnsent(), expiry)
}

// putTimed writes an alert and sees to its timer. One that is finished expires once nothing is due.
func putTimed(t *records.Tx, a *alert.Alert, item store.Item, finished bool, expiry time.Time) {
	dueAt := records.DueAt(item)
	if finished && dueAt.IsZero() {
		item.ExpiresAt = expiry
	}
	records.Put(t, item, a)
	if t.NeedsTimer(item.Key, dueAt, a.SharesTimer) {
		t.RestartTimer(item.Key, a.ID, &a.Generation, &a.SharesTimer)
	}
}

func listOf(a *alert.Alert) string {
	switch {
	case a.Group.Leads:
		return GroupList(a.State)
	case a.Group.In, a.Group.ID != "" && a.State == alert.Resolved:
		return MemberList(a.State)
	}
	return AlertList(a.State)
}

// appendTimeline keeps what one commit adds in one item, as far as that holds it.
func appendTimeline(t *records.Tx, a *alert.Alert, expiry time.Time) {
	for _, entry := range a.TakeEntries() {
		part := records.Held[[]alert.Entry](t, timelineKey(a.ID, a.Saves))
		if part == nil || alert.Size(*part) > timelinePartBytes {
			a.Saves++
			part = new([]alert.Entry)
		}
		records.Put(t, timelineItem(a, expiry), part)
		*part = append(*part, entry)
	}
}

// UnresolvedAlert returns nil if id is empty, or its alert is resolved or gone.
func UnresolvedAlert(t *records.Tx, id string) (*alert.Alert, error) {
	if id == "" {
		return nil, nil
	}
	a, err := LoadAlert(t, AlertKey(id))
	if a == nil || a.State == alert.Resolved {
		return nil, err
	}
	return a, nil
}

// ChangeAlert applies a rule to an alert, unless that is gone, and saves it if
// the rule says that it changed.
func ChangeAlert(t *records.Tx, key store.Key, rule func(*alert.Alert, alert.World, time.Time) bool) error {
	a, err := LoadAlert(t, key)
	if a == nil {
		return err
	}
	world, err := LoadWorld(t, a)
	if err != nil {
		return err
	}
	changed := rule(a, world, t.Now)
	if !changed {
		return nil
	}
	return SaveAlert(t, a)
}

// ResolvePointedTo resolves the alert whose id a record holds, and clears the id.
func ResolvePointedTo(t *records.Tx, id *string, by string) error {
	return endPointedTo(t, id, func(a *alert.Alert) { a.Resolve(by, t.Now) })
}

// RecoverPointedTo is ResolvePointedTo for a problem that is seen to be over, which proves a repair.
func RecoverPointedTo(t *records.Tx, id *string, by string) error {
	return endPointedTo(t, id, func(a *alert.Alert) { a.Recover(by, t.Now) })
}

func endPointedTo(t *records.Tx, id *string, end func(*alert.Alert)) error {
	a, err := UnresolvedAlert(t, *id)
	*id = ""
	if a == nil {
		return err
	}
	end(a)
	return SaveAlert(t, a)
}
