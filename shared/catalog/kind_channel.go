package catalog

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"rouse/shared/catalog/scheme"
	"rouse/shared/catalog/spelling"
	"rouse/shared/catalog/yamldoc"
)

// A Channel is a way to reach a phone, a chat or a program.
type Channel struct {
	Header
	// A URL in shoutrrr's format, such as `ntfy://ntfy.example.com/pager`. One that holds a
	// credential must go in a `secret` instead.
	URL string `json:"url,omitempty" exclusive:"true"`
	// The name of a secret that holds the URL. An `http` or `https` URL is used as a webhook,
	// and any other as a `url`.
	Secret string `json:"secret,omitempty" exclusive:"true" is:"name"`
	// An `http` or `https` URL to which Rouse posts its own JSON. One that holds a credential
	// must go in a `secret` instead.
	Webhook string `json:"webhook,omitempty" exclusive:"true"`
	// The id of a Slack conversation, such as `C0123456789`, to which the SlackApp posts.
	Slack string `json:"slack,omitempty" exclusive:"true"`
	// The events that a webhook, `generic` or `pagerduty` channel gets besides pages and
	// resolutions. `update` says that a group has grown, `acknowledgement` who has taken an
	// alert, and `outcome` that a repair, a reply or a silence has left an acknowledged alert
	// broken. Other channels get every event.
	Events []ChannelEvent `json:"events,omitempty"`
}

// A ChannelEvent is a kind of post that a program gets only if its channel asks for it.
type ChannelEvent string

// UpdateEvent says that a group has grown since its page. OutcomeEvent is bad news of an alert
// that someone has answered.
const (
	UpdateEvent  ChannelEvent = "update"
	OutcomeEvent ChannelEvent = "outcome"
	// AcknowledgementEvent says who has taken an alert.
	AcknowledgementEvent ChannelEvent = "acknowledgement"
)

// ChannelEvents returns every one.
func ChannelEvents() []ChannelEvent {
	return []ChannelEvent{UpdateEvent, OutcomeEvent, AcknowledgementEvent}
}

// Channel returns the Channel of that name, or nil.
func (c *Catalog) Channel(name string) *Channel {
	return lookup[*Channel](c, KindChannel, c.Current(Ref{KindChannel, name}).Name)
}

func (c *Channel) secretNames() []string { return []string{c.Secret} }

const useSecret = "store the URL with rouse secret set NAME, and write secret: NAME instead"

var (
	// keyedEndpoint matches the host and path of webhooks whose path is their credential.
	keyedEndpoint = regexp.MustCompile(`(?i)^(hooks\.slack\.com/|(\w+\.)?discord(app)?\.com/api/|api\.telegram\.org/bot|[^/]+\.webhook\.office\.com/)`)
	credentialKey = regexp.MustCompile(`(?i)token|secret|passw|(api|access).?key|authorization|signature|^(key|sig|code|pass)$`)
)

func (c *Channel) validate(f yamldoc.Field) {
	for i := range c.Events {
		var err error
		if c.Events[i], err = choose(c.Events[i], ChannelEvents()); err != nil {
			f.At("events").Value(i).Errorf("%v", err)
		}
	}
	key := onlyOneOf(f, "a channel", "url", "secret", "webhook", "slack")
	switch key {
	case "url":
		validateServiceURL(f.At(key), &c.URL)
	case "secret":
		validateSecretName(f.At(key), c.Secret)
	case "webhook":
		validateWebhook(f.At(key), &c.Webhook)
	case "slack":
		validateSlackConversation(f.At(key), &c.Slack)
	}
}

func (c *Channel) providers(f yamldoc.Field) []providerUse {
	if c.Slack == "" {
		return nil
	}
	return []providerUse{{f.At("slack"), KindSlackApp}}
}

func validateWebhook(f yamldoc.Field, written *string) {
	u := validateWebURL(f, written, useSecret)
	if u == nil {
		return
	}
	switch advice := chatAdvice(u); {
	case holdsCredential(u) && advice != "":
		refuseCredential(f, useSecret+". The URL also "+advice)
	case holdsCredential(u):
		refuseCredential(f, useSecret)
	case advice != "":
		f.Warn(advice)
	}
}

// chatAdvice gives the right form of a webhook's URL that leads to a chat.
func chatAdvice(u *url.URL) string {
	if chat, ok := scheme.ChatAt(u); ok {
		return "leads to a chat that cannot read Rouse's own JSON; write it as " + chat.Form
	}
	if scheme.MayBeTeams(u) {
		return scheme.TeamsAdvice()
	}
	return ""
}

func validateServiceURL(f yamldoc.Field, written *string) {
	validateTarget(f, written)
	urlScheme, _, _ := strings.Cut(strings.ToLower(*written), "://")
	service := scheme.Base(urlScheme)
	known, isKnown := scheme.Lookup(service)
	switch u, err := url.Parse(*written); {
	case isKnown && !known.CredentialOptional, err == nil && holdsCredential(u):
		refuseCredential(f, useSecret)
	case service == "http" || service == "https":
		f.Errorf("must start with a service, as in ntfy://ntfy.example.com/pager; to post Rouse's own JSON, write webhook instead")
	case !isKnown:
		f.Errorf("must start with a service, as in ntfy://ntfy.example.com/pager%s",
			spelling.Hint(service, scheme.Names()))
	case err != nil || u.Host == "":
		f.Errorf("must be a URL that names a host, such as ntfy://ntfy.example.com/pager")
	}
}

// holdsCredential finds the plain cases. Nothing can tell that of every URL.
func holdsCredential(u *url.URL) bool {
	_, hasPassword := u.User.Password()
	return hasPassword || keyedEndpoint.MatchString(u.Hostname()+u.Path) ||
		slices.ContainsFunc(slices.Collect(maps.Keys(u.Query())), credentialKey.MatchString)
}
