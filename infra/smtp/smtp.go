// Package smtp sends mail through an SMTP server, over connections that it
// reuses.
package smtp

import (
	"context"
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
	from   mimemessage.Address
	pool   pool
}

var _ notify.Mailer = (*Mailer)(nil)

// New checks an smtp:// or smtps:// URL, as docs/reference/mail.md describes them. It does
// not connect. No error shows the password.
func New(rawURL string, from *mail.Address) (*Mailer, error) {
	sender, err := mimemessage.ParseAddress(from.String())
	if err != nil {
		return nil, fmt.Errorf("the sender %w", err)
	}
	server, err := parseURL(rawURL)
	if err != nil {
		return nil, fmt.Errorf("the SMTP URL %w", err)
	}
	if server.helo == "" {
		host, _ := os.Hostname() // heloName copes without one
		server.helo = heloName(host, mimemessage.Domain(sender.Envelope))
	}
	return &Mailer{server: server, from: sender}, nil
}

// Send implements notify.Mailer.
func (m *Mailer) Send(ctx context.Context, mail notify.Mail) error {
	if mail.Handover != nil {
		mail.Handover.Prepare()
	}
	to, err := mimemessage.ParseAddress(mail.To)
	if err != nil {
		return &notify.RefusedError{Reply: err.Error()}
	}
	message, err := mimemessage.Compose(m.from, to, mail, time.Now())
	if err != nil {
		return err
	}
	err = m.withConn(ctx, to.Envelope, func(c *conn) error { return c.send(m.from.Envelope, to.Envelope, message, mail.Handover) })
	return m.report(err, to.Envelope)
}

// Close ends the idle connections, and each of the others when its mail is sent.
func (m *Mailer) Close() error {
	m.pool.close()
	return nil
}

// withConn runs work on a connection. It turns to another only where the fault
// lies with the connection and the message has not been sent.
func (m *Mailer) withConn(ctx context.Context, recipient string, work func(*conn) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var rejection error
	for {
		c, err := m.connect(ctx, rejection)
		if err != nil {
			return err
		}
		err = c.during(ctx, work)
		if err == nil {
			m.pool.put(c)
			return nil
		}
		switch kind, live := classify(err, m.from.Envelope, recipient), ctx.Err() == nil; {
		case live && c.reused && isStale(err, kind):
			m.pool.discard(c)
			rejection = nil
		case live && kind == connectionLimit && failedStep(err) != content:
			c.quit()
			rejection = err
		default:
			m.release(ctx, c, kind)
			return err
		}
	}
}

// release keeps a connection after a failure, if its session is still good.
func (m *Mailer) release(ctx context.Context, c *conn, kind kind) {
	switch kind {
	case connectionLimit:
		c.quit()
		m.pool.releaseRejected()
	case outage, sessionLimit:
		m.pool.discard(c)
	default:
		err := c.during(ctx, func(c *conn) error { return c.abandon(kind) })
		if err != nil {
			m.pool.discard(c)
			return
		}
		m.pool.put(c)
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
		if ctx.Err() != nil || classify(rejection, "", "") == throttled {
			m.pool.releaseSlot()
			return nil, rejection
		}
	}
}

// report returns a failure as notify.Mailer describes it.
func (m *Mailer) report(err error, recipient string) error {
	if err == nil {
		return nil
	}
	located := fmt.Errorf("mail server %s: %w", m.server.address, err)
	switch classify(err, m.from.Envelope, recipient) {
	case refused:
		return &notify.RefusedError{Reply: explain(err)}
	case deferred:
		return &notify.DeferredError{Reply: located.Error()}
	case throttled, connectionLimit, sessionLimit:
		return &notify.ThrottledError{Reply: located.Error()}
	}
	return located
}
