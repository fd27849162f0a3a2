package intake

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/store"
	"rouse/shared/text"
)

// RefusalsPartition holds one count for each RefusalKind.
const RefusalsPartition = "refusals"

const (
	refusalsKeptFor = 30 * 24 * time.Hour
	// anonymousEvery bounds the writes that a sender without a token can cause.
	anonymousEvery  = time.Minute
	maxRefusalChars = 300
	maxRefusalKinds = 1000
)

// A Cause is a kind of reason to refuse events.
type Cause string

// The causes.
const (
	BadToken    Cause = "token"
	BadBody     Cause = "body"
	Unavailable Cause = "unavailable"
)

// A RefusalKind is what refusals are counted by. No part of it is text that a
// sender chose, so there are only so many.
type RefusalKind struct {
	// Sender is zero if the request had no valid token.
	Sender access.Subject `json:"sender"`
	Format string         `json:"format"`
	Cause  Cause          `json:"cause"`
}

// Refusals counts the refused requests of one kind, and describes the last.
type Refusals struct {
	RefusalKind
	Count  int       `json:"count"`
	LastAt time.Time `json:"lastAt"`
	// From is the network address that it came from.
	From   string `json:"from"`
	Reason string `json:"reason"`
	// SenderName is Sender as the reader may see it.
	SenderName string `json:"-"`
}

// isAnonymous reports whether anyone can cause it. Naming a Heartbeat takes no secret.
func (k RefusalKind) isAnonymous() bool {
	return k.Sender == access.Subject{} || k.Sender.Kind == catalog.KindHeartbeat && k.Cause == BadToken
}

func (r *Refusals) add(more Refusals) {
	count := r.Count + more.Count
	if !more.LastAt.Before(r.LastAt) {
		*r = more
	}
	r.Count = count
}

// A Tally counts refusals in the store. It holds in memory those that it cannot
// write yet: anonymous ones, and those of an outage.
type Tally struct {
	db *records.DB

	mu      sync.Mutex
	unsaved map[RefusalKind]Refusals
	// anonymousAt is when anonymous refusals were last written.
	anonymousAt map[RefusalKind]time.Time
}

// Count notes one refused request.
func (tally *Tally) Count(ctx context.Context, kind RefusalKind, from, reason string) {
	tally.hold(Refusals{
		RefusalKind: kind, Count: 1, LastAt: tally.db.Now(),
		From: text.CutChars(text.OneLine(from), maxRefusalChars), Reason: text.CutChars(text.OneLine(reason), maxRefusalChars),
	})
	if kind.Cause != Unavailable {
		tally.Save(ctx)
	}
}

func (tally *Tally) hold(more Refusals) {
	tally.mu.Lock()
	defer tally.mu.Unlock()
	held := tally.unsaved[more.RefusalKind]
	held.add(more)
	tally.unsaved[more.RefusalKind] = held
}

// Save writes what is held and may be written by now. Mostly that is nothing.
func (tally *Tally) Save(ctx context.Context) { tally.save(ctx, anonymousEvery) }

func (tally *Tally) save(ctx context.Context, anonymousPause time.Duration) {
	for _, held := range tally.takeDue(anonymousPause) {
		err := tally.db.Update(ctx, func(t *records.Tx) error {
			stored, err := records.LoadOrZero[Refusals](t, held.key())
			if err == nil {
				stored.add(held)
				records.Put(t, store.Item{Key: held.key(), ExpiresAt: t.Now.Add(refusalsKeptFor)}, stored)
			}
			return err
		})
		if err != nil {
			tally.hold(held)
		}
	}
}

func (tally *Tally) takeDue(anonymousPause time.Duration) (due []Refusals) {
	tally.mu.Lock()
	defer tally.mu.Unlock()
	now := tally.db.Now()
	maps.DeleteFunc(tally.unsaved, func(kind RefusalKind, held Refusals) bool {
		if kind.isAnonymous() {
			if now.Sub(tally.anonymousAt[kind]) < anonymousPause {
				return false
			}
			tally.anonymousAt[kind] = now
		}
		due = append(due, held)
		return true
	})
	return due
}

// Refusals returns the counts of all processes, the latest first.
func (tally *Tally) Refusals(ctx context.Context, caller access.Caller) ([]*Refusals, error) {
	if err := caller.Need(catalog.EngineView, access.Everywhere); err != nil {
		return nil, err
	}
	tally.save(ctx, 0)
	return LoadRefusals(ctx, tally.db, caller)
}

// LoadRefusals returns the stored counts, the latest first, without the senders that the caller may not view.
func LoadRefusals(ctx context.Context, db *records.DB, caller access.Caller) ([]*Refusals, error) {
	page, err := records.Query[Refusals](ctx, db, RefusalsPartition, store.Range{Limit: maxRefusalKinds})
	if err != nil {
		return nil, err
	}
	current, err := db.Begin(ctx).Catalog()
	if err != nil {
		return nil, err
	}
	for _, r := range page.Items {
		switch sender := r.Sender.Ref(); {
		case r.Sender == access.Subject{}:
			r.SenderName = "unknown"
		case caller.Has(sender.Kind.Privilege(catalog.VerbView), current.ApplicationOf(sender)):
			r.SenderName = sender.String()
		default:
			r.SenderName, r.From, r.Reason = "hidden", "", "you may not view this sender"
		}
	}
	slices.SortFunc(page.Items, func(a, b *Refusals) int { return b.LastAt.Compare(a.LastAt) })
	return page.Items, nil
}

func (k RefusalKind) key() store.Key {
	return store.Key{Partition: RefusalsPartition, Sort: records.Digest(k.Format, string(k.Cause), k.Sender.Ref().String())}
}
