package processes

import (
	"context"
	"slices"
	"strings"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/session"
	"rouse/shared/store"
)

// QueueWork is a queue and a page of its unfinished activities.
type QueueWork struct {
	Queue *Queue
	// The Page has those that the caller may view or take, oldest first.
	records.Page[*Task]
}

// QueueWork looks through the first MaxCountedWork activities of a queue.
func (svc *Service) QueueWork(ctx context.Context, caller access.Caller, name string, paging records.Paging) (QueueWork, error) {
	t := svc.db.Begin(ctx)
	if _, err := t.DefinitionFor(caller, catalog.KindQueue.Privilege(catalog.VerbView), queueRef(name)); err != nil {
		return QueueWork{}, err
	}
	h, err := t.Head()
	if err != nil {
		return QueueWork{}, err
	}
	members, err := svc.db.Store.List(ctx, lifecycle.WorkList(queueRef(name)), store.Range{Limit: MaxCountedWork})
	if err != nil {
		return QueueWork{}, err
	}
	work := QueueWork{Queue: queueIn(h, name)}
	work.Queue.Open = len(members)
	var ids []string
	for _, member := range members {
		if id := activityAt(member.Key); id > paging.After {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	for batch := range slices.Chunk(slices.Compact(ids), records.ParallelReads) {
		tasks, err := svc.readTasks(ctx, caller, batch)
		if err != nil {
			return QueueWork{}, err
		}
		for _, task := range tasks {
			switch {
			case !caller.Has(catalog.ProcessView, task.Application) && !session.MayTake(caller, task.Activity, t.Revision.Catalog):
			case len(work.Items) == paging.Limit:
				work.Next = work.Items[paging.Limit-1].ID()
				return work, nil
			default:
				work.Items = append(work.Items, task)
			}
		}
	}
	return work, nil
}

// activityAt returns the id of the activity that is stored under a key.
func activityAt(key store.Key) string {
	return records.IDOf(key) + "-" + strings.TrimLeft(strings.TrimPrefix(key.Sort, lifecycle.ActivityPrefix), "0")
}
