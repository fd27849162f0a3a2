package faultsim

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fxamacker/cbor/v2"

	"rouse/shared/alert"
	"rouse/shared/alertevent"
	"rouse/shared/catalog"
	"rouse/shared/engine/processes"
	"rouse/shared/engine/records"
	"rouse/shared/notify"
	"rouse/shared/store"
)

// observations are what the engine has stored and answered, and what it was seen to do.
type observations struct {
	// alerts are as the engine last wrote them, and order has the oldest first.
	alerts map[string]*entry
	order  []string
	// alertsChanged is the last turn at which one changed its state or its group.
	alertsChanged int
	// acknowledging and resolving hold the alerts for which someone has asked for that.
	acknowledging, resolving map[string]bool
	// failures holds the failure that each process is for, and runs the scripts that were started.
	failures map[string]string
	runs     map[string]bool
	// callRuns holds the senders' reactions by process, and performed the calls that were made.
	callRuns   map[string]*callRun
	performed  map[string]bool
	callCounts callCounts
	// pressed holds the links of the digests that someone has acknowledged.
	pressed map[string]bool
	// inPressed holds the alerts and groups that those digests listed.
	inPressed      map[string]bool
	pages, digests int
	// refusals are those of requests whose sender was known.
	refusals []refusal
	// calls and touches are those of the senders.
	calls   []call
	touches map[touch][]call
	// unstored are the slots of commits that failed, by address. Their senders could not know that.
	unstored map[string][]*slot
}

type entry struct {
	// escalated says that someone took it from an acknowledgement to its next stage, past any page that was withdrawn.
	escalated bool
	*alert.Alert
	number int
	// accepted says that a sender was told that it is stored.
	accepted bool
	// neededAt is when it last came to need someone, and pagedAt when a page last arrived.
	neededAt, pagedAt time.Time
	// needed is the turn at which the request began that made it so, and renewed the one at which it was stored.
	needed, renewed int
	// neededSeverity is its severity when it last joined a group or rose.
	neededSeverity catalog.Severity
	// raised is the turn at which the request began that raised it, and reported the last that reported it.
	raised, reported int
	// changed is the turn at which it came to its state, and answered the last at which it was acknowledged.
	changed, answered int
	// over says that it was resolved by what had raised it, and for a reason.
	// superseded says that the reason was a newer start.
	over, superseded bool
	// worst is the highest severity that it has had.
	worst catalog.Severity
	// joined is the turn at which it last joined a group that it was not in before.
	joined int
	// pressed is the turn at which a digest of it was acknowledged, or zero.
	pressed int
	// slots holds the places that it has had in the outbox, and reached whom it has paged, by address.
	slots   map[string][]*slot
	reached map[string]bool
	// failing says that its last report was of a failure, and not of a warning or a late ping.
	// firstFailed is the turn at which the first such report began, or zero.
	failing     bool
	firstFailed int
	// outcomes holds the ids of the deliveries that tell an outcome, and told is the turn at which one last arrived.
	outcomes map[int]bool
	told     int
	// groups are those that it has been in. A digest of one can still acknowledge it after it has left.
	groups []string
	// answer is its acknowledgement, until something may end that.
	answer *answer
}

func newObservations() observations {
	return observations{
		alerts: map[string]*entry{}, acknowledging: map[string]bool{}, resolving: map[string]bool{},
		failures: map[string]string{}, runs: map[string]bool{}, pressed: map[string]bool{}, inPressed: map[string]bool{},
		touches: map[touch][]call{}, unstored: map[string][]*slot{}, callRuns: map[string]*callRun{}, performed: map[string]bool{},
	}
}

// find returns the alerts that fit, oldest first. It leaves out groups.
func (sim *simulation) find(fits func(*entry) bool) (found []*entry) {
	for _, id := range sim.order {
		if e := sim.alerts[id]; !e.Group.Leads && fits(e) {
			found = append(found, e)
		}
	}
	return found
}

// name stands for an id, which differs between two runs of a seed.
func (sim *simulation) name(id string) string { return fmt.Sprint("#", sim.alerts[id].number) }

func decodeAlert(item store.Item) *alert.Alert {
	var a *alert.Alert
	if item.Key.Sort != "alert" || cbor.Unmarshal(item.Value, &a) != nil {
		return nil
	}
	return a
}

// db reads the store with no faults.
func (sim *simulation) db() *records.DB { return records.New(records.Config{Store: sim.records}) }

// stored returns an alert as the store has it, or nil.
func (sim *simulation) stored(id string) *alert.Alert {
	item, _ := sim.records.Get(sim.ctx, store.Key{Partition: "alert/" + id, Sort: "alert"})
	return decodeAlert(item)
}

// observeCommit notes a commit that the store says it has made.
func (sim *simulation) observeCommit(by *task, writes []store.Write) *commit {
	by.committed = true
	c := &commit{stored: sim.moment(), answered: never}
	for _, w := range writes {
		if w.Item.Key == records.RevisionKey(len(sim.revisions)) {
			sim.observeRevision(by)
		}
		if a := decodeAlert(w.Item); a != nil {
			sim.observeAlert(by, a)
			sim.observeSlots(sim.alerts[a.ID], c)
		}
	}
	for _, w := range writes {
		if w.Item.Key.Sort == "process" && w.Expected == store.Absent {
			sim.failures[strings.TrimPrefix(w.Item.Key.Partition, "process/")] = by.failure
			sim.observeReaction(w.Item)
		}
	}
	return c
}

