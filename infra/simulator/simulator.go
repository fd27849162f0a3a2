// Package simulator runs the real engine on a virtual clock, with no server. It
// simulates only what is outside the engine: the clock, the mail service, the
// channels, the phones, Slack, the agents, the senders, whatever activities call, and the people.
package simulator

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"rouse/infra/memory"
	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine"
	defining "rouse/shared/engine/definitions"
	"rouse/shared/engine/records"
	"rouse/shared/engine/silences"
	"rouse/shared/store"
)

// Fallback is the usual fallback address of a simulation.
const Fallback = "fallback@rouse.invalid"

// endOfTime is later than any simulation. An agent whose last sync is dated then is
// never missed, which saves simulating the syncs of a whole fleet.
var endOfTime = time.Date(9000, time.January, 1, 0, 0, 0, 0, time.UTC)

// A Simulator holds definitions, on which it runs scenarios one by one.
type Simulator struct {
	// Catalog is the definitions.
	Catalog *catalog.Catalog
	applied *memory.Store
}

// New applies the definitions in the files. Mistakes come as catalog.Problems.
func New(ctx context.Context, files []catalog.File) (*Simulator, error) {
	definitions, _, err := catalog.Empty().Apply(files, catalog.Prune{})
	if err != nil {
		return nil, err
	}
	return of(ctx, definitions)
}

// of takes definitions that are known to be valid.
func of(ctx context.Context, definitions *catalog.Catalog) (*Simulator, error) {
	s := &Simulator{Catalog: definitions, applied: memory.New()}
	r := s.newRun(ctx, s.applied, Scenario{Start: endOfTime})
	edit := defining.Edit{Action: "Catalog.Apply", Next: func(*records.Revision) (*catalog.Catalog, catalog.Problems, error) { return definitions, nil, nil }}
	if _, err := records.Transact(ctx, r.engine.Records, func(t *records.Tx) (defining.Revised, error) { return defining.Revise(t, access.Administrator, edit) }); err != nil {
		return nil, err
	}
	if err := r.setSecrets(); err != nil {
		return nil, err
	}
	return s, r.play()
}

// setSecrets gives a dummy value to each secret that is named, so that nothing fails
// for lack of one. A channel's is taken to reach people, so that it gets digests, unless the
// channel lists events, as only one that feeds a program does.
func (r *run) setSecrets() error {
	schemes := map[string]string{}
	for _, definition := range r.definitions.All() {
		for _, name := range catalog.SecretsOf(definition) {
			schemes[name] = "ntfy"
		}
	}
	for _, definition := range r.definitions.OfKind(catalog.KindChannel) {
		if channel := r.definitions.Channel(definition.Head().Name); channel.Secret != "" && len(channel.Events) > 0 {
			schemes[channel.Secret] = "https"
		}
	}
	for name, scheme := range schemes {
		if _, err := r.engine.Secrets.Set(r.ctx, r.admin, name, scheme+"://secret.rouse.invalid/"+name); err != nil {
			return err
		}
	}
	return nil
}

// A Scenario is what happens in a simulation.
type Scenario struct {
	// Start is in the zone in which the result gives its times.
	Start time.Time
	// For is its length. What is due at its very end still happens.
	For time.Duration
	// Events are in order of time.
	Events []Event
	// Work says how scripts, tasks and calls turn out. The first match counts. Without
	// one, a script or a call works at once and nobody takes a task.
	Work []Work
	// Phones says what comes of calls and texts. The first match counts. Without one, a call goes
	// to voicemail and a text arrives.
	Phones []Phone
	// Shifts has people told of their shifts, on the timeline. Every schedule is then followed.
	Shifts bool
	// Inspect are the times after the start at which the Result notes the alerts, in order.
	Inspect []time.Duration
	// Fallback is the fallback address, if it is not the usual one.
	Fallback string
}

// Run simulates a scenario on an engine that has only the definitions.
func (s *Simulator) Run(ctx context.Context, scenario Scenario) (*Result, error) {
	r := s.newRun(ctx, s.applied.Clone(), scenario)
	defer r.stopWorkers()
	if err := r.begin(); err != nil {
		return nil, err
	}
	if err := r.play(); err != nil {
		return nil, err
	}
	return r.result()
}

// begin starts what recurs, which was left waiting at the end of time.
func (r *run) begin() error {
	r.engine.Scheduler.Tick()
	if r.Shifts {
		if err := r.engine.Shifts.StartAfresh(r.ctx); err != nil {
			return err
		}
	}
	var windows []catalog.Change
	for _, window := range r.definitions.MaintenanceWindows() {
		windows = append(windows, catalog.Change{Action: catalog.Create, Ref: window.Ref(), After: window})
	}
	return r.engine.Records.Update(r.ctx, func(t *records.Tx) error { return silences.FollowWindows(t, r.definitions, windows) })
}

