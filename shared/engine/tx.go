package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"rouse/shared/store"
)

const (
	maxAttempts = 100
	maxBackoff  = 50 * time.Millisecond
)

// A tx is one attempt at a use case. It remembers the version of all that it
// reads, and commits its writes on the condition that they are unchanged.
type tx struct {
	ctx    context.Context
	engine *Engine
	now    time.Time
	// read is the store's Get, or its Peek.
	read    func(context.Context, store.Key) (store.Item, error)
	slots   map[store.Key]*slot
	changed []*slot
	// revision is nil until catalog has been called.
	revision *revision
	failed   error
}

// A slot is one item as a tx sees it.
type slot struct {
	stored store.Item
	// record is the decoded item, or nil if there is none.
	record  any
	write   *store.Write
	restart *Wakeup
	// urgent says that its due work should not wait for a sweep.
	urgent bool
}

func (e *Engine) begin(ctx context.Context) *tx {
	return &tx{ctx: ctx, engine: e, now: e.now(), read: e.config.Store.Get, slots: map[store.Key]*slot{}}
}

// glance begins a tx whose reads may be stale, for answers that decide nothing.
func (e *Engine) glance(ctx context.Context) *tx {
	t := e.begin(ctx)
	t.read = e.config.Store.Peek
	return t
}

// transact runs work and commits what it wrote, from the start again after each
// conflict. So work has no effect but on t and its result.
func transact[Result any](ctx context.Context, e *Engine, work func(t *tx) (Result, error)) (Result, error) {
	var none Result
	for attempt := 1; ; attempt++ {
		t := e.begin(ctx)
		result, err := work(t)
		if err == nil {
			err = t.commit()
		}
		if err == nil {
			return result, nil
		}
		if !errors.Is(err, store.ErrConflict) || attempt == maxAttempts {
			return none, err
		}
		// Most conflicts are with one other writer, which has finished.
		if attempt > 2 {
			select {
			case <-time.After(rand.N(min(time.Duration(attempt)*time.Millisecond, maxBackoff))):
			case <-ctx.Done():
				return none, ctx.Err()
			}
		}
	}
}

// update is transact for work without a result.
func (e *Engine) update(ctx context.Context, work func(t *tx) error) error {
	_, err := transact(ctx, e, func(t *tx) (struct{}, error) { return struct{}{}, work(t) })
	return err
}

// load returns the record with the key, or nil. Loading it again returns the
// same record.
func load[Record any](t *tx, key store.Key) (*Record, error) {
	if t.loaded(key) {
		return held[Record](t, key), nil
	}
	item, err := t.read(t.ctx, key)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, fmt.Errorf("reading %s: %w", key, err)
	}
	var record *Record
	if err == nil && !expired(item, t.now) {
		if record, err = decodeOnce[Record](&t.engine.decoded, item); err != nil {
			return nil, err
		}
	}
	t.slots[key] = &slot{stored: item, record: record}
	return record, nil
}

// loaded reports whether the tx has read or written the key.
func (t *tx) loaded(key store.Key) bool { return t.slots[key] != nil }

// loadOrZero is load for records that come to be when they are first needed.
func loadOrZero[Record any](t *tx, key store.Key) (*Record, error) {
	record, err := load[Record](t, key)
	if record == nil && err == nil {
		record = new(Record)
		t.slots[key].record = record
	}
	return record, err
}

func expired(item store.Item, now time.Time) bool {
	return !item.ExpiresAt.IsZero() && !item.ExpiresAt.After(now)
}

// put writes a record, as it is at the commit, in the item's place. A key that
// was not loaded must be new.
func put[Record any](t *tx, item store.Item, record *Record) {
	t.change(store.Put, item).record = record
}

// held returns the record that the tx already has under the key, or nil. It reads nothing.
func held[Record any](t *tx, key store.Key) *Record {
	var record *Record
	if s := t.slots[key]; s != nil {
		record, _ = s.record.(*Record)
	}
	return record
}

// stored returns the item as the tx read it, or a zero one if it has read none.
func (t *tx) stored(key store.Key) store.Item {
	if s := t.slots[key]; s != nil {
		return s.stored
	}
	return store.Item{}
}

