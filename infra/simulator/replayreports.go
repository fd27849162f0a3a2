package simulator

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"rouse/shared/alert"
	"rouse/shared/alertevent"
	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/engine/checks"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/process"
	"rouse/shared/protocol"
	"rouse/shared/replay"
	"rouse/shared/store"
	"rouse/shared/times"
)

// takeReport gives the engine an alert's latest report.
func (p *replayer) takeReport(a *playedAlert, first bool) error {
	if a.Derived || a.id == "" && !first {
		return nil
	}
	report := replay.ReportOf(a.PastAlert, a.report, p.present, p.definitions, p.now)
	if report.Gone != "" {
		a.whyUnreached = report.Gone
		return nil
	}
	a.byCheck = report.Watched != nil && !a.NoChance
	if a.byCheck {
		return p.reportCheck(a, report.Watched)
	}
	// Its sender is taken to repeat it without a pause, so it cannot expire before its last report.
	report.MayExpire = !a.RepeatedUntil.IsZero() && !a.RepeatedUntil.After(p.now)
	return p.update(func(t *records.Tx) error {
		taken, err := p.raiseOrRepeat(t, a, report)
		if taken != nil {
			p.link(a, taken)
		}
		return err
	})
}

func (p *replayer) raiseOrRepeat(t *records.Tx, a *playedAlert, report replay.Report) (*alert.Alert, error) {
	if _, identified := lifecycle.IdentityKey(report.Content); a.id != "" && !identified {
		return nil, lifecycle.ChangeAlert(t, lifecycle.AlertKey(a.id), func(open *alert.Alert, world alert.World, now time.Time) bool {
			return open.State != alert.Resolved && open.Repeat(report.Content, world, now)
		})
	}
	if !a.Asks && a.PagedTo == "" {
		return lifecycle.TakeReport(t, lifecycle.Report{
			Content: report.Content, By: "its sender", Application: report.Application, HadReaction: func(alertevent.Chance) bool { return a.NoChance },
		})
	}
	// A question, or a page by hand, joins no group and gets no reaction.
	world, err := lifecycle.LoadWorld(t, nil)
	if err != nil {
		return nil, err
	}
	if a.PagedTo != "" {
		page, refusal := alert.NewPage(t.DB.NewID(), report.Content, a.PagedTo, p.admin, world, t.Now)
		if refusal == nil {
			return page, lifecycle.SaveAlert(t, page)
		}
		a.whyUnreached = refusal.Error()
		return nil, nil
	}
	question := alert.New(t.DB.NewID(), report.Content, "its process", t.Now)
	question.Application, question.Question.Step = report.Application, a.Definition
	question.Route(world, t.Now)
	return question, lifecycle.SaveAlert(t, question)
}

// repeat starts the timer of autoResolve, or gives an alert that was not routed another chance.
func (p *replayer) repeat(a *playedAlert) error {
	if source := p.definitions.Source(a.Source); source == nil || source.ExpiresAfter() == 0 && len(source.Routes) == 0 {
		return nil
	}
	if here, err := p.loadAlert(a.id); here == nil || here.State == alert.Resolved {
		return err
	}
	return p.takeReport(a, false)
}

// link notes which alert stands for a stored one here, and the group that it has joined.
func (p *replayer) link(a *playedAlert, here *alert.Alert) {
	a.id, p.raised[here.ID] = here.ID, a
	a.unrouted, a.holder = cmp.Or(here.Reason, a.unrouted), cmp.Or(holderOf(here), a.holder)
	if here.Group.ID != "" && !slices.Contains(a.groups, here.Group.ID) {
		a.groups = append(a.groups, here.Group.ID)
	}
}

func (p *replayer) reportCheck(a *playedAlert, watched *catalog.Check) error {
	result := checks.Result{Server: a.Server, Check: a.Check, Status: check.Status(a.report.Status), Output: cmp.Or(a.report.Output, a.Details)}
	receipt, err := p.engine.Checks.Report(p.ctx, p.admin, result)
	if receipt.Alert != nil {
		p.link(a, receipt.Alert)
	}
	if err != nil || watched.Logfile == "" {
		return err
	}
	// Not every match is stored, so the log must not seem to clear before it really did.
	return p.update(func(t *records.Tx) error {
		state, err := records.LoadOrZero[check.State](t, checks.Key(a.Server, a.Check))
		if err == nil {
			state.Failure.EndsAt = time.Time{}
			checks.Save(t, checks.Key(a.Server, a.Check), state)
		}
		return err
	})
}

// planRecheck has a failing check run again when its alert waits for that. The runs in between
// could change nothing.
func (p *replayer) planRecheck(a *playedAlert, here *alert.Alert) {
	var at time.Time
	switch repair := here.Repair; {
	case here.IsBeingRepaired() && !repair.EndedAt.IsZero():
		// The pass may have come a moment after the settle, and still in time.
		if !a.Paged && !a.endedAt().IsZero() && !a.endedAt().After(repair.Deadline) {
			return
		}
		at = repair.EndedAt.Add(repair.Settle)
	case here.State == alert.Silenced && here.Silencing.ResultTimeout > 0:
		at = here.Silencing.Until
	}
	if at.IsZero() || at.Equal(a.recheckAt) {
		return
	}
	a.recheckAt = at
	p.later(times.Later(at, p.now).Sub(p.now), func() error {
		if !a.byCheck || !a.recheckAt.Equal(at) {
			return nil
		}
		return p.takeReport(a, false)
	})
}

