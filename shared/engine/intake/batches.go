package intake

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/alertevent"
	"rouse/shared/catalog"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/store"
)

const (
	// A batch's reads and alarms come one after another, so it is the number of
	// batches under way that sets the pace.
	parallelBatches = 64
	// An event writes up to eleven items, or six as one more member of a group.
	batchEvents  = store.MaxCommitWrites / 11
	batchMembers = store.MaxCommitWrites / 6
)

// A batch is the events of one commit.
type batch struct {
	events []alertevent.Event
	// turn is shared by the batches of one group, which would else turn each other
	// away: DynamoDB lets one transaction at a time use an item, even to check it.
	turn chan struct{}
	// isPart says that other batches may hold members of its groups.
	isPart bool
}

// A body is the events of one request, on their way in.
type body struct {
	db     *records.DB
	caller access.Caller
	// budgets keeps the batches that start reactions from turning each other away.
	budgets *lifecycle.BudgetGate

	mu sync.Mutex
	// held are the groups whose pages wait for the whole body, so that they tell its size.
	held map[store.Key]bool
}

// takeInBatches goes on after a batch has failed, so that the others still page.
func (svc *Service) takeInBatches(ctx context.Context, caller access.Caller, events []alertevent.Event) error {
	whole := &body{db: svc.db, caller: caller, budgets: lifecycle.NewBudgetGate(), held: map[store.Key]bool{}}
	if len(events) == 1 {
		return whole.take(ctx, batch{events: events})
	}
	current, err := svc.db.Begin(ctx).Catalog()
	if err != nil {
		return err
	}
	if err := current.Admit(caller); err != nil {
		return err
	}
	source := current.Source(caller.Name)
	for i := range events {
		events[i].Content = events[i].ReadSeverity(source)
	}
	turns, failure := svc.inTurns(ctx, events)
	for _, turn := range turns {
		err := whole.takeAll(ctx, byGroup(turn, source, current.Catalog, svc.db.Now()))
		failure = cmp.Or(failure, err)
	}
	if failure != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return ErrOutOfTime
	}
	return failure
}

func (whole *body) takeAll(ctx context.Context, groups map[string][]alertevent.Event) (err error) {
	first, later := planBatches(groups)
	var workers errgroup.Group
	workers.SetLimit(parallelBatches)
	for _, wave := range [][]batch{first, later} {
		slices.SortStableFunc(wave, func(a, b batch) int {
			return byUrgency(slices.MinFunc(a.events, byUrgency), slices.MinFunc(b.events, byUrgency))
		})
		for _, b := range wave {
			workers.Go(func() error { return whole.take(ctx, b) })
		}
		// The first error is kept from one wave to the next.
		err = workers.Wait()
	}
	whole.releaseGroups(ctx)
	return err
}

// releaseGroups also runs for a sender that has hung up. If it fails, the hold runs out by itself.
func (whole *body) releaseGroups(ctx context.Context) {
	err := records.Each(context.WithoutCancel(ctx), slices.Collect(maps.Keys(whole.held)), func(ctx context.Context, key store.Key) error {
		return whole.db.Update(ctx, func(t *records.Tx) error {
			return lifecycle.ChangeAlert(t, key, func(a *alert.Alert, _ alert.World, now time.Time) bool { return a.ReleasePages(now) })
		})
	})
	clear(whole.held)
	if err != nil {
		whole.db.Log.Warn("a group will page late", "error", err)
	}
}

// holdGroups keeps back the pages of the groups that a commit starts or routes afresh.
func (whole *body) holdGroups(t *records.Tx, groups []store.Key) {
	whole.mu.Lock()
	defer whole.mu.Unlock()
	for _, key := range groups {
		held := t.Writes(key) && records.Held[alert.Alert](t, key).HoldPages(t.Now)
		if held {
			whole.held[key] = true
		}
	}
}

// byGroup keys events by the group that they would join, or by "".
func byGroup(events []alertevent.Event, source *catalog.Source, definitions *catalog.Catalog, now time.Time) map[string][]alertevent.Event {
	if source == nil {
		return map[string][]alertevent.Event{"": events}
	}
	groups := map[string][]alertevent.Event{}
	for _, event := range events {
		variables := event.Variables(now)
		path, _ := definitions.PathOf(source, variables) // Routing reports what fails.
		variables.Severity = cmp.Or(string(path.Severity), variables.Severity)
		key, _ := path.Group(variables)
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
		batches = append(batches, batch{events: part, turn: turn, isPart: turn != nil})
	}
	return batches
}

// take halves a batch that turns out to be more than a commit holds.
func (whole *body) take(ctx context.Context, b batch) error {
	err := whole.commit(ctx, b)
	if half := len(b.events) / 2; half > 0 && errors.Is(err, store.ErrInvalid) {
		return errors.Join(whole.take(ctx, batch{b.events[:half], b.turn, true}), whole.take(ctx, batch{b.events[half:], b.turn, true}))
	}
	return err
}

// commit reads alongside the others, and waits its turn only to commit.
func (whole *body) commit(ctx context.Context, b batch) error {
	holding, budgetTurn := false, whole.budgets.Turn()
	yield := func() {
		budgetTurn.End()
		if holding {
			<-b.turn
			holding = false
		}
	}
	defer yield()
	return whole.db.Update(ctx, func(t *records.Tx) error {
		yield()
		for _, event := range b.events {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := takeEvent(t, event, whole.caller, budgetTurn); err != nil {
				return err
			}
		}
		if !b.isPart {
			return nil
		}
		groups := groupsIn(t)
		whole.holdGroups(t, groups)
		if b.turn == nil || len(groups) == 0 {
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

// groupsIn returns the groups that the commit will write or check.
func groupsIn(t *records.Tx) []store.Key {
	return slices.DeleteFunc(t.Changes(), func(key store.Key) bool {
		a := records.Held[alert.Alert](t, key)
		return a == nil || !a.Group.Leads
	})
}
