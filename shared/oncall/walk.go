package oncall

import (
	"iter"
	"time"

	"rouse/shared/catalog"
)

// Walk is Shifts with no limit on the handoffs, for a caller that must see them all. Two shifts
// in a row may be alike.
func Walk(s *catalog.Schedule, overrides []Override, from, to time.Time) iter.Seq[Shift] {
	return func(yield func(Shift) bool) {
		for t := from; t.Before(to); {
			for _, shift := range Shifts(s, overrides, t, to) {
				if !yield(shift) {
					return
				}
				t = shift.To
			}
		}
	}
}
