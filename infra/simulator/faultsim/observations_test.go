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
	// acknowledging and resolving hold the alerts for which someone has asked for that.
	acknowledging, resolving map[string]bool
	// failures holds the failure that each process is for, and runs the scripts that were started.
	failures map[string]string
	runs     map[string]bool
	// pressed holds the links of the digests that someone has acknowledged.
	pressed        map[string]bool
	pages, digests int
	// calls and touches are those of the senders. A touch has the turns at which it was made.
	calls   []call
	touches map[touch][]int
}

type entry struct {
	*alert.Alert
	number int
	// accepted says that a sender was told that it is stored.
	accepted bool
	// neededAt is when it last came to need someone, and pagedAt when a page last arrived.
	neededAt, pagedAt time.Time
	// neededSeverity is its severity when it last joined a group or rose.
	neededSeverity catalog.Severity
	// changed is the turn at which it came to its state.
	changed int
	// pressed is the turn at which a digest of it was acknowledged, or zero.
	pressed int
	// slots holds the places that it has had in the outbox, and reached whom it has paged, by address.
	slots   map[string][]*slot
	reached map[string]bool
	// answer is its acknowledgement, until something may end that.
	answer *answer
}

type answer struct {
	turn int
	at   time.Time
	peak catalog.Severity
}

func newObservations() observations {
	return observations{
		alerts: map[string]*entry{}, acknowledging: map[string]bool{}, resolving: map[string]bool{},
		failures: map[string]string{}, runs: map[string]bool{}, pressed: map[string]bool{},
		touches: map[touch][]int{},
	}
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
		if a := decodeAlert(w.Item); a != nil {
			sim.observeAlert(by, a)
			sim.observeSlots(sim.alerts[a.ID], c)
		}
		if w.Item.Key.Sort == "process" && w.Expected == store.Absent {
			sim.failures[w.Item.Rank] = by.failure
		}
	}
	return c
}

func (sim *simulation) observeAlert(by *task, a *alert.Alert) {
	e := sim.alerts[a.ID]
	if e == nil {
		e = &entry{Alert: &alert.Alert{}, number: len(sim.order) + 1, slots: map[string][]*slot{}, reached: map[string]bool{}}
		sim.alerts[a.ID], sim.order = e, append(sim.order, a.ID)
	}
	was := e.Alert
	e.Alert = a
	if a.State != was.State || a.Peak != was.Peak || a.Group != was.Group {
		sim.logf("%s", sim.describe(a))
	}
	if a.State == alert.Open && (was.State != alert.Open || a.Peak != was.Peak) {
		e.neededAt = sim.now
	}
	if a.Group.ID != was.Group.ID || a.Peak != was.Peak {
		e.neededSeverity = a.Severity
	}
	if a.State != was.State {
		e.changed = sim.turn
	}
	sim.observeAnswer(by, e, was)
}

func (sim *simulation) observeAnswer(by *task, e *entry, was *alert.Alert) {
	switch {
	case e.State == alert.Acknowledged && was.State != alert.Acknowledged:
		sim.answered(e)
	case e.answer == nil, e.State == alert.Acknowledged, e.State == alert.Resolved:
	case e.Peak.Above(e.answer.peak), strings.HasPrefix(e.Source, "Nagging") && sim.now.Sub(e.answer.at) >= ackTimeout:
		e.answer = nil
	case e.State == was.State && e.Group == was.Group:
		// Its group's acknowledgement has not been propagated to it yet.
	case was.State != alert.Acknowledged && by.began <= e.answer.turn:
		// It was on its way out of its group when that was acknowledged.
		e.answer = nil
	default:
		sim.violate(noneAfterAcknowledgement, "%s was acknowledged, and is %s again for no reason", sim.name(e.ID), e.State)
		e.answer = nil
	}
}

// answered counts a group's members as acknowledged at once, however late that is propagated.
func (sim *simulation) answered(e *entry) {
	if e.Group.In && e.answer != nil {
		return
	}
	e.answer = &answer{turn: sim.turn, at: e.AcknowledgedAt, peak: e.Peak}
	for _, member := range sim.alerts {
		if member.Group.In && member.Group.ID == e.ID {
			member.answer = &answer{turn: sim.turn, at: e.AcknowledgedAt, peak: member.Peak}
		}
	}
}

func (sim *simulation) describe(a *alert.Alert) string {
	what := a.Key
	if a.Group.Leads {
		what = "group"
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
		if m.event != notify.EventUpdate {
			e.pagedAt, e.reached[m.address] = sim.now, true
			sim.pages++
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
