package checks

import (
	"cmp"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/session"
)

// Details are what people are shown beside the state of a check.
type Details struct {
	Definition *catalog.Check
	// Application is its server's.
	Application string
	Agent       session.Standing
	// Reaction is what a failure starts, if anything. It is empty too if that is a source's, which
	// the caller may not view.
	Reaction string
	// Budget is what is left of the tightest limit on that reaction, or nil if it has none.
	Budget *check.Allowance
}

// detailedStatesOf is StatesOf with the Details of those that keep wants, and without the others.
func detailedStatesOf(t *records.Tx, caller access.Caller, server *catalog.Server, keep func(check string) bool) (detailed []*State, err error) {
	states, err := StatesOf(t, server.Name)
	if len(states) == 0 {
		return nil, err
	}
	agent, err := lifecycle.StandingOf(t, server)
	if err != nil {
		return nil, err
	}
	for _, state := range states {
		if !keep(state.Check) {
			continue
		}
		state.Details = Details{Definition: t.Revision.CheckOf(server, state.Check), Application: server.Application, Agent: agent}
		if err := state.findBudget(t, caller, server); err != nil {
			return nil, err
		}
		detailed = append(detailed, state)
	}
	return detailed, nil
}

// findBudget asks what tryRepair would, were the check to fail now.
func (d *Details) findBudget(t *records.Tx, caller access.Caller, server *catalog.Server) error {
	definitions, failure := t.Revision.Catalog, check.Report{Server: server, Check: d.Definition, Status: check.Fail}
	reaction := definitions.Process(d.Definition.Reaction)
	var own lifecycle.BudgetLimit
	if reaction != nil {
		own = lifecycle.ServerLimit(reaction.Name, cmp.Or(reaction.Server, server.Name), failure.ServerLimit(reaction))
	} else {
		content := failure.Content(false, t.Now)
		path := alert.PathOf(content, definitions, t.Now)
		if path.Reaction == "" || !caller.MayView(path.Source) {
			return nil
		}
		attempt := lifecycle.SourceAttempt(t, &alert.Alert{Content: content}, path, alert.World{Catalog: definitions})
		reaction, own = attempt.Reaction, attempt.Limit
	}
	budgets, err := lifecycle.LoadBudgets(t, own, lifecycle.FleetLimit(reaction))
	d.Reaction, d.Budget = reaction.Name, budgets.Left(t.Now)
	return err
}
