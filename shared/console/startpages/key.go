package startpages

import (
	"strings"

	"rouse/shared/console/setuppages"
	"rouse/shared/console/web"
)

// showKey makes a key for a source that has just been saved, which the first sentence says.
func showKey(req *web.Request, source, saved string) error {
	connection, err := setuppages.NewKey(req, source)
	if err != nil {
		return req.Warned(home, "%s It has no key yet. %s", saved, strings.Join(req.Explain(err).Lines, " "))
	}
	return req.Show("The key of "+source, "start-key", struct {
		Saved, Source string
		Connection    setuppages.Connection
	}{saved, source, connection})
}
