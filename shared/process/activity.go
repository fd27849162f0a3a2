package process

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/fault"
	"rouse/shared/retry"
	"rouse/shared/rewind"
	"rouse/shared/text"
	"rouse/shared/times"
)

const (
	// reportGrace is the time that an agent has to stop a script that has timed
	// out and to report its output.
	reportGrace    = 8 * time.Second
	reconnectGrace = time.Minute
	maxReasonChars = 200
)

// A SuspendAction says what becomes of an activity when its session is suspended.
type SuspendAction string

// The suspend actions.
const (
	Retain SuspendAction = "retain"
	Remove SuspendAction = "remove"
)

// ParseSuspendAction reads a suspend action; the default is Retain.
func ParseSuspendAction(word string) (SuspendAction, error) {
	switch action := cmp.Or(SuspendAction(strings.ToLower(word)), Retain); action {
	case Retain, Remove:
		return action, nil
	}
	return "", fault.New(fault.Invalid, "suspendAction %.40q is neither retain nor remove", word)
}

// An Activity is one step of a process.
type Activity struct {
	Process     string               `json:"process"`
	Step        int                  `json:"step"`
	Name        string               `json:"name"`
	Application string               `json:"application,omitzero"`
	Type        catalog.ActivityType `json:"type"`
	State       State                `json:"state"`
	// Server or Queue is whose sessions it is offered to. With neither, a task is
	// offered to every user's.
	Server  string        `json:"server,omitzero"`
	Queue   string        `json:"queue,omitzero"`
	Timeout time.Duration `json:"timeout,omitzero"`
	Holder  Holder        `json:"holder,omitzero"`
	// Member is the server that took it from its queue.
	Member string `json:"member,omitzero"`

	Task    string  `json:"task,omitzero"`
	Mail    Mail    `json:"mail,omitzero"`
	Message Message `json:"message,omitzero"`
	Action  Action  `json:"action,omitzero"`
	// Execution is the id of an automation that has started.
	Execution string `json:"execution,omitzero"`
	// LastLook says that its time is over, and it waits only for one more answer about its execution.
	LastLook bool `json:"lastLook,omitzero"`
	// Flaw says why its texts could not be written, which aborts it.
	Flaw string `json:"flaw,omitzero"`
	// Deferred says that the commit which made it had no room to set it going.
	Deferred bool `json:"deferred,omitzero"`
	// Reoffered says that a session has started it before, and lost it.
	Reoffered bool `json:"reoffered,omitzero"`
	// Unconfirmed says that the engine has ended a running script, and that its holder has yet to
	// report that it has stopped.
	Unconfirmed bool `json:"unconfirmed,omitzero"`

	OfferedAt time.Time `json:"offeredAt"`
	StartBy   time.Time `json:"startBy,omitzero"`
	StartedAt time.Time `json:"startedAt,omitzero"`
	// DueAt is when the engine is to make its call, or to ask how that is doing.
	DueAt time.Time `json:"dueAt,omitzero"`
	// FinishBy is when the engine stops waiting for the holder.
	FinishBy time.Time `json:"finishBy,omitzero"`
	EndedAt  time.Time `json:"endedAt,omitzero"`
	Ending   Ending    `json:"ending,omitzero"`
}

// A Holder is the one session that started an activity, or the person who took a task.
// A worker of the engine has only a claim.
type Holder struct {
	Session       string        `json:"session"`
	SuspendAction SuspendAction `json:"suspendAction"`
	// Claim tells a retry of its start from a second start.
	Claim string `json:"claim,omitzero"`
	User  string `json:"user,omitzero"`
}

// An Ending is how an activity ended.
type Ending struct {
	State  State  `json:"state"`
	Output string `json:"output,omitzero"`
	Reason string `json:"reason,omitzero"`
	Reply  string `json:"reply,omitzero"`
	// Interrupted says that the outcome is unknown, as after a reboot.
	Interrupted bool `json:"interrupted,omitzero"`
	// ByHolder tells the holder's report from the engine's decision.
	ByHolder bool `json:"byHolder,omitzero"`
	// Partial says that Output is only what a script had printed when its holder last told.
	Partial bool `json:"partial,omitzero"`
}

