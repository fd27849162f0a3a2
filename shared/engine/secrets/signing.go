package secrets

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"

	"rouse/shared/engine/records"
	"rouse/shared/store"
)

func signingRootKey() store.Key {
	return store.Key{Partition: records.EnginePartition, Sort: "signing"}
}

// SigningRoot holds the key from which each channel's is derived.
type SigningRoot struct {
	Key []byte `json:"key"`
}

// SigningKey returns the key for a channel or another purpose. The first call makes the root key.
func SigningKey(ctx context.Context, db *records.DB, channel string) ([]byte, error) {
	return records.Transact(ctx, db, func(t *records.Tx) ([]byte, error) {
		root, err := records.LoadOrZero[SigningRoot](t, signingRootKey())
		if err != nil {
			return nil, err
		}
		if root.Key == nil {
			root.Key = make([]byte, sha256.Size)
			rand.Read(root.Key)
			records.Put(t, store.Item{Key: signingRootKey()}, root)
		}
		mac := hmac.New(sha256.New, root.Key)
		mac.Write([]byte(channel))
		return mac.Sum(nil), nil
	})
}
