// Package process holds the rules of processes and their activities: what comes
// next, who may start it, and that only one does.
package process

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/expression"
)

// MaxSteps ends a process that would loop for ever.
const MaxSteps = 1000

// A State is where a process or an activity is in its life.
type State string

// The states. Only an activity is ever Ready.
const (
	Ready     State = "READY"
	Active    State = "ACTIVE"
	Completed State = "COMPLETED"
	Aborted   State = "ABORTED"
)

// A Process is one run of a ProcessDefinition.
type Process struct {
	ID          string `json:"id"`
	Definition  string `json:"definition"`
	Application string `json:"application,omitzero"`
	// Revision is the catalog that the process keeps to its end.
	Revision   int               `json:"revision"`
	State      State             `json:"state"`
	Parameters map[string]string `json:"parameters,omitzero"`
	// Server is where its scripts run unless the definition says.
	Server string `json:"server,omitzero"`
	// Visited are the servers that its activities have gone to. It is empty before storage format 5.
	Visited []string `json:"visited,omitzero"`
	// Pin gives one member of a queue the work that agents would take from it.
	Pin Pin `json:"pin,omitzero"`
	// Repairs is set if a failed check started it.
	Repairs Failure `json:"repairs,omitzero"`
	// Reply is set if a reply to an alert started it.
	Reply Reply `json:"reply,omitzero"`
	// Promotion is the id of the promotion that waits for it, if one does.
	Promotion string `json:"promotion,omitzero"`
	// StartWithin, unless zero, is how long each script or call waits to start. A
	// reaction that runs long after its cause does harm.
	StartWithin time.Duration `json:"startWithin,omitzero"`
	// Lineage names the definitions that post-alert scripts started on the way to it,
	// its own last. None may come twice, or an alert could breed for ever.
	Lineage []string `json:"lineage,omitzero"`
	// Steps counts its activities; the last is the current one.
	Steps     int       `json:"steps"`
	StartedBy string    `json:"startedBy"`
	StartedAt time.Time `json:"startedAt"`
	EndedAt   time.Time `json:"endedAt,omitzero"`
	// Reason says why it was aborted.
	Reason string `json:"reason,omitzero"`
}

// A Failure is a failed check and its alert.
type Failure struct {
	Alert  string `json:"alert"`
	Server string `json:"server"`
	Check  string `json:"check"`
}

// A Pin is a queue, and the one of its servers that an alert concerns.
type Pin struct {
	Queue  string `json:"queue"`
	Server string `json:"server"`
}

// ServerOf returns the server that is given the queue's work, or "".
func (pin Pin) ServerOf(queue string) string {
	if queue != pin.Queue {
		return ""
	}
	return pin.Server
}

// A Reply is the name of a reply, and the alert that it was given on.
type Reply struct {
	Alert string `json:"alert"`
	Name  string `json:"name"`
}

// Begin makes the process ACTIVE and returns its first activity.
func (p *Process) Begin(definition *catalog.Process, now time.Time) *Activity {
	p.Definition, p.Application, p.State, p.StartedAt = definition.Name, definition.Application, Active, now
	return p.next(definition.First(), p.Scope(Ending{}, now))
}

// Follow takes the router of an activity that has ended. It returns the next
// activity, or nil once the process has ended.
func (p *Process) Follow(definition *catalog.Process, ended *Activity, now time.Time) *Activity {
	step, scope := definition.Step(ended.Name), p.Scope(ended.Ending, now)
	field, router := "onComplete", step.OnComplete
	if ended.State == Aborted {
		field, router = "onAbort", step.OnAbort
	}
	route, err := router.RenderIn(scope)
	route = strings.TrimSpace(route)
	outcome := fmt.Sprintf("activity %s %s", ended.Name, ended.Outcome())
	switch {
	// The first repair may be under way, so a person must decide on a second.
	case ended.OutcomeUnknown():
		p.Abort(outcome, now)
	case err != nil:
		p.Abort(fmt.Sprintf("the %s of activity %s failed: %.300v", field, ended.Name, err), now)
	case route == "" && ended.State == Completed:
		p.State, p.EndedAt = Completed, now
	case route == "":
		p.Abort(outcome, now)
	case strings.EqualFold(route, catalog.AbortRoute):
		p.Abort(fmt.Sprintf("%s, and its %s led to abort", outcome, field), now)
	case definition.Step(route) == nil:
		p.Abort(fmt.Sprintf("the %s of activity %s gave %.128q, which is no activity", field, ended.Name, route), now)
	case p.Steps >= MaxSteps:
		p.Abort("it reached the limit of 1,000 activities", now)
	default:
		return p.next(definition.Step(route), scope)
	}
	return nil
}

// Abort ends the process, whatever its routers say.
func (p *Process) Abort(reason string, now time.Time) {
	p.State, p.Reason, p.EndedAt = Aborted, reason, now
}

// Current returns the id of the process's newest activity.
func (p *Process) Current() string { return ActivityID(p.ID, p.Steps) }

// Scope is what the process's texts see after an activity has ended so.
func (p *Process) Scope(last Ending, now time.Time) expression.Process {
	return expression.Process{Parameters: p.Parameters, Reply: last.Reply, Output: strings.TrimRight(last.Output, "\r\n"), Start: p.StartedAt, Now: now}
}

func (p *Process) next(step *catalog.Activity, scope expression.Process) *Activity {
	p.Steps++
	a := &Activity{
		Process: p.ID, Step: p.Steps, Name: step.Name, Application: p.Application, Type: step.Type(), State: Ready,
		Server: step.Server, Queue: step.Queue, Timeout: step.TimeLimit(), OfferedAt: scope.Now,
	}
	if err := a.write(step, scope); err != nil {
		a.Flaw = err.Error()
	}
	if pinned := p.Pin.ServerOf(a.Queue); pinned != "" && a.Type != catalog.TaskActivity {
		a.Server, a.Queue = pinned, ""
	}
	switch {
	case a.IsEngineCall():
		a.DueAt = scope.Now
	case !a.ForSessions():
		a.Server, a.Queue = "", ""
	case a.Type == catalog.ScriptActivity && a.Queue == "":
		a.Server = cmp.Or(a.Server, p.Server)
	}
	p.Visit(a.Server)
	if p.StartWithin > 0 && (a.Type == catalog.ScriptActivity || a.Type.IsCall()) {
		a.StartBy = scope.Now.Add(p.StartWithin)
	}
	return a
}

// Started reports whether any of the process's work has begun.
func (p *Process) Started(current *Activity) bool {
	return p.Steps > 1 || !current.StartedAt.IsZero() || current.Reoffered
}

// Outcome tells how the process ended, as the end of a sentence.
func (p *Process) Outcome(last *Activity) string {
	if p.Steps > 1 && p.State == Aborted || p.State != last.State {
		return "was aborted: " + p.Reason
	}
	return last.Outcome()
}

// Failed reports an end after which a repair is not worth waiting for.
// A script may be interrupted by the reboot that it asked for, but a call has no such excuse.
func (p *Process) Failed(last *Activity) bool {
	return p.State == Aborted && (!last.Ending.Interrupted || last.Type.IsCall())
}
