package smtp

import (
	"context"
	"errors"
	"net"
	"slices"
	"time"

	"github.com/wneessen/go-mail/smtp"

	"rouse/infra/mimemessage"
	"rouse/shared/notify"
)

// quitTimeout is short, because a mail's outcome may be waiting to be reported.
const quitTimeout = 250 * time.Millisecond

// A conn is one session with the server, for one goroutine at a time.
type conn struct {
	socket net.Conn
	client *smtp.Client
	// reused is set once the connection has been back in the pool.
	reused bool
	// broken means that the connection can carry no more mail.
	broken bool
	expiry *time.Timer
}

// A command is a line to send and the start of the reply code that accepts it.
type command struct {
	step     step
	line     string
	accepted int
}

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

func (c *conn) send(sender, recipient string, message []byte) error {
	if err := c.begin(sender, recipient, command{data, "DATA", 354}); err != nil {
		return err
	}
	body := c.client.Text.DotWriter()
	_, err := body.Write(message)
	err = errors.Join(err, body.Close())
	if err == nil {
		_, _, err = c.client.Text.ReadResponse(250)
	}
	if err != nil {
		return &stepError{content, err}
	}
	return nil
}

// begin names the sender and the recipient, and goes on with next. After a
// *notify.RefusedError the connection is ready for another mail, or broken.
func (c *conn) begin(sender, recipient string, next command) error {
	from, err := c.mailFrom(sender, !mimemessage.IsASCII(recipient))
	if err != nil {
		return err
	}
	err = c.exchange(from, command{rcptTo, "RCPT TO:<" + recipient + ">", 25}, next)
	if refusal := refusalIn(err, sender, recipient); refusal != nil {
		if !c.broken {
			resetErr := c.exchange(reset)
			c.broken = resetErr != nil
		}
		return refusal
	}
	return err
}

var reset = command{"RSET", "RSET", 250}

func (c *conn) mailFrom(sender string, toUTF8 bool) (command, error) {
	const lacking = "the mail server lacks SMTPUTF8, which an address needs if it has more than ASCII before its @"
	from, fromUTF8 := command{mailFrom, "MAIL FROM:<" + sender + ">", 250}, !mimemessage.IsASCII(sender)
	switch {
	case !fromUTF8 && !toUTF8:
	case c.offers("SMTPUTF8"):
		from.line += " BODY=8BITMIME SMTPUTF8"
	case fromUTF8:
		return from, errors.New(lacking + "; choose another sender")
	default:
		return from, &notify.RefusedError{Reply: lacking}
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
	for _, command := range batch {
		// Flush repeats any error.
		_, _ = wire.W.WriteString(command.line + "\r\n")
	}
	if err := wire.W.Flush(); err != nil {
		return &stepError{batch[0].step, err}
	}
	for _, command := range batch {
		_, _, err := wire.ReadResponse(command.accepted)
		switch {
		case err != nil && failure == nil:
			failure = &stepError{command.step, err}
		case err == nil && failure != nil && command.step == data:
			// The server now waits for a message that must not be sent.
			c.broken = true
		}
		if err != nil && replyCode(err) == 0 {
			c.broken = true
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
	if err := c.socket.SetDeadline(time.Now().Add(quitTimeout)); err != nil {
		return
	}
	_ = c.client.Quit()
}
