package records

import (
	"context"
	"iter"

	"golang.org/x/sync/errgroup"

	"rouse/shared/store"
)

// PageSize is how many records are listed at a time by work that goes through them all.
const PageSize = 200

// Pages reads a partition to its end, a page of r.Limit at a time.
func Pages[Record any](ctx context.Context, db *DB, partition string, r store.Range) iter.Seq2[[]*Record, error] {
	return func(yield func([]*Record, error) bool) {
		for {
			page, err := Query[Record](ctx, db, partition, r)
			if !yield(page.Items, err) || err != nil || page.Next == "" {
				return
			}
			r.After = page.Next
		}
	}
}

// Each does work on several items at a time, and stops at the first error.
func Each[Item any](ctx context.Context, items []Item, work func(context.Context, Item) error) error {
	return EachIndex(ctx, len(items), func(ctx context.Context, i int) error { return work(ctx, items[i]) })
}

// EachIndex is Each for the numbers below count.
func EachIndex(ctx context.Context, count int, work func(context.Context, int) error) error {
	if count == 1 || ctx.Value(inOrderKey{}) != nil {
		return eachInOrder(ctx, count, work)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(ParallelReads)
	for i := range count {
		if ctx.Err() == nil {
			group.Go(func() error { return work(ctx, i) })
		} else {
			group.Go(ctx.Err)
			break
		}
	}
	return group.Wait()
}

type inOrderKey struct{}

// InOrder has Each take one item at a time, so that a simulation always comes out the same.
func InOrder(ctx context.Context) context.Context { return context.WithValue(ctx, inOrderKey{}, true) }

func eachInOrder(ctx context.Context, count int, work func(context.Context, int) error) error {
	for i := range count {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := work(ctx, i); err != nil {
			return err
		}
	}
	return nil
}

// EachMember is Each for the members of a list whose ranks have the prefix.
func (db *DB) EachMember(ctx context.Context, name, prefix string, work func(context.Context, store.Member) error) error {
	for r := (store.Range{Prefix: prefix, Limit: PageSize}); ; {
		members, err := db.Store.List(ctx, name, r)
		if err == nil {
			err = Each(ctx, members, work)
		}
		if err != nil || len(members) < r.Limit {
			return err
		}
		r.After = members[len(members)-1].Rank
	}
}
