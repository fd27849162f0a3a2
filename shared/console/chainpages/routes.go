// Package chainpages shows, edits and simulates escalation chains.
package chainpages

import (
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
)

// Routes adds the pages.
func Routes(site *web.Site) {
	site.LivePage("GET /escalations", listChains)
	site.Page("GET /escalations"+editing.NewPage, newChain)
	site.Page("POST /escalations"+editing.NewPage, postChain)
	editing.Page(site, "GET /escalations/{name}", showChain)
	site.Page("POST /escalations/{name}", postChain)
	editing.Page(site, "POST /escalations/{name}/delete-chain", deleteChain)
	editing.Page(site, "GET /escalations/{name}/simulation", simulate)
	editing.Page(site, "POST /escalations/{name}/simulation", simulate)
	editing.Page(site, "GET /escalations/{name}/security", func(req *web.Request, s *editing.Subject) error { return showSecurity(req, s, nil) })
	editing.Page(site, "GET /escalations/{name}/security/change", func(req *web.Request, s *editing.Subject) error { return offerGrant(req, s, editing.Feedback{}) })
	editing.Page(site, "POST /escalations/{name}/security/change", grant)
}
