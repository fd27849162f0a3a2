// Package fleetpages shows servers, their checks and their sessions.
package fleetpages

import (
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
)

const (
	checksPath   = "/checks"
	sessionsPath = "/sessions"
)

// Routes adds the pages of checks, servers and sessions.
func Routes(site *web.Site) {
	site.LivePage("GET /checks", listChecks)
	site.Page("POST /checks/now", checkNow)

	site.LivePage("GET /servers", listServers)
	editing.LivePage(site, "GET /servers/{name}", func(req *web.Request, s *editing.Subject) error { return showServer(req, s, editing.Feedback{}) })
	editing.Page(site, "POST /servers/{name}", chooseReactions)
	editing.Page(site, "POST /servers/{name}/token", makeAgentToken)

	site.LivePage("GET /sessions", listSessions)
	site.Page("POST /sessions/order", giveOrder)
	site.Page("POST /sessions/standby", standby)
	site.Page("POST /sessions/online", online)
}
