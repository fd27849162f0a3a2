package timeparse

import (
	"regexp"
	"time"
)

var utcStamp = regexp.MustCompile(`\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ`)

// Localize rewrites the UTC timestamps in one of the engine's own sentences for a reader in a zone.
// Those sentences are stored once for all readers.
func Localize(sentence string, zone *time.Location) string {
	return utcStamp.ReplaceAllStringFunc(sentence, func(stamp string) string {
		t, err := time.Parse(time.RFC3339, stamp)
		if err != nil {
			return stamp
		}
		return t.In(zone).Format("15:04:05 MST on 2 Jan 2006")
	})
}
