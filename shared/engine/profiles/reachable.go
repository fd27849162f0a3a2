package profiles

import (
	"context"
	"slices"

	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/oncall"
)

// Reachable returns the definitions for asking who can be reached. Those of the named users whom only
// a phone of their own reaches have their profiles laid over them. No other profile is read, and one
// that cannot be read counts as empty, so that the rotation's own person is paged.
func Reachable(t *records.Tx, definitions *catalog.Catalog, names []string) *catalog.Catalog {
	if definitions.PhoneProvider() == nil {
		return definitions
	}
	names = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool {
		return definitions.User(name) == nil || oncall.Reaches(definitions, name)
	})
	users := make([]catalog.Definition, len(names))
	_ = records.EachIndex(t.Ctx, len(names), func(ctx context.Context, i int) error {
		reader := t.DB.Begin(ctx)
		if _, err := reader.Catalog(); err != nil {
			return err
		}
		p, err := load(reader, names[i])
		if p.Phone != "" {
			users[i] = p.Over(definitions.User(names[i]), definitions)
		}
		return err
	})
	if users = slices.DeleteFunc(users, func(user catalog.Definition) bool { return user == nil }); len(users) == 0 {
		return definitions
	}
	return catalog.Of(append(definitions.All(), users...)...)
}

// AllReachable is Reachable for every user.
func AllReachable(t *records.Tx, definitions *catalog.Catalog) *catalog.Catalog {
	var names []string
	for _, user := range definitions.OfKind(catalog.KindUser) {
		names = append(names, user.Head().Name)
	}
	return Reachable(t, definitions, names)
}
