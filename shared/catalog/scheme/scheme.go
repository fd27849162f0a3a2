// Package scheme lists the services that a Channel's URL can name. The catalog
// validates URLs by this list, and infra/channels sends by it.
package scheme

import (
	"slices"
	"strings"
)

// A Scheme is the start of a shoutrrr URL, which names the service.
type Scheme struct {
	Name string
	// Form shows how the URL is written.
	Form string
	// CredentialOptional is true if the URL can do without a token or a password.
	CredentialOptional bool
	// AliasOf is the service's usual scheme, if this is another name for it.
	AliasOf string
	// ForPrograms is true if a program reads the posts, and not a person.
	ForPrograms bool
}

// Those with an optional credential come first, so that a misspelt url gets a
// suggestion that a definition may hold.
var schemes = []Scheme{
	{Name: "generic", Form: "generic://HOST/PATH", CredentialOptional: true, ForPrograms: true},
	{Name: "ntfy", Form: "ntfy://HOST/TOPIC", CredentialOptional: true},
	{Name: "signal", Form: "signal://HOST:PORT/FROM_NUMBER/TO_NUMBER", CredentialOptional: true},

	{Name: "bark", Form: "bark://:DEVICE_KEY@HOST"},
	{Name: "discord", Form: "discord://TOKEN@WEBHOOK_ID"},
	{Name: "googlechat", Form: "googlechat://chat.googleapis.com/v1/spaces/SPACE/messages?key=KEY&token=TOKEN"},
	{Name: "gotify", Form: "gotify://HOST/APP_TOKEN"},
	{Name: "hangouts", Form: "hangouts://chat.googleapis.com/v1/spaces/SPACE/messages?key=KEY&token=TOKEN", AliasOf: "googlechat"},
	{Name: "lark", Form: "lark://open.larksuite.com/TOKEN"},
	{Name: "matrix", Form: "matrix://:ACCESS_TOKEN@HOST?rooms=ROOM"},
	{Name: "mattermost", Form: "mattermost://HOST/TOKEN"},
	{Name: "pagerduty", Form: "pagerduty:///INTEGRATION_KEY", ForPrograms: true},
	{Name: "pushbullet", Form: "pushbullet://ACCESS_TOKEN"},
	{Name: "pushover", Form: "pushover://:APP_TOKEN@USER_KEY"},
	{Name: "rocketchat", Form: "rocketchat://HOST/TOKEN_A/TOKEN_B"},
	{Name: "slack", Form: "slack://hook:T_PART-B_PART-TOKEN@webhook"},
	{Name: "teams", Form: "teams://?host=PERCENT_ENCODED_WORKFLOW_URL"},
	{Name: "telegram", Form: "telegram://BOT_ID:TOKEN@telegram?chats=CHAT_ID"},
	{Name: "twilio", Form: "twilio://ACCOUNT_SID:AUTH_TOKEN@FROM_NUMBER/TO_NUMBER"},
	{Name: "wecom", Form: "wecom://KEY"},
	{Name: "zulip", Form: "zulip://BOT_MAIL:BOT_KEY@HOST?stream=STREAM"},
}

// Names returns the name of every scheme.
func Names() []string {
	names := make([]string, len(schemes))
	for i, s := range schemes {
		names[i] = s.Name
	}
	return names
}

// Base returns a URL's scheme without its transport: "generic" for "generic+https".
func Base(urlScheme string) string {
	name, _, _ := strings.Cut(urlScheme, "+")
	return name
}

// Lookup returns the scheme of that name, if Rouse supports it.
func Lookup(name string) (Scheme, bool) {
	i := slices.IndexFunc(schemes, func(s Scheme) bool { return s.Name == name })
	if i < 0 {
		return Scheme{}, false
	}
	return schemes[i], true
}

// FeedsProgram reports whether a channel's URL leads to a program, which must get each
// alert by itself and no event that it does not expect.
func FeedsProgram(channelURL string) bool {
	name, _, _ := strings.Cut(strings.ToLower(channelURL), ":")
	known, _ := Lookup(Base(name))
	return name == "http" || name == "https" || known.ForPrograms
}
