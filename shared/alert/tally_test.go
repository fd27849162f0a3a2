package alert_test

import (
	"testing"

	"rouse/shared/alert"
)

func TestTallyInWords(t *testing.T) {
	for want, tally := range map[string]alert.Tally{
		"Resolved 1 alert.":                               {Alerts: 1},
		"Resolved 5 alerts in 1 group.":                   {Alerts: 5, InGroups: 5, Groups: 1},
		"Resolved 7 alerts, 5 of them in 2 groups.":       {Alerts: 7, InGroups: 5, Groups: 2},
		"Resolved 0 alerts. 2 had been answered already.": {Already: 2},
		"Resolved 2 alerts. Could not resolve 1: no.":     {Alerts: 2, Refused: 1, Reason: "no"},
	} {
		if got := tally.Describe(alert.ResolveAction); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestReachAsAQuestion(t *testing.T) {
	for want, reach := range map[string]alert.Reach{
		"Resolve 3 alerts?":                          {Alerts: 3},
		"Resolve 5 alerts in 1 group?":               {Groups: 1, InGroups: 5},
		"Resolve 6 alerts, 5 of them in 2 groups?":   {Alerts: 1, Groups: 2, InGroups: 5},
		"Resolve 9 alerts, and any more that match?": {Alerts: 9, AtLeast: true},
	} {
		if got := reach.Question(alert.ResolveAction); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
