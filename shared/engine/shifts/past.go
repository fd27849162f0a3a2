package shifts

import (
	"context"

	"rouse/shared/engine/records"
	"rouse/shared/oncall"
	"rouse/shared/report"
	"rouse/shared/shift"
)

// RecordedOverrides returns the overrides in the record of a period's shifts, by schedule and id.
// It checks no privilege.
func RecordedOverrides(ctx context.Context, db *records.DB, period report.Period) (map[string]map[string]oncall.Override, error) {
	all := map[string]map[string]oncall.Override{}
	err := readBetween(ctx, db, dutyPartition, shift.MonthOf(period.From), period.To, func(duty *shift.Duty) {
		for _, o := range duty.Overrides {
			if all[duty.Schedule] == nil {
				all[duty.Schedule] = map[string]oncall.Override{}
			}
			all[duty.Schedule][o.ID] = o // A later stretch knows better when it ended.
		}
	})
	return all, err
}

// Zones returns the time zones that a user has had, oldest first. It checks no privilege.
func Zones(ctx context.Context, db *records.DB, user string) ([]report.ZoneChange, error) {
	return loadZones(ctx, db, user)
}
