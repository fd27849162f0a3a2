package shifts

import (
	"context"
	"slices"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/shift"
	"rouse/shared/store"
)

// FollowRevision carries a change of the catalog through to the schedules and the users' zones.
// It can be done twice.
func FollowRevision(ctx context.Context, db *records.DB, before, after *records.Revision) error {
	if err := followZones(ctx, db, before, after); err != nil {
		return err
	}
	return wakeAll(ctx, db, before.ChangedSchedules(after.Catalog))
}

func wakeAll(ctx context.Context, db *records.DB, schedules []string) error {
	return records.Each(ctx, schedules, func(ctx context.Context, schedule string) error { return Wake(ctx, db, schedule) })
}

func scheduleNames(revision *records.Revision) (names []string) {
	for _, schedule := range revision.OfKind(catalog.KindSchedule) {
		names = append(names, schedule.Head().Name)
	}
	return names
}

// WatchSchedules is the step of the migration that starts to follow the schedules of earlier formats.
func WatchSchedules(ctx context.Context, db *records.DB, cursor string) (next string, err error) {
	current, err := records.Transact(ctx, db, beginRecords)
	if err != nil {
		return "", err
	}
	names := slices.DeleteFunc(scheduleNames(current), func(name string) bool { return name <= cursor })
	if len(names) > records.PageSize {
		names, next = names[:records.PageSize], names[records.PageSize-1]
	}
	return next, wakeAll(ctx, db, names)
}

func beginRecords(t *records.Tx) (*records.Revision, error) {
	head, err := t.Head()
	if err != nil {
		return nil, err
	}
	if head.Revision > 0 && head.RecordedSince.IsZero() {
		head.RecordedSince = t.Now
		t.SaveHead(head)
	}
	return t.Catalog()
}

// StartAfresh follows every schedule from now on, and tells nobody of the shifts that are under
// way. It is for a simulation, whose clock starts wherever it likes.
func (svc *Service) StartAfresh(ctx context.Context) error {
	current, err := svc.db.Begin(ctx).Catalog()
	if err != nil {
		return err
	}
	for _, schedule := range scheduleNames(current) {
		t := svc.db.Begin(ctx)
		w, err := start(t, schedule, current)
		if err != nil {
			return err
		}
		records.Overwrite(t, store.Item{Key: watchKey(schedule), WakeAt: w.Announce(termsOf(t, w, current), t.Now)}, w)
		if err := t.Commit(); err != nil {
			return err
		}
	}
	return nil
}

// RestoreWatch prepares a watch from a backup. What fell due before the restore was for the engine
// that made the backup to tell.
func RestoreWatch(item *store.Item, now time.Time) error {
	w, err := records.Decode[shift.Watch](*item)
	if err != nil {
		return err
	}
	w.Untold, w.Silent = nil, item.WakeAt.Before(now)
	item.Value = records.Encode(w)
	return nil
}
