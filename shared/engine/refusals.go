package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/notify"
	"rouse/shared/store"
	"rouse/shared/text"
)

const (
	refusalsKeptFor = 30 * 24 * time.Hour
	refusalsWarnFor = 24 * time.Hour
	// strangersEvery bounds the writes that a sender without a token can cause.
	strangersEvery  = time.Minute
	maxRefusalChars = 300
	maxRefusalKinds = 1000
	refusalsListed  = 20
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
	// Sender is zero for a stranger.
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

// isStrangers reports whether anyone can cause it. Naming a Heartbeat takes no secret.
func (k RefusalKind) isStrangers() bool {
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
// write yet: a stranger's, and those of an outage.
type Tally struct {
	engine *Engine

	mu      sync.Mutex
	unsaved map[RefusalKind]Refusals
	// strangersAt is when strangers' refusals were last written.
	strangersAt map[RefusalKind]time.Time
}

// NewTally returns a tally for one process to keep.
func (e *Engine) NewTally() *Tally {
	return &Tally{engine: e, unsaved: map[RefusalKind]Refusals{}, strangersAt: map[RefusalKind]time.Time{}}
}

// Count notes one refused request.
func (y *Tally) Count(ctx context.Context, kind RefusalKind, from, reason string) {
	y.hold(Refusals{
		RefusalKind: kind, Count: 1, LastAt: y.engine.now(),
		From: text.CutChars(text.OneLine(from), maxRefusalChars), Reason: text.CutChars(text.OneLine(reason), maxRefusalChars),
	})
	if kind.Cause != Unavailable {
		y.Save(ctx)
	}
}

func (y *Tally) hold(more Refusals) {
	y.mu.Lock()
	defer y.mu.Unlock()
	held := y.unsaved[more.RefusalKind]
	held.add(more)
	y.unsaved[more.RefusalKind] = held
}

// Save writes what is held and may be written by now. Mostly that is nothing.
func (y *Tally) Save(ctx context.Context) { y.save(ctx, strangersEvery) }

func (y *Tally) save(ctx context.Context, strangersPause time.Duration) {
	for _, held := range y.takeDue(strangersPause) {
		err := y.engine.update(ctx, func(t *tx) error {
			stored, err := loadOrZero[Refusals](t, held.key())
			if err == nil {
				stored.add(held)
				put(t, store.Item{Key: held.key(), ExpiresAt: t.now.Add(refusalsKeptFor)}, stored)
			}
			return err
		})
		if err != nil {
			y.hold(held)
		}
	}
}

func (y *Tally) takeDue(strangersPause time.Duration) (due []Refusals) {
	y.mu.Lock()
	defer y.mu.Unlock()
	now := y.engine.now()
	maps.DeleteFunc(y.unsaved, func(kind RefusalKind, held Refusals) bool {
		if kind.isStrangers() {
			if now.Sub(y.strangersAt[kind]) < strangersPause {
				return false
			}
			y.strangersAt[kind] = now
		}
		due = append(due, held)
		return true
	})
	return due
}

// Refusals returns the counts of all processes, the latest first.
func (y *Tally) Refusals(ctx context.Context, caller access.Caller) ([]*Refusals, error) {
	if err := caller.Need(catalog.EngineView, access.Everywhere); err != nil {
		return nil, err
	}
	y.save(ctx, 0)
	return y.engine.refusals(ctx, caller)
}

func (e *Engine) refusals(ctx context.Context, caller access.Caller) ([]*Refusals, error) {
	page, err := query[Refusals](ctx, e, refusalsPartition, store.Range{Limit: maxRefusalKinds})
	if err != nil {
		return nil, err
	}
	current, err := e.begin(ctx).catalog()
	if err != nil {
		return nil, err
	}
	for _, r := range page.Items {
		switch sender := r.Sender.Ref(); {
		case r.Sender == access.Subject{}:
			r.SenderName = "unknown"
		case caller.Has(sender.Kind.Privilege(catalog.VerbView), current.applicationOf(sender)):
			r.SenderName = sender.String()
		default:
			r.SenderName, r.From, r.Reason = "hidden", "", "you may not view this sender"
		}
	}
	slices.SortFunc(page.Items, func(a, b *Refusals) int { return b.LastAt.Compare(a.LastAt) })
	return page.Items, nil
}

// examineRefusals only warns, or any stranger could make the doctor fail.
func (e *Engine) examineRefusals(ctx context.Context, caller access.Caller) []notify.Finding {
	const subject = "refused events"
	all, err := e.refusals(ctx, caller)
	recent := slices.DeleteFunc(all, func(r *Refusals) bool { return e.now().Sub(r.LastAt) > refusalsWarnFor })
	if len(recent) == 0 {
		return []notify.Finding{notify.Judge(subject, err, "none in the last day")}
	}
	var findings []notify.Finding
	for _, r := range recent[:min(len(recent), refusalsListed)] {
		sender := r.SenderName
		if r.From != "" {
			sender += " at " + r.From
		}
		findings = append(findings, notify.Finding{Subject: subject, Verdict: notify.Warning, Detail: fmt.Sprintf(
			"%s, sender %s, %s ago (%d so far): %s", r.Format, sender, catalog.Duration(e.now().Sub(r.LastAt).Round(time.Second)), r.Count, r.Reason)})
	}
	return findings
}
