package sqlite

import (
	"cmp"
	"context"
	"database/sql/driver"
	"encoding/json"
	"strings"

	"golang.org/x/sync/errgroup"

	"rouse/shared/store"
)

const (
	// The index holds the rank, so this never visits the table. That makes it ten times as fast as List.
	selectRanks = `SELECT rank FROM items INDEXED BY lists WHERE list = ? AND rank >= ? AND rank < ? ORDER BY rank`
	selectSorts = `SELECT 1 FROM items INDEXED BY keys WHERE part = ? AND sort >= ? AND sort < ? ORDER BY sort`
	// CROSS JOIN fixes the order of the loops.
	selectValues = `SELECT wanted.key, items.value FROM json_each(?) AS wanted
		CROSS JOIN items INDEXED BY keys ON part = wanted.value AND sort = ?`

	// skimStride keeps a connection for about a millisecond.
	skimStride = 250
)

var _ store.Skimmer = (*Store)(nil)

// Ranks implements store.Skimmer.
func (s *Store) Ranks(ctx context.Context, list string, r store.Range) ([]string, error) {
	if err := checkLimit(r.Limit); err != nil {
		return nil, err
	}
	sql, args := inRange(selectRanks, list, r)
	// One value for all the ranks makes the overview of a storm 9% faster than a row for each. UTF-8
	// has no byte 0xff. The sum keeps SQLite from planning the statement afresh for each limit.
	var joined string
	err := s.read(ctx, `SELECT group_concat(rank, x'ff') FROM (`+sql+` LIMIT ? + 0)`, append(args, int64(r.Limit)), func(r row) bool {
		joined = r.text(0)
		return false
	})
	if joined == "" {
		return nil, err
	}
	return strings.Split(joined, "\xff"), err
}

// Count implements store.Skimmer.
func (s *Store) Count(ctx context.Context, partition string, r store.Range) (int, error) {
	sql, args := inRange(selectSorts, partition, r)
	rows, err := page(ctx, s, sql, args, r.Limit, func(row) struct{} { return struct{}{} })
	return len(rows), err
}

// Skim implements store.Skimmer. It goes past the cache, which it would only empty, and leaves
// a connection free for the reads that a page waits for.
func (s *Store) Skim(ctx context.Context, partitions []string, sort string, visit func(i int, value []byte) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(readConnections - 1)
	for from := 0; from < len(partitions); from += skimStride {
		group.Go(func() error {
			wanted, err := json.Marshal(partitions[from:min(from+skimStride, len(partitions))])
			if err != nil {
				return err
			}
			var stopped error
			err = s.read(ctx, selectValues, []driver.Value{string(wanted), sort}, func(r row) bool {
				value, _ := r[1].([]byte)
				stopped = visit(from+int(r.integer(0)), value)
				return stopped == nil
			})
			return cmp.Or(stopped, err)
		})
	}
	return group.Wait()
}
