package intake

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/alertevent"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/store"
)

const (
	// A batch's reads and alarms come one after another, so it is the number of
	// batches under way that sets the pace.
	parallelBatches = 64
	// An event writes up to ten items, or five as one more member of a group.
	batchEvents  = store.MaxCommitWrites / 10
	batchMembers = store.MaxCommitWrites / 5
)

// A batch is the events of one commit.
type batch struct {
	events []alertevent.Event
	// turn is shared by the batches of one group, which would else turn each other
	// away: DynamoDB lets one transaction at a time use an item, even to check it.
	turn chan struct{}
}

// takeInBatches goes on after a batch has failed, so that the others still page.
func (svc *Service) takeInBatches(ctx context.Context, caller access.Caller, events []alertevent.Event) error {
	if len(events) == 1 {
		return svc.takeBatch(ctx, caller, batch{events: events})
	}
	current, err := svc.db.Begin(ctx).Catalog()
	if err != nil {
		return err
	}
	first, later := planBatches(byGroup(events, current.Source(caller.Name), svc.db.Now()))
	var workers errgroup.Group
	workers.SetLimit(parallelBatches)
	for _, wave := range [][]batch{first, later} {
		for _, b := range wave {
			workers.Go(func() error { return svc.takeBatch(ctx, caller, b) })
		}
		// The first error is kept from one wave to the next.
		err = workers.Wait()
	}
	return err
}

// byGroup keys events by the group that they would join, or by "".
func byGroup(events []alertevent.Event, source *catalog.Source, now time.Time) map[string][]alertevent.Event {
	if source == nil {
		return map[string][]alertevent.Event{"": events}
	}
	groups := map[string][]alertevent.Event{}
	for _, event := range events {
		key, _ := source.Group(event.Variables(now))
		groups[key] = append(groups[key], event)
	}
	return groups
}

// planBatches keeps each group in one batch if it can. Otherwise its worst alert goes
// first, so that the later batches find the group made and need not change it.
func planBatches(groups map[string][]alertevent.Event) (first, later []batch) {
	var mixed []alertevent.Event
	for key, members := range groups {
		switch {
		case key == "":
			first = appendBatches(first, members, batchEvents, nil)
		case len(members) > batchEvents:
			worst := 0
			for i, event := range members {
				if event.Action == alertevent.Trigger && (members[worst].Action != alertevent.Trigger || event.Severity.Above(members[worst].Severity)) {
					worst = i
				}
			}
			members[0], members[worst] = members[worst], members[0]
			parts := appendBatches(nil, members, batchMembers, make(chan struct{}, 1))
			first, later = append(first, parts[0]), append(later, parts[1:]...)
		case len(mixed)+len(members) > batchEvents:
			first, mixed = append(first, batch{events: mixed}), members
		default:
			mixed = append(mixed, members...)
		}
	}
	return appendBatches(first, mixed, batchEvents, nil), later
}

func appendBatches(batches []batch, events []alertevent.Event, size int, turn chan struct{}) []batch {
	for part := range slices.Chunk(events, size) {
		batches = append(batches, batch{events: part, turn: turn})
	}
	return batches
}

// takeBatch halves a batch that turns out to be more than a commit holds.
func (svc *Service) takeBatch(ctx context.Context, caller access.Caller, b batch) error {
	err := svc.commitBatch(ctx, caller, b)
	if half := len(b.events) / 2; half > 0 && errors.Is(err, store.ErrInvalid) {
		return errors.Join(svc.takeBatch(ctx, caller, batch{b.events[:half], b.turn}), svc.takeBatch(ctx, caller, batch{b.events[half:], b.turn}))
	}
	return err
}

// commitBatch reads alongside the others, and waits its turn only to commit.
func (svc *Service) commitBatch(ctx context.Context, caller access.Caller, b batch) error {
	holding := false
	yield := func() {
		if holding {
			<-b.turn
			holding = false
		}
	}
	defer yield()
	return svc.db.Update(ctx, func(t *records.Tx) error {
		yield()
		for _, event := range b.events {
			if err := takeEvent(t, event, caller.String()); err != nil {
				return err
			}
		}
		if b.turn == nil || !usesGroup(t) {
			return nil
		}
		select {
		case b.turn <- struct{}{}:
			holding = true
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

// usesGroup reports whether the commit will write or check a group.
func usesGroup(t *records.Tx) bool {
	return slices.ContainsFunc(t.Changes(), func(key store.Key) bool {
		a := records.Held[alert.Alert](t, key)
		return a != nil && a.Group.Leads
	})
}
