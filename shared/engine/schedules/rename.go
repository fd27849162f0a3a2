package schedules

import (
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/oncall"
	"rouse/shared/store"
)

// FollowRename gives a schedule or a user their overrides under the new name, and a user their calendar URL.
func FollowRename(t *records.Tx, rename records.Rename) error {
	switch rename.Kind {
	case catalog.KindSchedule:
		return moveOverrides(t, rename)
	case catalog.KindUser:
		if err := renameInOverrides(t, rename); err != nil {
			return err
		}
		return moveFeed(t, rename)
	}
	return nil
}

func overridesItem(t *records.Tx, schedule string, list *oncall.OverrideList) store.Item {
	return store.Item{Key: overridesKey(schedule), List: overrideList, Rank: schedule, ExpiresAt: list.Expire(t.Now)}
}

func moveOverrides(t *records.Tx, rename records.Rename) error {
	list, err := records.Load[oncall.OverrideList](t, overridesKey(rename.From))
	if list == nil {
		// An earlier schedule may have left some under the name.
		t.Discard(overridesKey(rename.To))
		return err
	}
	for i := range list.Overrides {
		list.Overrides[i].Schedule = rename.To
	}
	t.Remove(overridesKey(rename.From))
	records.Overwrite(t, overridesItem(t, rename.To, list), list)
	return nil
}

func renameInOverrides(t *records.Tx, rename records.Rename) error {
	for _, schedule := range t.Revision.OfKind(catalog.KindSchedule) {
		name := schedule.Head().Name
		list, err := records.LoadOrZero[oncall.OverrideList](t, overridesKey(name))
		if err != nil {
			return err
		}
		changed := false
		for i := range list.Overrides {
			for _, user := range []*string{&list.Overrides[i].User, &list.Overrides[i].InsteadOf} {
				if *user == rename.From {
					*user, changed = rename.To, true
				}
			}
		}
		if changed {
			// The list may have come from another name in this very commit.
			records.Overwrite(t, overridesItem(t, name, list), list)
		}
	}
	return nil
}

// moveFeed leaves a feed with no nonce behind, which leads the old URL to the new name.
func moveFeed(t *records.Tx, rename records.Rename) error {
	key := feedKey(records.Digest(rename.From))
	f, err := records.Load[Feed](t, key)
	if f != nil && f.Since == rename.Was {
		records.Overwrite(t, store.Item{Key: feedKey(records.Digest(rename.To))}, &Feed{User: rename.To, Since: rename.Is, Nonce: f.Nonce})
		records.Put(t, store.Item{Key: key}, &Feed{User: rename.To, Since: -1})
	}
	return err
}
