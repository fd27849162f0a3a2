package promotion_test

import (
	"slices"
	"strings"
	"testing"

	"rouse/shared/promotion"
)

func TestHowMuchOfADifferenceARecordKeeps(t *testing.T) {
	for _, c := range []struct {
		rule                 string
		changes, bytesOfEach int
		kept, more, whole    int
	}{
		{"200 changes", 200, 10, 200, 0, 200},
		{"the rest are counted", 203, 10, 200, 3, 200},
		{"64 KiB of text", 4, 16 << 10, 4, 0, 4},
		{"the rest are named without their text", 6, 16 << 10, 6, 0, 4},
	} {
		diff := strings.Repeat("+", c.bytesOfEach)
		got := promotion.Difference{Changes: slices.Repeat([]promotion.Change{{Diff: diff}}, c.changes)}.Abridged()
		whole := 0
		for _, change := range got.Changes {
			if change.Diff == diff {
				whole++
			}
		}
		if len(got.Changes) != c.kept || got.More != c.more || whole != c.whole {
			t.Errorf("%s: kept %d, %d of them whole, and counted %d", c.rule, len(got.Changes), whole, got.More)
		}
	}
}

func TestWhoSeesTheTextOfADifference(t *testing.T) {
	for _, c := range []struct {
		user, kind, from, to string
		text, warnings       bool
	}{
		{"admin", "AlertEscalation", "Shop", "Shop", true, true},
		{"dba", "AlertEscalation", "Databases", "Databases", true, false},
		{"dba", "AlertEscalation", "Shop", "Databases", false, false},
		{"dba", "AlertEscalation", "Databases", "Shop", false, false},
		{"dba", "AlertSource", "Databases", "Databases", false, false},
	} {
		whole := promotion.Difference{Changes: []promotion.Change{{Kind: c.kind, From: c.from, To: c.to, Diff: "+x"}}, Warnings: []string{"w"}}
		got := whole.ShownTo(callerNamed(t, c.user))
		if (got.Changes[0].Diff != "") != c.text || (got.Warnings != nil) != c.warnings || whole.Changes[0].Diff != "+x" {
			t.Errorf("%+v: got %+v, and left %+v", c, got, whole)
		}
	}
}
