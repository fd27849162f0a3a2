package lifecycle

import (
	"slices"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/process"
	"rouse/shared/session"
)

// Work is the current activity of a process that is under way. Its Output is nil until a script has printed something.
type Work struct {
	Definition string
	RunningScript
}

// WorkFor returns what is under way for an alert: its reaction, what its replies and scripts have
// started, and the process that raised it. A group also has that of the member which it speaks of.
func WorkFor(t *records.Tx, a *alert.Alert) (all []Work, err error) {
	ids := processesOf(a)
	if a.Group.Leads && a.Group.Representative != "" {
		member, err := LoadAlert(t, AlertKey(a.Group.Representative))
		if err != nil {
			return nil, err
		}
		if member != nil {
			ids = append(ids, processesOf(member)...)
		}
	}
	for i, id := range ids {
		if id == "" || slices.Contains(ids[:i], id) {
			continue
		}
		work, err := workOf(t, id)
		if err != nil {
			return nil, err
		}
		if work != nil {
			all = append(all, *work)
		}
	}
	return all, nil
}

func processesOf(a *alert.Alert) []string {
	return slices.Concat([]string{a.Repair.Process}, a.Started, []string{a.Process})
}

// workOf returns nil for a process that has ended, or that only waits for a reply.
func workOf(t *records.Tx, id string) (*Work, error) {
	p, err := records.Load[process.Process](t, ProcessKey(id))
	if p == nil || p.State == process.Completed || p.State == process.Aborted {
		return nil, err
	}
	activity, err := records.Load[process.Activity](t, ActivityKey(id, p.Steps))
	if activity == nil || activity.Type == catalog.MessageActivity {
		return nil, err
	}
	work := &Work{Definition: p.Definition, RunningScript: RunningScript{Activity: activity}}
	live, err := records.Load[session.LiveOutput](t, LiveOutputKey(id))
	if live != nil && live.Text != "" && activity.State == process.Active && live.IsOf(activity) {
		work.Output = live
	}
	return work, err
}
