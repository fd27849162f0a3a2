package timeparse

import "time"

// ParseUntil is ParseSince for the end of a period, which may also lie ahead.
func ParseUntil(s string, now time.Time) (time.Time, error) {
	t, err := ParseSince(s, now)
	if err != nil && t.After(now) {
		return t, nil
	}
	return t, err
}
