package processes

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/engine/secrets"
	"rouse/shared/fault"
	"rouse/shared/process"
	"rouse/shared/session"
	"rouse/shared/store"
	"rouse/shared/text"
)

// Work is a started activity with all that its holder needs to do it.
type Work struct {
	Activity *process.Activity
	Process  *process.Process
	Step     *catalog.Activity
	// Secrets are variables for a script alone.
	Secrets map[string]string
	// Action is for an http activity alone.
	Action process.Action
}

// StartActivity gives a READY activity to one of the caller's sessions.
func (svc *Service) StartActivity(ctx context.Context, caller access.Caller, id string, holder process.Holder) (Work, error) {
	return records.Transact(ctx, svc.db, func(t *records.Tx) (Work, error) {
		s, err := lifecycle.OwnSession(t, caller, holder.Session)
		if err != nil {
			return Work{}, err
		}
		p, activity, err := lifecycle.NeedActivity(t, id)
		if err != nil {
			return Work{}, err
		}
		definition, err := lifecycle.DefinitionOf(t, p)
		if err != nil {
			return Work{}, err
		}
		work := Work{Activity: activity, Process: p, Step: definition.Step(activity.Name)}
		holder.Session = s.ID
		if activity.Type.IsCall() {
			holder.SuspendAction = process.Retain // Offered again, it could be sent twice.
		}
		retry := activity.StartedBy(holder) && s.Keeps(activity.ID(), holder.SuspendAction == process.Retain)
		if err := mayStart(t, caller, activity); err != nil && !retry {
			return Work{}, err
		}
		switch activity.Type {
		case catalog.ScriptActivity:
			work.Secrets, err = secrets.Environment(t, definition.Secrets)
		case catalog.HTTPActivity:
			work.Action, err = prepareAction(t, p, activity)
		}
		if err != nil || retry {
			return work, err
		}
		if err := activity.Start(holder, t.Now); err != nil {
			return Work{}, err
		}
		if err := s.Hold(activity.ID()); err != nil {
			return Work{}, err
		}
		if err := t.NeedOnline(); err != nil {
			return Work{}, err
		}
		if err := noteMember(t, caller, p, activity); err != nil {
			return Work{}, err
		}
		return work, errors.Join(lifecycle.HoldPage(t, p, activity), lifecycle.SaveSession(t, s), lifecycle.SaveActivity(t, activity))
	})
}

// noteMember keeps which of a queue's servers has taken an activity.
func noteMember(t *records.Tx, caller access.Caller, p *process.Process, activity *process.Activity) error {
	if caller.Kind != catalog.KindServer || activity.Queue == "" {
		return nil
	}
	activity.Member = caller.Name
	news := p.Visit(caller.Name)
	if !news {
		return nil
	}
	return lifecycle.SaveProcess(t, p)
}

func mayStart(t *records.Tx, caller access.Caller, activity *process.Activity) error {
	current, err := t.Catalog()
	if err != nil {
		return err
	}
	if !session.MayTake(caller, activity, current.Catalog) {
		return notMeantFor(caller, activity)
	}
	h, err := t.Head()
	if err == nil && slices.Contains(h.HeldQueues, activity.Queue) {
		return fault.New(fault.Conflict, "Queue %s is held", activity.Queue)
	}
	return err
}

func notMeantFor(caller access.Caller, activity *process.Activity) error {
	return fault.New(fault.Forbidden, "activity %s is not meant for %s", activity.ID(), caller)
}

// FinishActivity takes the holder's report that an activity has ended.
func (svc *Service) FinishActivity(ctx context.Context, caller access.Caller, id, sessionID string, ending process.Ending) (*process.Activity, error) {
	ending.ByHolder = true
	activity, err := svc.finishActivity(ctx, caller, id, sessionID, ending)
	if fault.Is(err, fault.Conflict) {
		err = cmp.Or(svc.db.Update(ctx, func(t *records.Tx) error { return keepLateReport(t, caller, id, sessionID, ending) }), err)
	}
	return activity, err
}

