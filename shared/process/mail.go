package process

import (
	"iter"
	"slices"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/dispatch"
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
	// DueAt is when it fell due. It is zero once there will be no more attempts.
	DueAt    time.Time `json:"dueAt,omitzero"`
	Failures int       `json:"failures,omitzero"`
	Sent     bool      `json:"sent,omitzero"`
	// Reply is why the last attempt failed.
	Reply string `json:"reply,omitzero"`
	// Deferred says that the fault lay with this address, and not with the mail service.
	Deferred bool `json:"deferred,omitzero"`
	// Queued is where the outbox has the mail. The engine maintains it.
	Queued dispatch.Slot `json:"queued,omitzero"`
}

// IsSending reports whether the activity still has to mail a recipient.
func (a *Activity) IsSending(r Recipient) bool { return a.State == Active && !r.DueAt.IsZero() }

// HasPending reports whether it still has to mail anyone.
func (a *Activity) HasPending() bool { return slices.ContainsFunc(a.Mail.Recipients, a.IsSending) }

// Places returns where in the outbox each recipient's mail is, and belongs. It has no
// severity, so it goes with the pages of errors.
func (a *Activity) Places() iter.Seq[dispatch.Place] {
	return func(yield func(dispatch.Place) bool) {
		for i := range a.Mail.Recipients {
			r := &a.Mail.Recipients[i]
			n := dispatch.Notification{ID: dispatch.ID{Owner: a.ID(), Recipient: i}, Service: dispatch.Mail, Address: r.To, Alone: true}
			if a.IsSending(*r) {
				n.Slot = dispatch.Slot{Since: r.DueAt.UnixMilli(), Class: dispatch.PageClass(catalog.Error), Deferred: r.Deferred}
			}
			if !yield(dispatch.Place{Notification: n, Queued: &r.Queued}) {
				return
			}
		}
	}
}

// Taken records that the mail service took the message.
func (r *Recipient) Taken() { r.Sent, r.Reply, r.DueAt = true, "", time.Time{} }

// Refused records that it never will.
func (r *Recipient) Refused(reply string) {
	r.Reply, r.DueAt = text.CutChars(reply, retry.MaxReplyChars), time.Time{}
}

// Failed records an attempt that is followed by another.
func (r *Recipient) Failed(reason string, deferred bool) {
	r.Reply, r.Deferred = text.CutChars(reason, retry.MaxReplyChars), r.Deferred || deferred
	r.Failures++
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
