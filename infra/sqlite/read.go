package sqlite

import (
	"context"
	"database/sql/driver"
	"fmt"
	"math"
	"time"

	"rouse/shared/store"
)

const (
	selectItem  = `SELECT ` + itemColumns + ` FROM items WHERE part = ? AND sort = ?`
	selectItems = `SELECT ` + itemColumns + ` FROM items INDEXED BY keys
		WHERE part = ? AND sort >= ? AND sort < ? ORDER BY sort`
	selectMembers = `SELECT part, sort, rank FROM items INDEXED BY lists
		WHERE list = ? AND rank >= ? AND rank < ? ORDER BY rank`
)

var selectDue = map[store.Queue]string{
	store.Wakes: `SELECT part, sort, wake_at FROM items INDEXED BY wakes
		WHERE (wake_at, part, sort) > (?, ?, ?) AND wake_at <= ? ORDER BY wake_at, part, sort`,
	store.Sends: `SELECT part, sort, send_at FROM items INDEXED BY sends
		WHERE (send_at, part, sort) > (?, ?, ?) AND send_at <= ? ORDER BY send_at, part, sort`,
}

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, key store.Key) (store.Item, error) {
	if err := usable(ctx, s.closed); err != nil {
		return store.Item{}, err
	}
	item, ok := s.cache.get(key)
	if !ok {
		var err error
		if item, err = s.load(ctx, key); err != nil {
			return store.Item{}, err
		}
	}
	if item.Version == store.Absent {
		return store.Item{}, store.ErrNotFound
	}
	return item, nil
}

// Peek implements store.Store. Here it is never stale.
func (s *Store) Peek(ctx context.Context, key store.Key) (store.Item, error) { return s.Get(ctx, key) }

// load reads an item, or its absence, from the file into the cache.
func (s *Store) load(ctx context.Context, key store.Key) (store.Item, error) {
	held := s.cache.claimToRead(key)
	item := store.Item{Key: key}
	err := s.read(ctx, selectItem, []driver.Value{key.Partition, key.Sort}, func(r row) bool {
		item = r.item()
		return false
	})
	s.cache.release(held, item, err == nil)
	return item, err
}

// Query implements store.Store.
func (s *Store) Query(ctx context.Context, partition string, r store.Range) ([]store.Item, error) {
	sql, args := inRange(selectItems, partition, r)
	return page(ctx, s, sql, args, r.Limit, row.item)
}

// List implements store.Store. Here it never lags.
func (s *Store) List(ctx context.Context, list string, r store.Range) ([]store.Member, error) {
	sql, args := inRange(selectMembers, list, r)
	return page(ctx, s, sql, args, r.Limit, func(r row) store.Member {
		return store.Member{Key: r.key(0), Rank: r.text(2)}
	})
}

// Due implements store.Store. Here it never lags, and ties are in key order.
func (s *Store) Due(ctx context.Context, queue store.Queue, until time.Time, after store.Due, limit int) ([]store.Due, error) {
	from := int64(math.MinInt64)
	if !after.At.IsZero() {
		from = after.At.UnixMilli()
	}
	args := []driver.Value{from, after.Key.Partition, after.Key.Sort, until.UnixMilli()}
	return page(ctx, s, selectDue[queue], args, limit, func(r row) store.Due {
		return store.Due{Key: r.key(0), At: r.time(2)}
	})
}

// inRange completes a statement that selects from one bound up to another.
func inRange(sql, name string, r store.Range) (string, []driver.Value) {
	// UTF-8 has no byte 0xff, and nothing sorts between s and s+"\x00".
	from, below := r.Prefix, r.Prefix+"\xff"
	switch {
	case r.After == "":
	case r.Descending:
		below = min(below, r.After)
	default:
		from = max(from, r.After+"\x00")
	}
	if r.Descending {
		sql += " DESC"
	}
	return sql, []driver.Value{name, from, below}
}

func checkLimit(limit int) error {
	if limit <= 0 {
		return fmt.Errorf("a page needs a limit above 0, not %d", limit)
	}
	return nil
}

func page[T any](ctx context.Context, s *Store, sql string, args []driver.Value, limit int, decode func(row) T) ([]T, error) {
	if err := checkLimit(limit); err != nil {
		return nil, err
	}
	var found []T
	err := s.read(ctx, sql, args, func(r row) bool {
		found = append(found, decode(r))
		return len(found) < limit
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}

func (s *Store) read(ctx context.Context, sql string, args []driver.Value, more func(row) bool) error {
	return s.readers.use(ctx, func(c *conn) error {
		if err := c.query(sql, args, more); err != nil {
			return fmt.Errorf("read %s: %w", s.path, err)
		}
		return nil
	})
}
