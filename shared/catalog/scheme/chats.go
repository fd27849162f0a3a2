package scheme

import (
	"net/url"
	"regexp"
	"strings"
)

// chatEndpoints match the host and path of what each chat calls a webhook. Some would
// show the text of Rouse's JSON, with its mentions and without the link, and others
// would answer 200 and show nothing.
var chatEndpoints = map[string]*regexp.Regexp{
	"discord":    regexp.MustCompile(`^(\w+\.)?discord(app)?\.com/api/(v\d+/)?webhooks/`),
	"googlechat": regexp.MustCompile(`^chat\.googleapis\.com/`),
	"lark":       regexp.MustCompile(`^open\.(larksuite\.com|feishu\.cn)/open-apis/bot/`),
	"slack":      regexp.MustCompile(`^hooks\.slack\.com/services/`),
	"telegram":   regexp.MustCompile(`^api\.telegram\.org/`),
	"wecom":      regexp.MustCompile(`^qyapi\.weixin\.qq\.com/cgi-bin/webhook/`),
}

var workflowEndpoint = regexp.MustCompile(`^[^/]+\.(logic\.azure\.[a-z]+|api\.powerplatform\.com|webhook\.office\.com)/`)

// ChatAt returns the chat that a web address belongs to, if it cannot read Rouse's JSON.
func ChatAt(address *url.URL) (Scheme, bool) {
	for name, endpoint := range chatEndpoints {
		if endpoint.MatchString(hostAndPath(address)) {
			return Lookup(name)
		}
	}
	return Scheme{}, false
}

// MayBeTeams reports whether a web address may be a Teams workflow's. Any other flow of
// Power Automate or Logic Apps looks the same, so its owner says so with a fragment.
func MayBeTeams(address *url.URL) bool {
	return workflowEndpoint.MatchString(hostAndPath(address)) && address.Fragment != "json"
}

// TeamsAdvice says what to do about a URL for which MayBeTeams holds.
func TeamsAdvice() string {
	teams, _ := Lookup("teams")
	return "looks like a Teams workflow's, which answers with success whatever it is sent; for Teams, write it as " +
		teams.Form + ", and for a flow that reads Rouse's own JSON, add #json to its end"
}

func hostAndPath(address *url.URL) string { return strings.ToLower(address.Hostname()) + address.Path }