// endedAt is zero unless it has really been resolved.
func (a *playedAlert) endedAt() time.Time {
	for _, event := range slices.Backward(a.Events) {
		if event.What == protocol.PastRecovered || event.What == protocol.PastResolved {
			return event.At
		}
	}
	return time.Time{}
}

// end resolves an alert, unless it really expired. That is for the definitions played to decide.
func (p *replayer) end(a *playedAlert, event protocol.PastEvent) error {
	a.realGroup = ""
	id, err := p.idOf(a)
	if id == "" {
		return err
	}
	if err := p.forgetEnded(); err != nil {
		return err
	}
	p.ended = append(p.ended, endedAlert{id, p.now})
	return p.update(func(t *records.Tx) error {
		if a.byCheck {
			// Whether the next failure may have a reaction is stored with its own alert.
			a.byCheck = false
			t.Discard(checks.Key(a.Server, a.Check))
		}
		here, err := lifecycle.LoadAlert(t, lifecycle.AlertKey(id))
		if here == nil {
			return err
		}
		p.noteEnd(a, here, true)
		if here.State == alert.Resolved || event.What == protocol.PastExpired {
			return nil
		}
		here.Resolve(event.By, t.Now)
		here.Recovered = event.What == protocol.PastRecovered
		return lifecycle.SaveAlert(t, here)
	})
}

// forgetAfter is how long other alerts may still look at a resolved one, as at a run that they share.
const forgetAfter = 24 * time.Hour

type endedAlert struct {
	id string
	at time.Time
}

// forgetEnded frees the memory of the alerts with which the engine has finished.
func (p *replayer) forgetEnded() error {
	for ; len(p.ended) > 0 && p.now.Sub(p.ended[0].at) > forgetAfter; p.ended = p.ended[1:] {
		item, err := p.store.Get(p.ctx, lifecycle.AlertKey(p.ended[0].id))
		if err == nil && !item.ExpiresAt.IsZero() {
			err = p.store.Store.Commit(p.ctx, []store.Write{{Op: store.Delete, Item: store.Item{Key: item.Key}, Expected: item.Version}})
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return nil
}

// workFor has a reaction go as it really did. One that did not run completes at once.
func (p *replayer) workFor(j *job, activity *process.Activity) (work Work, planned bool) {
	a := p.raised[j.Repairs.Alert]
	if a == nil || a.Reaction == nil || a.Reaction.Name != j.Definition {
		return Work{}, activity.Type != catalog.TaskActivity
	}
	ran := a.Reaction
	switch {
	case ran.StartedAt.IsZero():
		return Work{}, false
	case ran.EndedAt.IsZero():
		return Work{Outcome: Hangs}, true
	}
	// It may start later here, as after a longer silence.
	if j.startedAt.IsZero() {
		j.startedAt = p.now
	}
	endsAt := j.startedAt.Add(ran.EndedAt.Sub(ran.StartedAt))
	if ran.StartedAt.Sub(j.startedAt).Abs() < alert.StartWithin {
		endsAt = ran.EndedAt
	}
	work.Takes = max(endsAt.Sub(p.now), 0)
	if activity.Timeout > 0 {
		work.Takes = min(work.Takes, activity.Timeout-time.Millisecond)
	}
	if ran.Failed {
		work.Outcome = Fails
	}
	return work, true
}

// A reactionAlert identifies an alert that the reaction to another has raised.
type reactionAlert struct {
	of   string
	kind catalog.SourceType
}

// idOf returns the id that an alert has here, or "". One that is derived has it only if the engine has raised its like.
func (p *replayer) idOf(a *playedAlert) (string, error) {
	switch cause := p.stored[a.ReactionOf]; {
	case !a.Derived:
	case cause != nil:
		a.id = p.byReaction[reactionAlert{cause.id, catalog.SourceType(a.Type)}]
	case a.ReactionOf == "":
		key, _ := lifecycle.IdentityKey(alert.Content{Type: catalog.SourceSystem, Key: a.Key})
		known, err := records.LoadOrZero[alertevent.Identity](p.engine.Records.Begin(p.ctx), key)
		if err != nil {
			return "", err
		}
		a.id = known.ID
	}
	return a.id, nil
}

// follow looks at the alerts that a step has changed, as far as the script must know of that.
func (p *replayer) follow(ids []string) error {
	for _, id := range slices.Compact(ids) {
		a := p.raised[id]
		if _, seen := p.ignored[id]; seen || a != nil && !a.byCheck {
			continue
		}
		here, err := p.loadAlert(id)
		switch {
		case err != nil:
			return err
		case here == nil:
		case a != nil:
			p.link(a, here)
			p.planRecheck(a, here)
		default:
			if err := p.noteDerived(here); err != nil {
				return err
			}
		}
	}
	return nil
}

// noteDerived takes an alert that the engine has raised by itself. The script has those of every
// process that is not a reaction, such as one that a post-alert script starts.
func (p *replayer) noteDerived(here *alert.Alert) error {
	p.ignored[here.ID] = false
	if here.Process == "" {
		return nil
	}
	raiser, err := records.Load[process.Process](p.engine.Records.Begin(p.ctx), lifecycle.ProcessKey(here.Process))
	if raiser != nil && !here.Group.Leads {
		p.ignored[here.ID], p.byReaction[reactionAlert{raiser.Repairs.Alert, here.Type}] = raiser.Repairs.Alert == "", here.ID
	}
	return err
}
