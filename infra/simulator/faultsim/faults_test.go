package faultsim

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"rouse/infra/memory"
	"rouse/shared/engine"
	"rouse/shared/engine/records"
	"rouse/shared/notify"
	"rouse/shared/store"
)

var (
	errOutage  = errors.New("the service is down")
	errTimeout = errors.New("no answer came in time")
	errKilled  = errors.New("the process was killed")
)

// faults holds the probability of each fault. Its zero value has none.
type faults struct {
	active                              bool
	slow, storeError, timeout, race     float64
	lostWake, repeatedWake, senderError float64
	storeDownUntil, mailDownUntil       time.Time
}

// chooseFaults leaves some faults out of each run, so that they do not hide the others.
func (sim *simulation) chooseFaults() faults {
	some := func(p float64) float64 { return pick(sim.interleaver, 0, p/5, p) }
	return faults{
		active: true, slow: some(0.3), storeError: some(0.04), timeout: some(0.2), race: some(0.2),
		lostWake: some(0.5), repeatedWake: some(0.5), senderError: some(0.5),
	}
}

func (sim *simulation) latency() time.Duration {
	if sim.chance(sim.faults.slow) {
		return sim.upTo(pick(sim.interleaver, 100*time.Millisecond, time.Second, 5*time.Second))
	}
	return sim.upTo(10 * time.Millisecond)
}

// injectOutages causes the faults that last a while.
func (sim *simulation) injectOutages(ctx context.Context) {
	for sim.sleep(ctx, sim.upTo(time.Minute)) && sim.faults.active {
		switch sim.random.IntN(12) {
		case 0:
			sim.logf("the store goes down")
			sim.faults.storeDownUntil = sim.now.Add(sim.upTo(90 * time.Second))
		case 1:
			sim.logf("mail goes down")
			sim.faults.mailDownUntil = sim.now.Add(sim.upTo(5 * time.Minute))
		case 2, 3:
			sim.logf("the engine is killed")
			pick(sim.interleaver, sim.processes...).restart(sim.upTo(pick(sim.interleaver, time.Second, longestRestart)))
		default:
			sim.stale = sim.records.Clone()
			sim.sleep(ctx, sim.upTo(30*time.Second))
			sim.stale = nil
		}
	}
}

// An instance is a place where one process after another runs the engine.
type instance struct {
	*simulation
	current *engineProcess
}

// An engineProcess is one such process, from its start until it is killed. It is also
// that engine's store, mail service and timer, through which faults are injected.
type engineProcess struct {
	*simulation
	engine *engine.Engine
	from   time.Time
	killed bool
}

func (sim *simulation) launch() {
	i := &instance{simulation: sim, current: &engineProcess{}}
	sim.processes = append(sim.processes, i)
	i.restart(0)
}

func (i *instance) restart(downFor time.Duration) {
	i.current.killed = true
	proc := &engineProcess{simulation: i.simulation, from: i.now.Add(downFor)}
	config := engine.Config{
		Store: proc, Mailer: proc, Alarm: proc, Now: func() time.Time { return i.now }, Pulse: i.runtime.pulse(), SyncEvery: 30 * time.Second,
		PublicURL: "https://rouse.invalid", Fallback: "fallback@example.com", Log: slog.New(slog.DiscardHandler),
	}
	proc.engine = i.runtime.boot(config)
	i.current = proc
}

func (sim *simulation) process() *engineProcess {
	return pick(sim.interleaver, sim.processes...).current
}

func (sim *simulation) engine() *engine.Engine { return sim.process().engine }

func (proc *engineProcess) down() bool {
	return proc.killed || proc.now.Before(proc.from) || proc.ctx.Err() != nil
}

// outage draws no random number, and so may be called out of turn.
func (proc *engineProcess) outage() error {
	switch {
	case proc.down():
		return errKilled
	case proc.now.Before(proc.faults.storeDownUntil):
		return errOutage
	}
	return nil
}

