package engine

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/store"
)

const cachedRevisions = 4

// A revision is one immutable state of the catalog. Number 0 is the empty one.
type revision struct {
	*catalog.Catalog
	number int
	// usersSince holds the revision that created each User. An older token was
	// made for someone else of that name.
	usersSince map[string]int
	// addressesSince holds the revision that last changed a User's email, if any has.
	addressesSince map[string]int
}

// A storedRevision is what the chunks of a revision hold, once unpacked.
type storedRevision struct {
	Catalog        []byte         `json:"catalog"`
	UsersSince     map[string]int `json:"usersSince"`
	AddressesSince map[string]int `json:"addressesSince,omitempty"`
}

// applicationOf returns Everywhere for a definition that has none, or is gone.
func (r *revision) applicationOf(ref catalog.Ref) string {
	if definition := r.Get(ref); definition != nil {
		return definition.Head().Application
	}
	return access.Everywhere
}

// catalog returns the revision in force.
func (t *tx) catalog() (*revision, error) {
	if t.revision != nil {
		return t.revision, nil
	}
	current, err := t.head()
	if err != nil {
		return nil, err
	}
	t.revision, err = t.engine.revisions.get(t.ctx, current.Revision)
	return t.revision, err
}

// expiry is when a record that is finished now may be deleted.
func (t *tx) expiry() (time.Time, error) {
	current, err := t.catalog()
	if err != nil {
		return time.Time{}, err
	}
	return t.now.Add(current.Settings().KeepFor()), nil
}

// putRevision stores a catalog and puts it in force. Compressed, the largest
// catalog fits in the one commit.
func (t *tx) putRevision(entry *historyEntry, next *catalog.Catalog) error {
	packed, err := t.revision.followedBy(next).pack()
	if err != nil {
		return err
	}
	h, err := t.head()
	if err != nil {
		return err
	}
	if h.SettledRevision == h.Revision && len(placesChanged(t.revision.Catalog, next)) == 0 {
		h.SettledRevision = entry.Number
	}
	h.Revision = entry.Number
	t.saveHead(h)
	if h.SettledRevision != h.Revision {
		t.wakeAfterCommit(headKey())
	}
	put(t, store.Item{Key: revisionKey(entry.Number)}, entry)
	t.putChunks(packed, func(chunk int) store.Item { return store.Item{Key: chunkKey(entry.Number, chunk)} })
	return nil
}

func (r *revision) followedBy(next *catalog.Catalog) *revision {
	following := &revision{Catalog: next, number: r.number + 1, usersSince: map[string]int{}, addressesSince: map[string]int{}}
	for _, user := range next.OfKind(catalog.KindUser) {
		name := user.Head().Name
		following.usersSince[name] = cmp.Or(r.usersSince[name], following.number)
		if was := r.User(name); was != nil && was.Email != next.User(name).Email {
			following.addressesSince[name] = following.number
		} else if since, changed := r.addressesSince[name]; changed {
			following.addressesSince[name] = since
		}
	}
	return following
}

func (r *revision) pack() ([]byte, error) {
	encoded, err := r.Encode()
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	err = errors.Join(encoder.NewEncoder(packer).Encode(storedRevision{encoded, r.usersSince, r.addressesSince}), packer.Close())
	return packed.Bytes(), err
}

func unpackRevision(number int, packed io.Reader) (*revision, error) {
	unpacker, err := gzip.NewReader(packed)
	if err != nil {
		return nil, err
	}
	encoded, err := io.ReadAll(unpacker)
	if err != nil {
		return nil, err
	}
	var stored storedRevision
	if err := decoder.Unmarshal(encoded, &stored); err != nil {
		return nil, err
	}
	definitions, err := catalog.Decode(stored.Catalog)
	return &revision{Catalog: definitions, number: number, usersSince: stored.UsersSince, addressesSince: stored.AddressesSince}, err
}

// A revisionCache keeps the parsed revisions that are in use.
type revisionCache struct {
	store  store.Store
	parsed *lru.Cache[int, *revision]
	// loading keeps many requests from each parsing a new revision.
	loading sync.Mutex
}

func newRevisionCache(records store.Store) *revisionCache {
	return &revisionCache{store: records, parsed: must(lru.New[int, *revision](cachedRevisions))}
}

func (c *revisionCache) get(ctx context.Context, number int) (*revision, error) {
	if found, ok := c.parsed.Get(number); ok {
		return found, nil
	}
	c.loading.Lock()
	defer c.loading.Unlock()
	if found, ok := c.parsed.Get(number); ok {
		return found, nil
	}
	found, err := c.read(ctx, number)
	if err != nil {
		return nil, fmt.Errorf("reading revision %d of the catalog: %w", number, err)
	}
	c.parsed.Add(number, found)
	return found, nil
}

func (c *revisionCache) read(ctx context.Context, number int) (*revision, error) {
	if number == 0 {
		return &revision{Catalog: catalog.Empty()}, nil
	}
	packed, err := readChunks(ctx, c.store, chunkKey(number, 0).Partition, "")
	if err != nil {
		return nil, err
	}
	return unpackRevision(number, bytes.NewReader(packed))
}
