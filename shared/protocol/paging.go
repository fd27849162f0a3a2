package protocol

import "time"

// PageRequest pages someone by hand, with an alert that has no source.
type PageRequest struct {
	To       string `json:"to" doc:"team:NAME, user:NAME, or the name of an AlertEscalation"`
	Summary  string `json:"summary"`
	Details  string `json:"details,omitempty"`
	Severity string `json:"severity,omitempty" doc:"critical (the default), error, warning or info"`
}

// An EarlierAlert is a resolved alert with the same key or check.
type EarlierAlert struct {
	ID         string      `json:"id"`
	Headline   string      `json:"headline"`
	RaisedAt   time.Time   `json:"raisedAt"`
	ResolvedAt time.Time   `json:"resolvedAt"`
	ResolvedBy string      `json:"resolvedBy"`
	Notes      []AlertNote `json:"notes,omitempty" doc:"Its last five"`
}

// An AlertNote is what a person wrote on an alert.
type AlertNote struct {
	At   time.Time `json:"at"`
	By   string    `json:"by"`
	Text string    `json:"text"`
}
