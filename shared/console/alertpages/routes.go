// Package alertpages lists alerts, shows one, raises one by hand, and acts on them.
package alertpages

import "rouse/shared/console/web"

// Routes adds the pages.
func Routes(site *web.Site) {
	listRoutes(site)
	site.Page("GET /alerts/new", showRaiseForm)
	site.Page("POST /alerts/new", raiseAlert)
	site.Page("GET /alerts/page", showRaiseForm)
	site.Page("POST /alerts/page", pageSomeone)
	site.LivePage("GET /alerts/{id}", showAlert)
	site.Page("POST /alerts/{id}", answerOne)
	site.Page("POST /alerts/{id}/snooze", snoozeAlert)
	site.Page("POST /alerts/{id}/assign", assignAlert)
	site.Page("POST /alerts/{id}/notes", noteAlert)
	site.Page("GET /alerts/{id}/chain.svg", drawChain)
}