// A run is one simulation under way.
type run struct {
	Scenario
	ctx              context.Context
	definitions      *catalog.Catalog
	store            *watchedStore
	engine           *engine.Engine
	admin            access.Caller
	now              time.Time
	steps, stepLimit int
	// replayer is nil unless the events are those of a replay.
	replayer *replayer

	clients  map[access.Subject]*client
	failures []*failure
	jobs     []*job
	// newestProcess is the id of the last process that has become a job.
	newestProcess string
	// repairs says how the reaction of a raised alert turns out, by the alert's id.
	repairs map[string]Work

	queuedWork []store.Key
	workers    []*worker
	requests   []Request

	// reports are what Twilio has yet to say about calls and texts, in order of time.
	reports   []step
	snapshots map[Offset][]Snapshot

	pages []page
	// subject is that of the message that was sent last, or empty if that was a call or a text.
	subject string
	// posts counts the messages in Slack.
	posts  int
	stages map[stageEntry]string
	// stopSending ends the sends of one step.
	stopSending context.CancelCauseFunc
	// causes, effects and shiftNotices are entries that no alert's timeline has.
	causes, effects, shiftNotices []Entry
	warnings                      []string
}

func (s *Simulator) newRun(ctx context.Context, kept *memory.Store, scenario Scenario) *run {
	scenario.Start = scenario.Start.Truncate(time.Millisecond)
	r := &run{
		Scenario: scenario, ctx: records.InOrder(ctx), definitions: s.Catalog, store: &watchedStore{Store: kept}, now: scenario.Start,
		clients: map[access.Subject]*client{}, stages: map[stageEntry]string{}, snapshots: map[Offset][]Snapshot{},
		repairs: map[string]Work{}, requests: []Request{}, stepLimit: maxSteps,
	}
	clock := func() time.Time { return r.now }
	r.admin, _ = access.BuiltIn(access.Administrator)
	r.engine = engine.New(engine.Config{
		Store: r.store, Mailer: fakeSender{r}, Poster: fakeSender{r}, Phone: fakePhone{r}, Slack: fakeSlack{r}, Alarm: noAlarm{}, Now: clock,
		Performer: fakePerformer{r}, Workers: workQueue{r},
		PublicURL: "https://rouse.invalid", Fallback: cmp.Or(scenario.Fallback, Fallback), LongRunning: true, Log: slog.New(slog.DiscardHandler),
		// The engine must not mistake a jump of the virtual clock for downtime.
		Pulse: 20 * 365 * 24 * time.Hour,
	})
	return r
}

// noAlarm is enough, because a run asks the store what is due.
type noAlarm struct{}

func (noAlarm) Set(context.Context, records.Wakeup) error { return nil }

// maxSteps allows a month of a five-minute loop, or a week of a one-minute one.
const maxSteps = 30_000

// A step is something that is due.
type step struct {
	at time.Time
	do func() error
}

// play jumps from each step to the next, until none is left before the end.
func (r *run) play() error {
	for {
		sendAt, err := r.sendAll()
		if err != nil {
			return err
		}
		next, err := r.next(sendAt)
		if err != nil || next.do == nil {
			return err
		}
		if next.at.After(r.now) {
			r.now = next.at
		}
		r.steps++
		if err := r.checkLimit(); err != nil {
			return err
		}
		if err := next.do(); err != nil {
			return fmt.Errorf("after %s: %w", catalog.Duration(r.now.Sub(r.Start)), err)
		}
		if err := r.followProcesses(); err != nil {
			return err
		}
	}
}

// checkLimit does not count the steps that set up a large catalog.
func (r *run) checkLimit() error {
	if r.steps <= r.stepLimit || !r.now.Before(endOfTime) {
		return nil
	}
	return fmt.Errorf("too much happens: the simulation reached its limit of %d steps after %s of %s; simulate a shorter time",
		r.stepLimit, catalog.Duration(r.now.Sub(r.Start)), catalog.Duration(r.For))
}

// next returns the earliest step. At one instant, mail goes out before anything
// can withdraw it, and what was due happens before the scenario's next event.
func (r *run) next(sendAt time.Time) (step, error) {
	first := step{at: r.Start.Add(r.For + time.Nanosecond)}
	consider := func(at time.Time, do func() error) {
		if !at.IsZero() && at.Before(first.at) {
			first = step{at, do}
		}
	}
	consider(sendAt, func() error { return nil }) // Each step is followed by its sends.
	for _, queue := range []store.Queue{store.Sends, store.Wakes} {
		due, err := r.store.Due(r.ctx, queue, first.at, store.Due{}, 1)
		if err != nil {
			return step{}, err
		}
		for _, d := range due {
			consider(d.At, func() error { return r.wake(d.Key) })
		}
	}
	for _, j := range r.jobs {
		consider(j.dueAt(), func() error { return r.finish(j) })
	}
	for _, w := range r.workers {
		consider(w.resumeAt, func() error { return r.resumeWorker(w) })
	}
	if f := r.nextReport(); f != nil {
		consider(f.nextAt, func() error { return r.report(f) })
	}
	if len(r.reports) > 0 {
		consider(r.reports[0].at, r.nextPhoneReport)
	}
	if len(r.Events) > 0 {
		consider(r.Start.Add(r.Events[0].After), r.nextEvent)
	}
	if len(r.Inspect) > 0 {
		consider(r.Start.Add(r.Inspect[0]), r.inspect)
	}
	return first, nil
}

func (r *run) wake(key store.Key) error {
	r.rescheduleFailures()
	return r.engine.Scheduler.Wake(r.ctx, key)
}

// at does something with the clock at another time.
func (r *run) at(t time.Time, do func() error) error {
	defer func(now time.Time) { r.now = now }(r.now)
	r.now = t
	return do()
}
