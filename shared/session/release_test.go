package session_test

import (
	"testing"

	"rouse/shared/catalog"
	"rouse/shared/process"
	"rouse/shared/session"
)

func TestWhatBecomesOfASessionsActivities(t *testing.T) {
	t.Parallel()
	byHand, reaction := &process.Process{}, &process.Process{Repairs: process.Failure{Alert: "ALERT"}}
	for _, row := range []struct {
		session  session.State
		process  *process.Process
		activity catalog.ActivityType
		action   process.SuspendAction
		want     process.Ending
	}{
		{session.Suspended, byHand, catalog.ScriptActivity, process.Retain, process.Ending{State: process.Active}},
		{session.Suspended, byHand, catalog.ScriptActivity, process.Remove, process.Ending{State: process.Ready}},
		{session.Suspended, reaction, catalog.ScriptActivity, process.Retain, process.Ending{State: process.Active}},
		{session.Suspended, reaction, catalog.TaskActivity, process.Remove, process.Ending{State: process.Ready}},
		{session.Suspended, reaction, catalog.ScriptActivity, process.Remove, process.Ending{State: process.Aborted, Reason: "its session was suspended", Interrupted: true}},
		{session.Terminated, byHand, catalog.TaskActivity, process.Retain, process.Ending{State: process.Aborted, Reason: "its session was terminated"}},
	} {
		activity := &process.Activity{Type: row.activity, Holder: process.Holder{SuspendAction: row.action}}
		if got := (&session.Session{State: row.session}).Outcome(row.process, activity); got != row.want {
			t.Errorf("a %s of %+v, to %s, in a %s session: got %+v, want %+v", row.activity, row.process.Repairs, row.action, row.session, got, row.want)
		}
	}
}
