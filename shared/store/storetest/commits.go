package storetest

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"rouse/shared/store"
)

func writesAreConditional(f fixture) {
	stored, missing := indexedItem("alert", "stored"), newItem("alert", "missing", "x")
	f.create(stored)
	for _, op := range []store.Op{store.Put, store.Delete, store.Check} {
		other := newItem("alert", "stored", "other")
		f.expectCommit(store.ErrConflict, store.Write{Op: op, Item: other, Expected: store.Absent})
		f.expectCommit(store.ErrConflict, store.Write{Op: op, Item: other, Expected: stored.Version ^ 2})
		f.expectCommit(store.ErrConflict, store.Write{Op: op, Item: missing, Expected: stored.Version})
	}
	f.commit(check(stored.Key, stored.Version))
	f.commit(check(missing.Key, store.Absent))
	f.commit(store.Write{Op: store.Delete, Item: missing, Expected: store.Absent})
	// A check ignores everything but the key.
	f.commit(store.Write{Op: store.Check, Item: newItem("alert", "stored", "other"), Expected: stored.Version})
	f.commit(store.Write{Op: store.Check, Item: missing, Expected: store.Absent})
	f.expect(stored)
	f.expectAbsent(missing.Key)
}

func writesMayBeUnconditional(f fixture) {
	first, second := indexedItem("outbox", "a"), newItem("outbox", "a", "second")
	always := func(op store.Op, item store.Item) store.Write {
		return store.Write{Op: op, Item: item, Expected: store.Any}
	}
	f.commit(always(store.Put, first))
	f.expectCommit(store.ErrConflict, always(store.Delete, first), check(newItem("alert", "missing", "x").Key, first.Version))
	f.expect(first)
	f.commit(always(store.Put, second), create(newItem("alert", "made", "x")))
	f.expect(second)
	f.expectList(first.List, store.Range{Limit: 10})
	for range 2 {
		f.commit(always(store.Delete, second))
		f.expectAbsent(second.Key)
	}
	f.expectCommit(store.ErrInvalid, always(store.Check, second))
}

func remadeItemIsNew(f fixture) {
	first, second := newItem("alert", "a", "same"), newItem("alert", "a", "same")
	f.create(first)
	f.commit(remove(first))
	f.create(second)
	f.expectCommit(store.ErrConflict, replace(first, newItem("alert", "a", "late")))
	f.expect(second)
}

func commitMixesOps(f fixture) {
	changed, deleted, checked := newItem("a", "1", "x"), newItem("b", "1", "x"), newItem("c", "1", "x")
	made, missing := newItem("d", "1", "x"), newItem("e", "1", "x")
	f.create(changed, deleted, checked)
	change := replace(changed, newItem("a", "1", "y"))
	f.commit(change, remove(deleted), check(checked.Key, checked.Version), create(made), check(missing.Key, store.Absent))
	f.expect(change.Item, checked, made)
	f.expectAbsent(deleted.Key)
	f.expectAbsent(missing.Key)
}

func commitIsAllOrNothing(f fixture) {
	changed, deleted, obstacle := newItem("a", "1", "x"), newItem("b", "1", "x"), newItem("c", "1", "x")
	f.create(changed, deleted, obstacle)
	made := indexedItem("d", "1")
	sound := []store.Write{create(made), replace(changed, indexedItem("a", "1")), remove(deleted)}
	stale := newItem("c", "1", "stale")
	for _, doomed := range []store.Write{create(stale), replace(stale, stale), remove(stale), check(stale.Key, store.Absent)} {
		for _, place := range []int{0, 1, len(sound)} {
			f.expectCommit(store.ErrConflict, slices.Insert(slices.Clone(sound), place, doomed)...)
			f.expect(changed, deleted, obstacle)
			f.expectAbsent(made.Key)
		}
	}
	f.expectList(made.List, store.Range{Limit: 10})
	f.expectDue(store.Wakes, noon.Add(time.Hour), store.Due{}, 10)
	f.expectDue(store.Sends, noon.Add(time.Hour), store.Due{}, 10)
	f.commit(sound...)
}

