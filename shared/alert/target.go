package alert

import (
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/dispatch"
)

// The prefixes of a target's address. One without a prefix is a mailbox.
const (
	ChannelPrefix = catalog.ChannelAddress
	CallPrefix    = dispatch.Call + ":"
	SMSPrefix     = dispatch.SMS + ":"
	// SlackPrefix is followed by the mail address that Slack knows the person by.
	SlackPrefix = dispatch.Slack + ":"
)

var prefixes = map[catalog.Way]string{catalog.ByChannels: ChannelPrefix, catalog.ByCall: CallPrefix, catalog.BySMS: SMSPrefix, catalog.BySlack: SlackPrefix}

// A Target is an address, and the user whom it reaches, if any.
type Target struct {
	Address string `json:"address"`
	User    string `json:"user,omitzero"`
}

// TargetOf returns the target of one of a user's contacts.
func TargetOf(user string, contact catalog.Contact) Target {
	return Target{Address: prefixes[contact.Way] + contact.To, User: user}
}

func (t Target) String() string {
	if t.User == "" {
		return t.Address
	}
	return t.User + " (" + t.Address + ")"
}

// Acknowledger is the user or the address that acknowledged. An answer by link is in the name of a Target.
func (a *Alert) Acknowledger() string {
	name, _, _ := strings.Cut(a.AcknowledgedBy, " (")
	return name
}

// Channel returns the name of the channel, if the target is one.
func (t Target) Channel() (string, bool) { return strings.CutPrefix(t.Address, ChannelPrefix) }

// Number returns the phone number, if the target is called or texted.
func (t Target) Number() (string, bool) {
	if number, isCall := strings.CutPrefix(t.Address, CallPrefix); isCall {
		return number, true
	}
	return strings.CutPrefix(t.Address, SMSPrefix)
}

// bare is the address after a verb such as "called", which says what a phone's prefix would.
func (t Target) bare() string {
	number, _ := t.Number()
	return number
}

// IsPhone reports a target that is called or texted.
func (t Target) IsPhone() bool {
	_, isPhone := t.Number()
	return isPhone
}

// Service names the service that reaches the target.
func (t Target) Service() string {
	switch service, _, _ := strings.Cut(t.Address, ":"); service + ":" {
	case ChannelPrefix:
		return t.Address
	case CallPrefix, SMSPrefix, SlackPrefix:
		return service
	}
	return dispatch.Mail
}

// List writes targets for people to read.
func List(targets []Target) string {
	names := make([]string, len(targets))
	for i, target := range targets {
		names[i] = target.String()
	}
	return strings.Join(names, ", ")
}
