package process

import (
	"slices"
	"strings"
	"time"

	"rouse/shared/retry"
	"rouse/shared/text"
)

// A Mail is the work of an email activity: one message to each person.
type Mail struct {
	Subject    string      `json:"subject"`
	Body       string      `json:"body,omitzero"`
	Recipients []Recipient `json:"letters"`
}

// A Recipient is one address of a Mail, and what has come of sending to it.
type Recipient struct {
	To string `json:"to"`
	// DueAt is the time of the next attempt; zero once there will be none.
	DueAt    time.Time `json:"dueAt,omitzero"`
	Failures int       `json:"failures,omitzero"`
	Sent     bool      `json:"sent,omitzero"`
	// Reply is why the last attempt failed.
	Reply string `json:"reply,omitzero"`
}

// SendAt is when the activity's next send is due, or zero.
func (a *Activity) SendAt() time.Time {
	var first time.Time
	for _, recipient := range a.Mail.Recipients {
		if a.State == Active && !recipient.DueAt.IsZero() && (first.IsZero() || recipient.DueAt.Before(first)) {
			first = recipient.DueAt
		}
	}
	return first
}

// Taken records that the mail service took the message.
func (r *Recipient) Taken() { r.Sent, r.Reply, r.DueAt = true, "", time.Time{} }

// Refused records that it never will.
func (r *Recipient) Refused(reply string) {
	r.Reply, r.DueAt = text.CutChars(reply, retry.MaxReplyChars), time.Time{}
}

// Failed records an outage and sets the retry.
func (r *Recipient) Failed(reason string, now time.Time) {
	r.Reply, r.DueAt = text.CutChars(reason, retry.MaxReplyChars), now.Add(retry.After(r.Failures))
	r.Failures++
}

// IsFailing reports whether a recipient awaits its retry.
func (m Mail) IsFailing() bool {
	return slices.ContainsFunc(m.Recipients, func(r Recipient) bool { return r.Failures > 0 && !r.DueAt.IsZero() })
}

// Ending is how the activity ends once no send is pending: it completes if
// anyone was reached.
func (m Mail) Ending() Ending {
	if slices.ContainsFunc(m.Recipients, func(r Recipient) bool { return r.Sent }) {
		return Ending{State: Completed}
	}
	return Ending{State: Aborted, Reason: "every recipient was refused"}
}

// Report says what has come of each send that was tried.
func (m Mail) Report() string {
	var lines strings.Builder
	for _, recipient := range m.Recipients {
		if recipient.Sent {
			lines.WriteString("Mailed " + recipient.To + "\n")
		} else if recipient.Reply != "" {
			lines.WriteString("Could not mail " + recipient.To + ": " + recipient.Reply + "\n")
		}
	}
	return lines.String()
}
