package checks

import (
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/check"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/store"
)

// takeReport brings the failure's alert up to date, and does what check.Decide says.
func takeReport(t *records.Tx, r *report) error {
	r.state.Track(r.Check, r.Status, t.Now)
	r.takeSourceReaction(t.Revision.Catalog, t.Now)
	var world alert.World
	followed := false
	if !r.facts().Recovered() {
		var err error
		if world, err = lifecycle.LoadWorld(t, r.alert); err != nil {
			return err
		}
		if followed, err = prepareAlert(t, r, world); err != nil {
			return err
		}
	}

	a, decision := r.alert, check.Decide(r.facts())
	switch decision.Action {
	case check.Resolve:
		if a != nil {
			a.CheckReported(r.Status.Phrase(), r.Output, t.Now)
		}
		return endFailure(t, r.state, a, "its check passing")
	case check.Hold:
		a.ReviewSilence(world, t.Now)
		return lifecycle.SaveAlert(t, a)
	}

	upToDate := r.hasContent()
	if err := reactOrPage(t, r, decision, world); err != nil {
		return err
	}
	r.state.UseChance()
	if upToDate {
		return lifecycle.SaveAlert(t, a)
	}
	repeated := r.repeat(world, t.Now)
	paged, err := lifecycle.PageNewLines(t, a, world)
	if err != nil {
		return err
	}
	if !followed && !repeated && !paged && !a.HasNewEntries() {
		return nil
	}
	return lifecycle.SaveAlert(t, a)
}

// hasContent reports an alert that prepareAlert has given this result's content: a new or
// a silenced one.
func (r *report) hasContent() bool { return r.alert.State == "" || r.alert.State == alert.Silenced }

func reactOrPage(t *records.Tx, r *report, decision check.Decision, world alert.World) error {
	a := r.alert
	switch {
	case decision.Action == check.React:
		if !r.hasContent() {
			a.TakeReport(r.content(t.Now), world, t.Now)
		}
		return tryRepair(t, r, world)
	case decision.Action == check.Page && a.IsBeingRepaired() && !a.Repair.Unstarted():
		// This page waits for repeat, so that it shows the result which proves the repair failed.
	case decision.Action == check.Page:
		a.GiveUpRepair(decision.Reason, world, t.Now)
	case decision.Reason != "":
		a.SkipRepair(decision.Reason, t.Now)
	}
	return nil
}

// prepareAlert makes the failure's alert if it has none, and holds it against the
// silences. It says whether the run that the alert shares has changed it.
func prepareAlert(t *records.Tx, r *report, world alert.World) (followed bool, err error) {
	isNew := r.alert == nil
	if isNew {
		earlier := r.state.Failure.Alert
		r.alert = alert.New(t.DB.NewID(), r.content(t.Now), access.Server(r.Server.Name).String(), t.Now)
		r.alert.Application, r.state.Failure.Alert = r.Server.Application, r.alert.ID
		if err := lifecycle.Continue(t, r.alert, earlier); err != nil {
			return false, err
		}
	}
	a := r.alert
	if followed, err = lifecycle.FollowSharedRun(t, a); err != nil {
		return false, err
	}
	if !isNew && !a.Preliminary && (r.was == check.Warn || r.was == check.Unknown) && !r.state.Failure.ChanceUsed {
		// An alert of format 1 or 2 does not know that its last report was only a warning.
		a.OnlyWarned = true
	}
	if isNew || r.state.Status != r.was {
		a.CheckReported(r.state.Status.Phrase(), r.Output, t.Now)
	}
	if r.state.Status != r.was || a.PagedAt.IsZero() {
		a.Repair.Defined = a.Repair.Defined || r.hasReaction(world.Catalog, t.Now)
	}
	r.NoteLines(a, r.state, t.Now)
	a.Silence(world, t.Now)
	if a.State != alert.Silenced {
		return followed, nil
	}
	if !isNew && r.Status != check.Pass {
		a.TakeReport(r.content(t.Now), world, t.Now)
	}
	a.LastSeenAt = t.Now
	a.HoldReaction(r.facts().ReactionIsDue(), r.Check.Interval(), r.Check.TimeLimit())
	a.SilenceIsOver(world, t.Now)
	return followed, nil
}

// repeat gives the alert one more result, and says whether that changed it. It pages if the
// repair has failed, which can also be so of a shared run that the alert has only just joined.
func (r *report) repeat(world alert.World, now time.Time) bool {
	repeated := false
	if r.Status != check.Pass {
		repeated = r.alert.Repeat(r.content(now), world, now)
	}
	noted := r.alert.StillFails(r.state.ObservedAt)
	if r.alert.IsBeingRepaired() {
		if decision := check.Decide(r.facts()); decision.Action == check.Page {
			r.alert.GiveUpRepair(decision.Reason, world, now)
		}
	}
	return repeated || noted
}

func endFailure(t *records.Tx, state *check.State, a *alert.Alert, by string) error {
	state.EndFailure(a != nil && !a.PagedAt.IsZero(), t.Now)
	if a == nil {
		return nil
	}
	if _, err := lifecycle.FollowSharedRun(t, a); err != nil {
		return err
	}
	a.Recover(by, t.Now)
	return lifecycle.SaveAlert(t, a)
}

// Save writes the state of a check, due when its failure ends by itself.
func Save(t *records.Tx, key store.Key, state *check.State) {
	records.Put(t, store.Item{Key: key, WakeAt: state.Failure.EndsAt}, state)
}

// Wake ends a failure that a pass alone could not.
func Wake(t *records.Tx, key store.Key) error {
	state, err := records.Load[check.State](t, key)
	if state == nil || state.Failure.EndsAt.IsZero() || state.Failure.EndsAt.After(t.Now) {
		return err
	}
	stale, err := staleness(t, key, state)
	if err != nil {
		return err
	}
	if stale != "" && stale != check.NoAgent {
		state.PostponeEnd()
		Save(t, key, state)
		return nil
	}
	a, err := lifecycle.UnresolvedAlert(t, state.Failure.Alert)
	if err != nil {
		return err
	}
	by := "its check passing steadily"
	if state.Failure.Latched {
		by = "its log staying clear"
	}
	err = endFailure(t, state, a, by)
	Save(t, key, state)
	return err
}
