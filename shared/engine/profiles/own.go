package profiles

import (
	"rouse/shared/engine/records"
	"rouse/shared/profile"
)

// Own returns what a user in the Tx's catalog has set themselves, which may be nothing. It checks no privilege.
func Own(t *records.Tx, name string) (*profile.Profile, error) { return load(t, name) }
