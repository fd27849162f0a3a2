package lifecycle

import (
	"time"

	"rouse/shared/check"
)

// Left returns what is left of the budget that has the least room, or nil if none has a limit.
func (budgets Budgets) Left(now time.Time) (least *check.Allowance) {
	for _, b := range budgets {
		left := b.runs.Left(b.limit, now)
		left.Where = b.where
		if least == nil || left.Runs < least.Runs || left.Runs == least.Runs && left.BackAt.After(least.BackAt) {
			least = &left
		}
	}
	return least
}
