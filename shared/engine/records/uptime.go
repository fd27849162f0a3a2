package records

import (
	"context"
	"sync"
	"time"

	"rouse/shared/store"
)

// SweepPrefix starts the sort key of a SweepRecord.
const SweepPrefix = "sweep/"

// SweepKey is where a unit's SweepRecord is.
func SweepKey(unit string) store.Key {
	return store.Key{Partition: EnginePartition, Sort: SweepPrefix + unit}
}

// MaxUnits is how many units are listed.
const MaxUnits = 100

// A SweepRecord keeps a unit's pulse in the store, since no process lasts from
// one sweep to the next.
type SweepRecord struct {
	Unit  string `json:"unit"`
	Pulse Pulse  `json:"pulse"`
}

// RecordSweep notes that this unit is running, and learns since when.
func (db *DB) RecordSweep(ctx context.Context) error {
	stored, err := Transact(ctx, db, func(t *Tx) (*SweepRecord, error) {
		stored, err := LoadOrZero[SweepRecord](t, SweepKey(db.Unit))
		if err != nil {
			return nil, err
		}
		if stored.Pulse.At.IsZero() {
			stored.Unit, stored.Pulse.At = db.Unit, t.Now
		}
		stored.Pulse.beat(db.Pulse, t.Now)
		Put(t, store.Item{Key: SweepKey(db.Unit)}, stored)
		return stored, nil
	})
	if err == nil {
		db.uptime.mu.Lock()
		defer db.uptime.mu.Unlock()
		db.uptime.pulse = stored.Pulse
	}
	return err
}

// UpSince returns when the engine last came back from being down. Clients could
// not reach it before then, so that time does not count against them.
func (db *DB) UpSince() time.Time {
	db.uptime.mu.Lock()
	defer db.uptime.mu.Unlock()
	db.uptime.pulse.beat(db.Pulse, db.Now())
	return db.uptime.pulse.UpSince
}

type uptime struct {
	mu    sync.Mutex
	pulse Pulse
}

// A Pulse shows when the engine was last seen running, and since when.
type Pulse struct {
	At      time.Time `json:"at"`
	UpSince time.Time `json:"upSince,omitzero"`
}

func (p *Pulse) beat(every time.Duration, now time.Time) {
	if p.Lapsed(every, now) {
		p.UpSince = now
	}
	p.At = now
}

// Lapsed allows for a schedule that fires anywhere within each period. A clock
// that is set back counts too, or UpSince could lie in the future.
func (p *Pulse) Lapsed(every time.Duration, now time.Time) bool {
	return now.Sub(p.At).Abs() > every*5/2
}
