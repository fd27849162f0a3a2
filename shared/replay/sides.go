package replay

import (
	"fmt"
	"slices"

	"rouse/shared/catalog"
	"rouse/shared/profile"
	"rouse/shared/protocol"
)

// Sides are the two sets of definitions that a replay compares, with people's profiles laid over both.
type Sides struct {
	Present, Proposed *catalog.Catalog
	// Changes is how many definitions differ.
	Changes int
}

// NewSides applies files to the present definitions, as apply would. Mistakes in them come as catalog.Problems.
func NewSides(setup protocol.ReplaySetup, files []catalog.File, prune catalog.Prune) (Sides, error) {
	present, profiles := catalog.Empty(), []catalog.Definition(nil)
	var err error
	if setup.Definitions != "" {
		present, _, err = present.Apply([]catalog.File{{Name: "the present definitions", Content: setup.Definitions}}, catalog.Prune{})
	}
	if err == nil && setup.Profiles != "" {
		profiles, err = catalog.Read([]catalog.File{{Name: "the profiles", Content: setup.Profiles}})
	}
	if err != nil {
		return Sides{}, fmt.Errorf("cannot read what the engine has sent; is it a later release?\n%s", err.Error())
	}
	proposed, _, err := present.Apply(files, prune)
	if err != nil {
		return Sides{}, err
	}
	return Sides{withProfiles(present, profiles), withProfiles(proposed, profiles), len(catalog.Diff(present, proposed))}, nil
}

func withProfiles(definitions *catalog.Catalog, profiles []catalog.Definition) *catalog.Catalog {
	own := map[catalog.Ref]*profile.Profile{}
	for _, definition := range profiles {
		if user, isUser := definition.(*catalog.User); isUser {
			own[user.Ref()] = &profile.Profile{Phone: user.Phone, Timezone: user.Timezone, Notify: user.Notify}
		}
	}
	all := slices.Clone(definitions.All())
	for i, definition := range all {
		if p := own[definition.Head().Ref()]; p != nil {
			all[i] = p.Over(definition.(*catalog.User), definitions)
		}
	}
	return catalog.Of(all...)
}
