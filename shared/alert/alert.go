// Package alert holds the rules for alerts: repair, routing, escalation, delivery,
// acknowledgement and resolution. They do no I/O, and time is an argument.
package alert

import (
	"cmp"
	"time"

	"rouse/shared/catalog"
)

// A State is a step in an alert's lifecycle.
type State string

// The states.
const (
	Repairing    State = "REPAIRING"
	Open         State = "OPEN"
	Acknowledged State = "ACKNOWLEDGED"
	Silenced     State = "SILENCED"
	Unrouted     State = "UNROUTED"
	Resolved     State = "RESOLVED"
)

// States lists every state.
func States() []State { return []State{Repairing, Open, Acknowledged, Silenced, Unrouted, Resolved} }

// lastSeenInterval is how often LastSeenAt is stored for repeats that change nothing else.
const lastSeenInterval = 10 * time.Second

// An Alert is one problem, from its first report until it is resolved.
type Alert struct {
	ID string `json:"id"`
	Content
	// Application is copied from its team or its source, and decides whose privileges apply to it.
	Application string `json:"application,omitzero"`
	// Team owns it. While one does, OwnApplication is the application that it would have without.
	Team           string `json:"team,omitzero"`
	OwnApplication string `json:"ownApplication,omitzero"`
	// Assignee is user:NAME, team:NAME or the name of a stage, if it has been assigned.
	Assignee   string     `json:"assignee,omitzero"`
	Assignment Assignment `json:"assignment,omitzero"`
	// Message is the source's message, rendered for this alert. It is empty if the source
	// has none.
	Message string `json:"message,omitzero"`
	State   State  `json:"state"`
	// Reason says why the alert is UNROUTED.
	Reason string `json:"reason,omitzero"`
	// Peak is its highest severity since it was routed or acknowledged. Only passing that
	// counts as a rise, so a severity that swings cannot hold the alert at its first stage.
	Peak catalog.Severity `json:"peak"`
	// OnlyWarned says that every report since it was raised or acknowledged was Preliminary.
	OnlyWarned bool `json:"onlyWarned,omitzero"`

	RaisedAt       time.Time `json:"raisedAt"`
	LastSeenAt     time.Time `json:"lastSeenAt"`
	AcknowledgedAt time.Time `json:"acknowledgedAt,omitzero"`
	AcknowledgedBy string    `json:"acknowledgedBy,omitzero"`
	// FirstAcknowledgedAt is the first since it paged, which outlasts a snooze.
	FirstAcknowledgedAt time.Time `json:"firstAcknowledgedAt,omitzero"`
	// SnoozedUntil is when its acknowledgement ends, if whoever gave it said so.
	SnoozedUntil time.Time `json:"snoozedUntil,omitzero"`
	// ResumeAt is when its snooze ends, or else when its source's ackTimeout passes.
	ResumeAt   time.Time `json:"resumeAt,omitzero"`
	ResolvedAt time.Time `json:"resolvedAt,omitzero"`
	ResolvedBy string    `json:"resolvedBy,omitzero"`
	// Superseded says that it was resolved because its problem began again, as a new alert.
	Superseded bool `json:"superseded,omitzero"`
	// Expired says that it was resolved because its sender stopped repeating it.
	Expired bool `json:"expired,omitzero"`
	// ClosedFailing says that it was resolved by hand while its check still failed.
	ClosedFailing bool `json:"closedFailing,omitzero"`
	// Continues is the id of the alert that the same failure had until that was resolved by hand,
	// and ContinuedBy that of the one which it has next.
	Continues   string `json:"continues,omitzero"`
	ContinuedBy string `json:"continuedBy,omitzero"`
	// Repeats counts the later reports that were stored. One that only follows another closely is not.
	Repeats int `json:"repeats,omitzero"`
	// Started are the ids of the last processes that its replies and post-alert scripts started.
	Started []string `json:"started,omitzero"`
	// ReopenedAt is when it last began to page again.
	ReopenedAt time.Time `json:"reopenedAt,omitzero"`
	// PagedAt is when it first began to page. Recovered says that its check or its sender,
	// and not a person, resolved it.
	PagedAt   time.Time `json:"pagedAt,omitzero"`
	Recovered bool      `json:"recovered,omitzero"`

	// Outage names a service, if the alert says that it is down.
	Outage string `json:"outage,omitzero"`

	Expiry     Expiry      `json:"expiry,omitzero"`
	Drill      Drill       `json:"drill,omitzero"`
	Silencing  Silencing   `json:"hush,omitzero"`
	Inhibiting Inhibiting  `json:"inhibiting,omitzero"`
	Group      Group       `json:"group,omitzero"`
	Question   Question    `json:"question,omitzero"`
	Repair     Repair      `json:"repair,omitzero"`
	Log        Log         `json:"log,omitzero"`
	Outcome    Outcome     `json:"outcome,omitzero"`
	Chain      Chain       `json:"chain,omitzero"`
	Recipients []Recipient `json:"recipients,omitzero"`
	// Deliveries is the id of the newest delivery.
	Deliveries int `json:"deliveries,omitzero"`
	// Notes counts those that people have added.
	Notes int `json:"notes,omitzero"`

	// Generation identifies the one timer that may wake the alert, and Saves numbers the
	// parts of its timeline. The engine maintains both.
	Generation int `json:"generation,omitzero"`
	Saves      int `json:"saves,omitzero"`
	// SharesTimer says that the alert has no timer of its own, since it was saved in a storm.
	SharesTimer bool `json:"sharesTimer,omitzero"`
	// SavedAt is used to detect a clock that has been set back.
	SavedAt time.Time `json:"savedAt,omitzero"`

	unsaved   []Entry
	placement *Placement
	// reacting is the path whose reaction the alert has just begun to wait for.
	reacting *catalog.Path
	misses   []Miss
	// unaware are the addresses that are yet to be told who has taken the alert.
	unaware []string
}

