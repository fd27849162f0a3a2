// Package times chooses between times that may be unset.
package times

import "time"

// Earlier treats the zero time as never.
func Earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// Later treats the zero time as long ago.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
