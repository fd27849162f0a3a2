package startpages

import (
	"strings"

	"rouse/shared/access"
	"rouse/shared/console/web"
)

// A keyPage has what a sender needs.
type keyPage struct{ Saved, Source, Key, URL string }

// Command sends an alert as a monitoring tool would.
func (p keyPage) Command() string {
	return "curl '" + strings.ReplaceAll(p.URL, "'", `'\''`) + `/v2/enqueue' -d '{"routing_key": "` + p.Key +
		`", "event_action": "trigger", "payload": {"summary": "Disk full on db1", "source": "db1", "severity": "critical"}}'`
}

// showKey makes a key for a source. saved is the news that the source has just been made, or empty.
func showKey(req *web.Request, source, saved string) error {
	token, err := req.Engine.Auth.CreateToken(req.Ctx, req.Caller, access.Source(source))
	switch {
	case err != nil && saved != "":
		return req.Warned(home, "%s It has no key yet. %s", saved, strings.Join(req.Explain(err).Lines, " "))
	case err != nil:
		return req.Failed(home, err)
	}
	return req.Show("The key of "+source, "start-key", keyPage{saved, source, token.Secret, req.Engine.Auth.PublicURL()})
}
