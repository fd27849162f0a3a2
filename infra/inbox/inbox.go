// Package inbox is a mailer that delivers to a web page instead of to people,
// for trying Rouse without a mail server.
package inbox

import (
	"context"
	"crypto/rand"
	"net/mail"
	"slices"
	"sync"
	"time"

	"rouse/shared/notify"
)

// capacity is how many mails are kept.
const capacity = 200

// A Mail is a mail and when it arrived.
type Mail struct {
	notify.Mail
	At time.Time
}

// An Inbox is a notify.Mailer that keeps the newest mails in memory, and an
// http.Handler, to be mounted at /inbox/, that shows them.
type Inbox struct {
	from   *mail.Address
	secret string

	mu    sync.Mutex
	mails []Mail
	// dropped counts the mails that made room, so that each keeps its number.
	dropped int
}

var _ notify.Mailer = (*Inbox)(nil)

// New returns an empty inbox.
func New(from *mail.Address) *Inbox { return &Inbox{from: from, secret: rand.Text()} }

// Path is where the inbox is shown. It cannot be guessed, because mails hold
// links that acknowledge.
func (in *Inbox) Path() string { return "/inbox/" + in.secret + "/" }

// Send implements notify.Mailer.
func (in *Inbox) Send(ctx context.Context, m notify.Mail) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// A kept mail must not keep its sender's state alive.
	m.Handover = nil
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.mails) == capacity {
		in.mails = slices.Delete(in.mails, 0, 1)
		in.dropped++
	}
	in.mails = append(in.mails, Mail{Mail: m, At: time.Now()})
	return nil
}

// Examine implements notify.Mailer.
func (in *Inbox) Examine(context.Context, []string) []notify.Finding {
	return []notify.Finding{{
		Subject: "mail server", Verdict: notify.Warning,
		Detail: "mail goes to the built-in inbox, so nobody is really mailed; to page people, give --smtp the URL of a mail server",
	}}
}

// Mails returns the mails that are kept, oldest first.
func (in *Inbox) Mails() []Mail {
	mails, _ := in.snapshot()
	return mails
}

// snapshot also returns the number of the first mail, counting from 1.
func (in *Inbox) snapshot() (mails []Mail, first int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.mails), in.dropped + 1
}
