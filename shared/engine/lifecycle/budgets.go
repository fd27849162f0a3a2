package lifecycle

import (
	"cmp"
	"fmt"

	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/engine/records"
	"rouse/shared/process"
	"rouse/shared/store"
)

// A BudgetLimit is a budget and the limit that it is held to. A zero limit is none.
type BudgetLimit struct {
	key   store.Key
	limit catalog.Limit
	where string
}

// ServerLimit is a reaction's budget on one server.
func ServerLimit(reaction, server string, limit catalog.Limit) BudgetLimit {
	return BudgetLimit{serverBudgetKey(reaction, server), limit, "on " + server}
}

// FleetLimit is a reaction's budget on all servers together.
func FleetLimit(reaction *catalog.Process) BudgetLimit {
	return BudgetLimit{fleetBudgetKey(reaction.Name), reaction.FleetLimit(), "across the fleet"}
}

// SpentBudget says which of the budgets has no room for another run, or returns "".
func SpentBudget(t *records.Tx, limits ...BudgetLimit) (string, error) {
	for _, l := range limits {
		if l.limit == (catalog.Limit{}) {
			continue
		}
		budget, err := records.LoadOrZero[check.Budget](t, l.key)
		if err != nil {
			return "", err
		}
		if !budget.Allows(l.limit, t.Now) {
			return fmt.Sprintf("its budget %s is spent (limit %s)", l.where, l.limit), nil
		}
	}
	return "", nil
}

// Spend counts a run against the budgets, which SpentBudget has found to have room.
func Spend(t *records.Tx, processID string, limits ...BudgetLimit) error {
	for _, l := range limits {
		if l.limit == (catalog.Limit{}) {
			continue
		}
		budget, err := records.LoadOrZero[check.Budget](t, l.key)
		if err != nil {
			return err
		}
		budget.Spend(processID, l.limit, t.Now)
		records.Put(t, store.Item{Key: l.key}, budget)
	}
	return nil
}

// refund gives back the run of a process that never started.
func refund(t *records.Tx, p *process.Process) error {
	definition, err := DefinitionOf(t, p)
	if err != nil {
		return err
	}
	for _, key := range []store.Key{serverBudgetKey(p.Definition, BudgetServer(p, definition)), fleetBudgetKey(p.Definition)} {
		budget, err := records.LoadOrZero[check.Budget](t, key)
		if err != nil {
			return err
		}
		counted := budget.Refund(p.ID)
		if counted {
			records.Put(t, store.Item{Key: key}, budget)
		}
	}
	return nil
}

// BudgetServer is the server whose budget a run counts against: where it runs.
func BudgetServer(p *process.Process, reaction *catalog.Process) string {
	return cmp.Or(reaction.Server, p.Server)
}
