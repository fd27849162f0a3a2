package checks

import (
	"context"
	"errors"

	"rouse/shared/alert"
	"rouse/shared/check"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/processes"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/process"
	"rouse/shared/store"
)

// A plan is what starting a failure's reaction would take.
type plan struct {
	check.PlannedRun
	process *process.Process
	budgets lifecycle.Budgets
	// shared is the server's newest run of the reaction, and leader the alert that started it.
	shared *check.SharedRun
	leader *alert.Alert
}

// tryRepair asks check.Decide again, now with what could stop the reaction. Looking that
// up takes reads, which the many results that need no reaction are spared.
func tryRepair(t *records.Tx, r *report, world alert.World) error {
	plan, err := planRun(t, r)
	if err != nil {
		return err
	}
	facts := r.facts()
	facts.Run = plan.PlannedRun
	decision := check.Decide(facts)

	a, p, repair := r.alert, plan.process, r.Repair(r.reaction)
	runItem := store.Item{Key: sharedRunKey(r.reaction.Name, r.Server.Name)}
	switch {
	case decision.Observed:
		repair.Process, repair.Observed, repair.EndedAt = p.ID, true, t.Now
		a.Repair = repair
		a.GiveUpRepair(decision.Reason, world, t.Now)
		return processes.Observe(t, p, r.reaction)
	case decision.Action == check.Page:
		a.GiveUpRepair(decision.Reason, world, t.Now)
		return nil
	case plan.Shared:
		plan.shared.Join(a, plan.leader, repair, world, t.Now)
		records.Put(t, runItem, plan.shared)
		return nil
	case r.reaction.Repairs():
		repair.Process = p.ID
		a.BeginRepair(repair, world, t.Now)
		records.Put(t, runItem, &check.SharedRun{Alert: a.ID, Settle: repair.Settle, Checks: []string{r.Check.Name}})
	default:
		repair.Process = p.ID
		check.UseOperatorMessage(a, p, r.reaction, t.Now)
		a.BeginNotice(repair, world, t.Now)
	}
	plan.budgets.Spend(t, p.ID)
	if err := lifecycle.SaveAlert(t, a); err != nil {
		return err
	}
	return lifecycle.StartProcess(t, p, r.reaction)
}

// planRun reads what a run of the reaction depends on, and changes nothing.
func planRun(t *records.Tx, r *report) (p plan, err error) {
	if r.reaction.Repairs() {
		if p.shared, p.leader, err = loadSharedRun(t, r.reaction.Name, r.Server.Name); err != nil {
			return p, err
		}
		p.Shared = p.leader != nil && p.shared.Takes(r.Check, p.leader.Repair, t.Now)
		if p.Shared {
			return p, nil
		}
	}
	server, name := r.Server.Name, r.Check.Name
	p.process = &process.Process{
		ID: t.DB.NewID(), Server: server, StartWithin: processes.ReactionStartWithin, StartedBy: "check " + name + " on " + server,
		Repairs: process.Failure{Alert: r.alert.ID, Server: server, Check: name},
	}
	p.Process, p.Server = p.process.ID, lifecycle.BudgetServer(p.process, r.reaction)
	call, err := r.Call(r.alert.Variables(t.Now))
	if err == nil {
		err = processes.SetParameters(t, p.process, r.reaction, call)
	}
	if p.Unusable, err = reasonOf(err); err != nil {
		return p, err
	}
	if p.Standby, err = reasonOf(t.NeedOnline()); err != nil {
		return p, err
	}
	p.budgets, err = lifecycle.LoadBudgets(t, lifecycle.ServerLimit(r.reaction.Name, p.Server, r.ServerLimit(r.reaction)), lifecycle.FleetLimit(r.reaction))
	p.BudgetSpent = p.budgets.Spent(t.Now)
	return p, err
}

// reasonOf returns the message of a refusal, and passes on any other error.
func reasonOf(err error) (string, error) {
	if refusal, refused := errors.AsType[*fault.Error](err); refused {
		return refusal.Message, nil
	}
	return "", err
}

// loadSharedRun returns no leader if the reaction has not run on the server, or that alert is gone.
func loadSharedRun(t *records.Tx, reaction, server string) (run *check.SharedRun, leader *alert.Alert, err error) {
	run, err = records.LoadOrZero[check.SharedRun](t, sharedRunKey(reaction, server))
	if err != nil || run.Alert == "" {
		return run, nil, err
	}
	leader, err = lifecycle.LoadAlert(t, lifecycle.AlertKey(run.Alert))
	return run, leader, err
}

// PageStalledRepairs is PageIfStandby for the later activities that were on offer
// when STANDBY began.
func (svc *Service) PageStalledRepairs(ctx context.Context) error {
	return svc.db.EachMember(ctx, lifecycle.AlertList(alert.Repairing), "", func(ctx context.Context, member store.Member) error {
		return svc.db.Update(ctx, func(t *records.Tx) error {
			a, err := lifecycle.LoadAlert(t, member.Key)
			if a == nil || a.State != alert.Repairing || !a.Repair.EndedAt.IsZero() {
				return err
			}
			p, err := lifecycle.NeedProcess(t, a.Repair.Process)
			if err != nil || p.Steps == 1 {
				return err
			}
			_, activity, err := lifecycle.NeedActivity(t, p.Current())
			if err != nil || activity.State != process.Ready || !activity.ForSessions() {
				return err
			}
			return lifecycle.PageIfStandby(t, p, activity)
		})
	})
}
