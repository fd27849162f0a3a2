package engine

import (
	"fmt"

	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/process"
	"rouse/shared/store"
)

// A ration is a budget and the limit that it is held to. A zero limit is none.
type ration struct {
	key   store.Key
	limit catalog.Limit
	where string
}

func fleetRation(reaction *catalog.Process) ration {
	return ration{fleetBudgetKey(reaction.Name), reaction.FleetLimit(), "across the fleet"}
}

// spentBudget says which of the budgets has no room for another run, or returns "".
func (t *tx) spentBudget(limits ...ration) (string, error) {
	for _, l := range limits {
		if l.limit == (catalog.Limit{}) {
			continue
		}
		budget, err := loadOrZero[check.Budget](t, l.key)
		if err != nil {
			return "", err
		}
		if !budget.Allows(l.limit, t.now) {
			return fmt.Sprintf("its budget %s is spent (limit %s)", l.where, l.limit), nil
		}
	}
	return "", nil
}

// spend counts a run against the budgets, which spentBudget has found to have room.
func (t *tx) spend(processID string, limits ...ration) error {
	for _, l := range limits {
		if l.limit == (catalog.Limit{}) {
			continue
		}
		budget, err := loadOrZero[check.Budget](t, l.key)
		if err != nil {
			return err
		}
		budget.Spend(processID, l.limit, t.now)
		put(t, store.Item{Key: l.key}, budget)
	}
	return nil
}

// refund gives back the run of a process that never started.
func (t *tx) refund(p *process.Process) error {
	definition, err := t.definitionOf(p)
	if err != nil {
		return err
	}
	for _, key := range []store.Key{serverBudgetKey(p.Definition, budgetServer(p, definition)), fleetBudgetKey(p.Definition)} {
		budget, err := loadOrZero[check.Budget](t, key)
		if err != nil {
			return err
		}
		counted := budget.Refund(p.ID)
		if counted {
			put(t, store.Item{Key: key}, budget)
		}
	}
	return nil
}
