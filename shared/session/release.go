package session

import (
	"rouse/shared/catalog"
	"rouse/shared/process"
)

// Outcome says what becomes of an activity that the session held when it was suspended
// or terminated. It stays ACTIVE, is READY for another session, or is ABORTED.
func (s *Session) Outcome(p *process.Process, activity *process.Activity) process.Ending {
	switch {
	case s.State == Terminated:
		return process.Ending{State: process.Aborted, Reason: "its session was terminated"}
	case activity.Holder.SuspendAction == process.Retain:
		return process.Ending{State: process.Active}
	case p.Repairs.Alert != "" && activity.Type == catalog.ScriptActivity:
		// Offering it again would start a reaction twice for one failure.
		return process.Ending{State: process.Aborted, Reason: "its session was suspended", Interrupted: true}
	}
	return process.Ending{State: process.Ready}
}
