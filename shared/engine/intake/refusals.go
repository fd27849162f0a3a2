package intake

import (
	"cmp"
	"context"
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
	// throttledEvery bounds the writes that a stranger, or an agent that polls, can cause.
	throttledEvery  = time.Minute
	maxRefusalChars = 300
	maxRefusalKinds = 1000
	maxSaveRounds   = 3
)

// A Cause is a kind of reason to refuse events.
type Cause string

// The causes.
const (
	BadToken         Cause = "token"
	BadBody          Cause = "body"
	BadPath          Cause = "path"
	Deleted          Cause = "deleted"
	UnknownHeartbeat Cause = "heartbeat"
	Truncated        Cause = "truncated"
	OutOfTime        Cause = "timeout"
	Unavailable      Cause = "unavailable"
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

func (k RefusalKind) isThrottled() bool {
	return k.isAnonymous() || k.Sender.Kind == catalog.KindServer
}

func (r *Refusals) add(more Refusals) {
	count := r.Count + more.Count
	if !more.LastAt.Before(r.LastAt) {
		*r = more
	}
	r.Count = count
}

// A Refusal is one refused request.
type Refusal struct {
	RefusalKind
	// From is the network address that it came from.
	From, Reason string
	// Severity is that of the worst event in it. None means that it is not known.
	Severity catalog.Severity
}

// pending holds the refusals of one kind that have yet to be written.
type pending struct {
	Refusals
	// worst is the one to report.
	worst Refusal
}

// A Tally counts refusals in the store, and reports those of known senders. It holds in
// memory those that it cannot write yet: throttled ones, and those of an outage.
type Tally struct {
	db *records.DB

	mu      sync.Mutex
	unsaved map[RefusalKind]pending
	// writing holds the kinds that are being written, so that a burst does not contend for one item.
	writing map[RefusalKind]bool
	// writtenAt is when each throttled kind was last written.
	writtenAt map[RefusalKind]time.Time
}

// Count notes one refused request.
func (tally *Tally) Count(ctx context.Context, refusal Refusal) {
	refusal.From = text.CutChars(text.OneLine(refusal.From), maxRefusalChars)
	refusal.Reason = text.CutChars(text.OneLine(refusal.Reason), maxRefusalChars)
	tally.hold(pending{Refusals{RefusalKind: refusal.RefusalKind, Count: 1, LastAt: tally.db.Now(), From: refusal.From, Reason: refusal.Reason}, refusal})
	if refusal.Cause != Unavailable {
		tally.Save(ctx)
	}
}

func (tally *Tally) hold(more pending) {
	tally.mu.Lock()
	defer tally.mu.Unlock()
	held, found := tally.unsaved[more.RefusalKind]
	if !found || more.worst.Severity.Above(held.worst.Severity) {
		held.worst = more.worst
	}
	held.add(more.Refusals)
	tally.unsaved[more.RefusalKind] = held
}

// Save writes what is held and may be written by now. Mostly that is nothing.
func (tally *Tally) Save(ctx context.Context) { tally.save(ctx, throttledEvery) }

// Flush writes all that is held, for a caller who may then read it.
func (tally *Tally) Flush(ctx context.Context, caller access.Caller) {
	if caller.Has(catalog.EngineView, access.Everywhere) {
		tally.save(ctx, 0)
	}
}

func (tally *Tally) save(ctx context.Context, pause time.Duration) {
	due := tally.takeDue(pause)
	// Those that arrive during a write are left to its writer, but not without end.
	for round := 1; len(due) > 0; round++ {
		var failure error
		for _, held := range due {
			err := tally.write(ctx, held)
			failure = cmp.Or(failure, err)
		}
		if failure != nil || round == maxSaveRounds {
			return
		}
		due = tally.takeDue(throttledEvery)
	}
}

// write holds the refusals again if it fails.
func (tally *Tally) write(ctx context.Context, held pending) error {
	update := tally.db.Update
	if held.isAnonymous() {
		// A stranger's request does not wait its turn at a count that a flood has many processes writing.
		update = tally.db.UpdateOnce
	}
	err := update(ctx, func(t *records.Tx) error {
		counted, err := records.LoadOrZero[Refusals](t, held.key())
		if err != nil {
			return err
		}
		counted.add(held.Refusals)
		records.Put(t, store.Item{Key: held.key(), ExpiresAt: t.Now.Add(refusalsKeptFor)}, counted)
		if !held.IsReported() {
			return nil
		}
		return report(t, held.worst)
	})
	if err != nil {
		tally.hold(held)
	}
	tally.mu.Lock()
	defer tally.mu.Unlock()
	delete(tally.writing, held.RefusalKind)
	return err
}

func (tally *Tally) takeDue(pause time.Duration) (due []pending) {
	tally.mu.Lock()
	defer tally.mu.Unlock()
	now := tally.db.Now()
	for kind, held := range tally.unsaved {
		if tally.writing[kind] || kind.isThrottled() && now.Sub(tally.writtenAt[kind]) < pause {
			continue
		}
		if kind.isThrottled() {
			tally.writtenAt[kind] = now
		}
		tally.writing[kind] = true
		delete(tally.unsaved, kind)
		due = append(due, held)
	}
	// A fixed order lets the fault simulation replay a run.
	slices.SortFunc(due, func(a, b pending) int { return cmp.Compare(a.key().Sort, b.key().Sort) })
	return due
}

// Refusals returns the counts of all processes.
func (tally *Tally) Refusals(ctx context.Context, caller access.Caller) ([]*Refusals, error) {
	if err := caller.Need(catalog.EngineView, access.Everywhere); err != nil {
		return nil, err
	}
	tally.Flush(ctx, caller)
	return LoadRefusals(ctx, tally.db, caller)
}

// LoadRefusals returns the stored counts, those of known senders first and then the latest. It
// hides the senders that the caller may not view.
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
	// A reader may list only the first few, and strangers must not be able to fill those.
	known := slices.DeleteFunc(slices.Clone(page.Items), (*Refusals).isAnonymous)
	anonymous := slices.DeleteFunc(page.Items, func(r *Refusals) bool { return !r.isAnonymous() })
	return append(known, anonymous...), nil
}

func (k RefusalKind) key() store.Key {
	return store.Key{Partition: RefusalsPartition, Sort: records.Digest(k.Format, string(k.Cause), k.Sender.Ref().String())}
}
