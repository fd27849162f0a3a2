package records

import (
	"context"
	"fmt"
	"slices"

	"rouse/shared/store"
)

// chunkBytes fits in an item.
const chunkBytes = 300_000

// PutChunks stores bytes that may outgrow an item, each chunk in the place of its number.
func (t *Tx) PutChunks(whole []byte, place func(chunk int) store.Item) {
	for i, chunk := range slices.Collect(slices.Chunk(whole, chunkBytes)) {
		Put(t, place(i), &chunk)
	}
}

// ReadChunks joins the chunks of a partition whose sort keys have the prefix.
func ReadChunks(ctx context.Context, records store.Store, partition, prefix string) (whole []byte, err error) {
	items, err := records.Query(ctx, partition, store.Range{Prefix: prefix, Limit: store.MaxCommitWrites})
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", partition, err)
	}
	for _, item := range items {
		chunk, err := Decode[[]byte](item)
		if err != nil {
			return nil, err
		}
		whole = append(whole, *chunk...)
	}
	return whole, nil
}
