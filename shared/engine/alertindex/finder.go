package alertindex

import (
	"context"
	"time"

	"rouse/shared/alertquery"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/store"
)

const (
	// MaxSkimmed is how many alerts one step of a search by words reads on AWS, where each is a call.
	MaxSkimmed = 5000
	// skimFor ends a step on a store that is slow, in time for a request to make two.
	skimFor = 5 * time.Second
	// The clock is looked at between batches, which are of this size at most: on AWS, and on one binary.
	remoteBatch, localBatch = 500, 4000
)

// A finder is a scanner that also looks for the filter's words, which the index does not hold.
type finder struct {
	*scanner
	// found have the words, and come before all that the scanner has yet to give.
	found     []match
	batch     int
	readsLeft int
	until     time.Time
}

func newFinder(db *records.DB, filter Filter, order Order) *finder {
	f := &finder{scanner: newScanner(db, filter, order), readsLeft: MaxSkimmed, until: db.Now().Add(skimFor)}
	if db.LongRunning {
		f.readsLeft = f.entriesLeft
	}
	return f
}

func (f *finder) done() bool { return len(f.found) == 0 && f.scanner.done() }

// each is the scanner's, for the entries whose alerts have the words.
func (f *finder) each(ctx context.Context, wanted int, visit func(*match) bool) error {
	if f.filter.Words.IsZero() {
		return f.scanner.each(ctx, wanted, visit)
	}
	for more := true; ; {
		for len(f.found) > 0 {
			m := &f.found[0]
			f.found = f.found[1:]
			if !visit(m) {
				return nil
			}
		}
		// Each step reads one batch at least, so that a search always gets further.
		if !more || f.readsLeft == 0 || f.batch > 0 && f.db.Now().After(f.until) {
			return nil
		}
		largest := remoteBatch
		if f.db.LongRunning {
			largest = localBatch
		}
		f.batch = min(max(wanted+1, records.ParallelReads, 2*f.batch), largest, f.readsLeft)
		candidates, err := collect(ctx, f.scanner.each, f.batch)
		if err != nil {
			return err
		}
		more, f.readsLeft = len(candidates) == f.batch, f.readsLeft-len(candidates)
		if f.found, err = f.skim(ctx, candidates); err != nil {
			return err
		}
	}
}

// skim returns those of the candidates whose alerts have the words.
func (f *finder) skim(ctx context.Context, candidates []match) ([]match, error) {
	partitions, has := make([]string, len(candidates)), make([]bool, len(candidates))
	for i := range candidates {
		partitions[i] = lifecycle.AlertKey(candidates[i].ID).Partition
	}
	err := store.Skim(ctx, f.db.Store, partitions, lifecycle.AlertSort, func(i int, value []byte) error {
		if !f.filter.Words.MayMatch(value) {
			return nil
		}
		fields, err := records.Decode[alertquery.Fields](store.Item{Key: lifecycle.AlertKey(candidates[i].ID), Value: value})
		has[i] = err == nil && f.filter.Words.Matches(fields)
		return err
	})
	found := candidates[:0]
	for i := range candidates {
		if has[i] {
			found = append(found, candidates[i])
		}
	}
	return found, err
}

// collect returns the next count matches of a scanner or a finder. There are fewer if that is
// done, or has reached its bounds.
func collect(ctx context.Context, each func(context.Context, int, func(*match) bool) error, count int) ([]match, error) {
	matches := make([]match, 0, count)
	err := each(ctx, count, func(m *match) bool {
		matches = append(matches, *m)
		return len(matches) < count
	})
	return matches, err
}
