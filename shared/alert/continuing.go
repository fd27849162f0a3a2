package alert

import (
	"cmp"
	"strings"
	"time"
)

const (
	earlierPrefix = "Under the earlier alert: "
	// maxStarted is how many of the processes that were started for an alert it remembers.
	maxStarted = 5
)

// Continue links a new alert to the one that its failure had until someone resolved that by
// hand. A failure gets one reaction, so the new alert tells what was tried under the earlier one.
func (a *Alert) Continue(earlier *Alert, now time.Time) {
	a.Continues, earlier.ContinuedBy = earlier.ID, a.ID
	a.record(now, EntryRaised, "It continues alert %s, which was resolved by %s before the problem was over", ShortID(earlier.ID), earlier.ResolvedBy)
	earlier.record(now, EntryRaised, "The problem is not over, and goes on as alert %s", ShortID(a.ID))
	tried := earlier.Repair
	switch {
	case strings.HasPrefix(tried.Outcome, earlierPrefix):
		a.Repair.Outcome = tried.Outcome
	case tried.Outcome != "" || !tried.StartedAt.IsZero():
		a.Repair.Outcome = earlierPrefix + cmp.Or(tried.Outcome, "Reaction "+tried.Reaction+" was started")
	default:
		return
	}
	a.Repair.Output = tried.Output
}

// NoteStarted remembers a process that a reply or a post-alert script has started.
func (a *Alert) NoteStarted(process string) {
	a.Started = append(a.Started[max(0, len(a.Started)-maxStarted+1):], process)
}
