// Package store declares the narrow record store that the engine runs on.
// DynamoDB's limits hold in every implementation, so that whatever works in
// one runtime works in the other.
package store

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"
)

// Format is the version of the stored records. A store refuses to open data of
// a later one, and marks that of an earlier one, so that no earlier release writes to it again.
const Format = 5

var (
	// ErrNotFound means that no item has the key.
	ErrNotFound = errors.New("no such item")
	// ErrConflict means that nothing was written, because an item did not have
	// its expected version. Read again and retry.
	ErrConflict = errors.New("an item has changed")
	// ErrNewerFormat means that a later release wrote the data.
	ErrNewerFormat = errors.New("the data was written by a newer release of Rouse")
)

// A Store keeps items durably and is safe for concurrent use.
type Store interface {
	// Get returns the item as last committed, or ErrNotFound.
	Get(ctx context.Context, key Key) (Item, error)
	// Peek is a cheaper Get whose answer may be stale.
	Peek(ctx context.Context, key Key) (Item, error)
	// Query returns the items of a partition whose sort keys are in r, as last
	// committed. Fewer than r.Limit means that there are no more.
	Query(ctx context.Context, partition string, r Range) ([]Item, error)
	// List returns the members of a list whose ranks are in r. Fewer than
	// r.Limit means that there are no more. It may lag behind commits.
	List(ctx context.Context, list string, r Range) ([]Member, error)
	// Due returns up to limit items that are due in a queue at or before until,
	// earliest first and in a stable order, starting behind after unless that is
	// zero. It may lag behind commits.
	Due(ctx context.Context, queue Queue, until time.Time, after Due, limit int) ([]Due, error)
	// Commit makes all the writes durable or none of them. It fails with
	// ErrConflict or with an error of Validate; after any other error the
	// writes may or may not have happened.
	Commit(ctx context.Context, writes []Write) error
}

// A Key names an item. Both parts are non-empty UTF-8.
type Key struct {
	Partition string
	Sort      string
}

func (k Key) String() string { return k.Partition + " " + k.Sort }

// A Version identifies one write of an item. Versions are random, not counted,
// so an item that was deleted and made again never passes for the old one, and
// a retried write can recognise its own first attempt.
type Version int64

// Absent is the version of an item that does not exist.
const Absent Version = 0

// Any is expected by a Put or a Delete that has no condition. It is for an item that is
// guarded by the version of another in the same commit.
const Any Version = -1

// NewVersion returns the version for a new write.
func NewVersion() Version { return Version(rand.Int64() | 1) }

// An Item is one record. Its times are kept to the millisecond and come back
// in UTC; a zero time or an empty List keeps it out of that index.
type Item struct {
	Key     Key
	Version Version
	Value   []byte
	// WakeAt and SendAt place the item in the Wakes and Sends queues.
	WakeAt time.Time
	SendAt time.Time
	// List and Rank place the item in a list. Ranks are unique within a list.
	List string
	Rank string
	// ExpiresAt lets the store delete the item. It stays readable until the
	// store gets to it, which may take days.
	ExpiresAt time.Time
}

// A Range selects sort keys or ranks, which are ordered bytewise.
type Range struct {
	Prefix string
	// After, unless empty, is the last key of the previous page.
	After      string
	Descending bool
	Limit      int
}

// A Member is an item's place in a list.
type Member struct {
	Key  Key
	Rank string
}

// A Queue is an index of items by the time at which they need attention. There
// are two, so that a backlog of slow sends never delays a deadline.
type Queue int

// The queues.
const (
	Wakes Queue = iota
	Sends
)

// Due is an item's place in a queue.
type Due struct {
	Key Key
	At  time.Time
}

// A Scan visits every item of a store once, in no order, until visit fails. It
// is for backups; no use case may need one.
type Scan func(ctx context.Context, visit func(Item) error) error
