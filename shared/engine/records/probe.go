package records

import (
	"context"
	"crypto/rand"
	"time"

	"rouse/shared/store"
)

func ProbeKey() store.Key { return store.Key{Partition: EnginePartition, Sort: "probe"} }

const paddingBytes = 64 << 10

// A storeProbe is what is written to see that the store takes writes.
type storeProbe struct {
	At time.Time `json:"at"`
	// Padding follows a failure, since a disk with no room for an alert may have
	// some for less. It is random, or SQLite would skip what is unchanged.
	Padding []byte `json:"ballast,omitzero"`
}

func (db *DB) Probe(ctx context.Context) error {
	var ballast []byte
	if db.commitFailed.Load() {
		ballast = make([]byte, paddingBytes)
		_, _ = rand.Read(ballast) // It never fails.
	}
	err := db.Update(ctx, func(t *Tx) error {
		_, err := Load[storeProbe](t, ProbeKey())
		Put(t, store.Item{Key: ProbeKey()}, &storeProbe{At: t.Now, Padding: ballast})
		return err
	})
	if err == nil && ballast != nil {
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
