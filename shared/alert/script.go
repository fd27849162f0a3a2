package alert

import (
	"hash/crc32"
	"slices"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/times"
)

const (
	// scriptWaitsFor is the longest that a script waits for its stage's mail.
	scriptWaitsFor    = 30 * time.Second
	maxPendingScripts = 20
	maxVisitedStages  = 1000
)

// A PendingScript is a post-alert script that is waiting to run. It runs once its
// stage's mail has been tried, so that not even a script which acknowledges can keep a
// page from going out.
type PendingScript struct {
	Stage    string    `json:"stage"`
	Revision int       `json:"revision"`
	Resend   bool      `json:"resend,omitzero"`
	DueAt    time.Time `json:"dueAt"`
}

// TakeScript removes and returns the oldest script that is due.
func (a *Alert) TakeScript(now time.Time) (PendingScript, bool) {
	if due := a.scriptAt(); due.IsZero() || due.After(now) {
		return PendingScript{}, false
	}
	script := a.Chain.Scripts[0]
	a.Chain.Scripts = a.Chain.Scripts[1:]
	return script, true
}

func (a *Alert) scriptAt() time.Time {
	if len(a.Chain.Scripts) == 0 {
		return time.Time{}
	}
	return a.Chain.Scripts[0].DueAt
}

func (a *Alert) queueScript(stage *catalog.Escalation, world World, now time.Time) {
	chain, sum := &a.Chain, crc32.ChecksumIEEE([]byte(stage.Name))
	resend := slices.Contains(chain.Visited, sum)
	if !resend && len(chain.Visited) < maxVisitedStages {
		chain.Visited = append(chain.Visited, sum)
	}
	switch {
	case stage.PostAlert.IsZero():
	case !a.assignerMayRun(stage, world):
		a.record(now, EntryScript, "The post-alert script of %s is not run: %s assigned the alert to this chain, and may not do all that the script can", stage.Name, a.Assignment.ChosenBy)
	case !a.senderMayRun(stage):
		a.record(now, EntryScript, "The post-alert script of %s is not run, as the sender chose this chain; to allow that, give the source a route to it", stage.Name)
	case len(chain.Scripts) >= maxPendingScripts:
		a.record(now, EntryError, "The post-alert script of %s is not run, as %d others are waiting", stage.Name, maxPendingScripts)
	default:
		chain.Scripts = append(chain.Scripts, PendingScript{Stage: stage.Name, Revision: chain.Revision, Resend: resend, DueAt: now.Add(scriptWaitsFor)})
		a.releaseScripts(now)
	}
}

// releaseScripts makes the scripts due once no page is left untried.
func (a *Alert) releaseScripts(now time.Time) {
	untried := func(r Recipient) bool { return r.Delivery.Pending() && r.Delivery.Failures == 0 }
	if len(a.Chain.Scripts) == 0 || slices.ContainsFunc(a.Recipients, untried) {
		return
	}
	for i := range a.Chain.Scripts {
		a.Chain.Scripts[i].DueAt = times.Earlier(a.Chain.Scripts[i].DueAt, now)
	}
}
