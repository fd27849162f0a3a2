// Package rewind moves the times in a record after the clock has been set back,
// so that no wait lasts until the clock has caught up with it.
package rewind

import "time"

// Tolerance is how far ahead a record may be without the clock having been set
// back: it may have been written by another host, or a moment ago.
const Tolerance = time.Minute

// Gap returns how far the clock is behind a time that is known to be in the past. It
// returns zero if that is within Tolerance.
func Gap(past, now time.Time) time.Duration {
	if past.After(now.Add(Tolerance)) {
		return past.Sub(now)
	}
	return 0
}

// Shift brings deadlines forward by gap. One that is not set stays so.
func Shift(gap time.Duration, deadlines ...*time.Time) {
	for _, deadline := range deadlines {
		if !deadline.IsZero() {
			*deadline = deadline.Add(-gap)
		}
	}
}

// Cap sets to latest each time that is more than Tolerance after it, and reports
// whether there was any.
func Cap(latest time.Time, times ...*time.Time) (moved bool) {
	for _, t := range times {
		if Gap(*t, latest) > 0 {
			*t, moved = latest, true
		}
	}
	return moved
}
