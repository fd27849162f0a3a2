package smtp

import (
	"net/textproto"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
)

// Each reply is judged at every step of its row.
func TestRepliesAreClassified(t *testing.T) {
	const ehlo, auth step = "EHLO db1", "AUTH as rouse"
	early, late := []step{greeting, ehlo, mailFrom}, []step{rcptTo, data, content}
	every := slices.Concat(early, []step{auth}, late)
	for _, c := range []struct {
		want    kind
		steps   []step
		replies []string
	}{
		{throttled, every, []string{
			"454 Throttling failure: Maximum sending rate exceeded", // SES
			"454 Throttling failure: Daily message quota exceeded",
			"450 4.7.1 Error: too much mail from 192.0.2.1", // Postfix
			"450 4.7.1 Error: too many recipients from 192.0.2.1",
			"421 4.4.2 Message submission rate for this client has exceeded the configured limit", // Exchange
			"554 5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException; Failed to process message",
			"450 4.2.1 Peak SMTP relay limit exceeded for customer", // Gmail
			"550 5.4.5 Daily user sending limit exceeded.",
			"454 4.7.0 Too many login attempts, please try again later.",
			"451 Authentication failed: Maximum credits exceeded",                     // SendGrid
			"421 Domain example.com is not allowed to send: recipient limit exceeded", // Mailgun
			"451 4.3.0 Rate limit reached",
			"550 Hourly quota reached",
			"450 4.7.1 <duty@example.com>: Recipient address rejected: Rate limit reached",
		}},
		{throttled, slices.Concat(early, late), []string{
			"451 ", "450 later", "452 4.0.0 no",
			"451 4.7.500 Server busy. Please try again later", // Microsoft 365
			"421 4.7.0 Try again later, closing connection.",  // Gmail
		}},
		{connectionLimit, every, []string{
			"421 4.7.0 mail.example.com Error: too many connections from 192.0.2.1",                                     // Postfix
			"421 Too many concurrent SMTP connections",                                                                  // Exim and SES
			"421 4.3.2 The maximum number of concurrent connections has exceeded a limit, closing transmission channel", // Exchange
			"432 4.3.2 Concurrent connections limit exceeded",
		}},
		{sessionLimit, every, []string{
			"421 too many messages in this connection",          // Exim
			"421 4.7.0 mail.example.com Error: too many errors", // Postfix
			"452 4.4.5 Maximum number of messages per session exceeded",
		}},
		{deferred, late, []string{
			"450 4.2.0 <duty@example.com>: Recipient address rejected: Greylisted", // Postfix
			"450 4.1.1 <duty@example.com>: Recipient address rejected: User unknown",
			"451 4.3.0 <duty@example.com>: Temporary lookup failure",
			"454 4.7.1 <duty@example.com>: Relay access denied",
			"554 5.7.1 <duty@example.com>: Relay access denied",
			"554 5.7.1 <duty@example.com>: Recipient address rejected: Access denied",
			"550 5.7.1 <duty@example.com>: Recipient address rejected: Message rejected due to: SPF fail",
			"550 5.7.25 Client host rejected: cannot find your hostname, [192.0.2.1]",
			"451 Temporary local problem - please try later", // Exim
			"550 relay not permitted",
			"550 Administrative prohibition",
			"550 rejected because 192.0.2.1 is in a black list at dnsbl.example",
			"550 5.7.54 SMTP; Unable to relay recipient in non-accepted domain", // Exchange
			"550 5.7.1 Message rejected as spam by Content Filtering.",
			"432 4.3.2 STOREDRV.Deliver; recipient thread limit exceeded",
			"450 4.2.1 The user you are trying to contact is receiving mail at a rate that\n4.2.1 prevents additional messages", // Gmail
			"550 5.2.1 The user you are trying to contact is receiving mail at a rate that prevents additional messages",
			"452 4.2.2 The email account that you tried to reach is over quota",
			"550 5.7.26 Unauthenticated email from example.com is not accepted due to domain's DMARC policy.",
			"451 4.7.1 Greylisting in action, please come back later",
			"450 Requested mail action not taken: mailbox unavailable",
			"450 4.7.1 Too many messages for this recipient",
			"553 sorry, that domain isn't in my list of allowed rcpthosts (#5.7.1)",
			"550 5.1.1 Relaying denied", "550 5.7.1 no", "550 Blocked", "554 Transaction failed", "503 5.5.1 need MAIL command",
			"554 5.4.6 Too many hops",
		}},
		{refused, late, []string{
			"550 no",
			"550 5.0.0 rejected",
			"550 Requested action not taken: mailbox unavailable",
			"550 Unrouteable address",
			"550 5.1.1 <duty@example.com>: Recipient address rejected: User unknown in relay recipient table",
			"550 5.1.1 The account does not exist.\n5.1.1 See https://help.example.com/sender?p=NoSuchUser",
			"550 5.1.2 <duty@example.com>: Recipient address rejected: Domain not found",
			"550 5.1.10 RESOLVER.ADR.RecipientNotFound",
			"550 #5.1.0 Address rejected.",
			"550 5.2.1 The account is disabled",
			"550 5.4.1 Recipient address rejected: Access denied. AS(201806281)",
			"550 5.7.1 No such user!",
			"550 <relay-sender@spam.example> is not here",
			"501 5.1.3 Bad recipient address syntax",
			"551 User not local",
			"552 5.2.2 Over quota",
			"553 mailbox name not allowed",
			"554 5.1.1 rejected",
			"550 Delivery is not allowed to this address.",
			"552 5.3.4 Error: message file too big", // Postfix
			"550 5.7.1 message content rejected",
			"552 Message size exceeds maximum permitted",                    // Exim
			"552 5.2.3 Your message exceeded Google's message size limits.", // Gmail
			"554 Message rejected: Email address is not verified. The following identities failed the check in region US-EAST-1: duty@example.com", // SES
		}},
		{outage, every, []string{
			"421 4.3.2 Service shutting down", "421 Service not available, closing transmission channel", "451 4.0.0 down for maintenance",
			"451 4.3.0 Error: queue file write error", // Postfix
			"452 4.3.1 Insufficient system storage",
			"421 4.4.2 mail.example.com Error: timeout exceeded",
			"450 4.1.8 <rouse@example.com>: Sender address rejected: Domain not found",
			"504 5.5.2 <db1>: Helo command rejected: need fully-qualified hostname",
			"550 5.1.0 <rouse@example.com>: Sender address rejected: User unknown in local recipient table",
			"553 5.7.1 <rouse@example.com>: Sender address rejected: not owned by user rouse",
			"550 Verification failed for <rouse@example.com>\nUnrouteable address", // Exim
			"550 SMTP AUTH is required for message submission on port 587",
			"550 5.1.8 Access denied, bad outbound sender", // Microsoft 365
			"554 5.2.0 STOREDRV.Submission.Exception:SendAsDeniedException.MapiExceptionSendAsDenied; Failed to process message",
			"421 4.7.0 Temporary System Problem. Try again later.", // Gmail
			"451 Temporary service failure",                        // SES
			"554 Message rejected: Email address is not verified. The following identities failed the check in region US-EAST-1: rouse@example.com, duty@example.com",
			"550 The from address does not match a verified Sender Identity.", // SendGrid
			"550 Unauthenticated senders not allowed",
			"530 5.7.0 Authentication required", "530 no", "535 Too many failed logins",
		}},
		{outage, early, []string{"554 no", "550 5.1.1 no such user", "554 5.7.1 Client host rejected"}},
		{outage, []step{auth, startingTLS}, []string{"454 4.7.0 Temporary authentication failure", "454 later"}},
	} {
		for _, reply := range c.replies {
			code, _ := strconv.Atoi(reply[:3])
			for _, at := range c.steps {
				err := &stepError{at, &textproto.Error{Code: code, Msg: reply[4:]}}
				if got := classify(err, "rouse@example.com", "duty@example.com"); got != c.want {
					t.Errorf("%v is of kind %d, want %d", err, got, c.want)
				}
			}
		}
	}
}

