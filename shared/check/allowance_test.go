package check_test

import (
	"testing"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/check"
)

func TestWhatIsLeftOfABudget(t *testing.T) {
	now, limit := time.Date(2026, 1, 5, 12, 0, 0, 0, time.UTC), catalog.Limit{Runs: 2, Per: time.Hour}
	for _, c := range []struct {
		rule         string
		minutesAgo   []int
		left, backIn int
	}{
		{"no runs", nil, 2, 0},
		{"an old run does not count", []int{60, 59}, 1, 0},
		{"it is back when the oldest run is too old", []int{50, 10}, 0, 10},
		{"or a later one, if another check has overdrawn it", []int{50, 40, 10}, 0, 20},
		{"a run from before the clock was set back does not count", []int{-600}, 2, 0},
	} {
		var budget check.Budget
		for _, minutes := range c.minutesAgo {
			budget.Runs = append(budget.Runs, check.Run{At: now.Add(-time.Duration(minutes) * time.Minute)})
		}
		want := check.Allowance{Runs: c.left, Limit: limit}
		if c.left == 0 {
			want.BackAt = now.Add(time.Duration(c.backIn) * time.Minute)
		}
		if got := budget.Left(limit, now); got != want || budget.Allows(limit, now) != (c.left > 0) {
			t.Errorf("%s: got %+v, want %+v", c.rule, got, want)
		}
	}
}
