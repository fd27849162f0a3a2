package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/protocol"
)

// showBuiltIn prints a definition that is in force without having been applied.
// For anything else it returns missing, the engine's refusal.
func showBuiltIn(out *output, ref catalog.Ref, missing error) error {
	switch defaults := defaultSettings(); {
	case ref.Kind == catalog.KindSettings && strings.EqualFold(ref.Name, defaults.Name):
		noteDefaults(out)
		return showUnstored(out, defaults)
	case ref == catalog.Ref{Kind: catalog.KindUser, Name: catalog.Administrator}:
		note(out.cmd, "%s is built in: it has every privilege, and cannot be defined or deleted.", ref)
		if out.format == formatYAML {
			return nil // Apply would refuse it.
		}
		header := catalog.Header{Kind: ref.Kind, Name: ref.Name, Description: "built in"}
		return showUnstored(out, &catalog.User{Header: header, Roles: []string{catalog.RoleAdmin}})
	case ref.Kind == catalog.KindRole && slices.Contains(catalog.BuiltInRoles(), ref.Name):
		return fmt.Errorf("%s is built in, so it has no definition to print", ref)
	}
	return missing
}

// defaultSettings spells out what is in force if no Settings are defined.
func defaultSettings() *catalog.Settings {
	none := catalog.Empty().Settings()
	return &catalog.Settings{
		Header:       none.Header,
		MinResend:    new(catalog.Duration(none.ResendPause())),
		SessionLease: new(catalog.Duration(none.Lease())),
		Retention:    new(catalog.Duration(none.KeepFor())),
	}
}

func noteDefaults(out *output) {
	note(out.cmd, "No Settings are defined, so the defaults are in force: %s.", outline(defaultSettings()))
}

func showUnstored(out *output, definition catalog.Definition) error {
	encoded, err := json.Marshal(definition)
	if err != nil {
		return err
	}
	return showDefinitions(out, protocol.Definition(encoded), []protocol.Definition{encoded})
}
