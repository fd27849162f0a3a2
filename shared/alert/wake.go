package alert

import (
	"cmp"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/times"
)

// WakeAt is when the alert next needs waking, or zero.
func (a *Alert) WakeAt() time.Time {
	at := a.deadline()
	for _, other := range [...]time.Time{a.scriptAt(), a.Group.CountAt, a.Log.PageAt, a.outcomeAt(), a.drillEndsAt(), a.stepAt(), a.expiresAt()} {
		at = times.Earlier(at, other)
	}
	return at
}

func (a *Alert) deadline() time.Time {
	switch a.State {
	case Repairing:
		return a.Repair.Deadline
	case Silenced:
		return a.Silencing.deadline()
	case Acknowledged:
		return a.ResumeAt
	}
	return a.Chain.NextAt
}

// Wake acts on the alert's deadlines that have passed, and reports whether any had.
func (a *Alert) Wake(world World, now time.Time) bool {
	if a.IsDrill() {
		return a.wakeDrill(world, now)
	}
	expired := a.wakeExpiry(world, now)
	paged := a.PageNewLines(a, world, now)
	concluded := a.wakeOutcomes(world, now)
	stepped := a.wakeSteps(world, now)
	if due := a.deadline(); due.IsZero() || due.After(now) {
		return expired || paged || concluded || stepped
	}
	switch a.State {
	case Silenced:
		a.wakeSilenced(world, now)
	case Acknowledged:
		a.resume(world, now)
	default:
		a.moveOn(world, now)
	}
	return true
}

// moveOn gives up an overdue repair or enters the next stage, unless a silence has begun.
func (a *Alert) moveOn(world World, now time.Time) {
	silenced := a.Silence(world, now)
	if silenced {
		return
	}
	if a.State == Repairing {
		a.GiveUpRepair(a.Repair.whyOverdue(), world, now)
	} else {
		a.enterNextStage(world, now)
	}
}

// TimeAcknowledgement sets when an acknowledged alert escalates again. A member
// leaves that to its group.
func (a *Alert) TimeAcknowledgement(definitions *catalog.Catalog) {
	a.ResumeAt = time.Time{}
	switch source := definitions.Source(a.Source); {
	case a.State != Acknowledged || a.Group.In:
	case !a.SnoozedUntil.IsZero():
		a.ResumeAt = a.SnoozedUntil
	case source != nil && source.AckLasts() > 0:
		a.ResumeAt = a.AcknowledgedAt.Add(source.AckLasts())
	}
}

// resume ends an acknowledgement or a snooze that has run out.
func (a *Alert) resume(world World, now time.Time) {
	a.TimeAcknowledgement(world.Catalog)
	if a.ResumeAt.IsZero() || a.ResumeAt.After(now) {
		return
	}
	if a.SnoozedUntil.IsZero() {
		a.record(now, EntryStage, "It is still unresolved %s after %s acknowledged it", catalog.Duration(a.ResumeAt.Sub(a.AcknowledgedAt)), a.AcknowledgedBy)
	} else {
		a.record(now, EntryStage, "The snooze by %s has ended, and it is still unresolved", a.AcknowledgedBy)
	}
	a.pageStageAgain(world, now)
}

// pageStageAgain pages the stage that an acknowledged alert had reached, and goes on from there.
func (a *Alert) pageStageAgain(world World, now time.Time) {
	stage := world.stage(a.Chain.Stage)
	if stage != nil && stage.OnlyWaits() {
		next, _ := a.nextToPage(world, now)
		stage = cmp.Or(next, stage) // The acknowledgement has stood in for the wait.
	}
	if stage == nil {
		a.State, a.AcknowledgedAt, a.AcknowledgedBy, a.SnoozedUntil = "", time.Time{}, "", time.Time{}
		a.Route(world, now)
		return
	}
	a.reopen(now)
	silenced := a.applySilence(world, now)
	if !silenced {
		a.enterStage(stage, world, now)
	}
}

func (a *Alert) reopen(now time.Time) {
	if !a.PagedAt.IsZero() {
		a.ReopenedAt = now
	}
	if !a.Group.In {
		// The page that follows shows its new lines, whereas a group's may speak of another member.
		a.Log.PageAt = time.Time{}
	}
	a.State, a.Reason, a.PagedAt = Open, "", cmp.Or(a.PagedAt, now)
	a.AcknowledgedAt, a.AcknowledgedBy, a.Silencing = time.Time{}, "", Silencing{}
	a.Chain.Earlier, a.SnoozedUntil = a.Deliveries, time.Time{}
}
