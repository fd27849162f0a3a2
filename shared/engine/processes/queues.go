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
)

const (
	maxHeldQueues = 1000
	// MaxCountedWork is how many activities of a work list are read at once.
	MaxCountedWork = 1000
)

// A Queue is the state of a Queue definition.
type Queue struct {
	Name string
	Held bool
	// Open counts its READY and ACTIVE activities.
	Open int
	// Standby says that no queue offers work now.
	Standby bool
	// Unchanged says, after a hold or a release, that it was so already.
	Unchanged bool
}

// Queues lists the queues, by name.
func (svc *Service) Queues(ctx context.Context, caller access.Caller, paging records.Paging) (records.Page[*Queue], error) {
	definitions, err := svc.db.Begin(ctx).ListDefinitions(caller, catalog.KindQueue, paging)
	if err != nil {
		return records.Page[*Queue]{}, err
	}
	h, err := svc.db.Begin(ctx).Head()
	if err != nil {
		return records.Page[*Queue]{}, err
	}
	page := records.Page[*Queue]{Next: definitions.Next}
	for _, definition := range definitions.Items {
		page.Items = append(page.Items, queueIn(h, definition.Head().Name))
	}
	return page, records.Each(ctx, page.Items, svc.countWork)
}

func queueIn(h *records.Head, name string) *Queue {
	return &Queue{Name: name, Held: slices.Contains(h.HeldQueues, name), Standby: h.Standby}
}

func (svc *Service) countWork(ctx context.Context, queue *Queue) error {
	members, err := svc.db.Store.List(ctx, lifecycle.WorkList(queueRef(queue.Name)), store.Range{Limit: MaxCountedWork})
	queue.Open = len(members)
	return err
}

// HoldQueue stops a queue from offering work, or lets it again.
func (svc *Service) HoldQueue(ctx context.Context, caller access.Caller, name string, hold bool) (*Queue, error) {
	queue, err := records.Transact(ctx, svc.db, func(t *records.Tx) (*Queue, error) {
		h, err := t.Head()
		if err != nil {
			return nil, err
		}
		queue := queueIn(h, name)
		queue.Held, queue.Unchanged = hold, queue.Held == hold
		return queue, HoldQueue(t, caller, name, hold)
	})
	if err != nil {
		return nil, err
	}
	return queue, svc.countWork(ctx, queue)
}

// HoldQueue holds or releases a queue within a transaction.
func HoldQueue(t *records.Tx, caller access.Caller, name string, hold bool) error {
	privilege := catalog.QueueRelease
	if hold {
		privilege = catalog.QueueHold
	}
	if _, err := t.DefinitionFor(caller, privilege, queueRef(name)); err != nil {
		return err
	}
	h, err := t.Head()
	switch {
	case err != nil || slices.Contains(h.HeldQueues, name) == hold:
		return err
	case !hold:
		h.HeldQueues = slices.DeleteFunc(h.HeldQueues, func(held string) bool { return held == name })
	case len(h.HeldQueues) >= maxHeldQueues:
		return fault.New(fault.Conflict, "%d queues are held, which is the limit", maxHeldQueues)
	default:
		h.HeldQueues = append(h.HeldQueues, name)
	}
	t.SaveHead(h)
	return audit.Record(t, caller.String(), privilege, queueRef(name).String(), "")
}

// AbortOffers ends the work that waits at a place which was deleted, and which
// nobody could ever start.
func (svc *Service) AbortOffers(ctx context.Context, place catalog.Ref) error {
	return svc.db.EachMember(ctx, lifecycle.WorkList(place), lifecycle.OfferedPrefix, func(ctx context.Context, member store.Member) error {
		return svc.db.Update(ctx, func(t *records.Tx) error {
			current, err := t.Catalog()
			if err != nil || current.Get(place) != nil {
				return err
			}
			p, activity, err := lifecycle.NeedActivity(t, lifecycle.OfferAt(place, member).Activity)
			if fault.Is(err, fault.NotFound) {
				return nil // The list lags behind an activity that has ended and expired.
			}
			if err != nil || activity.State != process.Ready {
				return err
			}
			return lifecycle.EndActivity(t, p, activity, lifecycle.PlaceDeleted(place))
		})
	})
}

func queueRef(name string) catalog.Ref { return catalog.Ref{Kind: catalog.KindQueue, Name: name} }
