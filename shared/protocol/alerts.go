package protocol

import "time"

// RaiseRequest raises an alert.
type RaiseRequest struct {
	Source   string            `json:"source" doc:"The name of an AlertSource"`
	Summary  string            `json:"summary"`
	Key      string            `json:"key,omitempty" doc:"Repeats of an unresolved source and key are one alert"`
	Details  string            `json:"details,omitempty"`
	Severity string            `json:"severity,omitempty" doc:"critical (the default), error, warning or info"`
	Labels   map[string]string `json:"labels,omitempty"`
	Data     string            `json:"data,omitempty"`
}

// ReplyRequest answers an alert with one of its replies.
type ReplyRequest struct {
	Reply string `json:"reply"`
}

// SnoozeRequest acknowledges an alert for a time.
type SnoozeRequest struct {
	For Seconds `json:"for" doc:"From now; at most 30 days"`
}

// NoteRequest adds a note to an alert's timeline.
type NoteRequest struct {
	Text string `json:"text"`
}

// AssignRequest hands an alert over.
type AssignRequest struct {
	To string `json:"to" doc:"team:NAME, user:NAME, or the name of an AlertEscalation"`
}

// An Alert is something that needs, or needed, attention.
type Alert struct {
	ID         string            `json:"id"`
	Source     string            `json:"source"`
	Key        string            `json:"key"`
	Summary    string            `json:"summary"`
	Severity   string            `json:"severity"`
	State      string            `json:"state" doc:"REPAIRING, OPEN, ACKNOWLEDGED, SILENCED, UNROUTED or RESOLVED"`
	Escalation string            `json:"escalation" doc:"The stage that was entered last"`
	Reason     string            `json:"reason,omitempty" doc:"Why it is UNROUTED"`
	Message    string            `json:"message,omitempty" doc:"The source's message, if it has one"`
	Details    string            `json:"details,omitempty" doc:"Left out of lists"`
	Data       string            `json:"data,omitempty" doc:"Left out of lists"`
	Labels     map[string]string `json:"labels,omitempty"`
	Links      []AlertLink       `json:"links,omitempty" doc:"The sender's links; left out of lists"`
	Server     string            `json:"server,omitempty"`
	Check      string            `json:"check,omitempty"`
	Process    string            `json:"process,omitempty" doc:"The id of its reaction, or of the process that raised it"`
	Reaction   string            `json:"reaction,omitempty" doc:"The reaction that was tried or observed"`
	Healed     bool              `json:"healed,omitempty" doc:"The reaction ran and the check passed, with nobody paged for it"`
	Observed   bool              `json:"observed,omitempty" doc:"The reaction is set to observe only"`
	Replies    []string          `json:"replies,omitempty" doc:"The replies that it takes"`
	Reply      string            `json:"reply,omitempty" doc:"The reply that was given"`
	RepliedBy  string            `json:"repliedBy,omitempty"`

	Team         string    `json:"team,omitempty" doc:"The Team that owns it"`
	Assignee     string    `json:"assignee,omitempty" doc:"Whom it was last assigned to"`
	SnoozedUntil time.Time `json:"snoozedUntil,omitzero" required:"false" doc:"When its snooze ends; its state is ACKNOWLEDGED until then"`

	Outcome   string    `json:"outcome,omitempty" doc:"What last went wrong after it was answered, such as its repair or its reply's process"`
	OutcomeAt time.Time `json:"outcomeAt,omitzero" required:"false"`

	Group        string   `json:"group,omitempty" doc:"The id of the group that pages for it"`
	GroupOf      string   `json:"groupOf,omitempty" doc:"If it is itself a group: what its members have in common"`
	LeftGroup    bool     `json:"leftGroup,omitempty" doc:"It is unresolved, and no longer in that group"`
	PagedByGroup bool     `json:"pagedByGroup,omitempty" doc:"It has paged only through a group"`
	Members      []Member `json:"members,omitempty" doc:"A group's first unresolved members; only when a single alert is read"`
	MemberCount  int      `json:"memberCount,omitempty"`
	Waiting      []string `json:"waiting,omitempty" doc:"Why notifications have not been sent yet; only when a single alert is read"`
	Silence      string   `json:"silence,omitempty" doc:"The id of the silence that holds it back"`

	NextEscalation      string    `json:"nextEscalation,omitempty"`
	NextAt              time.Time `json:"nextAt,omitzero" required:"false"`
	RaisedAt            time.Time `json:"raisedAt"`
	PagedAt             time.Time `json:"pagedAt,omitzero" required:"false"`
	LastSeenAt          time.Time `json:"lastSeenAt"`
	FirstAcknowledgedAt time.Time `json:"firstAcknowledgedAt,omitzero" required:"false" doc:"The first acknowledgement after it paged, which stays when that ends"`
	AcknowledgedAt      time.Time `json:"acknowledgedAt,omitzero" required:"false"`
	AcknowledgedBy      string    `json:"acknowledgedBy,omitempty"`
	ResumeAt            time.Time `json:"resumeAt,omitzero" required:"false" doc:"When its silence, snooze or acknowledgement runs out"`
	ResolvedAt          time.Time `json:"resolvedAt,omitzero" required:"false"`
	ResolvedBy          string    `json:"resolvedBy,omitempty"`
	Expired             bool      `json:"expired,omitempty" doc:"It was resolved because its sender stopped repeating it"`

	InhibitRule string  `json:"inhibitRule,omitempty" doc:"The rule that holds it SILENCED; left out of lists"`
	HeldBy      *Member `json:"heldBy,omitempty" doc:"The cause that holds it back, if the caller may view that; left out of lists"`
	Holds       int     `json:"holds,omitempty" doc:"How many alerts it holds back as a cause; left out of lists"`

	Repeats       int            `json:"repeats,omitempty" doc:"It has been reported again at least this often; only when a single alert is read"`
	PagesNext     []string       `json:"pagesNext,omitempty" doc:"The users or addresses that it pages next if nobody acts; only when a single alert is read"`
	PagesNextAt   time.Time      `json:"pagesNextAt,omitzero" required:"false"`
	History       []EarlierAlert `json:"history,omitempty" doc:"Earlier alerts with its key or check, newest first; only when a single alert is read"`
	ClosedFailing bool           `json:"closedFailing,omitempty" doc:"It was resolved by hand while its check still failed; only when a single alert is read"`
	Continues     string         `json:"continues,omitempty" doc:"The alert that its failure had until that was resolved by hand; only when a single alert is read"`
	ContinuedBy   string         `json:"continuedBy,omitempty" doc:"The alert that continues it; only when a single alert is read"`
	Warning       string         `json:"warning,omitempty" doc:"When it is assigned, who of those paged may not view or acknowledge it"`

	Running *RunningScript `json:"running,omitempty" doc:"Only when a single alert is read, by a caller who may view the process"`

	Timeline []TimelineEntry `json:"timeline,omitempty" doc:"Oldest first; only when a single alert is read"`
	Earlier  string          `json:"earlier,omitempty" doc:"If the timeline is long, the cursor that reads its earlier part"`
}

// The orders of a list of alerts.
const (
	NewestFirst = "newest"
	WorstFirst  = "worst"
)

// An AlertCount is a number of alerts.
type AlertCount struct {
	Count   int  `json:"count"`
	AtLeast bool `json:"atLeast,omitempty" doc:"The count stopped at its limit, so there may be more"`
}

// A TimelineEntry is one step in an alert's life.
type TimelineEntry struct {
	At     time.Time `json:"at"`
	Type   string    `json:"type"`
	Text   string    `json:"text"`
	Output string    `json:"output,omitempty" doc:"What a check or reaction printed"`
}

// An AlertLink leads to a runbook, a graph or the sender.
type AlertLink struct {
	Text string `json:"text"`
	URL  string `json:"url" doc:"Always http or https"`
}

// A Member is one alert of a group.
type Member struct {
	ID       string `json:"id"`
	Headline string `json:"headline"`
}