// ActivityID returns the id of a process's step.
func ActivityID(process string, step int) string { return process + "-" + strconv.Itoa(step) }

// SplitActivityID undoes ActivityID. A malformed id gives step 0, which no
// process has.
func SplitActivityID(id string) (process string, step int) {
	process, number, _ := strings.Cut(id, "-")
	step, _ = strconv.Atoi(number)
	return process, step
}

// ID names the activity in the API.
func (a *Activity) ID() string { return ActivityID(a.Process, a.Step) }

// Ended reports whether the activity is over.
func (a *Activity) Ended() bool { return a.State == Completed || a.State == Aborted }

// StartedBy reports whether holder is repeating the start that it was granted.
func (a *Activity) StartedBy(holder Holder) bool {
	return a.State == Active && holder.Claim != "" && a.Holder == holder
}

// Start gives a READY activity to one session.
func (a *Activity) Start(holder Holder, now time.Time) error {
	switch {
	case a.State != Ready || a.Deferred:
		return a.refusal()
	case a.overdue(now):
		return fault.New(fault.Conflict, "activity %s was not started in time, and is withdrawn", a.ID())
	}
	a.Holder = holder
	a.Activate(now)
	return nil
}

// ForSessions tells the work of clients from what the engine does itself.
func (a *Activity) ForSessions() bool {
	return a.Type == catalog.ScriptActivity || a.Type == catalog.TaskActivity || a.Type.IsCall() && !a.IsEngineCall()
}

// WaitsToStart reports whether the activity is READY until a session or a worker takes it.
func (a *Activity) WaitsToStart() bool { return a.ForSessions() || a.IsEngineCall() }

// Activate makes the activity ACTIVE and starts its timeout.
func (a *Activity) Activate(now time.Time) {
	a.State, a.StartedAt, a.DueAt = Active, now, time.Time{}
	if a.Type == catalog.EmailActivity {
		a.Timeout = cmp.Or(a.Timeout, retry.GiveUpAfter)
		for i := range a.Mail.Recipients {
			a.Mail.Recipients[i].DueAt = now
		}
	}
	switch {
	case a.Type == catalog.ScriptActivity || a.Type.IsCall():
		a.FinishBy = now.Add(a.Timeout + reportGrace)
	case a.Timeout > 0:
		a.FinishBy = now.Add(a.Timeout)
	}
}

// MayFinish refuses a report from anyone but the holder. It answers false for
// a repeat of the report that ended the activity.
func (a *Activity) MayFinish(session string, state State) (bool, error) {
	switch {
	case a.Holder.Session != session:
		return false, fault.New(fault.Conflict, "activity %s is %s, and session %s does not hold it", a.ID(), a.State, session)
	case a.State == state && a.Ending.ByHolder:
		return false, nil
	case a.State != Active:
		return false, a.refusal()
	}
	return true, nil
}

// LacksOutputOf reports whether the engine aborted the activity while the session
// held it, and has not had all of its output.
func (a *Activity) LacksOutputOf(session string) bool {
	return a.State == Aborted && a.Holder.Session == session && !a.Ending.ByHolder && (a.Ending.Output == "" || a.Ending.Partial)
}

// End ends the activity.
func (a *Activity) End(ending Ending, now time.Time) {
	ending.Output = text.CutMiddle(ending.Output+a.Mail.Report(), text.MaxOutputBytes)
	ending.Reason = text.CutChars(text.OneLine(ending.Reason), maxReasonChars)
	a.Unconfirmed = a.State == Active && a.Type == catalog.ScriptActivity && !ending.ByHolder
	a.Deferred, a.DueAt, a.Action = false, time.Time{}, Action{}
	a.State, a.Ending, a.EndedAt = ending.State, ending, now
}

// WakeAt is when the activity next needs the engine, or zero.
func (a *Activity) WakeAt() time.Time { return times.Earlier(a.Deadline(), a.DueAt) }

