package smtp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"time"

	"github.com/wneessen/go-mail/smtp"

	"rouse/infra/mimemessage"
	"rouse/shared/notify"
)

// How long the server has for each step (RFC 5321, section 4.5.3.2).
const (
	commandTimeout = 5 * time.Minute
	dataTimeout    = 2 * time.Minute
	blockTimeout   = 3 * time.Minute
	confirmTimeout = 10 * time.Minute
	// These two are short, because a mail's outcome is waiting to be reported.
	resetTimeout = 2 * time.Second
	quitTimeout  = 250 * time.Millisecond
)

const (
	blockBytes = 64 << 10
	// maxThrottles in a row end a session that has carried mail. It may be at a
	// limit of its own, which the server words like a rate limit.
	maxThrottles = 5
)

// A conn is one session with the server, for one goroutine at a time.
type conn struct {
	socket net.Conn
	client *smtp.Client
	// timeout is what the current step was allowed.
	timeout time.Duration
	// reused is set once the connection has been back in the pool.
	reused bool
	// carried is set once the server has taken a mail, and throttles counts since the last.
	carried   bool
	throttles int
	// broken means that the connection can carry no more mail.
	broken bool
	expiry *time.Timer
}

// A command is a line to send and the start of the reply code that accepts it.
type command struct {
	step     step
	line     string
	accepted int
	timeout  time.Duration
}

var (
	startData = command{data, "DATA", 354, dataTimeout}
	reset     = command{"RSET", "RSET", 250, commandTimeout}
)

// during runs work, and closes the connection if ctx ends first.
func (c *conn) during(ctx context.Context, work func(*conn) error) error {
	stop := context.AfterFunc(ctx, func() { c.socket.Close() })
	err := work(c)
	interrupted := !stop()
	if interrupted {
		c.broken = true
		if failed, ok := errors.AsType[*stepError](err); ok && replyCode(err) == 0 {
			return &stepError{failed.step, context.Cause(ctx)}
		}
	}
	return err
}

// allow starts the time for a step.
func (c *conn) allow(timeout time.Duration) {
	c.timeout = timeout
	// This fails only on a closed socket, and then so does the step.
	_ = c.socket.SetDeadline(time.Now().Add(timeout))
}

// failed returns the error for a step, and notes whether the session is over.
func (c *conn) failed(at step, err error) error {
	if code := replyCode(err); code == 0 || code == 421 {
		c.broken = true
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = timeoutError(c.timeout)
	}
	return &stepError{at, err}
}

func (c *conn) send(sender, recipient string, message []byte, handover notify.Handover) error {
	if err := c.address(sender, recipient, startData); err != nil {
		return err
	}
	if handover != nil {
		if err := handover.Begin(); err != nil {
			// The server would take even QUIT for a part of the message.
			c.broken = true
			return fmt.Errorf("the message was not sent: %w", err)
		}
	}
	if err := c.transmit(message); err != nil {
		return c.failed(content, err)
	}
	c.carried, c.throttles = true, 0
	return nil
}

// transmit sends a message whose lines end in CRLF, and waits for the server's verdict.
func (c *conn) transmit(message []byte) error {
	wire := c.client.Text
	for block := range slices.Chunk(dotEncode(message), blockBytes) {
		c.allow(blockTimeout)
		// Flush repeats any error.
		_, _ = wire.W.Write(block)
		if err := wire.W.Flush(); err != nil {
			return err
		}
	}
	c.allow(confirmTimeout)
	_, _, err := wire.ReadResponse(250)
	return err
}

// dotEncode does the work of textproto's DotWriter, which goes a byte at a time
// and takes longer than composing the message. A message starts with a header,
// so never with a dot.
func dotEncode(message []byte) []byte {
	encoded := bytes.ReplaceAll(message, []byte("\n."), []byte("\n.."))
	return append(bytes.TrimSuffix(encoded, []byte("\r\n")), "\r\n.\r\n"...)
}

// address names the sender and the recipient, and goes on with next.
func (c *conn) address(sender, recipient string, next command) error {
	from, err := c.mailFrom(sender, !mimemessage.IsASCII(recipient))
	if err != nil {
		return err
	}
	return c.exchange(from, command{rcptTo, "RCPT TO:<" + recipient + ">", 25, commandTimeout}, next)
}

// abandon readies the session for another mail after a failure, or says why it cannot.
func (c *conn) abandon(kind kind) error {
	if kind == throttled {
		c.throttles++
	}
	if c.broken || c.carried && c.throttles >= maxThrottles {
		return errors.New("the session is over")
	}
	quickReset := reset
	quickReset.timeout = resetTimeout
	return c.exchange(quickReset)
}

const lacksUTF8 = "the mail server lacks SMTPUTF8, which an address needs if it has more than ASCII before its @"

var errRecipientNeedsUTF8 = errors.New(lacksUTF8)

func (c *conn) mailFrom(sender string, toUTF8 bool) (command, error) {
	from, fromUTF8 := command{mailFrom, "MAIL FROM:<" + sender + ">", 250, commandTimeout}, !mimemessage.IsASCII(sender)
	switch {
	case !fromUTF8 && !toUTF8:
	case c.offers("SMTPUTF8"):
		from.line += " BODY=8BITMIME SMTPUTF8"
	case fromUTF8:
		return from, errors.New(lacksUTF8 + "; choose another sender")
	default:
		return from, errRecipientNeedsUTF8
	}
	return from, nil
}

// exchange sends commands and returns the first failure. They take one round
// trip if the server allows that. Without pipelining, a page takes twice as long to
// reach a server that is 4 ms away (docs/reference/performance.md).
func (c *conn) exchange(commands ...command) error {
	size := 1
	if c.offers("PIPELINING") {
		size = len(commands)
	}
	for batch := range slices.Chunk(commands, size) {
		if err := c.roundTrip(batch); err != nil {
			return err
		}
	}
	return nil
}

func (c *conn) roundTrip(batch []command) (failure error) {
	wire := c.client.Text
	c.allow(batch[0].timeout)
	for _, command := range batch {
		// Flush repeats any error.
		_, _ = wire.W.WriteString(command.line + "\r\n")
	}
	if err := wire.W.Flush(); err != nil {
		return c.failed(batch[0].step, err)
	}
	for i, command := range batch {
		if i > 0 {
			// Each reply has its own time, from the one before.
			c.allow(command.timeout)
		}
		_, _, err := wire.ReadResponse(command.accepted)
		if err != nil {
			failure = cmp.Or(failure, c.failed(command.step, err))
		} else if failure != nil && command.step == data {
			// The server now waits for a message that must not be sent.
			c.broken = true
		}
		if c.broken {
			break
		}
	}
	return failure
}

func (c *conn) offers(extension string) bool {
	offered, _ := c.client.Extension(extension)
	return offered
}

// quit waits a moment for the server's reply, since one that counts
// connections would count this one against its replacement.
func (c *conn) quit() {
	defer c.socket.Close()
	if c.broken {
		return
	}
	c.allow(quitTimeout)
	_ = c.client.Quit()
}
