// Package duration writes lengths of time, such as 15m, 1h30m or 2d.
package duration

import (
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

var units = []struct {
	name   string
	length time.Duration
}{{"d", day}, {"h", time.Hour}, {"m", time.Minute}, {"s", time.Second}, {"ms", time.Millisecond}}

// Exact writes d to the millisecond. Definitions are stored in this form, so it
// must not change.
func Exact(d time.Duration) string {
	rest := d.Abs()
	var out strings.Builder
	for _, unit := range units {
		if rest >= unit.length {
			out.WriteString(strconv.FormatInt(int64(rest/unit.length), 10) + unit.name)
			rest %= unit.length
		}
	}
	switch {
	case out.Len() == 0:
		return "0s"
	case d < 0:
		return "-" + out.String()
	}
	return out.String()
}

// Rounded writes d for people, in at most two units. A negative length, which
// comes of clocks that disagree, is 0s.
func Rounded(d time.Duration) string {
	unit := time.Second
	switch {
	case d > day:
		unit = time.Hour
	case d > 2*time.Minute:
		unit = time.Minute
	}
	return Exact(max(d, 0).Round(unit))
}

// Relative says how far t is from now, such as "in 5m" or "2h ago".
func Relative(t, now time.Time) string {
	if t.After(now) {
		return "in " + Rounded(t.Sub(now))
	}
	return Rounded(now.Sub(t)) + " ago"
}
