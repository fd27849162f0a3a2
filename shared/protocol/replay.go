package protocol

import "time"

// A ReplaySetup is one page of what a replay needs beside the alerts.
type ReplaySetup struct {
	From        time.Time      `json:"from"`
	To          time.Time      `json:"to"`
	Revision    int            `json:"revision"`
	Fallback    string         `json:"fallback,omitempty" doc:"The fallback address, for a caller who may view every alert"`
	Definitions string         `json:"definitions" doc:"As YAML: those that the caller may view, with all that they depend on"`
	Profiles    string         `json:"profiles,omitempty" doc:"As YAML: a User for each profile, with only what that sets. A phone's number is made up."`
	Zones       []PastZone     `json:"zones,omitempty" doc:"Oldest first"`
	Overrides   []PastOverride `json:"overrides,omitempty" doc:"Of two that overlap, the later in the list wins"`
	Partial     bool           `json:"partial,omitempty" doc:"Some definitions are out of the caller's view"`
	Notes       []string       `json:"notes,omitempty" doc:"What is missing, and why"`
	Next        string         `json:"next,omitempty" doc:"The cursor of the next page"`
}

// A PastZone gives a user's time zone from a moment on.
type PastZone struct {
	User string    `json:"user"`
	At   time.Time `json:"at"`
	Zone string    `json:"zone,omitempty"`
}

// A PastOverride is one that was in force.
type PastOverride struct {
	Schedule  string    `json:"schedule"`
	User      string    `json:"user"`
	InsteadOf string    `json:"insteadOf,omitempty"`
	From      time.Time `json:"from"`
	To        time.Time `json:"to"`
}

// A PastAlert is an alert as it was reported, before any route had changed it, and what then
// happened to it from outside. A group has only its id, its time and its events.
type PastAlert struct {
	ID       string    `json:"id"`
	RaisedAt time.Time `json:"raisedAt"`
	IsGroup  bool      `json:"isGroup,omitempty"`

	Type        string            `json:"type,omitempty"`
	Source      string            `json:"source,omitempty"`
	Application string            `json:"application,omitempty"`
	Team        string            `json:"team,omitempty"`
	Key         string            `json:"key,omitempty"`
	Summary     string            `json:"summary,omitempty"`
	Details     string            `json:"details,omitempty"`
	Data        string            `json:"data,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Server      string            `json:"server,omitempty"`
	Check       string            `json:"check,omitempty"`
	Definition  string            `json:"definition,omitempty"`
	Condition   string            `json:"condition,omitempty"`
	PastReport

	RepeatedUntil time.Time `json:"repeatedUntil,omitzero" required:"false" doc:"Its last report, if autoResolve can apply to it"`
	PagedTo       string    `json:"pagedTo,omitempty" doc:"Whom a person paged by hand. Such an alert has no source."`
	Paged         bool      `json:"paged,omitempty"`
	Asks          bool      `json:"asks,omitempty" doc:"A process raised it with an operatorMessage"`
	Derived       bool      `json:"derived,omitempty" doc:"Handling another alert raised it, so a replay raises it only if that happens again"`
	ReactionOf    string    `json:"reactionOf,omitempty" doc:"The alert whose reaction raised it"`
	NoChance      bool      `json:"noChance,omitempty" doc:"It could have no reaction, since it was flapping or its failure had had one"`

	Reaction *PastReaction `json:"reaction,omitempty"`
	Silences []PastSilence `json:"silences,omitempty" doc:"Those that people added, as far as they held this alert"`
	Events   []PastEvent   `json:"events,omitempty" doc:"Oldest first"`
}

// A PastReport is how bad a report said that the problem was.
type PastReport struct {
	Severity    string `json:"severity,omitempty"`
	Word        string `json:"word,omitempty" doc:"What the sender called the severity"`
	Preliminary bool   `json:"preliminary,omitempty" doc:"A job was only late, or a check did not fail outright"`
	Status      string `json:"status,omitempty" doc:"That of a check"`
	Output      string `json:"output,omitempty" doc:"The lines that a log check matched"`
}

// A PastReaction is how an alert's reaction went.
type PastReaction struct {
	Name      string    `json:"name"`
	StartedAt time.Time `json:"startedAt,omitzero" required:"false"`
	EndedAt   time.Time `json:"endedAt,omitzero" required:"false"`
	Failed    bool      `json:"failed,omitempty"`
	Healed    bool      `json:"healed,omitempty"`
}

// A PastSilence is a silence as an alert's timeline tells of it.
type PastSilence struct {
	ID    string    `json:"id"`
	Terms string    `json:"terms" doc:"Those of its matches that the alert fits; empty if it named the alert or its group"`
	From  time.Time `json:"from"`
	To    time.Time `json:"to"`
}

// What can have happened to an alert from outside, and its moves between groups.
const (
	PastReported       = "reported"
	PastAcknowledged   = "acknowledged"
	PastUnacknowledged = "unacknowledged"
	PastSnoozed        = "snoozed"
	PastEscalated      = "escalated"
	PastAssigned       = "assigned"
	PastReplied        = "replied"
	PastResolved       = "resolved"
	PastRecovered      = "recovered"
	PastExpired        = "expired"
	PastJoined         = "joined"
	PastLeft           = "left"
)

// A PastEvent is one thing that happened to an alert.
type PastEvent struct {
	At   time.Time `json:"at"`
	What string    `json:"what" doc:"reported, acknowledged, unacknowledged, snoozed, escalated, assigned, replied, resolved, recovered, expired, joined or left"`
	By   string    `json:"by,omitempty"`
	To   string    `json:"to,omitempty" doc:"The assignee, the reply, or the group that it joined"`
	For  Seconds   `json:"for,omitempty" doc:"The length of a snooze"`
	PastReport
}

// A ReplayHistory is all that a replay reads from the engine.
type ReplayHistory struct {
	ReplaySetup
	// Alerts are the oldest first.
	Alerts []PastAlert
	// Recorded has the pages that users really got.
	Recorded []UserFigures
}
