package records

import (
	"context"
	"crypto/rand"
	"time"

	"rouse/shared/store"
)

// ProbeKey is where Probe writes.
func ProbeKey() store.Key { return store.Key{Partition: EnginePartition, Sort: "probe"} }

const paddingBytes = 64 << 10

// A storeProbe is what is written to see that the store takes writes.
type storeProbe struct {
	At time.Time `json:"at"`
	// Padding follows a failure, since a disk with no room for an alert may have
	// some for less. It is random, or SQLite would skip what is unchanged.
	Padding []byte `json:"ballast,omitzero"`
}

// Probe returns nil if the store takes a write.
func (db *DB) Probe(ctx context.Context) error {
	var padding []byte
	if db.commitFailed.Load() {
		padding = make([]byte, paddingBytes)
		_, _ = rand.Read(padding) // It never fails.
	}
	err := db.Update(ctx, func(t *Tx) error {
		_, err := Load[storeProbe](t, ProbeKey())
		Put(t, store.Item{Key: ProbeKey()}, &storeProbe{At: t.Now, Padding: padding})
		return err
	})
	if err == nil && padding != nil {
		db.commitFailed.Store(false)
	}
	return err
}

// Ready returns nil if the engine can read its store and its catalog. Only after a
// commit has failed does it also try a write, so that asking is cheap.
func (db *DB) Ready(ctx context.Context) error {
	if _, err := db.BeginStale(ctx).Catalog(); err != nil || !db.commitFailed.Load() {
		return err
	}
	return db.Probe(ctx)
}
