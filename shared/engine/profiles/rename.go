package profiles

import (
	"slices"

	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/profile"
	"rouse/shared/store"
)

// FollowRename moves a renamed user's profile, and puts a channel's new name in people's own steps.
func FollowRename(t *records.Tx, rename records.Rename) error {
	if rename.Kind == catalog.KindChannel {
		return renameChannel(t, rename)
	}
	if rename.Kind != catalog.KindUser {
		return nil
	}
	p, err := records.Load[profile.Profile](t, profileKey(rename.From))
	if p != nil && p.Since == rename.Was {
		p.Since = rename.Is
		t.Remove(profileKey(rename.From))
		records.Overwrite(t, store.Item{Key: profileKey(rename.To)}, p)
	}
	return err
}

func renameChannel(t *records.Tx, rename records.Rename) error {
	from, to := catalog.Way(catalog.ChannelAddress+rename.From), catalog.Way(catalog.ChannelAddress+rename.To)
	for _, definition := range t.Revision.OfKind(catalog.KindUser) {
		user := definition.(*catalog.User)
		// Steps can name only a channel that the definitions give the user.
		hasIt := func(step catalog.NotifyStep) bool { return slices.Contains(step.By, to) }
		if !slices.Contains(user.Channels, rename.To) && !slices.ContainsFunc(t.Revision.StepsOf(user), hasIt) {
			continue
		}
		p, err := load(t, user.Name)
		if err != nil {
			return err
		}
		for _, step := range p.Notify {
			if i := slices.Index(step.By, from); i >= 0 {
				step.By[i] = to
				records.Put(t, store.Item{Key: profileKey(user.Name)}, p)
			}
		}
	}
	return nil
}
