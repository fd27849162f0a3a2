package processes

import (
	"context"
	"slices"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/audit"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/process"
	"rouse/shared/store"
	"rouse/shared/text"
)

// excerptBytes is what is left of the older texts of a process that has more
// than fits in one answer. Each activity can be read whole by itself.
const excerptBytes = 100

// A Run is a process with its activities, in order.
type Run struct {
	*process.Process
	Activities []*process.Activity
	// Waiting says what holds its current activity up, if anything does.
	Waiting string
	size    int
}

// Get returns a process.
func (svc *Service) Get(ctx context.Context, caller access.Caller, id string) (*Run, error) {
	if err := caller.NeedSomewhere(catalog.ProcessView); err != nil {
		return nil, err
	}
	run, err := svc.load(ctx, id)
	if err != nil {
		return nil, err
	}
	return run, caller.Need(catalog.ProcessView, run.Application)
}

// Activity returns one activity.
func (svc *Service) Activity(ctx context.Context, caller access.Caller, id string) (*process.Activity, error) {
	if err := caller.NeedSomewhere(catalog.ProcessView); err != nil {
		return nil, err
	}
	p, activity, err := lifecycle.NeedActivity(svc.db.Begin(ctx), id)
	if err != nil {
		return nil, err
	}
	if err := lifecycle.ShowOutputSoFar(svc.db.Begin(ctx), activity); err != nil {
		return nil, err
	}
	return activity, caller.Need(catalog.ProcessView, p.Application)
}

// Abort aborts a process, and so tells the holder of its activity to stop.
func (svc *Service) Abort(ctx context.Context, caller access.Caller, id string) (*Run, error) {
	if err := caller.NeedSomewhere(catalog.ProcessAbort); err != nil {
		return nil, err
	}
	err := svc.db.Update(ctx, func(t *records.Tx) error {
		p, err := lifecycle.NeedProcess(t, id)
		if err != nil {
			return err
		}
		if err := caller.Need(catalog.ProcessAbort, p.Application); err != nil || p.State == process.Aborted {
			return err
		}
		if p.State == process.Completed {
			return fault.New(fault.Conflict, "process %s is already %s", p.ID, p.State)
		}
		if _, err := lifecycle.StopProcess(t, p, "aborted by "+caller.String()); err != nil {
			return err
		}
		return audit.Record(t, caller.String(), catalog.ProcessAbort, "process "+p.ID, p.Definition)
	})
	if err != nil {
		return nil, err
	}
	return svc.runFor(ctx, caller, id)
}

// runFor is the answer to a caller who may act on a process, and perhaps not view it.
func (svc *Service) runFor(ctx context.Context, caller access.Caller, id string) (*Run, error) {
	run, err := svc.load(ctx, id)
	if err == nil && !caller.Has(catalog.ProcessView, run.Application) && caller.Subject != access.Server(run.Server) {
		run.Parameters, run.Activities, run.Waiting = nil, nil, ""
	}
	return run, err
}

func (svc *Service) load(ctx context.Context, id string) (*Run, error) {
	p, err := lifecycle.NeedProcess(svc.db.Begin(ctx), id)
	if err != nil {
		return nil, err
	}
	run := &Run{Process: p}
	return run, svc.complete(ctx, run)
}

// complete fills in a Run that has only its process.
func (svc *Service) complete(ctx context.Context, run *Run) (err error) {
	if err := svc.readActivities(ctx, run); err != nil || run.State != process.Active {
		return err
	}
	run.Waiting, err = whyWaiting(svc.db.Begin(ctx), run.Last())
	return err
}

// Last returns the current activity or, once the process has ended, the one that ended it. It is
// zero for a caller who may not view the process.
func (run *Run) Last() *process.Activity {
	if len(run.Activities) == 0 {
		return &process.Activity{}
	}
	return run.Activities[len(run.Activities)-1]
}

func (svc *Service) readActivities(ctx context.Context, run *Run) error {
	newestFirst := store.Range{Prefix: lifecycle.ActivityPrefix, Descending: true, Limit: records.PageSize}
	for activities, err := range records.Pages[process.Activity](ctx, svc.db, lifecycle.ProcessKey(run.ID).Partition, newestFirst) {
		if err != nil {
			return err
		}
		for _, activity := range activities {
			if err := lifecycle.ShowOutputSoFar(svc.db.Begin(ctx), activity); err != nil {
				return err
			}
			if run.size >= records.MaxPageBytes/2 {
				activity.Ending.Output, activity.Task = text.Cut(activity.Ending.Output, excerptBytes), text.Cut(activity.Task, excerptBytes)
			}
			activity.Mail.Body, activity.Message.Details = "", ""
			run.Activities, run.size = append(run.Activities, activity), run.size+len(activity.Ending.Output)+len(activity.Task)+excerptBytes
		}
	}
	slices.Reverse(run.Activities)
	return nil
}
