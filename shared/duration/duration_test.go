package duration_test

import (
	"testing"
	"time"

	"rouse/shared/duration"
)

func TestExactAndRounded(t *testing.T) {
	for _, c := range []struct{ length, exact, rounded string }{
		{"0s", "0s", "0s"},
		{"-999us", "0s", "0s"},
		{"-90s", "-1m30s", "0s"},
		{"100ms", "100ms", "0s"},
		{"1.5s", "1s500ms", "2s"},
		{"59s", "59s", "59s"},
		{"119s", "1m59s", "1m59s"},
		{"121s", "2m1s", "2m"},
		{"9m59s", "9m59s", "10m"},
		{"1h", "1h", "1h"},
		{"1h0m20s", "1h20s", "1h"},
		{"65m", "1h5m", "1h5m"},
		{"23h59m45s", "23h59m45s", "1d"},
		{"24h20m", "1d20m", "1d"},
		{"51h40m", "2d3h40m", "2d4h"},
		{"336h", "14d", "14d"},
	} {
		d, err := time.ParseDuration(c.length)
		if err != nil {
			t.Fatal(err)
		}
		if got := duration.Exact(d); got != c.exact {
			t.Errorf("Exact(%s) = %s, want %s", c.length, got, c.exact)
		}
		if got := duration.Rounded(d); got != c.rounded {
			t.Errorf("Rounded(%s) = %s, want %s", c.length, got, c.rounded)
		}
	}
}

func TestRelative(t *testing.T) {
	now := time.Date(2026, time.October, 1, 12, 0, 0, 0, time.UTC)
	for offset, want := range map[time.Duration]string{5 * time.Minute: "in 5m", 0: "0s ago", -2 * time.Hour: "2h ago"} {
		if got := duration.Relative(now.Add(offset), now); got != want {
			t.Errorf("%s from now is %q, want %q", offset, got, want)
		}
	}
}
