package alerts

import (
	"context"
	"slices"
	"time"

	"rouse/shared/alert"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/engine/silences"
	"rouse/shared/store"
)

// WakeAlert does what an alert's deadline is for: the next stage, or the end of a repair or a silence.
func WakeAlert(t *records.Tx, key store.Key) error {
	a, err := lifecycle.LoadAlert(t, key)
	if a == nil {
		return err
	}
	if a.IsDueGroup(t.Now) {
		return wakeGroup(t, a)
	}
	if a.IsDueCount(t.Now) {
		return countGroup(t, a)
	}
	followed, err := lifecycle.FollowSharedRun(t, a)
	if err != nil {
		return err
	}
	granted := false
	// Only a process that stays up can tell its own start from an outage.
	if t.DB.LongRunning {
		granted = a.GrantGracePeriod(t.DB.UpSince())
	}
	return lifecycle.ChangeAlert(t, key, func(a *alert.Alert, world alert.World, now time.Time) bool {
		woken := a.Wake(world, now)
		return woken || followed || granted || t.IsDueToSend(key)
	})
}

// WakeSilences holds the alerts that exist against a silence that has begun, or
// has been ended early. One that runs out needs no help: its alerts know when.
func (svc *Service) WakeSilences(ctx context.Context) error {
	t := svc.db.Begin(ctx)
	record, err := records.Load[silences.Record](t, silences.Key())
	if record == nil || len(record.Reviews) == 0 || record.Reviews[0].After(t.Now) {
		return err
	}
	for _, name := range []string{lifecycle.AlertList(alert.Silenced), lifecycle.AlertList(alert.Repairing), lifecycle.AlertList(alert.Open), lifecycle.MemberList(alert.Open)} {
		if err := svc.db.EachMember(ctx, name, "", func(ctx context.Context, member store.Member) error {
			return svc.db.Update(ctx, func(t *records.Tx) error {
				if a, err := lifecycle.CurrentAlert(t, records.IDOf(member.Key)); a == nil {
					return err
				}
				return lifecycle.ChangeAlert(t, member.Key, (*alert.Alert).ReviewSilence)
			})
		}); err != nil {
			return err
		}
	}
	done := record.Reviews
	return svc.db.Update(ctx, func(fresh *records.Tx) error {
		record, err := records.LoadOrZero[silences.Record](fresh, silences.Key())
		if err == nil {
			record.Reviews = slices.DeleteFunc(record.Reviews, func(at time.Time) bool { return !at.After(t.Now) && slices.ContainsFunc(done, at.Equal) })
			silences.Save(fresh, record)
		}
		return err
	})
}