// keepLateReport keeps what only the former holder knows of an activity that the engine
// has aborted: that it has stopped, and what it had printed.
func keepLateReport(t *records.Tx, caller access.Caller, id, sessionID string, ending process.Ending) error {
	s, err := lifecycle.OwnSession(t, caller, sessionID)
	if err != nil {
		return err
	}
	p, activity, err := lifecycle.NeedActivity(t, id)
	if err != nil {
		return err
	}
	if activity.Unconfirmed && activity.Holder.Session == s.ID {
		activity.Unconfirmed = false
		if err := lifecycle.SaveActivity(t, activity); err != nil {
			return err
		}
	}
	output := ending.Output
	if ending.State != process.Aborted || output == "" || !activity.LacksOutputOf(s.ID) {
		return nil
	}
	definition, err := lifecycle.DefinitionOf(t, p)
	if err != nil {
		return err
	}
	if output, err = secrets.Redact(t, output, secretsGiven(definition, activity)); err != nil {
		return err
	}
	activity.Ending.Output, activity.Ending.Partial = text.CutMiddle(output, text.MaxOutputBytes), false
	return lifecycle.SaveActivity(t, activity)
}

func (svc *Service) finishActivity(ctx context.Context, caller access.Caller, id, sessionID string, ending process.Ending) (*process.Activity, error) {
	return records.Transact(ctx, svc.db, func(t *records.Tx) (*process.Activity, error) {
		s, err := lifecycle.OwnSession(t, caller, sessionID)
		if err != nil {
			return nil, err
		}
		p, activity, err := lifecycle.NeedActivity(t, id)
		if err != nil {
			return nil, err
		}
		current, err := t.Catalog()
		if err != nil {
			return nil, err
		}
		if activity.Holder.Session != s.ID && !session.MayTake(caller, activity, current.Catalog) {
			return nil, notMeantFor(caller, activity)
		}
		if news, err := activity.MayFinish(s.ID, ending.State); !news {
			return activity, err
		}
		if !s.Keeps(activity.ID(), activity.Holder.SuspendAction == process.Retain) {
			return nil, fault.New(fault.Conflict, "session %s lost activity %s when it was suspended or terminated", s.ID, activity.ID())
		}
		definition, err := lifecycle.DefinitionOf(t, p)
		if err != nil {
			return nil, err
		}
		for _, told := range []*string{&ending.Output, &ending.Reason} {
			if *told, err = secrets.Redact(t, *told, secretsGiven(definition, activity)); err != nil {
				return nil, err
			}
		}
		return activity, lifecycle.EndActivity(t, p, activity, ending)
	})
}

// WakeActivity ends an activity that is out of time, begins one that was deferred, or hands
// a call to the workers.
func (svc *Service) WakeActivity(ctx context.Context, key store.Key) error {
	needsWorker, err := records.Transact(ctx, svc.db, func(t *records.Tx) (bool, error) {
		activity, err := records.Load[process.Activity](t, key)
		if activity == nil {
			return false, err
		}
		if activity.NeedsWorker(t.Now) {
			held, err := holdInStandby(t, activity)
			return !held, err
		}
		return false, wakeActivity(t, key, activity)
	})
	if !needsWorker {
		return err
	}
	return svc.db.StartWork(ctx, key)
}

func wakeActivity(t *records.Tx, key store.Key, activity *process.Activity) error {
	_, overdue := activity.Expired(t.Now)
	if !overdue && t.IsDueToSend(key) {
		return lifecycle.SaveActivity(t, activity)
	}
	if !overdue {
		return nil
	}
	p, _, err := lifecycle.NeedActivity(t, activity.ID())
	if err != nil {
		return err
	}
	if activity.Deferred {
		return lifecycle.BeginActivity(t, p, activity)
	}
	return endIfOverdue(t, p, activity)
}

func endIfOverdue(t *records.Tx, p *process.Process, activity *process.Activity) error {
	ending, overdue := activity.Expired(t.Now)
	if !overdue {
		return nil
	}
	granted := activity.GrantGracePeriod(t.DB.UpSince(), t.Now)
	if granted {
		return lifecycle.SaveActivity(t, activity)
	}
	if activity.GrantLastLook(t.Now) {
		return errors.Join(lifecycle.HoldPage(t, p, activity), lifecycle.SaveActivity(t, activity))
	}
	return lifecycle.EndActivity(t, p, activity, ending)
}
