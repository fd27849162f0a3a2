package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"rouse/shared/alert"
	"rouse/shared/process"
	"rouse/shared/session"
	"rouse/shared/store"
)

const steadyAttempts = 20

// Steady turns a scan that is not of one moment into records that an engine can
// go on from. What is unfinished is read again after the scan, each partition
// at one moment, along with whatever it names. The catalog comes last, so that
// it has every revision that any record knows.
func (e *Engine) Steady(scan store.Scan) store.Scan {
	return func(ctx context.Context, visit func(store.Item) error) error {
		before, err := e.begin(ctx).head()
		if err != nil {
			return err
		}
		agents := &census{visit: visit, presences: map[string]session.Presence{}, connected: map[string]int{}}
		s := &steadying{store: e.config.Store, visit: agents.sift, visited: map[store.Key]bool{}, wanted: map[string]bool{}}
		if err := scan(ctx, s.sift); err != nil {
			return err
		}
		for len(s.waiting) > 0 {
			partitions := s.waiting
			s.waiting = nil
			if err := each(ctx, partitions, s.reread); err != nil {
				return err
			}
		}
		if err := agents.finish(e.now()); err != nil {
			return err
		}
		return s.readCatalog(e.begin(ctx), before)
	}
}

type steadying struct {
	store store.Store
	visit func(store.Item) error

	mu      sync.Mutex
	visited map[store.Key]bool
	wanted  map[string]bool
	waiting []string
}

func (s *steadying) sift(item store.Item) error {
	switch kindOf(item.Key) {
	case catalogPartition, revisionKind:
		return nil
	case alertKind, groupKind, processKind, sessionKind:
		if item.ExpiresAt.IsZero() {
			s.want(item.Key)
			return nil
		}
		s.visited[item.Key] = true
	}
	return s.visit(item)
}

func (s *steadying) want(key store.Key) {
	if idOf(key) != "" && !s.wanted[key.Partition] {
		s.wanted[key.Partition] = true
		s.waiting = append(s.waiting, key.Partition)
	}
}

func (s *steadying) reread(ctx context.Context, partition string) error {
	items, err := s.atOneMoment(ctx, partition)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, item := range items {
		if s.visited[item.Key] {
			continue
		}
		named, err := namedBy(item)
		if err := errors.Join(err, s.visit(item)); err != nil {
			return err
		}
		for _, key := range named {
			s.want(key)
		}
	}
	return nil
}

// atOneMoment reads a partition until it is the same twice.
func (s *steadying) atOneMoment(ctx context.Context, partition string) (map[store.Key]store.Item, error) {
	var last map[store.Key]store.Item
	for range steadyAttempts {
		items, err := s.readPartition(ctx, partition)
		if err != nil || last != nil && maps.EqualFunc(items, last, func(a, b store.Item) bool { return a.Version == b.Version }) {
			return items, err
		}
		last = items
	}
	return nil, fmt.Errorf("%s changes too often to be read whole; try again when Rouse is quieter", partition)
}

func (s *steadying) readPartition(ctx context.Context, partition string) (map[store.Key]store.Item, error) {
	items := map[store.Key]store.Item{}
	for r := (store.Range{Limit: sweepPage}); ; {
		page, err := s.store.Query(ctx, partition, r)
		for _, item := range page {
			items[item.Key], r.After = item, item.Key.Sort
		}
		if err != nil || len(page) < r.Limit {
			return items, err
		}
	}
}

// namedBy returns the records without which this one cannot go on.
func namedBy(item store.Item) ([]store.Key, error) {
	switch {
	case item.Key.Sort == alertSort:
		return keysIn(item, func(a *alert.Alert) []store.Key {
			return []store.Key{processKey(a.Repair.Process), processKey(a.Process), alertKey(a.Group.ID), memberKey(a.Group.ID, a.ID)}
		})
	case item.Key.Sort == sessionSort:
		return keysIn(item, func(s *session.Session) (held []store.Key) {
			for _, activity := range slices.Concat(s.Held, s.Loose) {
				held = append(held, activityKey(process.SplitActivityID(activity)))
			}
			return held
		})
	case item.Key == processKey(idOf(item.Key)):
		return keysIn(item, func(p *process.Process) []store.Key { return []store.Key{alertKey(p.Repairs.Alert)} })
	case kindOf(item.Key) == processKind:
		return keysIn(item, func(activity *process.Activity) []store.Key {
			return []store.Key{sessionKey(activity.Holder.Session), alertKey(activity.Message.Alert)}
		})
	case kindOf(item.Key) == groupKind:
		return []store.Key{alertKey(idOf(item.Key))}, nil
	}
	return nil, nil
}

func keysIn[Record any](item store.Item, keys func(*Record) []store.Key) ([]store.Key, error) {
	record, err := decode[Record](item)
	if err != nil {
		return nil, err
	}
	return keys(record), nil
}

// readCatalog leaves as due work whatever was settled during the scan, which
// may have missed the results.
func (s *steadying) readCatalog(t *tx, before *head) error {
	h, err := t.head()
	if err != nil || t.stored(headKey()).Version == store.Absent {
		return err
	}
	for number := 1; number <= h.Revision; number++ {
		entry, entryErr := s.store.Get(t.ctx, revisionKey(number))
		items, err := s.readPartition(t.ctx, chunkKey(number, 0).Partition)
		if err := errors.Join(entryErr, err); err != nil {
			return fmt.Errorf("reading revision %d of the catalog: %w", number, err)
		}
		items[entry.Key] = entry
		for _, item := range items {
			if err := s.visit(item); err != nil {
				return err
			}
		}
	}
	h.SettledRevision, h.SettledEpoch = before.SettledRevision, before.SettledEpoch
	item := h.item(t.now)
	item.Value = encode(h)
	return s.visit(item)
}
