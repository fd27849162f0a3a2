package sqlite

import (
	"testing"

	"rouse/shared/store"
)

func TestSlowReaderCannotCacheWhatACommitReplaced(t *testing.T) {
	stale, fresh := put(key("alert", 1), 10).Item, put(key("alert", 1), 10).Item
	for name, story := range map[string]func(c *cache){
		"it began before the commit": func(c *cache) {
			reader := c.claimToRead(stale.Key)
			c.release(c.claimToWrite(fresh.Key), fresh, true)
			c.items.Purge()
			c.claimToRead(stale.Key)
			c.release(reader, stale, true)
		},
		"it began during the commit": func(c *cache) {
			c.claimToWrite(fresh.Key)
			c.release(c.claimToRead(stale.Key), stale, true)
		},
		"the commit's outcome is unknown": func(c *cache) {
			reader := c.claimToRead(stale.Key)
			c.release(c.claimToWrite(fresh.Key), fresh, false)
			c.release(reader, stale, true)
		},
	} {
		c := newCache(cacheBytes)
		story(c)
		if _, cached := c.get(stale.Key); cached {
			t.Errorf("%s: the item is cached", name)
		}
	}
}

func TestCacheKeepsWhatIsUsedWithinItsBytes(t *testing.T) {
	c := newCache(100_000)
	fill := func(item store.Item) { c.release(c.claimToRead(item.Key), item, true) }
	fill(put(token, 100).Item)
	for i := range 1000 {
		fill(put(key("alert", i), 1000).Item)
		fill(put(key("output", i), 200_000).Item)
		if _, cached := c.get(token); !cached {
			t.Fatalf("the token was evicted after %d alerts", i)
		}
	}
	if kept := c.items.Len(); kept < 50 || kept > 100 || len(c.claims) > 0 {
		t.Errorf("%d items and %d claims are kept", kept, len(c.claims))
	}
}
