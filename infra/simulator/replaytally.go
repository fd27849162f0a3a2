package simulator

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/delivery"
	"rouse/shared/replay"
)

// A tally counts pages as they are sent, by the rules of alert.CountPage.
type tally struct {
	owners map[string]string
	paged  map[replay.Recipient][]time.Time
	about  map[replay.Recipient]int
	// counted has the stage entries for which each recipient has been paged.
	counted map[pagedFor][]int
	// reached has the alerts and the groups that have paged someone.
	reached    map[string]bool
	lastDigest string

	guessed, unhealed, unassigned int
}

type pagedFor struct {
	replay.Recipient
	alert string
}

func newTally(definitions *catalog.Catalog) tally {
	return tally{
		owners: replay.OwnersOfAddresses(definitions), paged: map[replay.Recipient][]time.Time{}, about: map[replay.Recipient]int{},
		counted: map[pagedFor][]int{}, reached: map[string]bool{},
	}
}

func (p *replayer) count(sent delivery.Carried) {
	if sent.To.Delivery.Purpose != alert.Page || p.ignored[sent.Alert] {
		return
	}
	address := sent.To.Address
	if _, isChannel := sent.To.Channel(); !isChannel {
		address = strings.ToLower(address)
	}
	to := replay.Recipient{User: cmp.Or(sent.To.User, p.owners[address])}
	if to.User == "" {
		to.Address = address
	}
	// A digest's parts come one after the other, and only the first counts.
	first := sent.Digest == "" || sent.Digest != p.lastDigest
	p.reached[sent.Alert], p.lastDigest = true, sent.Digest
	entries := p.counted[pagedFor{to, sent.Alert}]
	if slices.Contains(entries, sent.To.StageEntry) {
		return
	}
	// A loop has no end, and only its latest entries can come again.
	const remembered = 20
	p.counted[pagedFor{to, sent.Alert}] = append(entries[max(0, len(entries)-remembered):], sent.To.StageEntry)
	if entries == nil {
		p.about[to]++
	}
	if first {
		p.paged[to] = append(p.paged[to], p.now)
	}
}

// noteEnd takes the state of an alert just before it is resolved, or at the end of the period.
func (p *replayer) noteEnd(a *playedAlert, here *alert.Alert, resolved bool) {
	p.link(a, here)
	reacted := here.Repair.Process != "" && !here.Repair.Observed
	same := reacted && a.Reaction != nil && a.Reaction.Name == here.Repair.Reaction
	if reacted && !same {
		p.guessed++
	}
	if !same && a.Reaction != nil && a.Reaction.Healed {
		p.unhealed++
	}
	ended := "the period ended"
	if resolved {
		ended = "it was resolved"
	}
	switch {
	case here.State == alert.Unrouted || a.unrouted != "" && here.PagedAt.IsZero():
		a.whyUnreached = a.unrouted
	case holderOf(here) != "":
		a.whyUnreached = holderOf(here) + " held it back until " + ended
	case here.State == alert.Acknowledged:
		a.whyUnreached = cmp.Or(a.holder, "its chain") + " held it back until it was acknowledged"
	case here.State == alert.Open && !resolved && p.isAboutToPage(here):
		p.reached[here.ID] = true // Its page only waits for a digest.
	case here.State == alert.Open && here.HasPending():
		a.whyUnreached = "it was resolved while its page waited for a digest"
	case here.Expired:
		a.whyUnreached = "it expired before anyone was paged"
	default:
		a.whyUnreached = ended + " before anyone was paged"
	}
}

func (p *replayer) isAboutToPage(a *alert.Alert) bool {
	if !a.Group.In {
		return a.HasPending()
	}
	group, _ := p.loadAlert(a.Group.ID) // One that cannot be read sends nothing.
	return group != nil && group.HasPending()
}

// holderOf names what keeps an alert from paging for now, if anything does.
func holderOf(a *alert.Alert) string {
	window, inWindow := alert.WindowOf(a.Silencing.Silence)
	switch {
	case a.State == alert.Acknowledged:
	case a.Silencing.Hold.Cause != "":
		return "InhibitRule " + a.Silencing.Hold.Rule
	case inWindow:
		return "MaintenanceWindow " + window
	case a.State == alert.Silenced:
		return "a silence"
	case a.State == alert.Repairing:
		return "reaction " + a.Repair.Reaction
	case a.Chain.AwaitsHours:
		return "the hours of stage " + a.Chain.Stage
	}
	return ""
}

func (p *replayer) outcome() (replay.Outcome, error) {
	unreached := map[string]string{}
	for _, past := range p.script.Alerts {
		a := p.stored[past.ID]
		if a.whyUnreached == "" {
			here, err := p.loadAlert(a.id)
			if err != nil {
				return replay.Outcome{}, err
			}
			if here != nil {
				p.noteEnd(a, here, here.State == alert.Resolved)
			}
		}
		if !a.Derived && !p.reached[a.id] && !slices.ContainsFunc(a.groups, func(id string) bool { return p.reached[id] }) {
			unreached[a.ID] = cmp.Or(a.whyUnreached, "nobody was paged")
		}
	}
	return replay.Outcome{Pages: p.paged, Alerts: p.about, Unreached: unreached, Guessed: p.guessed, Unhealed: p.unhealed, Unassigned: p.unassigned}, nil
}
