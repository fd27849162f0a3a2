package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"

	"rouse/shared/store"
)

// Purge works in steps this small, so that nothing else waits long for a
// connection.
const (
	selectWindowEnd = `SELECT max(id) FROM (SELECT id FROM items WHERE id > ? ORDER BY id LIMIT 1000)`
	selectExpired   = `SELECT part, sort, version FROM items WHERE id > ? AND id <= ? AND expires_at <= ?`
	releasePages    = `PRAGMA incremental_vacuum(128)`
)

// Purge deletes the items that expire at or before now, gives their space back
// to the file system, and returns how many there were. It scans the whole file,
// since an index of expiry times would be a cost to every write.
func (s *Store) Purge(ctx context.Context, now time.Time) (int, error) {
	purged := 0
	for after := int64(0); ; {
		var last int64
		err := s.read(ctx, selectWindowEnd, []driver.Value{after}, func(r row) bool {
			last = r.integer(0)
			return false
		})
		if err != nil {
			return purged, err
		}
		if last == 0 {
			return purged, s.shrink(ctx)
		}
		n, err := s.purgeWindow(ctx, after, last, now)
		purged += n
		if err != nil {
			return purged, err
		}
		after = last
	}
}

// purgeWindow deletes through ordinary commits, so an item that has been
// rewritten since it was read stays.
func (s *Store) purgeWindow(ctx context.Context, after, last int64, now time.Time) (purged int, err error) {
	for {
		deletes, err := page(ctx, s, selectExpired, []driver.Value{after, last, now.UnixMilli()}, store.MaxCommitWrites, func(r row) store.Write {
			return store.Write{Op: store.Delete, Item: store.Item{Key: r.key(0)}, Expected: store.Version(r.integer(2))}
		})
		if len(deletes) == 0 {
			return purged, err
		}
		err = s.Commit(ctx, deletes)
		if err == nil {
			purged += len(deletes)
		} else if !errors.Is(err, store.ErrConflict) {
			return purged, err
		}
	}
}

// shrink cuts the free pages off the file.
func (s *Store) shrink(ctx context.Context) error {
	for before, done := int64(-1), false; !done; {
		err := s.writer.use(ctx, func(c *conn) error {
			free, err := c.integer(`SELECT * FROM pragma_freelist_count`)
			if err != nil {
				return err
			}
			// A file that was rebuilt without auto_vacuum makes no progress.
			done = free == 0 || free == before
			if done {
				// The file itself is cut only now.
				return s.checkpoint(c)
			}
			before = free
			defer s.checkpointIfFull(c)
			return c.script(releasePages)
		})
		if err != nil {
			return fmt.Errorf("shrink %s: %w", s.path, err)
		}
	}
	return nil
}