func TestSessionOutlivesAFailedMail(t *testing.T) {
	for _, c := range []struct {
		verb   string
		answer error
		want   kind
		saying string
	}{
		{"MAIL", reply(454, "Throttling failure"), throttled, "mail server localhost:25: MAIL FROM: 454 Throttling failure"},
		{"RCPT", reply(451, "later"), throttled, "RCPT TO: 451 later"},
		{"DATA", reply(454, "Throttling failure"), throttled, "sending the message: 454"},
		{"RCPT", reply(450, "4.2.0 greylisted"), deferred, "RCPT TO: 450 4.2.0 greylisted"},
		{"RCPT", reply(554, "Relay access denied"), deferred, "RCPT TO: 554 Relay access denied"},
		{"DATA", reply(550, "5.1.1 no"), refused, "550 5.1.1 no"},
	} {
		var objecting atomic.Bool
		var objections atomic.Int32
		r := &relay{answer: func(_ *session, verb, _ string) error {
			if verb != c.verb || !objecting.Load() {
				return nil
			}
			objections.Add(1)
			return c.answer
		}}
		m := r.pipedMailer(t)
		must(t, send(t, m, "first@example.com"))
		objecting.Store(true)
		for range 3 {
			expectFailure(t, send(t, m, "duty@example.com"), c.want, c.saying)
		}
		objecting.Store(false)
		must(t, send(t, m, "last@example.com"))
		if objections.Load() != 3 || r.accepted.Load() != 1 {
			t.Errorf("%s: %d objections on %d connections, want 3 on 1", c.saying, objections.Load(), r.accepted.Load())
		}
	}
}

func TestSessionLimitThatReadsAsARateLimitIsOvercome(t *testing.T) {
	r := &relay{answer: func(s *session, verb, _ string) error {
		if verb == "MAIL" && s.taken == 1 {
			return reply(452, "too many messages")
		}
		return nil
	}}
	m := r.pipedMailer(t)
	must(t, send(t, m, "first@example.com"))
	for range maxThrottles {
		expectFailure(t, send(t, m, "duty@example.com"), throttled, "452")
	}
	must(t, send(t, m, "duty@example.com"))
}
