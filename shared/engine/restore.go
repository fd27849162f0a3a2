package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"rouse/shared/access"
	"rouse/shared/archive"
	"rouse/shared/session"
	"rouse/shared/store"
)

// A restore commits at either size, well within a store's limits.
const (
	restoreWrites = 50
	restoreBytes  = 1 << 20
)

// ErrHalfRestored is the answer to everything while a restore is unfinished.
var ErrHalfRestored = errors.New("a restore has begun here and has not finished; if it was interrupted, run it again with the same file")

// RefuseHalfRestored makes a scan fail on a store whose restore is unfinished.
func RefuseHalfRestored(scan store.Scan) store.Scan {
	return func(ctx context.Context, visit func(store.Item) error) error {
		return scan(ctx, func(item store.Item) error {
			if item.Key == headKey() {
				h, err := decode[head](item)
				if err != nil {
					return err
				}
				if h.Restoring != "" {
					return ErrHalfRestored
				}
			}
			return visit(item)
		})
	}
}

// Restore loads a backup into the engine's store, which present scans. The
// first commit marks the head, which stops every engine on the store, and the
// last puts the backup's head in its place. In between, it can be run again.
func (e *Engine) Restore(ctx context.Context, present store.Scan, saved *archive.Archive) error {
	r := &restoration{store: e.config.Store, present: map[store.Key]bool{}}
	if err := r.begin(e.begin(ctx), present, saved.ID); err != nil {
		return err
	}
	err := saved.Scan(ctx, func(item store.Item) error { return r.add(ctx, item) })
	if err == nil {
		err = r.flush(ctx)
	}
	if err == nil {
		err = e.excuseDowntime(ctx)
	}
	if err == nil {
		err = r.store.Commit(ctx, []store.Write{r.last})
	}
	if err != nil {
		return fmt.Errorf("the restore has not finished, and Rouse will not work here until it has; run it again: %w", err)
	}
	return nil
}

type restoration struct {
	store   store.Store
	present map[store.Key]bool
	batch   []store.Write
	bytes   int
	// last replaces the marked head.
	last store.Write
}

func (r *restoration) begin(t *tx, present store.Scan, id string) error {
	h, err := loadOrZero[head](t, headKey())
	if err != nil {
		return err
	}
	resumed := h.Restoring == id
	if !resumed && h.Restoring != "" {
		return errors.New("the restore of another backup has not finished here; finish it, or restore into a new place")
	}
	if err := present(t.ctx, func(item store.Item) error {
		if !resumed && !comesUnasked(item) {
			return fmt.Errorf("it has been put to use (it holds the record %q), and a restore replaces nothing; restore into a new one", item.Key)
		}
		r.present[item.Key] = true
		return nil
	}); err != nil {
		return err
	}
	mark := store.Item{Key: headKey(), Version: store.NewVersion(), Value: encode(&head{Restoring: id})}
	r.last = store.Write{Op: store.Delete, Item: store.Item{Key: headKey()}, Expected: mark.Version}
	return r.store.Commit(t.ctx, []store.Write{{Op: store.Put, Item: mark, Expected: t.stored(headKey()).Version}})
}

// comesUnasked reports whether a store has such a record from merely being
// started, bootstrapped and looked at. A restore leaves these as they are.
func comesUnasked(item store.Item) bool {
	switch kindOf(item.Key) {
	case refusalsPartition, browserKind, signInKind:
		return true
	case tokenKind:
		token, err := decode[access.Token](item)
		return err == nil && token.CreatedBy == storeOwner
	case auditKind:
		entry, err := decode[AuditEntry](item)
		return err == nil && entry.By == storeOwner
	}
	return isPulse(item.Key)
}

// isPulse reports whether a record says only that some engine was running.
func isPulse(key store.Key) bool {
	return key == probeKey() || key.Partition == enginePartition && strings.HasPrefix(key.Sort, sweepPrefix)
}

func (r *restoration) add(ctx context.Context, item store.Item) error {
	switch {
	case item.Key == headKey():
		r.last.Op, r.last.Item = store.Put, item
		return nil
	case r.present[item.Key] || isPulse(item.Key):
		return nil
	case item.Key.Sort == sessionSort && item.WakeAt.IsZero():
		// A sweep finds a lease by its list, but a timer only by the queue.
		s, err := decode[session.Session](item)
		if err != nil {
			return err
		}
		item.WakeAt = s.LeaseEnd
	}
	r.batch = append(r.batch, store.Write{Op: store.Put, Item: item})
	if r.bytes += len(item.Value); r.bytes < restoreBytes && len(r.batch) < restoreWrites {
		return nil
	}
	return r.flush(ctx)
}

func (r *restoration) flush(ctx context.Context) error {
	batch := r.batch
	r.batch, r.bytes = nil, 0
	return r.store.Commit(ctx, batch)
}

// excuseDowntime gives agents a lease in which to find a stack that has been
// sweeping since before they could reach it.
func (e *Engine) excuseDowntime(ctx context.Context) error {
	return e.update(ctx, func(t *tx) error {
		sweeps, err := query[sweepRecord](ctx, e, enginePartition, store.Range{Prefix: sweepPrefix, Limit: maxUnits})
		if err != nil {
			return err
		}
		for _, listed := range sweeps.Items {
			sweep, err := loadOrZero[sweepRecord](t, sweepKey(listed.Unit))
			if err != nil {
				return err
			}
			sweep.Pulse.UpSince = t.now
			put(t, store.Item{Key: sweepKey(listed.Unit)}, sweep)
		}
		return nil
	})
}
