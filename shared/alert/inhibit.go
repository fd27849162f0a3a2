package alert

import (
	"iter"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/dispatch"
	"rouse/shared/text"
	"rouse/shared/times"
)

const (
	// longestInhibition is how long a cause holds its effects back after it last paged or was acknowledged.
	longestInhibition = 4 * time.Hour
	// inhibitGrace is the time that effects get to clear by themselves, once their cause has.
	inhibitGrace = time.Minute
	// An effect pages if no cause is found among maxCausesTried, or within maxCauseDepth.
	maxCausesTried = 10
	maxCauseDepth  = 10

	inhibitPrefix = "inhibit:"
)

// Inhibiting is what an alert keeps so that it can be a cause or an effect.
type Inhibiting struct {
	// Paged is the last page that reached someone.
	Paged Told `json:"paged,omitzero"`
	// Exempt says that someone has asked for it to page, so no cause holds it back.
	Exempt bool `json:"exempt,omitzero"`
	// The engine maintains the rest. Listing is what the index has of the alert, and Noted the Told
	// that its effects have been reviewed for. HasCauses is set in a group that a cause has joined.
	Listing   Listing `json:"listing,omitzero"`
	Noted     Told    `json:"noted,omitzero"`
	HasCauses bool    `json:"hasCauses,omitzero"`
}

// Told is when someone last heard of an alert, and the severity that it had then. It is zero
// if nobody has.
type Told struct {
	At       time.Time        `json:"at"`
	Severity catalog.Severity `json:"severity"`
}

// Until is when a cause that was told then holds nothing back any more.
func (t Told) Until() time.Time { return t.At.Add(longestInhibition) }

// Holds reports whether such a cause holds back an effect of the severity.
func (t Told) Holds(severity catalog.Severity, now time.Time) bool {
	return t.Severity != "" && !severity.Above(t.Severity) && now.Before(t.Until())
}

// Told returns the alert's last page or its acknowledgement. One that a sender gives shows
// nothing, unless a page has reached someone too.
func (a *Alert) Told(definitions *catalog.Catalog) Told {
	told := a.Inhibiting.Paged
	if a.State != Acknowledged {
		return told
	}
	name := a.Acknowledger()
	if name == catalog.Administrator || definitions.User(name) != nil || told != (Told{}) {
		return Told{At: a.AcknowledgedAt, Severity: a.Severity}
	}
	return told
}

// notePaged leaves out a page that was on its way when the alert got worse. Nor does a call count,
// since voicemail takes one too: the key that answers it does.
func (a *Alert) notePaged(r *Recipient, by Delivery, now time.Time) {
	if (by.Purpose == Page || by.Purpose == Update) && by.ID > a.Chain.Earlier && r.Service() != dispatch.Call {
		r.Heard = Told{At: now, Severity: a.Severity}
		a.Inhibiting.Paged = r.Heard
	}
}

// doubtPaged goes back to the last page that stands, when one has come back.
func (a *Alert) doubtPaged(missed *Recipient) {
	missed.Heard, a.Inhibiting.Paged = Told{}, Told{}
	for _, r := range a.Recipients {
		if r.Heard.At.After(a.Inhibiting.Paged.At) {
			a.Inhibiting.Paged = r.Heard
		}
	}
}

// Causes is how the rules look for the cause of an alert.
type Causes interface {
	// In returns the first of the causes that are listed in a scope: the worst, and of those the newest.
	In(scope Scope) []Part
	// Alert returns nil if there is none with the id.
	Alert(id string) *Alert
	// Pin makes the change depend on an alert that was read staying as it is.
	Pin(id string)
}

// A Hold is what an effect keeps of the cause that has it SILENCED.
type Hold struct {
	Rule  string `json:"rule"`
	Cause string `json:"cause"`
	// Ending says that the cause holds it no more, and that the grace is running.
	Ending bool `json:"ending,omitzero"`
	// Severity is the effect's own. If it gets worse, it has no grace.
	Severity catalog.Severity `json:"severity"`
}

// An inhibition is a Hold that has just been found.
type inhibition struct {
	Hold
	until time.Time
	// hidden says that those who may view the effect may not be allowed to view the cause.
	hidden bool
	// pins are the alerts that could close a cycle, were they held at the same moment.
	pins []string
}

// InhibitRuleOf returns the name of the InhibitRule that a silence's id stands for, if any.
func InhibitRuleOf(id string) (string, bool) { return strings.CutPrefix(id, inhibitPrefix) }

// HeldBy returns the hold that keeps the alert SILENCED, or the zero one.
func (a *Alert) HeldBy() Hold {
	if a.State != Silenced || a.Silencing.Over {
		return Hold{}
	}
	return a.Silencing.Hold
}

// findInhibition returns the zero one if nothing holds the alert back.
func (a *Alert) findInhibition(world World, now time.Time) inhibition {
	if a.Inhibiting.Exempt {
		return inhibition{}
	}
	if world.Causes != nil {
		if found := a.findCause(world, now); found.Cause != "" {
			return found
		}
	}
	return a.grace(world, now)
}

func (a *Alert) findCause(world World, now time.Time) inhibition {
	effect := a.Part(world.Catalog)
	if len(effect.EffectIn) == 0 {
		return inhibition{}
	}
	tried := 0
	for id := range a.candidates(effect, world, now) {
		found := a.heldBy(world.Causes.Alert(id), effect, world, now)
		tried++
		if found.Cause != "" || tried == maxCausesTried {
			return found
		}
	}
	return inhibition{}
}

