// Package engine carries out Rouse's use cases, the same in every runtime. Each
// loads records, applies a rule, commits, and then carries out the effects.
package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oklog/ulid/v2"
	"golang.org/x/sync/semaphore"

	"rouse/shared/notify"
	"rouse/shared/promotion"
	"rouse/shared/store"
)

// Config is what a runtime gives the engine.
type Config struct {
	Store  store.Store
	Mailer notify.Mailer
	Poster notify.Poster
	Alarm  Alarm
	// Remotes carries promotions to other instances.
	Remotes promotion.Remotes
	// Simulator plays the trials that people ask for.
	Simulator Simulator
	// PublicURL starts every link. It is never taken from a request.
	PublicURL string
	// Fallback is mailed when a whole chain reaches nobody.
	Fallback string
	// Unit names this engine among those that share the store; by default, PrimaryUnit.
	Unit string
	// LongRunning says that the process stays up, and has a timer that wakes every
	// record on time. Otherwise a sweep wakes the records that have no timer of their own.
	LongRunning bool
	// HoldSyncs lets a sync wait for news, which needs every commit to be this engine's.
	HoldSyncs bool
	// SyncEvery is how often clients are told to sync.
	SyncEvery time.Duration
	// Pulse is how often the runtime calls Sweep or Tick; by default, each minute.
	Pulse time.Duration
	// Now is the clock; by default, the real one.
	Now func() time.Time
	Log *slog.Logger
}

// An Alarm sees to it that a record is woken on time. The record's place in the
// store's queues is the truth, so an alarm that fails only delays it.
type Alarm interface {
	// Set is called after each commit that leaves a record due.
	Set(ctx context.Context, wakeup Wakeup) error
}

// A Wakeup says when a record needs Wake, and when Deliver. Either may be zero.
type Wakeup struct {
	Key    store.Key
	WakeAt time.Time
	SendAt time.Time
	// Generation is not zero if the record is the alert or email activity with
	// the id Alert, and is now due sooner than any alarm clock that it has. Step takes both.
	Alert      string
	Generation int
}

// An Engine is safe for concurrent use, and several may share one store.
type Engine struct {
	config    Config
	revisions *revisionCache
	bell      *bell
	lanes     lanes
	entropy   io.Reader
	outbox    outbox
	decoded   decodedRecords
	uptime    uptime
	// commitFailed holds until a probe of the store succeeds.
	commitFailed atomic.Bool
	// simulating is held by the one trial that may run at a time.
	simulating sync.Mutex
	// revising is held by the edits and pushes in hand, since YAML takes hundreds of
	// times its size to read.
	revising *semaphore.Weighted
}

// New returns an engine. It starts no goroutine: the runtime drives it.
func New(config Config) *Engine {
	config.PublicURL = strings.TrimRight(config.PublicURL, "/")
	if config.Now == nil {
		config.Now = time.Now
	}
	config.Pulse = cmp.Or(config.Pulse, time.Minute)
	config.Unit = cmp.Or(config.Unit, PrimaryUnit)
	return &Engine{config: config, entropy: &ulid.LockedMonotonicReader{MonotonicReader: ulid.Monotonic(rand.Reader, 0)},
		bell: newBell(), revising: semaphore.NewWeighted(editsAtOnce), lanes: lanes{byName: map[string]*lane{}},
		revisions: newRevisionCache(config.Store), outbox: outbox{claims: map[deliveryKey]claim{}}}
}

// now has the precision of the store's queues, so that what is due there is
// due here.
func (e *Engine) now() time.Time { return e.config.Now().UTC().Truncate(time.Millisecond) }

// newID returns an id that sorts after the engine's earlier ones, even within a
// millisecond. Ids are names, not secrets.
func (e *Engine) newID() string { return ulid.MustNew(ulid.Now(), e.entropy).String() }

// canonicalID accepts an id in any letter case. A malformed one becomes an id
// that nothing has, so that free text never reaches a key.
func canonicalID(id string) string {
	parsed, err := ulid.ParseStrict(id)
	if err != nil {
		return ulid.Zero.String()
	}
	return parsed.String()
}
