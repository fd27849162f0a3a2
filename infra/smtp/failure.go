package smtp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"strings"
	"time"

	"rouse/shared/text"
)

// maxReplyBytes keeps a long reply from flooding a timeline.
const maxReplyBytes = 600

// A step is a stage of the dialogue with the server, as users are told it.
type step string

const (
	connecting  step = "connecting"
	greeting    step = "greeting"
	startingTLS step = "STARTTLS"
	mailFrom    step = "MAIL FROM"
	rcptTo      step = "RCPT TO"
	data        step = "DATA"
	content     step = "sending the message"
)

// signingIn is followed by the user's name.
const signingIn = "AUTH"

func (s step) isSignIn() bool { return strings.HasPrefix(string(s), signingIn) }

// knowsRecipient reports whether a reply at this step can be about one mail.
func (s step) knowsRecipient() bool { return s == rcptTo || s == data || s == content }

// A timeoutError is the time that a step had.
type timeoutError time.Duration

func (e timeoutError) Error() string { return "no answer within " + time.Duration(e).String() }

// A stepError is the server's reply at a step, or why there was none.
type stepError struct {
	step step
	err  error
}

func (e *stepError) Error() string { return string(e.step) + ": " + explain(e.err) }

func (e *stepError) Unwrap() error { return e.err }

// explain returns one line that is safe to show.
func explain(err error) string {
	explanation := err.Error()
	if reply, ok := errors.AsType[*textproto.Error](err); ok {
		explanation = fmt.Sprintf("%d %s", reply.Code, reply.Msg)
	} else if errors.Is(err, io.EOF) {
		explanation = "the server closed the connection"
	} else if errors.Is(err, context.DeadlineExceeded) {
		explanation = "timed out"
	}
	return text.Cut(text.OneLine(explanation), maxReplyBytes)
}

// replyCode is 0 unless err is a reply of the server.
func replyCode(err error) int {
	if reply, ok := errors.AsType[*textproto.Error](err); ok {
		return reply.Code
	}
	return 0
}

// failedStep is empty unless err is a stepError.
func failedStep(err error) step {
	if failed, ok := errors.AsType[*stepError](err); ok {
		return failed.step
	}
	return ""
}

// isTimeout reports whether a step's time ran out, or the caller's.
func isTimeout(err error) bool {
	_, stepTimedOut := errors.AsType[timeoutError](err)
	return stepTimedOut || errors.Is(err, context.DeadlineExceeded)
}

// isStale reports a failure of a used connection that a new one may not have:
// the server has ended the session, or takes only so many mails in one. Either
// way, the message has not been sent.
func isStale(err error, kind kind) bool {
	at, code := failedStep(err), replyCode(err)
	if at == "" || at == content || isTimeout(err) {
		return false
	}
	return kind == sessionLimit || kind == outage && (at == mailFrom || code == 0 || code == 421)
}
