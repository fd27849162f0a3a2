package alert

import (
	"fmt"
	"time"

	"rouse/shared/catalog"
)

// isOwedReaction reports whether the path's reaction comes before the alert's page. A check's
// results decide that for its alert, and nothing is tried once a person is involved.
func (a *Alert) isOwedReaction(path catalog.Path) bool {
	decided := a.Repair.AwaitsResolve || !a.PagedAt.IsZero() || !a.AcknowledgedAt.IsZero()
	return path.Reaction != "" && !decided && a.Type != catalog.SourceCheck && !a.Group.Leads && a.Question.Step == ""
}

// awaitReaction uses the failure's one chance, and reports whether it still had that. The
// deadline has passed already, so that the alert pages unless the reaction is started.
func (a *Alert) awaitReaction(path catalog.Path, now time.Time) bool {
	used := a.Repair.ChanceUsed
	a.Repair = Repair{AwaitsResolve: true, ChanceUsed: true, Outcome: a.Repair.Outcome, Output: a.Repair.Output}
	if used {
		a.SkipRepair(fmt.Sprintf("Reaction %s was not run: this failure had an alert before, and one failure gets one reaction", path.Reaction), now)
		return false
	}
	a.State, a.Reason, a.Repair.Deadline, a.reacting = Repairing, "", now, &path
	a.Chain.Cause = ""
	return true
}

// TakeAwaitedReaction returns nil unless routing has just called for the reaction of a path.
func (a *Alert) TakeAwaitedReaction() *catalog.Path {
	path := a.reacting
	a.reacting = nil
	if a.State != Repairing {
		return nil
	}
	return path
}

// PathOf returns the path that a report would take, which is zero if no source takes it.
func PathOf(report Content, definitions *catalog.Catalog, now time.Time) catalog.Path {
	return (&Alert{Content: report}).findOwnRoute(definitions, now).path
}
