package schedules

import (
	"rouse/shared/engine/records"
	"rouse/shared/oncall"
	"rouse/shared/store"
)

// RestoreOverrides gives a schedule in a simulation those that it really had, however many.
func RestoreOverrides(t *records.Tx, schedule string, overrides []oncall.Override) {
	records.Overwrite(t, store.Item{Key: overridesKey(schedule)}, &oncall.OverrideList{Overrides: overrides})
}
