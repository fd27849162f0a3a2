package alert

import (
	"time"

	"rouse/shared/fault"
)

// Longer returns the silence with its end put off.
func (s Silence) Longer(by time.Duration) (Silence, error) {
	if by < time.Second {
		return s, fault.New(fault.Invalid, "a silence is extended by at least 1s")
	}
	if by > longestSilence-s.To.Sub(s.From) {
		return s, fault.New(fault.Invalid, "a silence lasts at most 366d from its start, with its extensions")
	}
	s.To = s.To.Add(by).Truncate(time.Millisecond)
	return s, nil
}
