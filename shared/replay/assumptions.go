package replay

import (
	"fmt"
	"slices"

	"rouse/shared/protocol"
	"rouse/shared/text"
)

// assumptions says what was not known, leaving out what had no bearing on this history.
func assumptions(history protocol.ReplayHistory, script *Script, before, after Outcome) []string {
	said := append([]string{}, history.Notes...)
	say := func(applies bool, format string, args ...any) {
		if applies {
			said = append(said, fmt.Sprintf(format, args...))
		}
	}
	some := func(holds func(*protocol.PastAlert) bool) bool { return slices.ContainsFunc(script.Alerts, holds) }
	say(script.OutOfView > 0, "It leaves out %s whose source you may not view, or whose source depends on a definition that you may not view.", text.Count(script.OutOfView, "alert"))
	say(true, "Each set of definitions is taken to have been in force for the whole period. Alerts raised before the period are left out, even if they lasted into it.")
	say(true, "People acknowledge, snooze, assign, escalate and resolve when they really did, whoever is paged.")
	say(true, "Every message arrives at once, and no call is answered but by those real acknowledgements.")
	say(some(func(a *protocol.PastAlert) bool { return a.RepeatedUntil.After(a.RaisedAt) }),
		"An alert has the text and labels of its last report, and its sender repeats it without a pause until then.")
	say(some(func(a *protocol.PastAlert) bool { return a.Check != "" || a.Labels["heartbeat"] != "" }),
		"Checks and heartbeats fail and recover when they really did, so a new one, or a new interval or threshold, changes nothing.")
	say(some(func(a *protocol.PastAlert) bool { return a.Reaction != nil }), "No reaction is run. One that really ran takes as long as it did, and ends as it did.")
	say(after.Guessed+before.Guessed > 0, "A reaction that did not really run completes at once and fixes nothing. That concerns %s before and %d after.", text.Count(before.Guessed, "alert"), after.Guessed)
	say(after.Unhealed > 0, "The reaction that healed %s does not run after. They still end when they really did, though they might have lasted longer.", text.Count(after.Unhealed, "alert"))
	say(after.Unassigned > 0, "It skips %s after, since the assignee is gone or would reach nobody.", text.Count(after.Unassigned, "assignment"))
	say(some(func(a *protocol.PastAlert) bool { return len(a.Silences) > 0 }),
		"Silences are worked out from the alerts that they held. One that held none is not played.")
	say(len(history.Overrides) > 0, "Overrides apply as they really did, wherever their schedule and their user exist.")
	say(history.Profiles != "", "What people have set in their profiles applies for the whole period, as it is now.")
	return said
}