func (sim *simulation) observeAlert(by *task, a *alert.Alert) {
	e := sim.alerts[a.ID]
	if e == nil {
		e = &entry{Alert: &alert.Alert{}, number: len(sim.order) + 1, raised: by.began, slots: map[string][]*slot{}, reached: map[string]bool{}, outcomes: map[int]bool{}}
		sim.alerts[a.ID], sim.order = e, append(sim.order, a.ID)
		// Nobody is told of the alert of a missed ping, a lost agent or an aborted process.
		e.accepted = !a.Group.Leads && (heartbeatOf(a) != "" || a.Type == catalog.SourceServer || a.Type == catalog.SourceProcess)
	}
	was := e.Alert
	e.Alert = a
	if was.ID == "" || a.Severity.Above(e.worst) {
		e.worst = a.Severity
	}
	if was.ID == "" && causeOf(a) != (cause{}) {
		sim.observeReport(e)
	}
	if a.State != was.State || a.Peak != was.Peak || a.Group != was.Group {
		sim.logf("%s", sim.describe(a))
		sim.alertsChanged = sim.turn
	}
	if a.State == alert.Open && (was.State != alert.Open || a.Peak != was.Peak) {
		e.neededAt, e.needed, e.renewed = sim.now, by.began, sim.turn
	}
	if a.Group.In && a.Group.ID != was.Group.ID {
		e.groups, e.joined = append(e.groups, a.Group.ID), sim.turn
	}
	if a.Group.ID != was.Group.ID || a.Peak != was.Peak {
		e.neededSeverity = a.Severity
	}
	if a.State != was.State {
		e.changed = sim.turn
	}
	if a.State != was.State || !a.LastSeenAt.Equal(was.LastSeenAt) {
		e.reported = by.began
	}
	if a.State == alert.Resolved && was.State != alert.Resolved {
		e.over, e.superseded = sim.isOver(by, e), by.startsAnew(a)
	}
	if by.asks(alertevent.Acknowledge, a) {
		sim.acknowledging[a.ID] = true
	}
	if by.finding != "" && !a.Group.Leads && a.Type != catalog.SourceSystem {
		e.observeFinding(by)
	}
	for _, r := range a.Recipients {
		e.outcomes[r.Delivery.ID] = r.Delivery.Purpose == alert.OutcomeNotice
	}
	sim.observeAnswer(by, e, was)
}

// isOver reports whether a task has a reason to resolve an alert, other than a person's wish.
func (sim *simulation) isOver(by *task, e *entry) bool {
	name := heartbeatOf(e.Alert)
	switch {
	case name != "":
		return by.goodPing == name || sim.wasDeleted(name, e.raised)
	case e.Server == "db2" && sim.wasDeleted("db2", e.raised):
		return true
	}
	return e.Recovered && sim.senders[e.Source] == nil || e.Type == catalog.SourceServer || by.asks(alertevent.Resolve, e.Alert) || by.startsAnew(e.Alert)
}

func (sim *simulation) describe(a *alert.Alert) string {
	what := a.Key
	switch {
	case a.Group.Leads:
		what = "group"
	case a.Type == catalog.SourceProcess:
		what = "process"
	}
	if a.Group.In && sim.alerts[a.Group.ID] != nil {
		what += " in " + sim.name(a.Group.ID)
	}
	return fmt.Sprintf("%s (%s %s, %s) is %s", sim.name(a.ID), a.Source, what, a.Peak, a.State)
}

// accept is a sender being told that its report is stored, in the alert a.
func (sim *simulation) accept(by *task, a *alert.Alert) {
	sim.alerts[a.ID].accepted = true
	if group := sim.alerts[a.Group.ID]; a.Group.In && group.State == alert.Resolved && !group.Group.Emptied && group.changed < by.began {
		sim.violate(noneLost, "a report was taken for a repeat of %s, whose group had been resolved before", sim.name(a.ID))
	}
}

// acceptBody is a sender being told that all its events, which have new keys, are stored.
func (sim *simulation) acceptBody(events []alertevent.Event) {
	for _, event := range events {
		i := slices.IndexFunc(sim.order, func(id string) bool { return sim.alerts[id].Key == event.Key && !sim.alerts[id].Group.Leads })
		if i < 0 {
			sim.violate(noneLost, "%s was accepted in a body, and has no alert", event.Key)
			continue
		}
		sim.alerts[sim.order[i]].accepted = true
	}
}

// receive is a message arriving. One that was on its way at the acknowledgement cannot be called back.
func (sim *simulation) receive(m *send) {
	if m.address == webhook && m.event != notify.EventPage && m.event != notify.EventResolution {
		sim.violate(programsGetEachAlert, "%s is sent", sim.describeSend(m))
	}
	if m.resolves {
		return
	}
	for _, id := range m.alerts {
		e := sim.alerts[id]
		if m.outcomes[id] {
			if e.answered == 0 {
				sim.violate(noneAfterAcknowledgement, "%s is told an outcome of %s, which nobody has answered", m.address, sim.name(id))
			}
			continue
		}
		if m.event != notify.EventUpdate {
			e.pagedAt, e.reached[m.address] = sim.now, true
			sim.pages++
			sim.answerReport(e)
		}
		if e.answer != nil && m.chosen.turn > e.answer.turn {
			sim.violate(noneAfterAcknowledgement, "%s is paged for %s, which was acknowledged", m.address, sim.name(id))
		}
	}
	if m.event == notify.EventDigest {
		sim.digests++
		if sim.faults.active && sim.chance(0.3) {
			sim.after(sim.ctx, sim.upTo(time.Minute), func(ctx context.Context) { sim.answerDigest(ctx, m) })
		}
	}
}

func (sim *simulation) started(work processes.Work) {
	run := work.Activity.Name + " for " + sim.failures[work.Process.ID]
	sim.logf("an agent starts %s", run)
	if sim.runs[run] {
		sim.violate(noneTwice, "%s is started again", run)
	}
	sim.runs[run] = true
}
