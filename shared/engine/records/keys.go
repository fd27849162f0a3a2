package records

import (
	"crypto/sha256"
	"encoding/base64"
	"strings"

	"rouse/shared/store"
)

// EnginePartition holds the few records that belong to the engine as a whole.
const EnginePartition = "engine"

// KindOf returns what a key's partition starts with.
func KindOf(key store.Key) string {
	kind, _, _ := strings.Cut(key.Partition, "/")
	return kind
}

// IDOf returns what follows the kind in a key's partition.
func IDOf(key store.Key) string {
	_, id, _ := strings.Cut(key.Partition, "/")
	return id
}

// Digest joins parts of which only the last is free text.
func Digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return base64.RawURLEncoding.EncodeToString(sum[:18])
}

// A Pointer names another record by its id.
type Pointer struct {
	ID string `json:"id"`
}
