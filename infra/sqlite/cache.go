package sqlite

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"rouse/shared/store"
)

const (
	cacheBytes = 4 << 20
	// entryOverhead is an entry's struct, links and place in the map.
	entryOverhead = 320
)

// A cache holds items as last committed, and never anything else. An item whose
// version is Absent says that there is none.
//
// Only the holder of a key's claim may fill it. A reader takes the claim before
// it reads the file, and the writer takes it over before it changes the file,
// so a slow reader cannot put back what a commit has replaced.
type cache struct {
	mu        sync.Mutex
	items     *simplelru.LRU[store.Key, store.Item]
	claims    map[store.Key]claim
	lastClaim claim
	bytes     int
	maxBytes  int
}

type claim uint64

const noClaim claim = 0

func newCache(maxBytes int) *cache {
	c := &cache{claims: map[store.Key]claim{}, maxBytes: maxBytes}
	// The only error is for a size that is not positive.
	c.items, _ = simplelru.NewLRU(math.MaxInt, func(_ store.Key, item store.Item) { c.bytes -= entryBytes(item) })
	return c
}

func (c *cache) get(key store.Key) (store.Item, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.items.Get(key)
}

// claimToRead returns noClaim if the key is held or cached.
func (c *cache) claimToRead(key store.Key) claim {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.claims[key] != noClaim || c.items.Contains(key) {
		return noClaim
	}
	return c.grant(key)
}

// claimToWrite takes the claim from any reader. Until it is released, reads go
// to the file.
func (c *cache) claimToWrite(key store.Key) claim {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.items.Remove(key)
	return c.grant(key)
}

func (c *cache) grant(key store.Key) claim {
	c.lastClaim++
	c.claims[key] = c.lastClaim
	return c.lastClaim
}

// release gives up a claim. If it still held and the item is known to be what
// the file has, the item is cached.
func (c *cache) release(held claim, item store.Item, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if held == noClaim || c.claims[item.Key] != held {
		return
	}
	delete(c.claims, item.Key)
	// One large item is not worth the many that it would evict.
	if !known || entryBytes(item) > c.maxBytes/64 {
		return
	}
	c.items.Add(item.Key, item)
	c.bytes += entryBytes(item)
	for c.bytes > c.maxBytes {
		c.items.RemoveOldest()
	}
}

func entryBytes(item store.Item) int {
	return entryOverhead + len(item.Key.Partition) + len(item.Key.Sort) + cap(item.Value) + len(item.List) + len(item.Rank)
}