func (proc *engineProcess) callStore(ctx context.Context, label string) error {
	proc.networkDelay(ctx, label)
	if proc.chance(proc.faults.storeError) {
		return errOutage
	}
	return proc.outage()
}

func (proc *engineProcess) indexes() *memory.Store {
	if proc.stale != nil {
		return proc.stale
	}
	return proc.records
}

func (proc *engineProcess) read(ctx context.Context, from func() *memory.Store, key store.Key) (store.Item, error) {
	// The engine reads revisions, and alerts before a send, under a lock, where nobody may wait for a turn.
	err := proc.outage()
	switch {
	case strings.Contains(key.String(), "revision/"):
	case taskOf(ctx).sends && key.Sort == "alert":
		proc.mark(key.Partition)
	default:
		err = proc.callStore(ctx, key.String())
	}
	if err != nil {
		return store.Item{}, err
	}
	return from().Get(ctx, key)
}

func (proc *engineProcess) Get(ctx context.Context, key store.Key) (store.Item, error) {
	return proc.read(ctx, func() *memory.Store { return proc.records }, key)
}

func (proc *engineProcess) Peek(ctx context.Context, key store.Key) (store.Item, error) {
	return proc.read(ctx, proc.indexes, key)
}

func (proc *engineProcess) Query(ctx context.Context, partition string, r store.Range) ([]store.Item, error) {
	err := proc.outage()
	if !strings.HasPrefix(partition, "revision/") {
		err = proc.callStore(ctx, partition)
	}
	if err != nil {
		return nil, err
	}
	return proc.records.Query(ctx, partition, r)
}

func (proc *engineProcess) List(ctx context.Context, list string, r store.Range) ([]store.Member, error) {
	if err := proc.callStore(ctx, list); err != nil {
		return nil, err
	}
	return proc.indexes().List(ctx, list, r)
}

func (proc *engineProcess) Due(ctx context.Context, queue store.Queue, until time.Time, after store.Due, limit int) ([]store.Due, error) {
	if err := proc.callStore(ctx, "due"); err != nil {
		return nil, err
	}
	return proc.indexes().Due(ctx, queue, until, after, limit)
}

func (proc *engineProcess) Commit(ctx context.Context, writes []store.Write) error {
	if err := proc.callStore(ctx, "commit "+writes[0].Item.Key.String()); err != nil {
		return err
	}
	if proc.chance(proc.faults.race) {
		proc.injectRace(ctx, writes)
	}
	kept := writes
	if proc.broken.commit != nil {
		kept = proc.broken.commit(writes)
	}
	if len(kept) > 0 {
		if err := proc.records.Commit(ctx, kept); err != nil {
			proc.backingOff = true
			return err
		}
	}
	proc.observeCommit(taskOf(ctx), writes)
	proc.networkDelay(ctx, "committed "+writes[0].Item.Key.String())
	if proc.down() || proc.chance(proc.faults.timeout) {
		return errTimeout
	}
	return nil
}

func (proc *engineProcess) Send(ctx context.Context, mail notify.Mail) error {
	proc.networkDelay(ctx, "send "+mail.Alert+mail.To)
	switch {
	case proc.down():
		return errKilled
	case proc.now.Before(proc.faults.mailDownUntil), proc.chance(proc.faults.senderError):
		return errOutage
	case mail.To == "gone@example.com":
		return &notify.RefusedError{Reply: "550 no such user"}
	case !proc.broken.dropsMail:
		proc.receive(taskOf(ctx), mail)
	}
	proc.networkDelay(ctx, "sent "+mail.Alert+mail.To)
	if proc.chance(proc.faults.timeout) {
		return errTimeout
	}
	return nil
}

func (*engineProcess) Examine(context.Context, []string) []notify.Finding { return nil }

func (proc *engineProcess) Set(_ context.Context, wakeup records.Wakeup) error {
	if proc.down() || proc.chance(proc.faults.lostWake) {
		return errOutage
	}
	proc.runtime.set(wakeup)
	if proc.chance(proc.faults.repeatedWake) {
		proc.runtime.set(wakeup)
	}
	return nil
}
