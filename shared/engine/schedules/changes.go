package schedules

import (
	"context"
	"slices"

	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/oncall"
)

const (
	// maxNamed bounds the overrides that a refusal or the warnings name.
	maxNamed = 200
	// maxForgotten leaves room in a commit for the largest catalog.
	maxForgotten = 50
)

// CheckOverrides holds a change to the catalog against the overrides. Mistakes come as
// catalog.Problems. An override that is added meanwhile makes the change's commit conflict.
func CheckOverrides(t *records.Tx, before, after *catalog.Catalog, changes []catalog.Change) (warnings catalog.Problems, err error) {
	losesUser := func(c catalog.Change) bool {
		if c.Ref.Kind == catalog.KindPhoneProvider {
			return c.Action == catalog.Delete
		}
		return c.Ref.Kind == catalog.KindUser && c.Action != catalog.Create && !oncall.Reaches(after, c.Ref.Name)
	}
	if !slices.ContainsFunc(changes, losesUser) {
		return nil, nil
	}
	var names []string
	for _, schedule := range before.OfKind(catalog.KindSchedule) {
		names = append(names, schedule.Head().Name)
	}
	lists, err := readOverrides(t, names)
	if err != nil {
		return nil, err
	}
	var mistakes catalog.Problems
	for _, list := range lists {
		errs, more := list.CheckChange(Reachable(t, before, list.Overrides), Reachable(t, after, list.Overrides), t.Now)
		mistakes, warnings = append(mistakes, errs...), append(warnings, more...)
	}
	if len(mistakes) > 0 {
		return nil, mistakes[:min(len(mistakes), maxNamed)]
	}
	return warnings[:min(len(warnings), maxNamed)], nil
}

// ForgetOverrides deletes what earlier schedules have left under the names of new ones. It
// is not done when a schedule is deleted, so that a rollback brings its overrides back.
func ForgetOverrides(t *records.Tx, created []string) error {
	lists, err := readOverrides(t, created)
	if err != nil {
		return err
	}
	forgotten := 0
	for i, list := range lists {
		if len(list.Overrides) > 0 {
			t.Discard(overridesKey(created[i]))
			forgotten++
		}
	}
	if forgotten > maxForgotten {
		return fault.New(fault.Conflict, "%d new schedules have the names of deleted ones that had overrides; create at most %d of them at a time", forgotten, maxForgotten)
	}
	return nil
}

// readOverrides reads the records themselves, since their list may lag.
func readOverrides(t *records.Tx, schedules []string) ([]*oncall.OverrideList, error) {
	lists := make([]*oncall.OverrideList, len(schedules))
	return lists, records.EachIndex(t.Ctx, len(schedules), func(ctx context.Context, i int) (err error) {
		lists[i], err = records.LoadOrZero[oncall.OverrideList](t.DB.Begin(ctx), overridesKey(schedules[i]))
		return err
	})
}
