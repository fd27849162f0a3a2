package smtp

import (
	"errors"
	"net/textproto"
	"slices"
)

// A kind says what a failure concerns.
type kind int

const (
	outage kind = iota
	throttled
	deferred
	refused
	// These two are throttling too, unless another connection can take the mail.
	connectionLimit
	sessionLimit
)

// Servers give one code to many verdicts, and put off those on the client until
// RCPT or later, so the words have to decide too.
var (
	wordsAboutLimit = []string{
		" rate ", "ratelimit", "rate-limit", "throttl", "too many", "too much", "too fast", "too quickly", "slow down",
		"quota", " limit ", " limits ", "exceeded", " max ", " maximum ",
	}
	wordsAboutOtherLimits = []string{"timeout", "time limit", " hop ", " hops ", " size ", "disk"}
	wordsAboutConnections = []string{"concurrent", "simultaneous", "connections", "sessions", "connection limit", "sender thread"}
	wordsAboutSession     = []string{"session", "this connection", "per connection", "one connection", "single connection", "many errors"}

	wordsAboutBusyRecipient = []string{"greylist", "graylist", "grey-list", "receiving mail", "receive limit", "recipient thread"}
	wordsAboutOneRecipient  = []string{"mailbox", "this recipient", "per recipient", "per-recipient"}
	wordsAboutFullMailbox   = []string{"mailbox full", "mailbox is full", "over quota", "storage allocation"}
	wordsAboutUnknownUser   = []string{
		"user unknown", "unknown user", "no such user", "no such recipient", "no such mailbox", "unknown recipient",
		"user not found", "recipient not found", "mailbox not found",
	}
	wordsAboutMessage = []string{
		"too large", "too big", "too long", "message size", "size limit", "size exceeds", " content ", "virus", "malware",
	}

	// These hold for every recipient.
	wordsAboutUs = []string{
		"sender address", "sender verify", "sender rejected", "outbound sender", "senders not allowed", "from address", "send as",
		"storedrv.submission", "helo", "ehlo", "authentication required", "auth is required", "starttls", "sending suspended", "sending paused",
	}
	// These may, and they overrule a status that blames the recipient.
	wordsAboutAccess = []string{
		"sender", "client host", "authenticat", "authoriz", "authoris", "sending", "spf",
	}
	wordsAboutRelaying = []string{"relaying", "relay access", "to relay", "relay not", "relay denied", "rcpthosts"}
	wordsAboutPolicy   = []string{
		"relay", "auth", "log in", "login", "tls", "denied", "policy", "block", "banned", "listed", "blacklist", "black list", "prohibit", "rbl", "spam",
		"reputation", "reverse", "rdns", "ptr", "your ip", "your host", "suspended", "try again", "try later", "temporar",
	}
	wordsAboutSystem = []string{
		"shutting down", "shutdown", "going down", "maintenance", "not available", "unavailable", "system", "service failure",
		"local problem", "local error", "internal", "server error", "timeout", "timed out", "expired", "disk",
	}
)

// classify judges a failure. The addresses are empty if the server was not told them.
func classify(err error, sender, recipient string) kind {
	at := failedStep(err)
	if errors.Is(err, errRecipientNeedsUTF8) {
		return refused
	}
	answer, ok := errors.AsType[*textproto.Error](err)
	if !ok || at == "" || answer.Code < 400 || answer.Code/10 == 53 {
		return outage
	}
	r := parseReply(answer)
	if at.knowsRecipient() {
		return classifyForMail(r, sender, recipient)
	}
	switch {
	case r.isLimit():
		return r.limitKind()
	case r.permanent() || at.isSignIn() || at == startingTLS || r.blamesSender() || r.blamesSystem():
		return outage
	}
	return throttled
}

// classifyForMail judges a reply to RCPT or a later step.
func classifyForMail(r parsedReply, sender, recipient string) kind {
	blamesSender := r.blamesSender() || r.names(sender) && !r.names(recipient)
	full := (r.hasStatus("2.2") || r.says(wordsAboutFullMailbox...)) && !blamesSender && !r.says(wordsAboutAccess...)
	switch {
	case r.says(wordsAboutBusyRecipient...), full && !r.permanent():
		return deferred
	case full, r.permanent() && r.blamesMessage() && !blamesSender:
		return refused
	case r.isLimit() && r.says(wordsAboutOneRecipient...) && !blamesSender:
		return deferred
	case r.isLimit():
		return r.limitKind()
	case r.says(wordsAboutRelaying...):
		return deferred
	case blamesSender:
		return outage
	case r.permanent():
		return classifyPermanent(r, sender, recipient)
	case r.names(recipient) || r.hasStatus("1", "2", "4.3", "4.4") || r.says("recipient", "mailbox", " user "):
		return deferred
	case r.code == 451 && r.says("local problem"):
		// Exim says this when it cannot look up one recipient's domain.
		return deferred
	case r.blamesSystem():
		return outage
	}
	return throttled
}

// classifyPermanent defers in doubt, which skips nobody and holds up nobody else.
func classifyPermanent(r parsedReply, sender, recipient string) kind {
	switch {
	case r.says("identities failed"):
		// SES lists the addresses that are not verified, and may cut the list short.
		if r.names(recipient) && !r.names(sender) {
			return refused
		}
		return outage
	case r.says(wordsAboutAccess...) || r.names(sender) && sender != recipient:
		return deferred
	case r.says(wordsAboutUnknownUser...) || r.hasStatus("1.1", "1.2", "1.3", "1.4", "1.6", "1.10", "2.1"):
		// RFC 3463 and RFC 7505: a bad address, or a disabled mailbox.
		return refused
	case r.hasStatus("4.1") && r.says("recipient address rejected"):
		// Microsoft 365's answer for an address that is not in its directory.
		return refused
	case r.says(wordsAboutPolicy...):
		return deferred
	case slices.Contains([]int{550, 551, 553, 556}, r.code) && r.hasStatus("", "0.0", "1.0", "2.0", "5.0"):
		// These statuses say no more than the code does.
		return refused
	}
	return deferred
}

func (r parsedReply) isLimit() bool {
	return r.says(wordsAboutLimit...) && !r.says(wordsAboutOtherLimits...)
}

func (r parsedReply) limitKind() kind {
	switch {
	case r.says(wordsAboutConnections...):
		return connectionLimit
	case r.says(wordsAboutSession...):
		return sessionLimit
	}
	return throttled
}

func (r parsedReply) blamesSender() bool { return r.says(wordsAboutUs...) || r.hasStatus("1.7", "1.8") }

func (r parsedReply) blamesSystem() bool { return r.says(wordsAboutSystem...) || r.hasStatus("3") }

// blamesMessage leaves out spam, which is as much a verdict on the sender.
func (r parsedReply) blamesMessage() bool {
	return (r.says(wordsAboutMessage...) || r.hasStatus("2.3", "3.4", "6")) && !r.says("spam")
}
