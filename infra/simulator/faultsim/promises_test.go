package faultsim

import (
	"slices"
	"strings"
	"time"

	"rouse/shared/alert"
	"rouse/shared/store"
)

// The promises.
const (
	noneLost                 = "an accepted alert is paged or answered"
	noneAfterAcknowledgement = "nothing is sent after an acknowledgement"
	noneTwice                = "no reaction is started twice for one failure"
	nothingStaysDue          = "nothing stays due for ever"
)

// These go with testdata/site.yaml.
const (
	ackTimeout = 4 * time.Minute
	loopsEvery = 8 * time.Minute
)

func (n *night) checkAlerts() {
	for _, id := range n.order {
		if e := n.alerts[id]; e.accepted {
			if fault := n.neglect(e); fault != "" {
				n.breach(noneLost, "%s, but %s", n.describe(e.Alert), fault)
			}
		}
	}
}

// neglect says what is wrong with an accepted alert long after the faults, if anything.
func (n *night) neglect(e *entry) string {
	a := n.stored(e.ID)
	switch {
	case a == nil:
		return "it is not in the store"
	case a.State == alert.Resolved:
		if !n.resolving[a.ID] && !n.resolving[a.Group.ID] && !a.Recovered {
			return "nobody resolved it"
		}
		return ""
	}
	pager := e
	if a.Group.In {
		pager = n.alerts[a.Group.ID]
	}
	switch {
	case pager.State != a.State:
		return "its group is " + string(pager.State)
	case a.State == alert.Acknowledged && strings.HasPrefix(a.Source, "Nagging"):
		return "its ackTimeout has passed"
	case a.State == alert.Acknowledged && !n.someoneAcknowledged(pager):
		return "nobody acknowledged it"
	case a.State == alert.Acknowledged:
	case a.State != alert.Open:
		return "every silence and reaction is over"
	case e.calledAs.Above(pager.Peak):
		return "its group pages as " + string(pager.Peak)
	case pager.pagedAt.Before(pager.calledAt):
		return "nobody was paged"
	case a.Source != "Once" && n.now.Sub(pager.pagedAt) > loopsEvery+time.Minute:
		return "its loop has stopped"
	}
	return ""
}

func (n *night) someoneAcknowledged(pager *entry) bool {
	return n.acknowledging[pager.ID] || pager.Group.Leads && slices.ContainsFunc(n.order, func(id string) bool {
		return n.acknowledging[id] && n.alerts[id].Source == pager.Source
	})
}

func (n *night) dueBy(until time.Time) []store.Due {
	wakes, _ := n.records.Due(n.ctx, store.Wakes, until, store.Due{}, 1000)
	sends, _ := n.records.Due(n.ctx, store.Sends, until, store.Due{}, 1000)
	return append(wakes, sends...)
}

func (n *night) checkNothingIsOverdue() {
	for _, due := range n.dueBy(n.now.Add(-2 * time.Minute)) {
		n.breach(nothingStaysDue, "%s has been due since %s", due.Key, due.At.Format(time.TimeOnly))
	}
}

// checkNothingIsLeft allows only the leases of the agents.
func (n *night) checkNothingIsLeft() {
	for _, due := range n.dueBy(n.now.AddDate(1, 0, 0)) {
		if due.Key.Sort != "session" {
			n.breach(nothingStaysDue, "all is resolved, yet %s is due at %s", due.Key, due.At.Format(time.TimeOnly))
		}
	}
	for _, id := range n.order {
		if a := n.alerts[id]; a.State != alert.Resolved {
			n.breach(nothingStaysDue, "all is mended, yet %s", n.describe(a.Alert))
		}
	}
}