// Deadline is when the engine stops waiting for the activity to start or to end, or zero.
func (a *Activity) Deadline() time.Time {
	switch {
	case a.Deferred:
		return a.OfferedAt
	case a.State == Ready:
		return a.StartBy
	case a.State == Active:
		return a.FinishBy
	}
	return time.Time{}
}

// Expired returns how the activity ends if it is past its deadline.
func (a *Activity) Expired(now time.Time) (Ending, bool) {
	reason := fmt.Sprintf("timed out after %s", catalog.Duration(a.Timeout))
	switch {
	case a.State == Ready:
		reason = a.whyNotStarted()
	case a.Type == catalog.ScriptActivity:
		reason += " with no word from its agent"
	case a.Type.IsCall():
		reason = a.whyCallExpired()
	}
	return Ending{State: Aborted, Reason: reason}, a.overdue(now)
}

// GrantGracePeriod gives the holder time to report to an engine that has been down since
// the activity started, and says whether it did.
func (a *Activity) GrantGracePeriod(upSince, now time.Time) bool {
	until := upSince.Add(reconnectGrace)
	canReport := a.ForSessions() || a.Execution != ""
	if a.State != Active || !canReport || !a.StartedAt.Before(upSince) || !until.After(now) {
		return false
	}
	a.FinishBy = until
	return true
}

// Rewind cuts each wait to its full length, which only a clock that was set back
// exceeds, and says whether any did.
func (a *Activity) Rewind(now time.Time) bool {
	gap := rewind.Gap(a.OfferedAt, now)
	rewind.Shift(gap, &a.OfferedAt, &a.StartBy)
	moved := rewind.Cap(now, &a.StartedAt) || gap > 0
	moved = rewind.Cap(now.Add(a.Timeout+reportGrace), &a.FinishBy) || moved
	moved = rewind.Cap(now.Add(latestFollow), &a.DueAt) || moved
	for i := range a.Mail.Recipients {
		moved = rewind.Cap(now, &a.Mail.Recipients[i].DueAt) || moved
	}
	return moved
}

// Reoffer makes an ACTIVE activity READY for other sessions.
func (a *Activity) Reoffer(now time.Time) {
	if !a.StartBy.IsZero() {
		a.StartBy = now.Add(a.StartBy.Sub(a.OfferedAt))
	}
	a.State, a.Holder, a.OfferedAt, a.Reoffered = Ready, Holder{}, now, true
	a.StartedAt, a.FinishBy, a.Member = time.Time{}, time.Time{}, ""
}

// Outcome tells how the activity ended, as the end of a sentence.
func (a *Activity) Outcome() string {
	switch {
	case a.State == Completed:
		return "completed"
	case a.StartedAt.IsZero() && a.Flaw == "":
		return "was withdrawn: " + a.Ending.Reason
	case a.OutcomeUnknown():
		return "has an unknown outcome: " + cmp.Or(a.Ending.Reason, "no answer was recorded")
	case a.Ending.Interrupted:
		return "was interrupted: " + cmp.Or(a.Ending.Reason, "its outcome is unknown")
	}
	return "failed: " + cmp.Or(a.Ending.Reason, "its session aborted it")
}

func (a *Activity) overdue(now time.Time) bool {
	deadline := a.Deadline()
	return !deadline.IsZero() && !deadline.After(now)
}

func (a *Activity) refusal() error {
	if a.Ending.Reason != "" {
		return fault.New(fault.Conflict, "activity %s is %s: %s", a.ID(), a.State, a.Ending.Reason)
	}
	return fault.New(fault.Conflict, "activity %s is %s", a.ID(), a.State)
}

// Place returns the server or queue whose sessions it is offered to, or zero for every user's.
func (a *Activity) Place() catalog.Ref {
	switch {
	case a.Queue != "":
		return catalog.Ref{Kind: catalog.KindQueue, Name: a.Queue}
	case a.Server != "":
		return catalog.Ref{Kind: catalog.KindServer, Name: a.Server}
	}
	return catalog.Ref{}
}
