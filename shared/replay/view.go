package replay

import (
	"slices"
	"strings"

	"rouse/shared/catalog"
)

// InView returns the definitions that someone may view and that depend on none which they may not,
// so that they are valid by themselves. partial says that some were left out.
func InView(definitions *catalog.Catalog, mayView func(catalog.Definition) bool) (shown []catalog.Definition, partial bool) {
	hidden := map[catalog.Ref]bool{}
	var hide func(catalog.Ref)
	hide = func(ref catalog.Ref) {
		if hidden[ref] {
			return
		}
		hidden[ref] = true
		for _, link := range definitions.LinksTo(ref) {
			// A user is paged just the same without a role.
			if ref.Kind != catalog.KindRole {
				hide(link.From)
			}
		}
	}
	for _, definition := range definitions.All() {
		if !mayView(definition) {
			hide(definition.Head().Ref())
		}
	}
	for _, definition := range definitions.All() {
		if user, isUser := definition.(*catalog.User); isUser {
			bare := *user
			bare.Roles = slices.DeleteFunc(slices.Clone(user.Roles), func(name string) bool { return hidden[catalog.Ref{Kind: catalog.KindRole, Name: name}] })
			definition = &bare
		}
		if hidden[definition.Head().Ref()] {
			definition = standIn(definition)
		}
		if definition != nil {
			shown = append(shown, definition)
		}
	}
	return shown, len(hidden) > 0
}

// standIn returns a made-up provider in place of a real one, or nil. Anyone who is paged can tell that one exists.
func standIn(definition catalog.Definition) catalog.Definition {
	header := catalog.Header{Kind: definition.Head().Kind, Name: "replay"}
	switch header.Kind {
	case catalog.KindPhoneProvider:
		return &catalog.PhoneProvider{Header: header, AccountSID: "AC" + strings.Repeat("0", 32), Secret: header.Name, From: "+12025550199"}
	case catalog.KindSlackApp:
		return &catalog.SlackApp{Header: header, Secret: header.Name}
	}
	return nil
}
