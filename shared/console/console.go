// Package console serves the web console, the same in every runtime. Its pages
// are rendered on the server, from the engine's use cases and under its privileges.
//
// This package only puts the pages together. Package web has what they all share, and
// editing what the pages of definitions share. Each other package below has the routes and
// handlers of one subject, and its HTML in the folder of that name under templates/.
package console

import (
	"embed"
	"log/slog"
	"net/http"

	"rouse/shared/api"
	"rouse/shared/console/alertpages"
	"rouse/shared/console/chainpages"
	"rouse/shared/console/editing"
	"rouse/shared/console/fleetpages"
	"rouse/shared/console/historypages"
	"rouse/shared/console/mepages"
	"rouse/shared/console/overview"
	"rouse/shared/console/processpages"
	"rouse/shared/console/reportpages"
	"rouse/shared/console/schedulepages"
	"rouse/shared/console/setuppages"
	"rouse/shared/console/signin"
	"rouse/shared/console/silencepages"
	"rouse/shared/console/startpages"
	"rouse/shared/console/web"
	"rouse/shared/engine"
)

//go:embed templates static
var files embed.FS

// Config is what a runtime gives the console.
type Config struct {
	Engine *engine.Engine
	Log    *slog.Logger
	// API serves every request that is not the console's.
	API http.Handler
	// Inbox is set if mail goes to the built-in inbox.
	Inbox func() overview.Inbox
	// Demo lets a token in the URL sign in, at signin.DemoPath. That is safe only where
	// all is thrown away afterwards.
	Demo bool
}

// New returns the handler of the console and, behind it, of the API. Its patterns are the console's own.
func New(config Config) api.Routes {
	site := web.NewSite(web.Config{Engine: config.Engine, Log: config.Log, API: config.API, Files: files, Demo: config.Demo})
	signin.Routes(site)
	overview.Routes(site, config.Inbox)
	alertpages.Routes(site)
	silencepages.Routes(site)
	fleetpages.Routes(site)
	processpages.Routes(site)
	editing.Routes(site)
	setuppages.Routes(site)
	chainpages.Routes(site)
	schedulepages.Routes(site)
	historypages.Routes(site)
	startpages.Routes(site, config.Inbox != nil)
	mepages.Routes(site)
	reportpages.Routes(site)
	return site.Routes()
}
