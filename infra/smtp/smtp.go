// Package smtp sends mail through an SMTP server, over connections that it
// reuses.
package smtp

import (
	"context"
	"errors"
	"fmt"
	"net/mail"
	"os"
	"time"

	"rouse/infra/mimemessage"
	"rouse/shared/notify"
)

// A Mailer is a notify.Mailer for one SMTP server.
type Mailer struct {
	server *server
	from   *mail.Address
	// sender is from as the server is told it.
	sender string
	pool   pool
}

var _ notify.Mailer = (*Mailer)(nil)

// New checks an smtp:// or smtps:// URL, as docs/reference/mail.md describes them. It does
// not connect. No error shows the password.
func New(rawURL string, from *mail.Address) (*Mailer, error) {
	sender, err := mimemessage.Envelope(from.String())
	if err != nil {
		return nil, fmt.Errorf("the sender %w", err)
	}
	server, err := parseURL(rawURL)
	if err != nil {
		return nil, fmt.Errorf("the SMTP URL %w", err)
	}
	if server.helo == "" {
		host, _ := os.Hostname() // heloName copes without one
		server.helo = heloName(host, mimemessage.Domain(sender))
	}
	return &Mailer{server: server, from: from, sender: sender}, nil
}

// Send implements notify.Mailer.
func (m *Mailer) Send(ctx context.Context, mail notify.Mail) error {
	recipient, err := mimemessage.Envelope(mail.To)
	if err != nil {
		return &notify.RefusedError{Reply: err.Error()}
	}
	message, err := mimemessage.Compose(m.from, mail, time.Now())
	if err != nil {
		return err
	}
	return m.withConn(ctx, func(c *conn) error { return c.send(m.sender, recipient, message) })
}

// Close ends the idle connections, and each of the others when its mail is sent.
func (m *Mailer) Close() error {
	m.pool.close()
	return nil
}

// withConn runs work on a connection. It turns to another only where the fault
// lies with the connection and the server cannot have taken a mail.
func (m *Mailer) withConn(ctx context.Context, work func(*conn) error) error {
	if err := ctx.Err(); err != nil {
		return m.outage(err)
	}
	var rejection error
	for {
		c, err := m.connect(ctx, rejection)
		if err != nil {
			return m.outage(err)
		}
		err = c.during(ctx, work)
		if _, refused := errors.AsType[*notify.RefusedError](err); err == nil || refused {
			m.pool.put(c)
			return err
		}
		switch live := ctx.Err() == nil; {
		case live && c.reused && isStale(err):
			m.pool.discard(c)
			rejection = nil
		case live && isConnectionLimit(err):
			c.quit()
			rejection = err
		default:
			m.pool.discard(c)
			return m.outage(err)
		}
	}
}

// connect returns an idle connection or a new one. If the server rejects a new
// one while it keeps others, connect waits for one of those.
func (m *Mailer) connect(ctx context.Context, rejection error) (*conn, error) {
	for {
		c, err := m.pool.take(ctx, rejection)
		if c != nil || err != nil {
			return c, err
		}
		c, rejection = m.server.dial(ctx)
		if rejection == nil {
			return c, nil
		}
		if ctx.Err() != nil {
			m.pool.releaseSlot()
			return nil, rejection
		}
	}
}

func (m *Mailer) outage(err error) error {
	return fmt.Errorf("mail server %s: %w", m.server.address, err)
}
