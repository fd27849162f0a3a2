package check

import (
	"slices"
	"time"

	"rouse/shared/catalog"
)

// An Allowance is what is left of a budget.
type Allowance struct {
	Runs  int
	Limit catalog.Limit
	// Where says whose budget it is, such as "on db1" or "across the fleet".
	Where string
	// BackAt is when a budget that is spent allows a run again.
	BackAt time.Time
}

// Left counts the runs as Allows does.
func (b *Budget) Left(limit catalog.Limit, now time.Time) Allowance {
	var recent []time.Time
	for _, run := range b.Runs {
		if now.Sub(run.At).Abs() < limit.Per {
			recent = append(recent, run.At)
		}
	}
	left := Allowance{Runs: max(limit.Runs-len(recent), 0), Limit: limit}
	if left.Runs == 0 && limit.Runs > 0 {
		slices.SortFunc(recent, time.Time.Compare)
		left.BackAt = recent[len(recent)-limit.Runs].Add(limit.Per)
	}
	return left
}
