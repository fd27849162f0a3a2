package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/expression"
	"rouse/shared/fault"
	"rouse/shared/process"
	"rouse/shared/store"
)

// tryRepair starts or joins a failed check's reaction, or pages and says why not.
func (t *tx) tryRepair(r *report, world alert.World) error {
	a, reaction := r.alert, world.Catalog.Process(r.check.Reaction)
	if reaction == nil {
		a.GiveUpRepair("The check has no reaction", world, t.now)
		return nil
	}
	repair := alert.Repair{Reaction: reaction.Name, Settle: r.check.SettleTime(), CheckTime: r.check.TimeLimit()}
	if first := reaction.First(); first.Type() == catalog.ScriptActivity && first.Queue == "" {
		repair.Server = cmp.Or(first.Server, r.Server)
	}
	if reaction.Repairs() {
		if joined, err := t.joinRun(r, repair, world); joined || err != nil {
			return err
		}
	}
	p := &process.Process{
		ID: t.engine.newID(), Server: r.Server, StartWithin: reactionStartWithin, StartedBy: "check " + r.Check + " on " + r.Server,
		Repairs: process.Failure{Alert: a.ID, Server: r.Server, Check: r.Check},
	}
	err := t.admit(r, p, reaction, a.Variables(t.now))
	if refusal, refused := errors.AsType[*fault.Error](err); refused {
		a.GiveUpRepair(fmt.Sprintf("Reaction %s was not run: %.500s", reaction.Name, refusal.Message), world, t.now)
		return nil
	}
	switch repair.Process = p.ID; {
	case err != nil:
		return err
	case reaction.Observe:
		repair.Observed, repair.EndedAt = true, t.now
		a.Repair = repair
		a.GiveUpRepair(fmt.Sprintf("Reaction %s is set to observe only; it would have run on %s (process %s)", reaction.Name, budgetServer(p, reaction), p.ID), world, t.now)
		return t.observe(p, reaction)
	case reaction.Repairs():
		a.BeginRepair(repair, world, t.now)
		t.leadRun(r, repair)
	default:
		t.lendMessage(a, p, reaction)
		a.BeginNotice(repair, world, t.now)
	}
	if err := t.saveAlert(a); err != nil {
		return err
	}
	return t.startProcess(p, reaction)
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

// admit fills in a reaction's process and spends its budgets, or refuses.
func (t *tx) admit(r *report, p *process.Process, reaction *catalog.Process, variables expression.Alert) error {
	call, err := r.call(variables)
	if err != nil {
		return err
	}
	if err := t.fill(p, reaction, call); err != nil || reaction.Observe {
		return err
	}
	serverLimit := r.check.Limit
	if reaction.Repairs() {
		if err := t.needOnline(); err != nil {
			return err
		}
		serverLimit = r.check.ServerLimit()
	}
	where := budgetServer(p, reaction)
	spent, err := t.spend(p.ID, ration{serverBudgetKey(reaction.Name, where), serverLimit, "on " + where}, fleetRation(reaction))
	if spent != nil {
		return fault.New(fault.Rationed, "%s", spent)
	}
	return err
}

// budgetServer is the server whose budget a run counts against: where it runs.
func budgetServer(p *process.Process, reaction *catalog.Process) string {
	return cmp.Or(reaction.Server, p.Server)
}

// lendMessage makes the operatorMessage of a reaction that only notifies the
// check's own alert, so that one failure makes one page.
func (t *tx) lendMessage(a *alert.Alert, p *process.Process, reaction *catalog.Process) {
	steps := reaction.Steps()
	i := slices.IndexFunc(steps, func(step *catalog.Activity) bool { return step.Type() == catalog.MessageActivity })
	if i < 0 {
		return
	}
	// If its texts fail, the check's alert pages as it is and the activity says why.
	if message, err := process.WriteMessage(steps[i], p.Scope(process.Ending{}, t.now)); err == nil {
		a.Source, a.Summary, a.Details, a.ByName = message.Source, message.Summary, cmp.Or(message.Details, a.Details), true
		a.Severity = cmp.Or(steps[i].OperatorMessage.Severity, a.Severity)
		a.Question = alert.Question{Step: steps[i].Name, Replies: message.Replies}
	}
}

func (r *report) call(variables expression.Alert) (process.Call, error) {
	call := process.Call{Source: r.server.Ref(), Check: r.Check, Output: process.Passable(r.Output)}
	for _, field := range []struct {
		name   string
		render func(expression.Alert) (string, error)
		value  *string
	}{
		{"address", r.check.Address.RenderName, &call.Address},
		{"data", r.check.Data.Render, &call.Data},
		{"message", r.check.Message.Render, &call.Message},
	} {
		value, err := field.render(variables)
		if err != nil {
			return call, fault.New(fault.Invalid, "the check's %s failed: %v", field.name, err)
		}
		*field.value = strings.ReplaceAll(value, "\x00", "")
	}
	return call, nil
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