func emptyCommit(f fixture) { f.commit() }

func commitAtLimits(f fixture) {
	longest := indexedItem(strings.Repeat("p", store.MaxPartitionBytes), strings.Repeat("s", store.MaxSortBytes))
	longest.List, longest.Rank = strings.Repeat("l", store.MaxSortBytes), strings.Repeat("r", store.MaxSortBytes)
	longest.Value = make([]byte, store.MaxItemBytes)
	for store.Validate([]store.Write{create(longest)}) != nil {
		longest.Value = longest.Value[1:]
	}
	f.create(longest)
	f.expect(longest)
	f.expectList(longest.List, store.Range{Limit: 10}, members(longest)...)
	f.expectDue(store.Wakes, noon, store.Due{}, 10, wakes(longest)...)

	most := filledItems("most", store.MaxCommitWrites, store.MaxCommitBytes/store.MaxCommitWrites-300)
	f.create(most...)
	f.expect(most[0], most[len(most)-1])
}

func invalidCommit(f fixture) {
	altered := func(change func(*store.Item)) []store.Item {
		item := indexedItem("alert", "a")
		change(&item)
		return []store.Item{item}
	}
	tooLong := strings.Repeat("x", store.MaxSortBytes+1)
	bystander := newItem("bystander", "a", "x")
	for name, items := range map[string][]store.Item{
		"empty partition":  altered(func(i *store.Item) { i.Key.Partition = "" }),
		"empty sort key":   altered(func(i *store.Item) { i.Key.Sort = "" }),
		"long partition":   altered(func(i *store.Item) { i.Key.Partition = strings.Repeat("x", store.MaxPartitionBytes+1) }),
		"long sort key":    altered(func(i *store.Item) { i.Key.Sort = tooLong }),
		"long list":        altered(func(i *store.Item) { i.List = tooLong }),
		"long rank":        altered(func(i *store.Item) { i.Rank = tooLong }),
		"no version":       altered(func(i *store.Item) { i.Version = store.Absent }),
		"list and no rank": altered(func(i *store.Item) { i.Rank = "" }),
		"rank and no list": altered(func(i *store.Item) { i.List = "" }),
		"large item":       filledItems("alert", 1, store.MaxItemBytes),
		"many writes":      filledItems("alert", store.MaxCommitWrites, 1),
		"large commit":     filledItems("alert", 20, store.MaxCommitBytes/20),
		"repeated key":     {bystander},
	} {
		writes := []store.Write{create(bystander)}
		for _, item := range items {
			writes = append(writes, create(item))
		}
		if err := f.store.Commit(f.Context(), writes); !errors.Is(err, store.ErrInvalid) {
			f.Errorf("%s: got %v, want ErrInvalid", name, err)
		}
		f.expectAbsent(bystander.Key)
	}
}

func endedContext(f fixture) {
	item := indexedItem("alert", "a")
	f.create(item)
	ctx, cancel := context.WithCancel(f.Context())
	cancel()
	_, get := f.store.Get(ctx, item.Key)
	_, peek := f.store.Peek(ctx, item.Key)
	_, query := f.store.Query(ctx, "alert", store.Range{Limit: 1})
	_, list := f.store.List(ctx, item.List, store.Range{Limit: 1})
	_, due := f.store.Due(ctx, store.Wakes, noon, store.Due{}, 1)
	commit := f.store.Commit(ctx, []store.Write{remove(item)})
	for name, err := range map[string]error{"Get": get, "Peek": peek, "Query": query, "List": list, "Due": due, "Commit": commit} {
		if !errors.Is(err, context.Canceled) {
			f.Errorf("%s: got %v, want context.Canceled", name, err)
		}
	}
}

// filledItems returns items in key order, each with a value of its own.
func filledItems(partition string, count, size int) []store.Item {
	items := make([]store.Item, count)
	for i := range items {
		sort := strconv.Itoa(1000 + i)
		items[i] = newItem(partition, sort, strings.Repeat(sort, size)[:size])
	}
	return items
}
