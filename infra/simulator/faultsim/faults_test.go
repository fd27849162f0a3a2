package faultsim

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"rouse/shared/engine/records"

	"rouse/infra/memory"
	"rouse/shared/engine"
	"rouse/shared/notify"
	"rouse/shared/store"
)

var (
	errOutage  = errors.New("the service is down")
	errTimeout = errors.New("no answer came in time")
	errKilled  = errors.New("the process was killed")
)

// The weather is how likely each fault is. Its zero value has none.
type weather struct {
	stormy                              bool
	slow, storeError, timeout, meddling float64
	lostWake, repeatedWake, senderError float64
	storeDownUntil, mailDownUntil       time.Time
}

// forecast leaves some faults out of each night, so that they do not hide the others.
func (n *night) forecast() weather {
	some := func(p float64) float64 { return pick(n.interleaver, 0, p/5, p) }
	return weather{
		stormy: true, slow: some(0.3), storeError: some(0.04), timeout: some(0.2), meddling: some(0.2),
		lostWake: some(0.5), repeatedWake: some(0.5), senderError: some(0.5),
	}
}

func (n *night) latency() time.Duration {
	if n.chance(n.weather.slow) {
		return n.upTo(pick(n.interleaver, 100*time.Millisecond, time.Second, 5*time.Second))
	}
	return n.upTo(10 * time.Millisecond)
}

// brew brings the faults that last a while.
func (n *night) brew(ctx context.Context) {
	for n.sleep(ctx, n.upTo(time.Minute)) && n.weather.stormy {
		switch n.dice.IntN(12) {
		case 0:
			n.tell("the store goes down")
			n.weather.storeDownUntil = n.now.Add(n.upTo(90 * time.Second))
		case 1:
			n.tell("mail goes down")
			n.weather.mailDownUntil = n.now.Add(n.upTo(5 * time.Minute))
		case 2, 3:
			n.tell("the engine is killed")
			pick(n.interleaver, n.processes...).restart(n.upTo(pick(n.interleaver, time.Second, longestRestart)))
		default:
			n.stale = n.records.Clone()
			n.sleep(ctx, n.upTo(30*time.Second))
			n.stale = nil
		}
	}
}

// An instance is a place where one process after another runs the engine.
type instance struct {
	*night
	current *life
}

// A life is one such process. It is the store and the mail service as that sees them.
type life struct {
	*night
	engine *engine.Engine
	from   time.Time
	killed bool
}

func (n *night) launch() {
	i := &instance{night: n, current: &life{}}
	n.processes = append(n.processes, i)
	i.restart(0)
}

func (i *instance) restart(downFor time.Duration) {
	i.current.killed = true
	l := &life{night: i.night, from: i.now.Add(downFor)}
	config := engine.Config{
		Store: l, Mailer: l, Alarm: l, Now: func() time.Time { return i.now }, Pulse: i.runtime.pulse(), SyncEvery: 30 * time.Second,
		PublicURL: "https://rouse.invalid", Fallback: "fallback@example.com", Log: slog.New(slog.DiscardHandler),
	}
	l.engine = i.runtime.boot(config)
	i.current = l
}

func (n *night) process() *life { return pick(n.interleaver, n.processes...).current }

func (n *night) engine() *engine.Engine { return n.process().engine }

func (l *life) down() bool { return l.killed || l.now.Before(l.from) || l.ctx.Err() != nil }

// outage needs no dice, and so may be asked out of turn.
func (l *life) outage() error {
	switch {
	case l.down():
		return errKilled
	case l.now.Before(l.weather.storeDownUntil):
		return errOutage
	}
	return nil
}

func (l *life) reach(ctx context.Context, label string) error {
	l.travel(ctx, label)
	if l.chance(l.weather.storeError) {
		return errOutage
	}
	return l.outage()
}

func (l *life) indexes() *memory.Store {
	if l.stale != nil {
		return l.stale
	}
	return l.records
}

func (l *life) read(ctx context.Context, from func() *memory.Store, key store.Key) (store.Item, error) {
	// The engine reads revisions, and alerts before a send, under a lock, where nobody may wait for a turn.
	err := l.outage()
	switch {
	case strings.Contains(key.String(), "revision/"):
	case taskOf(ctx).sends && key.Sort == "alert":
		l.mark(key.Partition)
	default:
		err = l.reach(ctx, key.String())
	}
	if err != nil {
		return store.Item{}, err
	}
	return from().Get(ctx, key)
}

func (l *life) Get(ctx context.Context, key store.Key) (store.Item, error) {
	return l.read(ctx, func() *memory.Store { return l.records }, key)
}

func (l *life) Peek(ctx context.Context, key store.Key) (store.Item, error) {
	return l.read(ctx, l.indexes, key)
}

func (l *life) Query(ctx context.Context, partition string, r store.Range) ([]store.Item, error) {
	err := l.outage()
	if !strings.HasPrefix(partition, "revision/") {
		err = l.reach(ctx, partition)
	}
	if err != nil {
		return nil, err
	}
	return l.records.Query(ctx, partition, r)
}

func (l *life) List(ctx context.Context, list string, r store.Range) ([]store.Member, error) {
	if err := l.reach(ctx, list); err != nil {
		return nil, err
	}
	return l.indexes().List(ctx, list, r)
}

func (l *life) Due(ctx context.Context, queue store.Queue, until time.Time, after store.Due, limit int) ([]store.Due, error) {
	if err := l.reach(ctx, "due"); err != nil {
		return nil, err
	}
	return l.indexes().Due(ctx, queue, until, after, limit)
}

func (l *life) Commit(ctx context.Context, writes []store.Write) error {
	if err := l.reach(ctx, "commit "+writes[0].Item.Key.String()); err != nil {
		return err
	}
	if l.chance(l.weather.meddling) {
		l.meddle(ctx, writes)
	}
	kept := writes
	if l.lie.commit != nil {
		kept = l.lie.commit(writes)
	}
	if len(kept) > 0 {
		if err := l.records.Commit(ctx, kept); err != nil {
			l.backingOff = true
			return err
		}
	}
	l.witness(taskOf(ctx), writes)
	l.travel(ctx, "committed "+writes[0].Item.Key.String())
	if l.down() || l.chance(l.weather.timeout) {
		return errTimeout
	}
	return nil
}

func (l *life) Send(ctx context.Context, mail notify.Mail) error {
	l.travel(ctx, "send "+mail.Alert+mail.To)
	switch {
	case l.down():
		return errKilled
	case l.now.Before(l.weather.mailDownUntil), l.chance(l.weather.senderError):
		return errOutage
	case mail.To == "gone@example.com":
		return &notify.RefusedError{Reply: "550 no such user"}
	case !l.lie.swallowsMail:
		l.receive(taskOf(ctx), mail)
	}
	l.travel(ctx, "sent "+mail.Alert+mail.To)
	if l.chance(l.weather.timeout) {
		return errTimeout
	}
	return nil
}

func (*life) Examine(context.Context, []string) []notify.Finding { return nil }

func (l *life) Set(_ context.Context, wakeup records.Wakeup) error {
	if l.down() || l.chance(l.weather.lostWake) {
		return errOutage
	}
	l.runtime.set(wakeup)
	if l.chance(l.weather.repeatedWake) {
		l.runtime.set(wakeup)
	}
	return nil
}
