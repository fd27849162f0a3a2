package smtp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/textproto"

	"rouse/shared/text"
)

// maxReplyBytes keeps a long reply from flooding a timeline.
const maxReplyBytes = 600

// A step is a stage of the dialogue with the server, as users are told it.
type step string

const (
	connecting step = "connecting"
	greeting   step = "greeting"
	mailFrom   step = "MAIL FROM"
	rcptTo     step = "RCPT TO"
	data       step = "DATA"
	content    step = "sending the message"
)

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

// isStale reports a failure that a new connection may not have: the server has
// hung up, or takes only so many mails in a session. Either way, the message
// has not been sent.
func isStale(err error) bool {
	failed, ok := errors.AsType[*stepError](err)
	if !ok || failed.step == content {
		return false
	}
	code := replyCode(err)
	return failed.step == mailFrom || code == 0 || code == 421
}

// isConnectionLimit reports the replies of servers that limit connections only
// once they are used. Microsoft 365 answers 432.
func isConnectionLimit(err error) bool {
	code := replyCode(err)
	return code == 421 || code == 432
}
