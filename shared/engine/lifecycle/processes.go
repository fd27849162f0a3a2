package lifecycle

import (
	"rouse/shared/catalog"
	"rouse/shared/engine/outbox"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/process"
	"rouse/shared/session"
	"rouse/shared/store"
)

// NeedProcess returns the process with the id, or refuses.
func NeedProcess(t *records.Tx, id string) (*process.Process, error) {
	p, err := records.Load[process.Process](t, ProcessKey(records.CanonicalID(id)))
	if p == nil && err == nil {
		err = fault.New(fault.NotFound, "there is no process %.40q", id)
	}
	return p, err
}

// NeedActivity returns an activity and its process, or refuses.
func NeedActivity(t *records.Tx, id string) (*process.Process, *process.Activity, error) {
	processID, step := process.SplitActivityID(id)
	activity, err := records.Load[process.Activity](t, ActivityKey(records.CanonicalID(processID), step))
	if err != nil {
		return nil, nil, err
	}
	if activity == nil {
		return nil, nil, fault.New(fault.NotFound, "there is no activity %.40q", id)
	}
	p, err := NeedProcess(t, processID)
	return p, activity, err
}

// DefinitionOf returns the definition that a process started with.
func DefinitionOf(t *records.Tx, p *process.Process) (*catalog.Process, error) {
	own, err := t.DB.Revisions.Get(t.Ctx, p.Revision)
	if err != nil {
		return nil, err
	}
	return own.Process(p.Definition), nil
}

// SaveProcess writes a process, to expire once it has ended.
func SaveProcess(t *records.Tx, p *process.Process) (err error) {
	item := store.Item{Key: ProcessKey(p.ID), List: ProcessList, Rank: processRank(p)}
	if p.State != process.Active {
		item.ExpiresAt, err = t.Expiry()
	}
	records.Put(t, item, p)
	return err
}

// SaveActivity writes an activity, in the work list of its place while it is on offer.
func SaveActivity(t *records.Tx, activity *process.Activity) (err error) {
	item := store.Item{Key: ActivityKey(activity.Process, activity.Step), WakeAt: activity.WakeAt()}
	switch {
	case activity.Ended():
		item.ExpiresAt, err = t.Expiry()
	case activity.State == process.Ready && activity.ForSessions() && !activity.Deferred:
		item.List, item.Rank = WorkList(activity.Place()), rankOf(session.OfferOf(activity))
	case activity.State == process.Active && activity.Holder.User != "":
		item.List, item.Rank = WorkList(activity.Place()), TakenPrefix(activity.Holder.User)+activity.ID()
	case activity.State == process.Active && activity.Queue != "":
		item.List, item.Rank = WorkList(activity.Place()), startedPrefix+activity.ID()
	}
	records.Put(t, item, activity)
	t.BeforeCommit(item.Key, func() {
		item.SendAt = outbox.Sync(t, activity.Places())
		records.Put(t, item, activity)
		if item.SendAt.Equal(t.Now) || activity.NeedsWorker(t.Now) {
			t.WakeAfterCommit(item.Key)
		}
	})
	return err
}
