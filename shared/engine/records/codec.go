package records

import (
	"fmt"

	"github.com/fxamacker/cbor/v2"

	"rouse/shared/store"
)

// Records are CBOR and not JSON, whose escapes could make text that is within
// its limit six times too large for an item.
var (
	encoder = must(cbor.EncOptions{Time: cbor.TimeRFC3339NanoUTC}.EncMode())
	decoder = must(cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid}.DecMode())
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Encode is for a record that is written without a Tx. Every record type can be encoded.
func Encode[Record any](record *Record) []byte { return must(encoder.Marshal(record)) }

// Decode returns the record in an item.
func Decode[Record any](item store.Item) (*Record, error) {
	record := new(Record)
	if err := decoder.Unmarshal(item.Value, record); err != nil {
		return nil, fmt.Errorf("decoding %s: %w", item.Key, err)
	}
	return record, nil
}
