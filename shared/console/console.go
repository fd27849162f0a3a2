// Package console serves the web console, the same in every runtime. Its pages
// are rendered on the server, from the engine's use cases and under its privileges.
//
// A page is a route, a handler that takes a visit, and a file in templates/;
// sessions.go shows the pattern. Every file in templates/parts/ is there for all
// pages to use, and every style sheet and script in static/ is served with them.
package console

import (
	"log/slog"
	"net/http"
	"sync"

	"rouse/shared/engine/alerts"

	"rouse/shared/engine"
	"rouse/shared/fault"
)

// Config is what a runtime gives the console.
type Config struct {
	Engine *engine.Engine
	Log    *slog.Logger
	// API serves every request that is not the console's.
	API http.Handler
	// Inbox is set if mail goes to the built-in inbox.
	Inbox func() Inbox
	// Demo lets a token in the URL sign in, at DemoPath. That is safe only where
	// all is thrown away afterwards.
	Demo bool
}

type console struct {
	engine    *engine.Engine
	log       *slog.Logger
	api       http.Handler
	inbox     func() Inbox
	recent    alerts.Recent
	demo      bool
	mux       *http.ServeMux
	cookies   cookieJar
	origins   *http.CrossOriginProtection
	templates templates
	assets    func() assets
}

// New returns the handler of the console and, behind it, of the API.
func New(config Config) http.Handler {
	c := &console{
		engine: config.Engine, log: config.Log, api: config.API, inbox: config.Inbox, demo: config.Demo, mux: http.NewServeMux(),
		cookies: newCookieJar(config.Engine.Auth.PublicURL()), origins: ownOrigin(config.Engine.Auth.PublicURL()),
		assets: sync.OnceValue(gatherAssets),
	}
	c.mux.HandleFunc("GET /static/{name}", c.serveAsset)
	c.mux.HandleFunc("/", c.noRoute)
	c.signInRoutes()
	if config.Demo {
		c.publicPage("GET "+DemoPath+"{token}", c.enterDemo)
	}
	c.page("GET /{$}", c.overview)
	c.alertRoutes()
	c.silenceRoutes()
	c.sessionRoutes()
	c.definitionRoutes()
	return c.mux
}

// A handler answers a visit. If it returns an error it has written nothing, and
// the error is shown as a page.
type handler func(v *visit) error

// page adds a route for those who are signed in, such as "GET /alerts/{id}".
// For a POST, the form has been read and its CSRF token checked.
func (c *console) page(pattern string, handle handler) {
	c.publicPage(pattern, func(v *visit) error {
		err := v.identify()
		if fault.Is(err, fault.Unauthenticated) {
			return v.askToSignIn()
		}
		if err != nil {
			return err
		}
		if err := v.checkFormToken(); err != nil {
			return err
		}
		return handle(v)
	})
}

// publicPage adds a route for anybody.
func (c *console) publicPage(pattern string, handle handler) {
	c.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		v := c.newVisit(w, r)
		err := v.readForm()
		if err == nil {
			err = handle(v)
		}
		if err != nil {
			v.showError(err)
		}
	})
}

func (c *console) noRoute(w http.ResponseWriter, r *http.Request) {
	if sectionOf(r.URL.Path) == "" {
		c.api.ServeHTTP(w, r)
		return
	}
	v := c.newVisit(w, r)
	_ = v.identify() // It only decides whether the navigation is shown.
	v.showError(fault.New(fault.NotFound, "there is no such page"))
}
