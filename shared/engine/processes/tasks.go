package processes

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/audit"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/process"
	"rouse/shared/session"
	"rouse/shared/store"
	"rouse/shared/text"
)

// MaxTasks is how many of a person's tasks are listed.
const MaxTasks = 100

// A Task is an activity as one person sees it. A person takes a task in their own name, and
// needs no session: it stays theirs until they finish it or give it back, or its timeout passes.
type Task struct {
	*process.Activity
	// Of is its process.
	Of *process.Process
	// Mine says that the person has taken it.
	Mine bool
	// WhyNotTake and WhyNotReturn are the refusals that they would get, or nil.
	WhyNotTake, WhyNotReturn error
}

func taskFor(t *records.Tx, caller access.Caller, p *process.Process, activity *process.Activity) *Task {
	return &Task{
		Activity: activity, Of: p, Mine: holds(caller, activity),
		WhyNotTake: mayTake(t, caller, activity), WhyNotReturn: mayReturn(caller, activity),
	}
}

func holds(caller access.Caller, activity *process.Activity) bool {
	return activity.State == process.Active && caller.Subject == access.User(activity.Holder.User)
}

// Tasks returns those that the caller has taken, and then those that are on offer to them, oldest first.
func (svc *Service) Tasks(ctx context.Context, caller access.Caller) ([]*Task, error) {
	if err := needPerson(caller); err != nil {
		return nil, err
	}
	current, err := svc.db.Begin(ctx).Catalog()
	if err != nil {
		return nil, err
	}
	ids, err := svc.taskIDs(ctx, caller, current.Catalog)
	if err != nil {
		return nil, err
	}
	tasks, err := svc.readTasks(ctx, caller, ids)
	return slices.DeleteFunc(tasks, func(task *Task) bool {
		return !task.Mine && task.State != process.Ready || !session.MayTake(caller, task.Activity, current.Catalog)
	}), err
}

func (svc *Service) taskIDs(ctx context.Context, caller access.Caller, definitions *catalog.Catalog) ([]string, error) {
	var places []catalog.Ref
	if caller.NeedSomewhere(catalog.SessionOpen) == nil {
		places = append(places, catalog.Ref{})
	}
	for _, queue := range definitions.QueuesOf(caller.Ref()) {
		places = append(places, queueRef(queue))
	}
	taken, offered := make([][]string, len(places)), make([][]string, len(places))
	err := records.EachIndex(ctx, len(places), func(ctx context.Context, i int) error {
		prefix := lifecycle.TakenPrefix(caller.Name)
		members, err := svc.db.Store.List(ctx, lifecycle.WorkList(places[i]), store.Range{Prefix: prefix, Limit: MaxTasks})
		if err != nil {
			return err
		}
		for _, member := range members {
			taken[i] = append(taken[i], strings.TrimPrefix(member.Rank, prefix))
		}
		offered[i], err = OffersTo(ctx, svc.db, caller, places[i], definitions)
		return err
	})
	oldestFirst := func(ids [][]string) []string { return slices.Sorted(slices.Values(slices.Concat(ids...))) }
	ids := oldestFirst(taken)
	// The lists lag, so one may be both.
	ids = append(ids, slices.DeleteFunc(oldestFirst(offered), func(id string) bool { return slices.Contains(ids, id) })...)
	return ids[:min(len(ids), MaxTasks)], err
}

// readTasks leaves out those that have ended, and cuts the texts of the others to a summary.
func (svc *Service) readTasks(ctx context.Context, caller access.Caller, ids []string) ([]*Task, error) {
	tasks := make([]*Task, len(ids))
	err := records.EachIndex(ctx, len(ids), func(ctx context.Context, i int) error {
		t := svc.db.Begin(ctx)
		p, activity, err := lifecycle.NeedActivity(t, ids[i])
		if fault.Is(err, fault.NotFound) {
			return nil
		}
		if err == nil && !activity.Ended() {
			activity.Task, p.Parameters = text.CutChars(activity.Task, text.MaxSummaryChars), nil
			tasks[i] = taskFor(t, caller, p, activity)
		}
		return err
	})
	return slices.DeleteFunc(tasks, func(task *Task) bool { return task == nil }), err
}

// maxOffers is how much work of each place is shown at once, oldest first.
const maxOffers = 100

// OffersTo returns the ids of the oldest work at a place that the caller may
// take, however much of others' is ahead of it.
func OffersTo(ctx context.Context, db *records.DB, caller access.Caller, place catalog.Ref, definitions *catalog.Catalog) ([]string, error) {
	var ids []string
	for r := (store.Range{Prefix: lifecycle.OfferedPrefix, Limit: maxOffers}); ; {
		members, err := db.Store.List(ctx, lifecycle.WorkList(place), r)
		if err != nil {
			return nil, err
		}
		for _, member := range members {
			if o := lifecycle.OfferAt(place, member); o.IsFor(caller, definitions) && len(ids) < maxOffers {
				ids = append(ids, o.Activity)
			}
		}
		if len(ids) == maxOffers || len(members) < r.Limit {
			return ids, nil
		}
		r.After, r.Limit = members[len(members)-1].Rank, MaxCountedWork
	}
}

// Task returns one to a person whom it is meant for, or who may view its process.
func (svc *Service) Task(ctx context.Context, caller access.Caller, id string) (*Task, error) {
	return svc.onTask(ctx, caller, id, func(*records.Tx, *process.Process, *process.Activity) error { return nil })
}

