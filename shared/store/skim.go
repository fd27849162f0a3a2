package store

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"
)

const (
	parallelPeeks = 25
	countStride   = 5000
)

// A Skimmer is a Store with faster ways to go through many items. The functions of the same
// names say what each does. They use a Skimmer's way, and work on any other Store too.
type Skimmer interface {
	Ranks(ctx context.Context, list string, r Range) ([]string, error)
	Count(ctx context.Context, partition string, r Range) (int, error)
	Skim(ctx context.Context, partitions []string, sort string, visit func(i int, value []byte) error) error
}

// Ranks is List for only the ranks.
func Ranks(ctx context.Context, s Store, list string, r Range) ([]string, error) {
	if skimmer, skims := s.(Skimmer); skims {
		return skimmer.Ranks(ctx, list, r)
	}
	members, err := s.List(ctx, list, r)
	ranks := make([]string, len(members))
	for i, member := range members {
		ranks[i] = member.Rank
	}
	return ranks, err
}

// Count returns how many items Query would.
func Count(ctx context.Context, s Store, partition string, r Range) (count int, err error) {
	if skimmer, skims := s.(Skimmer); skims {
		return skimmer.Count(ctx, partition, r)
	}
	for limit := r.Limit; count < limit; {
		r.Limit = min(limit-count, countStride)
		items, err := s.Query(ctx, partition, r)
		count += len(items)
		if err != nil || len(items) < r.Limit {
			return count, err
		}
		r.After = items[len(items)-1].Key.Sort
	}
	return count, nil
}

// Skim gives visit the value of the item with one sort key in each of the partitions, with the
// partition's index, and passes over those that have none. A value may be stale, as from Peek.
// visit is called in no order and from several goroutines, and must not use the store.
func Skim(ctx context.Context, s Store, partitions []string, sort string, visit func(i int, value []byte) error) error {
	if skimmer, skims := s.(Skimmer); skims {
		return skimmer.Skim(ctx, partitions, sort, visit)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelPeeks)
	for i, partition := range partitions {
		group.Go(func() error {
			item, err := s.Peek(ctx, Key{Partition: partition, Sort: sort})
			if errors.Is(err, ErrNotFound) {
				return nil
			}
			if err != nil {
				return err
			}
			return visit(i, item.Value)
		})
	}
	return group.Wait()
}
