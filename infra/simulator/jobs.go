package simulator

import (
	"slices"
	"time"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/process"
)

// An Outcome is how a script, a task or a call turns out.
type Outcome string

// The outcomes. One with NoEffect completes, but fixes nothing. Unknown is a call whose
// answer is lost, and to a script or a task it is the same as Hangs.
const (
	Works    Outcome = "works"
	NoEffect Outcome = "noEffect"
	Fails    Outcome = "fails"
	Hangs    Outcome = "hangs"
	Unknown  Outcome = "unknown"
)

// Work says how the activities of a process turn out: all, or the one named.
type Work struct {
	Process, Activity string
	Outcome           Outcome
	Takes             time.Duration
	Output            string
}

// A job is a process that has not been seen to end.
type job struct {
	*process.Process
	step int
	// startedAt is noted only in a replay.
	startedAt time.Time
	// holder has started the current activity, and reports the ending at endsAt.
	holder *client
	ending process.Ending
	endsAt time.Time
}

func (j *job) activity() string { return process.ActivityID(j.ID, j.step) }

func (j *job) dueAt() time.Time {
	if j.holder == nil || j.holder.lost {
		return time.Time{}
	}
	return j.endsAt
}

// followProcesses catches up with what the last step did to processes, and has
// the work that is on offer started.
func (r *run) followProcesses() error {
	// In a replay no agent is lost or comes back, so nothing else can let work start.
	if r.replayer != nil && !r.store.takeProcessesChanged() && len(r.queuedWork) == 0 {
		return nil
	}
	if err := r.findJobs(); err != nil {
		return err
	}
	for len(r.queuedWork) > 0 {
		if err := r.startWorker(); err != nil {
			return err
		}
		if err := r.findJobs(); err != nil {
			return err
		}
	}
	r.steps += len(r.jobs) / readsPerStep
	for _, j := range slices.Clone(r.jobs) {
		if err := r.follow(j); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) findJobs() error {
	var found []*job
	for paging := (records.Paging{Limit: 1}); ; {
		page, err := r.engine.Processes.List(r.ctx, r.admin, paging)
		if err != nil {
			return err
		}
		if len(page.Items) == 0 || page.Items[0].ID == r.newestProcess {
			break
		}
		found, paging.After = append(found, &job{Process: page.Items[0].Process, step: 1}), page.Items[0].ID
	}
	for _, j := range slices.Backward(found) {
		r.jobs, r.newestProcess = append(r.jobs, j), j.ID
		r.recordProcess(j, "was started by "+j.StartedBy)
	}
	return nil
}

// recordProcess adds a process's progress to the timeline. It skips an alert's
// reaction, which is on the timeline of its alert.
func (r *run) recordProcess(j *job, what string) {
	if j.Repairs.Alert == "" {
		r.effects = append(r.effects, r.entry(entryProcess, "%s (process %s) %s", j.Definition, j.ID, what))
	}
}

func (r *run) follow(j *job) error {
	for {
		activity, err := r.engine.Processes.Activity(r.ctx, r.admin, j.activity())
		switch {
		case fault.Is(err, fault.NotFound):
			return r.endJob(j)
		case err != nil:
			return err
		case activity.State == process.Ready && activity.ForSessions():
			return r.start(j, activity)
		case !activity.Ended():
			return nil
		}
		r.recordProcess(j, "has run "+activity.Name+", which "+activity.Outcome())
		j.step, j.holder = j.step+1, nil
	}
}

// endJob has a reaction's check run again at once, as its agent would. If the reaction
// has fixed a sender's alert, the sender resolves it.
func (r *run) endJob(j *job) error {
	r.jobs = slices.DeleteFunc(r.jobs, func(other *job) bool { return other == j })
	ended, err := r.engine.Processes.Get(r.ctx, r.admin, j.ID)
	if err != nil {
		return err
	}
	r.recordProcess(j, "is "+string(ended.State))
	if f := r.failureOf(j.Repairs.Server, j.Repairs.Check); f != nil {
		f.nextAt = r.now
		if f.Repair == Works && ended.State == process.Completed {
			f.Status, f.Output = check.Pass, ""
		}
	}
	if r.repairs[j.Repairs.Alert].Outcome == Works && ended.State == process.Completed {
		return r.clearRepaired(j.Repairs.Alert)
	}
	return nil
}

func (r *run) start(j *job, activity *process.Activity) error {
	work, planned := r.workFor(j, activity)
	worker, present := r.workerFor(activity)
	if !planned || !present {
		return nil
	}
	c, err := r.client(worker)
	if err != nil {
		return err
	}
	started, err := r.engine.Processes.StartActivity(r.ctx, c.caller, activity.ID(), process.Holder{Session: c.session, SuspendAction: process.Retain})
	if err != nil {
		return unlessConflict(err)
	}
	if activity.Type.IsCall() {
		r.recordRequest(j, activity, worker.Name, started.Action)
	}
	j.holder = c
	j.ending, j.endsAt = work.end(activity, r.now)
	return nil
}

// unlessConflict ignores the refusals that a real client also expects: its queue is
// held, or its activity has been taken back.
func unlessConflict(err error) error {
	if fault.Is(err, fault.Conflict) {
		return nil
	}
	return err
}

func (r *run) workFor(j *job, activity *process.Activity) (Work, bool) {
	if r.replayer != nil {
		return r.replayer.workFor(j, activity)
	}
	for _, work := range r.Work {
		if work.Process == j.Definition && (work.Activity == "" || work.Activity == activity.Name) {
			return work, true
		}
	}
	if f := r.failureOf(j.Repairs.Server, j.Repairs.Check); f != nil && (f.Repair != "" || f.Takes > 0) {
		return Work{Outcome: f.Repair, Takes: f.Takes}, true
	}
	if work, given := r.repairs[j.Repairs.Alert]; given {
		return work, true
	}
	return Work{}, activity.Type != catalog.TaskActivity
}

// workerFor returns the first who may take the activity, and is not lost.
func (r *run) workerFor(activity *process.Activity) (access.Subject, bool) {
	queue := r.definitions.Queue(activity.Queue)
	switch {
	case activity.Server != "":
		return access.Server(activity.Server), !r.isLost(access.Server(activity.Server))
	case queue == nil:
		return access.Administrator, true
	case activity.Type == catalog.TaskActivity && len(queue.Users) > 0:
		return access.User(queue.Users[0]), true
	}
	for _, name := range queue.Servers {
		if server := access.Server(name); !r.isLost(server) {
			return server, true
		}
	}
	return access.Subject{}, false
}

// end returns what the holder reports and when, which is never for a task that hangs.
func (w Work) end(activity *process.Activity, now time.Time) (process.Ending, time.Time) {
	if activity.Type.IsCall() {
		result, takes := w.answer(activity.Timeout)
		return result.Ending(), now.Add(takes)
	}
	hangs := w.Outcome == Hangs || w.Outcome == Unknown
	isScript := activity.Type == catalog.ScriptActivity
	ending := process.Ending{State: process.Aborted, Output: w.Output}
	switch {
	case isScript && (hangs || w.Takes > activity.Timeout):
		ending.Reason = "timed out after " + catalog.Duration(activity.Timeout).String()
		return ending, now.Add(activity.Timeout)
	case hangs:
		return ending, time.Time{}
	case w.Outcome != Fails:
		ending.State = process.Completed
	case isScript:
		ending.Reason = "exit status 1"
	}
	return ending, now.Add(w.Takes)
}

func (r *run) finish(j *job) error {
	holder := j.holder
	j.holder = nil
	_, err := r.engine.Processes.FinishActivity(r.ctx, holder.caller, j.activity(), holder.session, j.ending)
	return unlessConflict(err)
}