// New returns an alert that is yet to be routed or repaired.
func New(id string, content Content, by string, now time.Time) *Alert {
	a := &Alert{ID: id, Content: content, Peak: content.Severity, OnlyWarned: content.Preliminary, RaisedAt: now, LastSeenAt: now}
	a.record(now, EntryRaised, "Raised by %s: %s", by, content.Summary)
	a.noteUnknownSeverity(content, now)
	return a
}

// shortIDChars are 40 random bits.
const shortIDChars = 8

// ShortID is the form of an alert's id that people read and type.
func ShortID(id string) string { return id[max(0, len(id)-shortIDChars):] }

// Headline is what a notification leads with.
func (a *Alert) Headline() string { return cmp.Or(a.Message, a.Summary) }

// Repeat takes another report of the same problem, and reports whether the alert
// changed.
func (a *Alert) Repeat(content Content, world World, now time.Time) bool {
	content = a.withRouteSeverity(content, world.Catalog, now)
	worse := a.isWorse(content)
	changed := a.takeContent(content, now)
	switch {
	case a.State == Silenced:
		a.wakeSilenced(world, now)
	case a.State == Unrouted:
		a.ReactOrRoute(world, now)
	case worse && a.State != Repairing:
		a.pageAgain(world, now)
	case changed:
		// A message that fails leaves the summary, and was reported at routing.
		_ = a.takeSource(world.Catalog.Source(a.Source), now)
	}
	if !changed && !a.HasNewEntries() && now.Sub(a.LastSeenAt) < a.lastSeenPrecision() {
		return false
	}
	a.LastSeenAt = now
	a.Repeats++
	return true
}

// TakeReport updates the content as Repeat does, but does not route the alert again.
func (a *Alert) TakeReport(content Content, world World, now time.Time) bool {
	return a.takeContent(a.withRouteSeverity(content, world.Catalog, now), now)
}

func (a *Alert) takeContent(content Content, now time.Time) bool {
	if a.ByName {
		return false
	}
	changed := !a.sameReport(content)
	if content.Severity != a.Severity {
		a.record(now, EntrySeverity, "Severity changed from %s to %s", a.Severity, content.Severity)
		a.noteUnknownSeverity(content, now)
	}
	if content.Severity.Above(a.Peak) {
		a.Peak = content.Severity
	}
	if a.OnlyWarned && !content.Preliminary {
		a.OnlyWarned = false
		a.record(now, EntrySeverity, "It is now a failure")
	}
	content.Source = a.Source
	a.Content = content
	return changed
}
