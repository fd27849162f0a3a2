package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/fault"
	"rouse/shared/process"
	"rouse/shared/store"
)

// A plan is what starting a failure's reaction would take.
type plan struct {
	check.PlannedRun
	process *process.Process
	limits  []ration
	// shared is the server's newest run of the reaction, and leader the alert that started it.
	shared *check.SharedRun
	leader *alert.Alert
}

// tryRepair asks check.Decide again, now with what could stop the reaction. Looking that
// up takes reads, which the many results that need no reaction are spared.
func (t *tx) tryRepair(r *report, facts check.Facts, world alert.World) error {
	plan, err := t.planRun(r)
	if err != nil {
		return err
	}
	facts.Run = plan.PlannedRun
	decision := check.Decide(facts)

	a, p, repair := r.alert, plan.process, r.Repair(r.reaction)
	runItem := store.Item{Key: sharedRunKey(r.reaction.Name, r.Server.Name)}
	switch {
	case decision.Observed:
		repair.Process, repair.Observed, repair.EndedAt = p.ID, true, t.now
		a.Repair = repair
		a.GiveUpRepair(decision.Reason, world, t.now)
		return t.observe(p, r.reaction)
	case decision.Action == check.Page:
		a.GiveUpRepair(decision.Reason, world, t.now)
		return nil
	case plan.Shared:
		plan.shared.Join(a, plan.leader, repair, world, t.now)
		put(t, runItem, plan.shared)
		return nil
	case r.reaction.Repairs():
		repair.Process = p.ID
		a.BeginRepair(repair, world, t.now)
		put(t, runItem, &check.SharedRun{Alert: a.ID, Settle: repair.Settle, Checks: []string{r.Check.Name}})
	default:
		repair.Process = p.ID
		check.UseOperatorMessage(a, p, r.reaction, t.now)
		a.BeginNotice(repair, world, t.now)
	}
	if err := t.spend(p.ID, plan.limits...); err != nil {
		return err
	}
	if err := t.saveAlert(a); err != nil {
		return err
	}
	return t.startProcess(p, r.reaction)
}

// planRun reads what a run of the reaction depends on, and changes nothing.
func (t *tx) planRun(r *report) (p plan, err error) {
	if r.reaction.Repairs() {
		if p.shared, p.leader, err = t.loadSharedRun(r.reaction.Name, r.Server.Name); err != nil {
			return p, err
		}
		p.Shared = p.leader != nil && p.shared.Takes(r.Check, p.leader.Repair, t.now)
		if p.Shared {
			return p, nil
		}
	}
	server, name := r.Server.Name, r.Check.Name
	p.process = &process.Process{
		ID: t.engine.newID(), Server: server, StartWithin: reactionStartWithin, StartedBy: "check " + name + " on " + server,
		Repairs: process.Failure{Alert: r.alert.ID, Server: server, Check: name},
	}
	p.Process, p.Server = p.process.ID, budgetServer(p.process, r.reaction)
	call, err := r.Call(r.alert.Variables(t.now))
	if err == nil {
		err = t.fill(p.process, r.reaction, call)
	}
	if p.Unusable, err = reasonOf(err); err != nil {
		return p, err
	}
	if p.Standby, err = reasonOf(t.needOnline()); err != nil {
		return p, err
	}
	p.limits = []ration{{serverBudgetKey(r.reaction.Name, p.Server), r.ServerLimit(r.reaction), "on " + p.Server}, fleetRation(r.reaction)}
	p.BudgetSpent, err = t.spentBudget(p.limits...)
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
func (t *tx) loadSharedRun(reaction, server string) (run *check.SharedRun, leader *alert.Alert, err error) {
	run, err = loadOrZero[check.SharedRun](t, sharedRunKey(reaction, server))
	if err != nil || run.Alert == "" {
		return run, nil, err
	}
	leader, err = loadAlert(t, alertKey(run.Alert))
	return run, leader, err
}

// observe keeps a process that shows what a reaction would have been given, and
// starts none of it.
func (t *tx) observe(p *process.Process, reaction *catalog.Process) error {
	const reason = "its definition is set to observe only"
	current, err := t.catalog()
	if err != nil {
		return err
	}
	p.Revision = current.number
	activity := p.Begin(reaction, t.now)
	activity.End(process.Ending{State: process.Aborted, Reason: reason}, t.now)
	p.Abort(reason, t.now)
	return errors.Join(t.saveProcess(p), t.saveActivity(activity))
}

// budgetServer is the server whose budget a run counts against: where it runs.
func budgetServer(p *process.Process, reaction *catalog.Process) string {
	return cmp.Or(reaction.Server, p.Server)
}

// withdrawReaction ends a reaction that has not started by the time its alert
// moves on, so that nothing reboots under the person who was paged.
func (t *tx) withdrawReaction(a *alert.Alert) error {
	if a.State == alert.Repairing || !a.Repair.Unstarted() {
		return nil
	}
	if a.Repair.Leader != "" {
		// The check that started the run still needs it, if this one merely passed.
		if _, err := t.followSharedRun(a); err != nil || a.Recovered || !a.Repair.Unstarted() {
			return err
		}
	}
	return t.abortProcess(a.Repair.Process, "its alert is "+string(a.State))
}

// pageStalledRepairs is pageIfStandby for the later activities that were on offer
// when STANDBY began.
func (e *Engine) pageStalledRepairs(ctx context.Context) error {
	return e.eachMember(ctx, alertList(alert.Repairing), "", func(ctx context.Context, member store.Member) error {
		return e.update(ctx, func(t *tx) error {
			a, err := loadAlert(t, member.Key)
			if a == nil || a.State != alert.Repairing || !a.Repair.EndedAt.IsZero() {
				return err
			}
			p, err := t.process(a.Repair.Process)
			if err != nil || p.Steps == 1 {
				return err
			}
			_, activity, err := t.activity(p.Current())
			if err != nil || activity.State != process.Ready || !activity.ForSessions() {
				return err
			}
			return t.pageIfStandby(p, activity)
		})
	})
}

// pageIfStandby stops holding a page for an activity that no session may start.
func (t *tx) pageIfStandby(p *process.Process, activity *process.Activity) error {
	h, err := t.head()
	if err != nil || !h.Standby || p.Repairs.Alert == "" {
		return err
	}
	return t.changeAlert(alertKey(p.Repairs.Alert), func(a *alert.Alert, world alert.World, now time.Time) bool {
		a.ReactionWorking(now, now) // The checks that share the run go by this deadline.
		if a.State == alert.Repairing {
			a.GiveUpRepair(fmt.Sprintf("Reaction %s is stopped before activity %s: the engine is in STANDBY", p.Definition, activity.Name), world, now)
		}
		return true
	})
}
