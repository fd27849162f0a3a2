package records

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

// RevisionKind starts the partition of a revision's chunks.
const RevisionKind = "revision"

// RevisionPrefix starts the sort key of an entry of the history.
const RevisionPrefix = "revision/"

// RevisionKey is where a revision's entry of the history is.
func RevisionKey(revision int) store.Key {
	return store.Key{Partition: CatalogPartition, Sort: fmt.Sprintf("%s%010d", RevisionPrefix, revision)}
}

// ChunkKey is where one chunk of a revision is.
func ChunkKey(revision, chunk int) store.Key {
	return store.Key{Partition: fmt.Sprintf("%s/%d", RevisionKind, revision), Sort: fmt.Sprintf("%03d", chunk)}
}

const cachedRevisions = 4

// A Revision is one immutable state of the catalog. Number 0 is the empty one.
type Revision struct {
	*catalog.Catalog
	Number int
	// UsersSince holds the revision that created each User. An older token was
	// made for someone else of that name.
	UsersSince map[string]int
	// AddressesSince holds the revision that last changed a User's email, if any has.
	AddressesSince map[string]int
	incarnations   incarnations
	// renames holds all that there have been, the oldest first.
	renames []Rename
}

// A storedRevision is what the chunks of a revision hold, once unpacked.
type storedRevision struct {
	Catalog        []byte         `json:"catalog"`
	UsersSince     map[string]int `json:"usersSince"`
	AddressesSince map[string]int `json:"addressesSince,omitempty"`
	Incarnations   incarnations   `json:"incarnations,omitempty"`
	Renames        []Rename       `json:"renames,omitempty"`
}

// ApplicationOf returns Everywhere for a definition that has none, or is gone.
func (r *Revision) ApplicationOf(ref catalog.Ref) string {
	if definition := r.Get(ref); definition != nil {
		return definition.Head().Application
	}
	return access.Everywhere
}

// Catalog returns the revision in force.
func (t *Tx) Catalog() (*Revision, error) {
	if t.Revision != nil {
		return t.Revision, nil
	}
	current, err := t.Head()
	if err != nil {
		return nil, err
	}
	t.Revision, err = t.DB.Revisions.Get(t.Ctx, current.Revision)
	return t.Revision, err
}

// Expiry is when a record that is finished now may be deleted.
func (t *Tx) Expiry() (time.Time, error) {
	current, err := t.Catalog()
	if err != nil {
		return time.Time{}, err
	}
	return t.Now.Add(current.Settings().KeepFor()), nil
}

// PutRevision stores a catalog and puts it in force. Compressed, the largest
// catalog fits in the one commit. restored is the revision that a rollback returns to, or nil.
func (t *Tx) PutRevision(next *catalog.Catalog, restored *Revision, renames []Rename) (*Revision, error) {
	following := t.Revision.followedBy(next)
	following.incarnations = t.Revision.incarnationsAfter(next, restored)
	following.logRenames(t.Revision, renames)
	packed, err := following.pack()
	if err != nil {
		return nil, err
	}
	h, err := t.Head()
	if err != nil {
		return nil, err
	}
	if h.PropagatedRevision == h.Revision && !t.Revision.needsPropagating(next) {
		h.PropagatedRevision = following.Number
	}
	if h.Revision == 0 {
		h.RecordedSince = t.Now
	}
	h.Revision = following.Number
	t.SaveHead(h)
	if h.PropagatedRevision != h.Revision {
		t.WakeAfterCommit(HeadKey())
	}
	t.PutChunks(packed, func(chunk int) store.Item { return store.Item{Key: ChunkKey(following.Number, chunk)} })
	return following, nil
}

func (r *Revision) followedBy(next *catalog.Catalog) *Revision {
	following := &Revision{Catalog: next, Number: r.Number + 1, UsersSince: map[string]int{}, AddressesSince: map[string]int{}}
	for _, user := range next.OfKind(catalog.KindUser) {
		name := user.Head().Name
		following.UsersSince[name] = cmp.Or(r.UsersSince[name], following.Number)
		if was := r.User(name); was != nil && was.Email != next.User(name).Email {
			following.AddressesSince[name] = following.Number
		} else if since, changed := r.AddressesSince[name]; changed {
			following.AddressesSince[name] = since
		}
	}
	return following
}

func (r *Revision) pack() ([]byte, error) {
	encoded, err := r.Encode()
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	err = errors.Join(encoder.NewEncoder(packer).Encode(storedRevision{encoded, r.UsersSince, r.AddressesSince, r.incarnations, r.renames}), packer.Close())
	return packed.Bytes(), err
}

func unpackRevision(number int, packed io.Reader) (*Revision, error) {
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
	if err != nil {
		return nil, err
	}
	r := &Revision{
		Catalog: definitions, Number: number,
		UsersSince: stored.UsersSince, AddressesSince: stored.AddressesSince, incarnations: stored.Incarnations, renames: stored.Renames,
	}
	r.learnFormerNames()
	return r, nil
}

// A RevisionCache keeps the parsed revisions that are in use.
type RevisionCache struct {
	store  store.Store
	parsed *lru.Cache[int, *Revision]
	// loading keeps many requests from each parsing a new revision.
	loading sync.Mutex
}

func newRevisionCache(records store.Store) *RevisionCache {
	return &RevisionCache{store: records, parsed: must(lru.New[int, *Revision](cachedRevisions))}
}

// Get returns a revision, from the store if it is not in memory.
func (c *RevisionCache) Get(ctx context.Context, number int) (*Revision, error) {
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

func (c *RevisionCache) read(ctx context.Context, number int) (*Revision, error) {
	if number == 0 {
		return &Revision{Catalog: catalog.Empty()}, nil
	}
	packed, err := ReadChunks(ctx, c.store, ChunkKey(number, 0).Partition, "")
	if err != nil {
		return nil, err
	}
	return unpackRevision(number, bytes.NewReader(packed))
}
