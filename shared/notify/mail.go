// Package notify writes notifications and declares what carries them.
package notify

import "context"

// A Mail goes to one person.
type Mail struct {
	// To is a bare address.
	To string
	// Subject is one line, not yet encoded.
	Subject string
	Text    string
	HTML    string
	// Alert and Delivery let a later bounce be traced to this mail. A test mail
	// has neither.
	Alert    string
	Delivery int
}

// A Mailer hands mail to a mail service. It is safe for concurrent use, and
// neither queues nor retries: the engine does both, durably.
type Mailer interface {
	// Send returns nil once the service has taken the mail, and a *RefusedError
	// if it will never take mail for this recipient. Any other error is an
	// outage. It returns promptly when ctx ends. Errors are shown to users, so
	// they give the service's reply and never a credential.
	Send(ctx context.Context, mail Mail) error
	// Examine reports, without sending anything, whether mail to the recipients
	// would be taken.
	Examine(ctx context.Context, recipients []string) []Finding
}

// A RefusedError is a mail service's permanent refusal of one recipient.
type RefusedError struct {
	Reply string
}

func (e *RefusedError) Error() string { return e.Reply }

// A Finding is one line of the answer to "would a page arrive?".
type Finding struct {
	// Subject is what was looked at, such as "mail server".
	Subject string
	Verdict Verdict
	// Detail says what was found and, unless all is well, what to do.
	Detail string
}

// A Verdict grades a Finding.
type Verdict string

// The verdicts. Failing means that some page would not arrive.
const (
	OK      Verdict = "OK"
	Warning Verdict = "WARN"
	Failing Verdict = "FAIL"
)

// NewFinding returns a failing Finding if err is not nil, and otherwise an OK one with the detail.
func NewFinding(subject string, err error, detail string) Finding {
	if err != nil {
		return Finding{Subject: subject, Verdict: Failing, Detail: err.Error()}
	}
	return Finding{Subject: subject, Verdict: OK, Detail: detail}
}