// TakeTask gives a READY task to the caller. Taking one's own again changes nothing.
func (svc *Service) TakeTask(ctx context.Context, caller access.Caller, id string) (*Task, error) {
	return svc.onTask(ctx, caller, id, func(t *records.Tx, p *process.Process, activity *process.Activity) error {
		if holds(caller, activity) {
			return nil
		}
		if err := mayTake(t, caller, activity); err != nil {
			return err
		}
		if err := activity.Start(process.Holder{User: caller.Name, SuspendAction: process.Retain}, t.Now); err != nil {
			return err
		}
		return errors.Join(lifecycle.HoldPage(t, p, activity), lifecycle.SaveActivity(t, activity), auditTask(t, caller, activity, "take"))
	})
}

// ReturnTask offers a task that a person has taken to the others again.
func (svc *Service) ReturnTask(ctx context.Context, caller access.Caller, id string) (*Task, error) {
	return svc.onTask(ctx, caller, id, func(t *records.Tx, p *process.Process, activity *process.Activity) error {
		if err := mayReturn(caller, activity); err != nil {
			return err
		}
		activity.Reoffer(t.Now)
		return errors.Join(lifecycle.BeginActivity(t, p, activity), auditTask(t, caller, activity, "give back"))
	})
}

// FinishTask completes the caller's task or, if it has failed, aborts it. The note is its output.
// Repeating it changes nothing.
func (svc *Service) FinishTask(ctx context.Context, caller access.Caller, id string, failed bool, note string) (*Task, error) {
	if len(note) > text.MaxOutputBytes {
		return nil, fault.New(fault.Invalid, "the note has %d bytes, over the limit of %d", len(note), text.MaxOutputBytes)
	}
	ending := process.Ending{State: process.Completed, Output: strings.TrimSpace(strings.ReplaceAll(note, "\r\n", "\n")), ByHolder: true}
	if failed {
		ending.State, ending.Reason = process.Aborted, caller.Name+" could not do it"
	}
	return svc.onTask(ctx, caller, id, func(t *records.Tx, p *process.Process, activity *process.Activity) error {
		if err := needMeantFor(t, caller, activity); err != nil {
			return err
		}
		if activity.Holder.User == caller.Name && activity.State == ending.State && activity.Ending.ByHolder {
			return nil
		}
		if !holds(caller, activity) {
			return conflictOver(activity)
		}
		return errors.Join(lifecycle.EndActivity(t, p, activity, ending), auditTask(t, caller, activity, "finish as "+string(ending.State)))
	})
}

func (svc *Service) onTask(ctx context.Context, caller access.Caller, id string, change func(*records.Tx, *process.Process, *process.Activity) error) (*Task, error) {
	if err := needPerson(caller); err != nil {
		return nil, err
	}
	return records.Transact(ctx, svc.db, func(t *records.Tx) (*Task, error) {
		p, activity, err := lifecycle.NeedActivity(t, id)
		if err != nil {
			return nil, err
		}
		if !caller.Has(catalog.ProcessView, p.Application) {
			if err := needMeantFor(t, caller, activity); err != nil {
				return nil, err
			}
		}
		if activity.Type != catalog.TaskActivity {
			return nil, fault.New(fault.Invalid, "activity %s is of type %s, and a person can take only a task", activity.ID(), activity.Type)
		}
		if err := change(t, p, activity); err != nil {
			return nil, err
		}
		return taskFor(t, caller, p, activity), nil
	})
}

func needPerson(caller access.Caller) error {
	if caller.Kind != catalog.KindUser {
		return fault.New(fault.Forbidden, "%s is not a person; it takes work through a session", caller)
	}
	return nil
}

func needMeantFor(t *records.Tx, caller access.Caller, activity *process.Activity) error {
	current, err := t.Catalog()
	switch {
	case err != nil || session.MayTake(caller, activity, current.Catalog):
		return err
	case !caller.Has(catalog.ProcessView, activity.Application):
		return notMeantFor(caller, activity)
	case activity.Queue != "":
		return fault.New(fault.Forbidden, "it is for the members of Queue %s, and %s is not one", activity.Queue, caller)
	case activity.Server != "":
		return fault.New(fault.Forbidden, "it is for the agent or the workers of %s", activity.Server)
	}
	return cmp.Or(caller.Need(catalog.SessionOpen, activity.Application), notMeantFor(caller, activity))
}

func mayTake(t *records.Tx, caller access.Caller, activity *process.Activity) error {
	if err := needMeantFor(t, caller, activity); err != nil {
		return err
	}
	if activity.State != process.Ready {
		return conflictOver(activity)
	}
	return needUnstopped(t, activity)
}

// mayReturn lets whoever could abort the process free its task from a person who is away.
func mayReturn(caller access.Caller, activity *process.Activity) error {
	if activity.State != process.Active || activity.Holder.User == "" {
		return conflictOver(activity)
	}
	return caller.NeedUnless(access.User(activity.Holder.User), catalog.ProcessAbort, activity.Application)
}

func conflictOver(task *process.Activity) error {
	switch task.State {
	case process.Ready:
		return fault.New(fault.Conflict, "nobody has taken the task")
	case process.Active:
		return fault.New(fault.Conflict, "%s has taken the task", cmp.Or(task.Holder.User, "a program"))
	case process.Completed:
		return fault.New(fault.Conflict, "%s has done the task", cmp.Or(task.Holder.User, "a program"))
	}
	return fault.New(fault.Conflict, "the task is aborted: %s", cmp.Or(task.Ending.Reason, "its session aborted it"))
}

func auditTask(t *records.Tx, caller access.Caller, task *process.Activity, verb string) error {
	return audit.Record(t, caller.String(), catalog.SessionOpen, "task "+task.ID(), verb)
}
