package timeparse

import (
	"testing"
	"time"
)

func TestLocalizeRewritesOnlyUTCTimestamps(t *testing.T) {
	for sentence, want := range map[string]string{
		"until 2027-01-02T20:00:00Z: ann":   "until 05:00:00 JST on 3 Jan 2027: ann",
		"until 2027-13-02T20:00:00Z":        "until 2027-13-02T20:00:00Z",
		"since 2027-01-02T20:00:00+01:00 a": "since 2027-01-02T20:00:00+01:00 a",
	} {
		if got := Localize(sentence, time.FixedZone("JST", 9*60*60)); got != want {
			t.Errorf("%q became %q, want %q", sentence, got, want)
		}
	}
}
