package faultsim

import (
	"fmt"
	"strings"
	"time"

	"rouse/shared/engine/processes"

	"github.com/fxamacker/cbor/v2"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/notify"
	"rouse/shared/store"
)

// A ledger is what the engine has said, and what the world has seen it do.
type ledger struct {
	// alerts are as the engine last wrote them, and order has the oldest first.
	alerts map[string]*entry
	order  []string
	// acknowledging and resolving hold the alerts for which someone has asked for that.
	acknowledging, resolving map[string]bool
	// failures holds the failure that each process is for, and runs the scripts that were started.
	failures map[string]string
	runs     map[string]bool
	pages    int
}

type entry struct {
	*alert.Alert
	number int
	// accepted says that a sender was told that it is stored.
	accepted bool
	// calledAt is when it last came to need someone, and pagedAt when a page last arrived.
	calledAt, pagedAt time.Time
	// calledAs is its severity when it last joined a group or rose.
	calledAs catalog.Severity
	// changed is the turn at which it came to its state.
	changed int
	// answer is its acknowledgement, until something may end that.
	answer *answer
}

type answer struct {
	turn int
	at   time.Time
	peak catalog.Severity
}

func newLedger() ledger {
	return ledger{
		alerts: map[string]*entry{}, acknowledging: map[string]bool{}, resolving: map[string]bool{},
		failures: map[string]string{}, runs: map[string]bool{},
	}
}

// name stands for an id, which differs between two runs of a seed.
func (n *night) name(id string) string { return fmt.Sprint("#", n.alerts[id].number) }

func decodeAlert(item store.Item) *alert.Alert {
	var a *alert.Alert
	if item.Key.Sort != "alert" || cbor.Unmarshal(item.Value, &a) != nil {
		return nil
	}
	return a
}

// stored returns an alert as the store has it, or nil.
func (n *night) stored(id string) *alert.Alert {
	item, _ := n.records.Get(n.ctx, store.Key{Partition: "alert/" + id, Sort: "alert"})
	return decodeAlert(item)
}

// witness notes a commit that the store says it has made.
func (n *night) witness(by *task, writes []store.Write) {
	by.committed = true
	for _, w := range writes {
		if a := decodeAlert(w.Item); a != nil {
			n.witnessAlert(by, a)
		}
		if w.Item.Key.Sort == "process" && w.Expected == store.Absent {
			n.failures[w.Item.Rank] = by.failure
		}
	}
}

func (n *night) witnessAlert(by *task, a *alert.Alert) {
	e := n.alerts[a.ID]
	if e == nil {
		e = &entry{Alert: &alert.Alert{}, number: len(n.order) + 1}
		n.alerts[a.ID], n.order = e, append(n.order, a.ID)
	}
	was := e.Alert
	e.Alert = a
	if a.State != was.State || a.Peak != was.Peak || a.Group != was.Group {
		n.tell("%s", n.describe(a))
	}
	if a.State == alert.Open && (was.State != alert.Open || a.Peak != was.Peak) {
		e.calledAt = n.now
	}
	if a.Group.ID != was.Group.ID || a.Peak != was.Peak {
		e.calledAs = a.Severity
	}
	if a.State != was.State {
		e.changed = n.turn
	}
	n.witnessAnswer(by, e, was)
}

func (n *night) witnessAnswer(by *task, e *entry, was *alert.Alert) {
	switch {
	case e.State == alert.Acknowledged && was.State != alert.Acknowledged:
		n.answered(e)
	case e.answer == nil, e.State == alert.Acknowledged, e.State == alert.Resolved:
	case e.Peak.Above(e.answer.peak), strings.HasPrefix(e.Source, "Nagging") && n.now.Sub(e.answer.at) >= ackTimeout:
		e.answer = nil
	case e.State == was.State && e.Group == was.Group:
		// It has yet to hear of its group's acknowledgement.
	case was.State != alert.Acknowledged && by.began <= e.answer.turn:
		// It was on its way out of its group when that was acknowledged.
		e.answer = nil
	default:
		n.breach(noneAfterAcknowledgement, "%s was acknowledged, and is %s again for no reason", n.name(e.ID), e.State)
		e.answer = nil
	}
}

// answered covers a group's members at once, however late they hear of it.
func (n *night) answered(e *entry) {
	if e.Group.In && e.answer != nil {
		return
	}
	e.answer = &answer{turn: n.turn, at: e.AcknowledgedAt, peak: e.Peak}
	for _, member := range n.alerts {
		if member.Group.In && member.Group.ID == e.ID {
			member.answer = &answer{turn: n.turn, at: e.AcknowledgedAt, peak: member.Peak}
		}
	}
}

func (n *night) describe(a *alert.Alert) string {
	what := a.Key
	if a.Group.Leads {
		what = "group"
	}
	if a.Group.In && n.alerts[a.Group.ID] != nil {
		what += " in " + n.name(a.Group.ID)
	}
	return fmt.Sprintf("%s (%s %s, %s) is %s", n.name(a.ID), a.Source, what, a.Peak, a.State)
}

// accept is a sender being told that its report is stored, in the alert a.
func (n *night) accept(by *task, a *alert.Alert) {
	n.alerts[a.ID].accepted = true
	if group := n.alerts[a.Group.ID]; a.Group.In && group.State == alert.Resolved && !group.Group.Emptied && group.changed < by.began {
		n.breach(noneLost, "a report was taken for a repeat of %s, whose group had been resolved before", n.name(a.ID))
	}
}

// receive is a mail arriving. One that was on its way at the acknowledgement cannot be called back.
func (n *night) receive(by *task, mail notify.Mail) {
	n.tell("%s gets %s about %s", mail.To, strings.Fields(mail.Subject)[0], n.name(mail.Alert))
	if strings.HasPrefix(mail.Subject, "[RESOLVED]") {
		return
	}
	e := n.alerts[mail.Alert]
	e.pagedAt = n.now
	n.pages++
	if e.answer != nil && by.began > e.answer.turn {
		n.breach(noneAfterAcknowledgement, "%s is paged for %s, which was acknowledged", mail.To, n.name(e.ID))
	}
}

func (n *night) started(work processes.Work) {
	run := work.Activity.Name + " for " + n.failures[work.Process.ID]
	n.tell("an agent starts %s", run)
	if n.runs[run] {
		n.breach(noneTwice, "%s is started again", run)
	}
	n.runs[run] = true
}
