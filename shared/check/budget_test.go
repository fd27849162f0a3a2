package check_test

import (
	"strconv"
	"testing"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/check"
)

var threeAnHour = catalog.Limit{Runs: 3, Per: time.Hour}

func TestBudgetOfThreeRunsInAnyHour(t *testing.T) {
	for _, c := range []struct {
		rule       string
		minutesAgo []time.Duration
		refund     string
		allows     bool
	}{
		{"a new budget has room", nil, "", true},
		{"a third run is allowed", []time.Duration{2, 1}, "", true},
		{"a fourth is not", []time.Duration{59, 2, 1}, "", false},
		{"a run stops counting after an hour", []time.Duration{60, 2, 1}, "", true},
		{"a run that was withdrawn is given back", []time.Duration{3, 2, 1}, "run1", true},
		{"another reaction's run gives nothing back", []time.Duration{3, 2, 1}, "other", false},
		{"runs still count if the clock is set back a little", []time.Duration{-1, -2, -3}, "", false},
		{"but not if they are now hours ahead", []time.Duration{-121, -122, -123}, "", true},
	} {
		var budget check.Budget
		for i, ago := range c.minutesAgo {
			budget.Spend("run"+strconv.Itoa(i), threeAnHour, origin.Add(-ago*time.Minute))
		}
		refunded := budget.Refund(c.refund)
		if allows := budget.Allows(threeAnHour, origin); allows != c.allows || refunded != (c.refund == "run1") {
			t.Errorf("%s: allows is %v, and refunded %v", c.rule, allows, refunded)
		}
	}
}

func TestChecksThatShareABudgetKeepTheirOwnLimits(t *testing.T) {
	twoADay := catalog.Limit{Runs: 2, Per: 24 * time.Hour}
	var budget check.Budget
	budget.Spend("first", twoADay, origin.Add(-5*time.Hour))
	budget.Spend("second", threeAnHour, origin)
	for limit, want := range map[catalog.Limit]bool{threeAnHour: true, twoADay: false} {
		if got := budget.Allows(limit, origin); got != want {
			t.Errorf("%s: got %v", limit, got)
		}
	}
}

func TestBudgetRemembersAsManyRunsAsTheLargestLimit(t *testing.T) {
	largest := catalog.Limit{Runs: 1000, Per: time.Hour}
	var budget check.Budget
	for range 1001 {
		budget.Spend("run", largest, origin)
	}
	if len(budget.Runs) != 1000 || budget.Allows(largest, origin) {
		t.Errorf("it holds %d runs", len(budget.Runs))
	}
}