// changes returns the keys that the commit will write or check.
func (t *tx) changes() []store.Key {
	keys := make([]store.Key, len(t.changed))
	for i, s := range t.changed {
		keys[i] = s.write.Item.Key
	}
	return keys
}

// fail forbids the commit, for an error that a rule had no way to return. nil is no error.
func (t *tx) fail(err error) { t.failed = cmp.Or(t.failed, err) }

// remove deletes a record that was loaded.
func (t *tx) remove(key store.Key) {
	t.change(store.Delete, store.Item{Key: key}).record = nil
}

// unchanged makes the commit depend on a record that was loaded and is not written.
func (t *tx) unchanged(key store.Key) {
	if t.slots[key].write == nil {
		t.change(store.Check, store.Item{Key: key})
	}
}

func (t *tx) change(op store.Op, item store.Item) *slot {
	s := t.slots[item.Key]
	if s == nil {
		s = &slot{}
		t.slots[item.Key] = s
	}
	if s.write == nil {
		t.changed = append(t.changed, s)
	}
	s.write = &store.Write{Op: op, Item: item, Expected: s.stored.Version}
	return s
}

func (t *tx) commit() error {
	if len(t.changed) == 0 || t.failed != nil {
		return t.failed
	}
	writes := make([]store.Write, len(t.changed))
	for i, s := range t.changed {
		writes[i] = *s.write
		if s.write.Op != store.Put {
			continue
		}
		value, err := encoder.Marshal(s.record)
		if err != nil {
			return fmt.Errorf("encoding %s: %w", s.write.Item.Key, err)
		}
		writes[i].Item.Value, writes[i].Item.Version = value, store.NewVersion()
	}
	// A caller that hangs up must not part a commit from its alarms.
	ctx := context.WithoutCancel(t.ctx)
	if err := t.engine.config.Store.Commit(ctx, writes); err != nil {
		if !errors.Is(err, store.ErrConflict) {
			t.engine.commitFailed.Store(true)
		}
		return fmt.Errorf("committing %s: %w", writes[0].Item.Key, err)
	}
	for _, s := range t.changed {
		var wakeup Wakeup
		if s.restart != nil {
			wakeup = *s.restart
		}
		wakeup.Key, wakeup.WakeAt, wakeup.SendAt = s.write.Item.Key, s.write.Item.WakeAt, s.write.Item.SendAt
		t.engine.setAlarm(ctx, wakeup)
		t.engine.bell.ring(wakeup.Key.Partition, s.write.Item.List, s.stored.List)
	}
	for _, s := range t.changed {
		if s.urgent && !t.engine.config.LongRunning {
			t.engine.settleNow(t.ctx, s.write.Item.Key)
		}
	}
	return nil
}

func (e *Engine) setAlarm(ctx context.Context, wakeup Wakeup) {
	if wakeup.WakeAt.IsZero() && wakeup.SendAt.IsZero() {
		return
	}
	if err := e.config.Alarm.Set(ctx, wakeup); err != nil {
		e.config.Log.Error("could not set an alarm, so the record waits for the sweep", "record", wakeup.Key.String(), "error", err)
	}
}

// wakeAfterCommit has a record that is being written woken as soon as it is committed,
// where it would otherwise wait for a sweep.
func (t *tx) wakeAfterCommit(key store.Key) { t.slots[key].urgent = true }

// restartClock asks for a new timer for a record that is being written. The old one
// ends when it next fires.
func (t *tx) restartClock(key store.Key, id string, generation *int) {
	if s := t.slots[key]; s.restart == nil {
		*generation++
		s.restart = &Wakeup{Alert: id, Generation: *generation}
	}
}

type steppingKey struct{}

// stepping marks a context as that of the record's own timer, which learns of any change
// without being restarted.
func stepping(ctx context.Context, key store.Key) context.Context {
	return context.WithValue(ctx, steppingKey{}, key)
}

// needsSoonerTimer reports whether a record that is due then would be woken too late by
// the timer that it has.
func (t *tx) needsSoonerTimer(key store.Key, due time.Time) bool {
	stored := t.stored(key)
	before := func(at time.Time) bool { return at.IsZero() || due.Before(at) }
	return t.ctx.Value(steppingKey{}) != key && !due.IsZero() && before(stored.WakeAt) && before(stored.SendAt)
}
