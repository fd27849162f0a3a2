package records

import (
	"slices"
	"sync/atomic"

	"rouse/shared/store"
)

const (
	decodedPlaces   = 256
	maxDecodedBytes = 4 << 10
)

// decodedRecords spares the decoding of the items that are read again and again.
// An item is still read each time. Its version names its content, so nothing
// here can be out of date. Without it, repeats of an alert take 8% longer
// (docs/reference/performance.md).
type decodedRecords [decodedPlaces]atomic.Pointer[decodedRecord]

type decodedRecord struct {
	key     store.Key
	version store.Version
	record  any
}

// A cloner's copy is cheaper than decoding, and shares nothing that can change.
type cloner[Record any] interface{ Clone() *Record }

// decodeOnce is Decode, from memory if the Record is a cloner.
func decodeOnce[Record any](d *decodedRecords, item store.Item) (*Record, error) {
	if _, clones := any((*Record)(nil)).(cloner[Record]); !clones || len(item.Value) > maxDecodedBytes {
		return Decode[Record](item)
	}
	// The lowest bit of a version is always set.
	place := &d[uint64(item.Version)>>1%decodedPlaces]
	known := place.Load()
	if known == nil || known.version != item.Version || known.key != item.Key {
		record, err := Decode[Record](item)
		if err != nil {
			return nil, err
		}
		known = &decodedRecord{item.Key, item.Version, record}
		place.Store(known)
	}
	return known.record.(cloner[Record]).Clone(), nil
}

// Clone returns a copy that shares nothing which can change.
func (h *Head) Clone() *Head {
	c := *h
	c.HeldQueues = slices.Clone(h.HeldQueues)
	return &c
}
