package sqlite

import (
	"cmp"

	"rouse/shared/store"
)

// A transaction takes no more commits past either size, so that its first one
// is not kept waiting.
const (
	fullWrites = 512
	fullBytes  = 1 << 20
)

// OR FAIL spares SQLite a journal for undoing each statement. Any failure rolls
// the whole transaction back.
const (
	insertItem    = `INSERT OR FAIL INTO items (` + itemColumns + `) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`
	replaceItem   = `INSERT OR REPLACE INTO items (` + itemColumns + `) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`
	updateItem    = `UPDATE OR FAIL items SET version = ?, wake_at = ?, send_at = ?, list = ?, rank = ?, expires_at = ?, value = ? WHERE part = ? AND sort = ?`
	deleteItem    = `DELETE FROM items WHERE part = ? AND sort = ?`
	selectVersion = `SELECT version FROM items WHERE part = ? AND sort = ?`
)

// A transaction applies commits to the file and keeps the cache in step.
type transaction struct {
	conn    *conn
	cache   *cache
	changes []change
	bytes   int
}

// A change is what the cache learns if the transaction succeeds.
type change struct {
	claim claim
	item  store.Item
}

// run makes all that work applies durable, or none of it.
func (t *transaction) run(work func() error) error {
	_, err := t.conn.exec(`BEGIN IMMEDIATE`)
	if err == nil {
		err = work()
	}
	if err == nil {
		_, err = t.conn.exec(`COMMIT`)
	}
	if err != nil {
		// This fails where SQLite has already rolled back by itself.
		_, _ = t.conn.exec(`ROLLBACK`)
	}
	for _, c := range t.changes {
		t.cache.release(c.claim, c.item, err == nil)
	}
	clear(t.changes)
	t.changes, t.bytes = t.changes[:0], 0
	return err
}

func (t *transaction) full() bool { return len(t.changes) >= fullWrites || t.bytes >= fullBytes }

// apply carries out one commit. After store.ErrConflict it has changed nothing
// and the transaction can go on. It needs no savepoint, which would copy every
// page that it touches: the only writes made before all conditions are known to
// hold are new items, and those are undone by deleting them.
func (t *transaction) apply(writes []store.Write) error {
	for i := range writes {
		if w := &writes[i]; !creates(w) && w.Expected != store.Any {
			if err := t.expect(w.Item.Key, w.Expected); err != nil {
				return err
			}
		}
	}
	if err := t.create(writes); err != nil {
		return err
	}
	for i := range writes {
		if err := t.finish(&writes[i]); err != nil {
			return err
		}
	}
	return nil
}

func creates(w *store.Write) bool { return w.Op == store.Put && w.Expected == store.Absent }

// expect can trust the cache, which has lost whatever this transaction changed.
func (t *transaction) expect(key store.Key, expected store.Version) error {
	item, ok := t.cache.get(key)
	if !ok {
		version, err := t.conn.integer(selectVersion, key.Partition, key.Sort)
		if err != nil {
			return err
		}
		item.Version = store.Version(version)
	}
	if item.Version != expected {
		return store.ErrConflict
	}
	return nil
}

// create inserts all the new items among writes, or none.
func (t *transaction) create(writes []store.Write) error {
	for i := range writes {
		if !creates(&writes[i]) {
			continue
		}
		inserted, err := t.conn.exec(insertItem, columnsOf(&writes[i].Item)...)
		if err != nil {
			return err
		}
		if inserted == 0 {
			return cmp.Or(t.uncreate(writes[:i]), store.ErrConflict)
		}
	}
	return nil
}

func (t *transaction) uncreate(writes []store.Write) error {
	for i := range writes {
		if w := &writes[i]; creates(w) {
			if _, err := t.conn.exec(deleteItem, w.Item.Key.Partition, w.Item.Key.Sort); err != nil {
				return err
			}
		}
	}
	return nil
}

// finish does the rest of a write whose commit is known to hold.
func (t *transaction) finish(w *store.Write) (err error) {
	key := w.Item.Key
	switch w.Op {
	case store.Put:
		t.recordChange(asStored(w.Item))
		if w.Expected == store.Any {
			_, err = t.conn.exec(replaceItem, columnsOf(&w.Item)...)
		} else if !creates(w) {
			_, err = t.conn.exec(updateItem, columnsOf(&w.Item)...)
		}
	case store.Delete:
		t.recordChange(store.Item{Key: key})
		_, err = t.conn.exec(deleteItem, key.Partition, key.Sort)
	}
	return err
}

func (t *transaction) recordChange(item store.Item) {
	t.changes = append(t.changes, change{t.cache.claimToWrite(item.Key), item})
	t.bytes += len(item.Value)
}
