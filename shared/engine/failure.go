package engine

import (
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/check"
	"rouse/shared/store"
)

// takeReport brings the failure's alert up to date, and does what check.Decide says.
func (t *tx) takeReport(r *report) error {
	r.state.Track(r.Check, r.Status, t.now)
	var world alert.World
	followed := false
	if !r.facts().Recovered() {
		var err error
		if world, err = t.world(r.alert); err != nil {
			return err
		}
		if followed, err = t.prepareAlert(r, world); err != nil {
			return err
		}
	}

	a, facts := r.alert, r.facts()
	decision := check.Decide(facts)
	switch decision.Action {
	case check.Resolve:
		if a != nil {
			a.CheckReported(r.Status.Told(), r.Output, t.now)
		}
		return t.endFailure(r.state, a, "its check passing")
	case check.Hold:
		a.ReviewSilence(world, t.now)
		return t.saveAlert(a)
	}

	// A new or silenced alert has this result's content already.
	current := a.State == "" || a.State == alert.Silenced
	switch decision.Action {
	case check.React:
		if !current {
			a.TakeReport(r.content(t.now), t.now)
		}
		if err := t.tryRepair(r, facts, world); err != nil {
			return err
		}
	case check.Page:
		if a.State == alert.Repairing && !a.Repair.Unstarted() {
			// The page shows the result that proved the repair to have failed.
			r.repeat(world, t.now)
		}
		a.GiveUpRepair(decision.Reason, world, t.now)
	case check.Nothing:
		if decision.Reason != "" {
			a.PassOverRepair(decision.Reason, t.now)
		}
	}
	r.state.UseChance()
	if current {
		return t.saveAlert(a)
	}
	repeated := r.repeat(world, t.now)
	if !followed && !repeated && !a.HasNews() {
		return nil
	}
	return t.saveAlert(a)
}

// prepareAlert makes the failure's alert if it has none, and holds it against the
// silences. It says whether the run that the alert shares has changed it.
func (t *tx) prepareAlert(r *report, world alert.World) (followed bool, err error) {
	isNew := r.alert == nil
	if isNew {
		r.alert = alert.New(t.engine.newID(), r.content(t.now), access.Server(r.Server.Name).String(), t.now)
		r.alert.Application, r.state.Failure.Alert = r.Server.Application, r.alert.ID
	}
	a := r.alert
	if followed, err = t.followSharedRun(a); err != nil {
		return false, err
	}
	if isNew || r.state.Status != r.was {
		a.CheckReported(r.state.Status.Told(), r.Output, t.now)
	}
	a.Silence(world, t.now)
	if a.State != alert.Silenced {
		return followed, nil
	}
	if !isNew && r.Status != check.Pass {
		a.TakeReport(r.content(t.now), t.now)
	}
	a.LastSeenAt = t.now
	a.HoldReaction(r.facts().ReactionIsDue(), r.Check.Interval(), r.Check.TimeLimit())
	a.SilenceIsOver(world, t.now)
	return followed, nil
}

// repeat gives the alert one more result, and says whether that changed it.
func (r *report) repeat(world alert.World, now time.Time) bool {
	repeated := false
	if r.Status != check.Pass {
		repeated = r.alert.Repeat(r.content(now), world, now)
	}
	noted := r.alert.StillFails(r.state.ObservedAt)
	return repeated || noted
}

func (t *tx) endFailure(state *check.State, a *alert.Alert, by string) error {
	state.EndFailure(a != nil && !a.PagedAt.IsZero(), t.now)
	if a == nil {
		return nil
	}
	if _, err := t.followSharedRun(a); err != nil {
		return err
	}
	a.Recover(by, t.now)
	return t.saveAlert(a)
}

func (t *tx) saveCheck(key store.Key, state *check.State) {
	put(t, store.Item{Key: key, WakeAt: state.Failure.EndsAt}, state)
}

// wakeCheck ends a failure that a pass alone could not.
func (t *tx) wakeCheck(key store.Key) error {
	state, err := load[check.State](t, key)
	if state == nil || state.Failure.EndsAt.IsZero() || state.Failure.EndsAt.After(t.now) {
		return err
	}
	a, err := t.unresolvedAlert(state.Failure.Alert)
	if err != nil {
		return err
	}
	by := "its check passing steadily"
	if state.Failure.Latched {
		by = "its log staying clear"
	}
	err = t.endFailure(state, a, by)
	t.saveCheck(key, state)
	return err
}
