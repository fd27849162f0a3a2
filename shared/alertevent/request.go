package alertevent

import (
	"time"

	"rouse/shared/alert"
)

// A Verb is what a Request does.
type Verb int

// The verbs.
const (
	Create Verb = iota
	Update
	Ack
	Unack
	Snooze
	Note
	Close
)

// A Target names one of a sender's alerts.
type Target struct {
	// ID is an alert's id, or the end of it.
	ID string
	// Keys are tried in order if there is no ID. The first that has an unresolved alert counts.
	Keys []string
}

// A Request is what a sender asks of one alert, where it can do more than report a problem and its end.
type Request struct {
	Verb Verb
	// Content is for Create, and Target for the other verbs.
	Content alert.Content
	Target  Target
	// Edit is for Update. It may change the labels in place. If it sets a SeverityWord, it clears the Severity.
	Edit func(*alert.Content)
	// Until is for Snooze.
	Until time.Time
	// Note may come with any verb.
	Note string
}

// A Result says what became of a Request.
type Result int

// The results.
const (
	Done Result = iota
	// NoAlert is also the result for an alert of another source.
	NoAlert
	// Refused says that the alert is resolved, or cannot take the request for another reason.
	Refused
)

// An Outcome is a Result, and the alert that it is about.
type Outcome struct {
	Result Result
	// AlertID is empty if there is no alert, and Key if there is none and the request named none.
	AlertID, Key string
	At           time.Time
}
