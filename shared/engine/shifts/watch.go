package shifts

import (
	"context"
	"fmt"
	"time"

	"rouse/shared/engine/definitions"
	"rouse/shared/engine/records"
	"rouse/shared/engine/schedules"
	"rouse/shared/shift"
	"rouse/shared/store"
)

// WatchSort is the sort key of a schedule's shift.Watch.
const WatchSort = "shifts"

const (
	dutyPartition = "duty"
	// dutiesPerCommit keeps a commit within the store's limits.
	dutiesPerCommit = 12
	// A deleted schedule's watch stays for keptDeleted, so that a deletion which is propagated twice is told once.
	keptDeleted = 7 * 24 * time.Hour
)

func watchKey(schedule string) store.Key {
	return store.Key{Partition: "schedule/" + schedule, Sort: WatchSort}
}

// A follower brings one schedule's watch up to date, as far as it has room.
type follower struct {
	t     *records.Tx
	watch *shift.Watch
	// room is how many duties it may gather.
	room   int
	duties []shift.Duty
	// behind says that the room ran out. Otherwise nextAt is when the watch is next due, or zero.
	behind bool
	nextAt time.Time
}

// follow changes the Tx's watch and writes nothing.
func follow(t *records.Tx, schedule string, room int) (*follower, error) {
	f := &follower{t: t, room: room}
	// The head is read first, so the watch has followed every revision that it calls propagated.
	head, err := t.Head()
	if err != nil {
		return nil, err
	}
	revision, err := f.load(schedule, head.PropagatedRevision)
	for err == nil && !f.behind && revision.Number < head.Revision {
		revision, err = f.revise(revision)
	}
	if err != nil || f.behind {
		return f, err
	}
	terms := termsOf(t, f.watch, revision)
	f.record(terms, t.Now)
	overrides, err := schedules.LoadOverrides(t, schedule)
	if err != nil || f.behind {
		return f, err
	}
	f.watch.Override(terms, overrides, t.Now)
	f.nextAt = f.watch.Announce(termsOf(t, f.watch, revision), t.Now)
	return f, nil
}

// load finds or starts the watch, and returns the revision that was in force where it stands.
func (f *follower) load(schedule string, propagated int) (*records.Revision, error) {
	var err error
	if f.watch, err = records.Load[shift.Watch](f.t, watchKey(schedule)); err != nil {
		return nil, err
	}
	if f.watch != nil {
		f.watch.Revision = max(f.watch.Revision, propagated)
		return f.t.DB.Revisions.Get(f.t.Ctx, f.watch.Revision)
	}
	revision, err := f.t.DB.Revisions.Get(f.t.Ctx, propagated)
	if err != nil {
		return nil, err
	}
	f.watch, err = start(f.t, schedule, revision)
	return revision, err
}

func start(t *records.Tx, schedule string, revision *records.Revision) (*shift.Watch, error) {
	// A Tx of its own leaves out an override that is being added, which is news.
	overrides, err := schedules.LoadOverrides(t.DB.Begin(t.Ctx), schedule)
	w := shift.Start(schedule, shift.Terms{Schedule: revision.Schedule(schedule), Overrides: overrides}, t.Now)
	w.Revision = revision.Number
	return w, err
}

// revise records the rest of a revision's time, and returns the one that follows it.
func (f *follower) revise(revision *records.Revision) (*records.Revision, error) {
	t, w := f.t, f.watch
	next, err := t.DB.Revisions.Get(t.Ctx, revision.Number+1)
	if err != nil {
		return nil, err
	}
	at, err := madeAt(t, next)
	if err != nil {
		return nil, err
	}
	before := termsOf(t, w, revision)
	f.record(before, at)
	if f.behind {
		return revision, nil
	}
	if before.Schedule == nil {
		// A rollback brings a schedule's overrides back, and any other way of creating it does not.
		if w.Overrides, err = schedules.LoadOverrides(t.DB.Begin(t.Ctx), w.Schedule); err != nil {
			return nil, err
		}
	}
	w.Revise(before, termsOf(t, w, next), at, t.Now)
	w.Revision = next.Number
	return next, nil
}

// madeAt returns when a revision came into force.
func madeAt(t *records.Tx, revision *records.Revision) (time.Time, error) {
	entry, err := records.Load[definitions.HistoryEntry](t, records.RevisionKey(revision.Number))
	if err != nil {
		return time.Time{}, err
	}
	if entry == nil {
		return time.Time{}, fmt.Errorf("revision %d is not in the history", revision.Number)
	}
	return entry.At, nil
}

func (f *follower) record(terms shift.Terms, until time.Time) {
	for f.watch.Until.Before(until) {
		if len(f.duties) == f.room {
			f.behind = true
			return
		}
		duty := f.watch.Record(terms, until, f.t.Now)
		if len(duty.Stints) > 0 {
			f.duties = append(f.duties, duty)
		}
	}
}

// isDue reports work that is left for another commit.
func (f *follower) isDue() bool { return f.behind || len(f.watch.Untold) > 0 }

func (f *follower) save() {
	for _, duty := range f.duties {
		records.Overwrite(f.t, store.Item{Key: store.Key{Partition: dutyPartition, Sort: stamp(duty.From) + "/" + duty.Schedule}}, &duty)
	}
	item := store.Item{Key: watchKey(f.watch.Schedule), WakeAt: f.nextAt}
	switch {
	case f.isDue():
		item.WakeAt = f.t.Now
	case f.nextAt.IsZero():
		item.ExpiresAt = f.t.Now.Add(keptDeleted)
	}
	records.Put(f.t, item, f.watch)
}

// Wake records a schedule up to now, and passes on what people are to be told.
func Wake(ctx context.Context, db *records.DB, schedule string) error {
	for {
		more, err := records.Transact(ctx, db, func(t *records.Tx) (bool, error) {
			f, err := follow(t, schedule, dutiesPerCommit)
			if err != nil {
				return false, err
			}
			if err := passOn(t, f.watch, len(f.duties)+1); err != nil {
				return false, err
			}
			f.save()
			return f.isDue(), nil
		})
		if err != nil || !more {
			return err
		}
	}
}

// OverridesChanged is called in the transaction that changes a schedule's overrides, so that the
// time before the change is recorded without it.
func OverridesChanged(t *records.Tx, schedule string) error {
	f, err := follow(t, schedule, dutiesPerCommit)
	if err != nil {
		return err
	}
	f.save()
	if f.isDue() {
		t.WakeAfterCommit(watchKey(schedule))
	}
	return nil
}

// termsOf counts the overrides of those whom only a phone in their profile reaches, as paging does.
func termsOf(t *records.Tx, w *shift.Watch, revision *records.Revision) shift.Terms {
	return w.TermsUnder(schedules.Reachable(t, revision.Catalog, w.Overrides))
}
