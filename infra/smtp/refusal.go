package smtp

import (
	"errors"
	"net/textproto"
	"slices"
	"strings"

	"rouse/shared/notify"
)

// Servers put off many verdicts on the client until RCPT, and give them the
// codes that they give an unknown user, so the words have to decide too. The
// lists are tried in this order.
var (
	wordsAboutUs = []string{
		"sender", "from address", "client host", "helo", "ehlo", "authenticat", "authoriz", "authoris",
		"relaying", "relay access", "to relay", "relay not", "relay denied", "rcpthosts", "sending", "spf",
	}
	wordsAboutRecipient = []string{
		"user unknown", "unknown user", "no such user", "no such recipient", "no such mailbox", "unknown recipient",
		"user not found", "recipient not found", "mailbox not found", "mailbox full", "mailbox is full",
	}
	// RFC 3463 and RFC 7505: a bad address, or a disabled or full mailbox.
	statusesAboutRecipient = []string{"5.1.1", "5.1.2", "5.1.3", "5.1.4", "5.1.6", "5.1.10", "5.2.1", "5.2.2"}
	wordsAboutPolicy       = []string{
		"relay", "auth", "log in", "login", "tls", "denied", "policy", "block", "banned", "listed", "blacklist", "black list", "prohibit", "rbl", "spam",
		"reputation", "reverse", "rdns", "ptr", "your ip", "your host", "quota", "limit", "exceeded", "too many",
		"suspended", "try again", "try later", "temporar",
	}
	// These say no more than a bare code does.
	vagueStatuses = []string{"", "5.0.0", "5.1.0", "5.2.0", "5.5.0"}
)

// refusalIn returns the refusal that err amounts to, or nil.
func refusalIn(err error, sender, recipient string) *notify.RefusedError {
	failed, ok := errors.AsType[*stepError](err)
	if !ok || failed.step != rcptTo {
		return nil
	}
	reply, ok := errors.AsType[*textproto.Error](err)
	if !ok || reply.Code/100 != 5 {
		return nil
	}
	namesSender := sender != recipient && strings.Contains(reply.Msg, "<"+sender+">")
	if namesSender || !isAboutRecipient(reply) {
		return nil
	}
	return &notify.RefusedError{Reply: explain(reply)}
}

func isAboutRecipient(reply *textproto.Error) bool {
	status, words := parseReply(reply.Msg)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(words, phrase) })
	}
	switch {
	case reply.Code/10 == 53 || says(wordsAboutUs...):
		return false
	case says(wordsAboutRecipient...) || slices.Contains(statusesAboutRecipient, status):
		return true
	case status == "5.4.1" && says("recipient address rejected"):
		// Microsoft 365's answer for an address that is not in its directory.
		return true
	case says(wordsAboutPolicy...):
		return false
	}
	return slices.Contains([]int{550, 551, 553, 556}, reply.Code) && slices.Contains(vagueStatuses, status)
}

// parseReply returns a reply's enhanced status code, if it has one, and its prose
// in lower case. Addresses, hosts and links are left out, so that mail to
// relay-team@example.com is judged like any other.
func parseReply(message string) (status, words string) {
	var prose []string
	for word := range strings.FieldsSeq(strings.ToLower(message)) {
		word = strings.Trim(word, "#().,:;")
		switch {
		case status == "" && strings.HasPrefix(word, "5.") && strings.Count(word, ".") == 2:
			status = word
		case !strings.ContainsAny(word, "@."):
			prose = append(prose, word)
		}
	}
	return status, strings.Join(prose, " ")
}