// candidates starts with the cause that the alert has, so that it keeps it for as long as it can.
func (a *Alert) candidates(effect Part, world World, now time.Time) iter.Seq[string] {
	return func(yield func(string) bool) {
		current := a.HeldBy().Cause
		if current != "" && !yield(current) {
			return
		}
		for _, scope := range effect.EffectIn {
			for _, listed := range world.Causes.In(scope) {
				if listed.Alert == current || listed.Explains(effect) == "" {
					continue
				}
				// One read rules out all the members of a group that has reached nobody.
				if listed.Group != "" && !groupTold(listed.Group, world).Holds(effect.Severity, now) {
					continue
				}
				if !yield(listed.Alert) {
					return
				}
			}
		}
	}
}

func groupTold(id string, world World) Told {
	group := world.Causes.Alert(id)
	if group == nil || group.State == Resolved {
		return Told{}
	}
	return group.Told(world.Catalog)
}

// heldBy goes by the cause's own record, and so does not trust the index.
func (a *Alert) heldBy(cause *Alert, effect Part, world World, now time.Time) inhibition {
	if cause == nil {
		return inhibition{}
	}
	rule, told := cause.Part(world.Catalog).Explains(effect), cause.Told(world.Catalog)
	if rule != "" && cause.Group.In {
		told = groupTold(cause.Group.ID, world)
	}
	// What its group sent before it joined said nothing of it.
	unheard := cause.Group.In && told.At.Before(cause.Group.JoinedAt)
	if rule == "" || unheard || !told.Holds(a.Severity, now) {
		return inhibition{}
	}
	pins, acyclic := a.traceCauses(cause, world)
	if !acyclic {
		return inhibition{}
	}
	return inhibition{
		Hold: Hold{Rule: rule, Cause: cause.ID, Severity: a.Severity},
		// A clock that was set back must not make the hold longer.
		until: times.Earlier(told.Until(), now.Add(longestInhibition)), hidden: cause.Application != a.Application, pins: pins,
	}
}

// traceCauses follows a cause to its own cause and so on, and reports whether that ends without
// coming back to the alert. Only an alert that is both a cause and an effect can be part of a
// cycle, so the effects of a storm pin nothing, and do not queue on their cause's record.
func (a *Alert) traceCauses(cause *Alert, world World) (pins []string, acyclic bool) {
	for range maxCauseDepth {
		if cause == nil {
			return pins, true
		}
		if cause.ID == a.ID {
			return nil, false
		}
		if a.Inhibiting.Listing.AsCause && len(cause.Part(world.Catalog).EffectIn) > 0 {
			pins = append(pins, cause.ID)
		}
		next := cause.HeldBy().Cause
		if next == "" {
			return pins, true
		}
		cause = world.Causes.Alert(next)
	}
	return nil, false
}

// grace prolongs a hold that has ended early. It never passes the time at which the hold would have
// run out, and is not for an effect that is now worse than it was, or than its cause.
func (a *Alert) grace(world World, now time.Time) inhibition {
	hold, until := a.HeldBy(), a.Silencing.Until
	if hold.Cause == "" || !until.After(now) || a.Severity.Above(hold.Severity) {
		return inhibition{}
	}
	if world.Causes != nil {
		if cause := world.Causes.Alert(hold.Cause); cause != nil && a.Severity.Above(cause.Severity) {
			return inhibition{}
		}
	}
	if !hold.Ending {
		hold.Ending, until = true, times.Earlier(until, now.Add(inhibitGrace))
	}
	return inhibition{Hold: hold, until: until}
}

// followsInhibition reports whether the alert is up to date with one. A cause that pages again holds
// for longer, which its effects learn when their time is up, and not by a write each.
func (a *Alert) followsInhibition(found inhibition, now time.Time) bool {
	until := a.Silencing.Until
	return found.Cause != "" && a.HeldBy() == found.Hold && until.After(now) && !until.After(found.until)
}

// applyInhibition makes the alert SILENCED if a cause holds it back, and reports whether one does.
func (a *Alert) applyInhibition(world World, now time.Time) bool {
	found := a.findInhibition(world, now)
	if found.Cause == "" || a.followsInhibition(found, now) {
		return found.Cause != ""
	}
	for _, id := range found.pins {
		world.Causes.Pin(id)
	}
	a.State = Silenced
	a.Silencing = Silencing{Silence: inhibitPrefix + found.Rule, Until: found.until, Hold: found.Hold, ResultTimeout: a.Silencing.ResultTimeout}
	until, rule := found.until.Format(time.RFC3339), catalog.Ref{Kind: catalog.KindInhibitRule, Name: found.Rule}
	switch {
	case found.Ending:
		a.record(now, EntrySilenced, "Its cause holds it back no more, and it has until %s to clear by itself", until)
	case found.hidden:
		a.record(now, EntrySilenced, "No page and no reaction until %s, or until its cause is resolved: an alert of another application holds it back, by %s", until, rule)
	default:
		a.record(now, EntrySilenced, "No page and no reaction until %s, or until its cause is resolved: alert %s holds it back, by %s", until, found.Cause, rule)
	}
	a.stop("held back by its cause", now)
	return true
}

// Held counts the effects of a cause.
type Held struct {
	N int
	// AtLeast says that there were too many to count.
	AtLeast bool
}

// String is empty if there are none.
func (h Held) String() string {
	if h.N == 0 {
		return ""
	}
	if h.AtLeast {
		return "at least " + text.Count(h.N, "alert")
	}
	return text.Count(h.N, "alert")
}
