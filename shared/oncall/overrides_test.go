package oncall_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"rouse/shared/oncall"
)

var overrideNow = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)

func TestWhichPeriodsMakeAnOverride(t *testing.T) {
	t.Parallel()
	for _, row := range []struct{ from, to, refusal string }{
		{"now", "+8h", ""},
		{"2027-01-01 09:00", "2027-01-01 12:01", ""},
		{"now", "+366d", ""},
		{"now", "+367d", "at most 366d"},
		{"2027-01-01 09:00", "2027-01-01 12:00", "which is past"},
		{"2027-01-02 09:00", "2027-01-02 09:00", "not after its start"},
		{"soon", "+8h", "from "},
	} {
		_, _, err := oncall.OverrideRequest{From: row.from, To: row.to}.Times(overrideNow)
		if (err == nil) != (row.refusal == "") || err != nil && !strings.Contains(err.Error(), row.refusal) {
			t.Errorf("from %s to %s: got %v, want %q", row.from, row.to, err, row.refusal)
		}
	}
}

func TestRemovingAnOverrideKeepsWhatHasBeenServed(t *testing.T) {
	t.Parallel()
	hour := func(n int) time.Time { return overrideNow.Add(time.Duration(n) * time.Hour) }
	for _, row := range []struct {
		what     string
		from, to int
		found    bool
		left     []oncall.Override
	}{
		{"in force", -1, 1, true, []oncall.Override{{ID: "A", From: hour(-1), To: hour(0)}}},
		{"planned", 1, 2, true, nil},
		{"over", -2, -1, false, []oncall.Override{{ID: "A", From: hour(-2), To: hour(-1)}}},
	} {
		list := oncall.OverrideList{Overrides: []oncall.Override{{ID: "A", From: hour(row.from), To: hour(row.to)}}}
		_, found := list.Remove("a", overrideNow)
		if found != row.found || !slices.Equal(list.Overrides, row.left) {
			t.Errorf("%s: found is %v and %v is left, want %v and %v", row.what, found, list.Overrides, row.found, row.left)
		}
	}
}
