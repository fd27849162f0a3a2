// Package memory keeps the engine's records in memory, for simulations.
package memory

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/google/btree"

	"rouse/shared/store"
)

const degree = 16

// A Store is a store.Store that never deletes an expired item. It keeps the
// values that it is given and shares those that it returns.
type Store struct {
	mu sync.RWMutex
	// The indexes are by partition and sort key, by list and rank, and by due time.
	items, lists index
	queues       [2]*btree.BTreeG[store.Due]
}

var _ store.Store = (*Store)(nil)

// New returns an empty store.
func New() *Store {
	return &Store{items: newIndex(), lists: newIndex(), queues: [2]*btree.BTreeG[store.Due]{btree.NewG(degree, dueBefore), btree.NewG(degree, dueBefore)}}
}

// Clone returns an independent store with the same items. It is copy-on-write, so it is cheap.
func (s *Store) Clone() *Store {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &Store{items: index{s.items.Clone()}, lists: index{s.lists.Clone()}, queues: [2]*btree.BTreeG[store.Due]{s.queues[0].Clone(), s.queues[1].Clone()}}
}

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, key store.Key) (store.Item, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if item := s.find(key); item != nil {
		return *item, ctx.Err()
	}
	return store.Item{}, cmp.Or(ctx.Err(), store.ErrNotFound)
}

// Peek implements store.Store.
func (s *Store) Peek(ctx context.Context, key store.Key) (store.Item, error) { return s.Get(ctx, key) }

func (s *Store) find(key store.Key) *store.Item {
	found, _ := s.items.Get(entry{group: key.Partition, order: key.Sort})
	return found.item
}

// Query implements store.Store.
func (s *Store) Query(ctx context.Context, partition string, r store.Range) (items []store.Item, _ error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, item := range s.items.scan(partition, r) {
		items = append(items, *item)
	}
	return items, ctx.Err()
}

// List implements store.Store.
func (s *Store) List(ctx context.Context, list string, r store.Range) (members []store.Member, _ error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, item := range s.lists.scan(list, r) {
		members = append(members, store.Member{Key: item.Key, Rank: item.Rank})
	}
	return members, ctx.Err()
}

// Due implements store.Store.
func (s *Store) Due(ctx context.Context, queue store.Queue, until time.Time, after store.Due, limit int) (due []store.Due, _ error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	s.queues[queue].AscendGreaterOrEqual(after, func(d store.Due) bool {
		if len(due) >= limit || d.At.After(until) {
			return false
		}
		if dueBefore(after, d) {
			due = append(due, d)
		}
		return true
	})
	return due, ctx.Err()
}

func dueBefore(a, b store.Due) bool {
	return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Key.Partition, b.Key.Partition), cmp.Compare(a.Key.Sort, b.Key.Sort)) < 0
}

// Commit implements store.Store.
func (s *Store) Commit(ctx context.Context, writes []store.Write) error {
	if err := cmp.Or(store.Validate(writes), ctx.Err()); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range writes {
		version := store.Absent
		if stored := s.find(w.Item.Key); stored != nil {
			version = stored.Version
		}
		if version != w.Expected && w.Expected != store.Any {
			return fmt.Errorf("%s: %w", w.Item.Key, store.ErrConflict)
		}
	}
	for _, w := range writes {
		if stored := s.find(w.Item.Key); stored != nil && w.Op != store.Check {
			s.remove(stored)
		}
		if w.Op == store.Put {
			s.insert(w.Item)
		}
	}
	return nil
}

func (s *Store) insert(item store.Item) {
	for _, t := range []*time.Time{&item.WakeAt, &item.SendAt, &item.ExpiresAt} {
		*t = t.UTC().Truncate(time.Millisecond)
	}
	s.items.ReplaceOrInsert(entry{item.Key.Partition, item.Key.Sort, &item})
	if item.List != "" {
		s.lists.ReplaceOrInsert(entry{item.List, item.Rank, &item})
	}
	for queue, at := range dueTimes(&item) {
		if !at.IsZero() {
			s.queues[queue].ReplaceOrInsert(store.Due{Key: item.Key, At: at})
		}
	}
}

func (s *Store) remove(item *store.Item) {
	s.items.Delete(entry{group: item.Key.Partition, order: item.Key.Sort})
	s.lists.Delete(entry{group: item.List, order: item.Rank})
	for queue, at := range dueTimes(item) {
		s.queues[queue].Delete(store.Due{Key: item.Key, At: at})
	}
}

func dueTimes(item *store.Item) [2]time.Time {
	return [2]time.Time{store.Wakes: item.WakeAt, store.Sends: item.SendAt}
}
