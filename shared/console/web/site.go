// Package web holds what every page of the console shares: signing in, reading a
// form, acting on it only once, asking first, and rendering inside the layout.
package web

import (
	"io/fs"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"rouse/shared/api"
	"rouse/shared/console/websecurity"
	"rouse/shared/engine"
	"rouse/shared/fault"
	"rouse/shared/protocol"
)

// Config is what a Site is made from.
type Config struct {
	Engine *engine.Engine
	Log    *slog.Logger
	// API serves every request that is not the console's.
	API http.Handler
	// Files holds templates/ and static/.
	Files fs.FS
	// Demo is set by rouse demo, whose stages last seconds.
	Demo bool
}

// A Site is the console's routes.
type Site struct {
	Config
	mux       *api.Mux
	cookies   websecurity.CookieJar
	origins   *http.CrossOriginProtection
	templates templates
	assets    func() assets
}

// NewSite returns a site that has no page yet.
func NewSite(config Config) *Site {
	publicURL := config.Engine.Auth.PublicURL()
	site := &Site{
		Config: config, mux: new(api.Mux), cookies: websecurity.NewCookieJar(publicURL), origins: websecurity.SameOrigin(publicURL),
		templates: newTemplates(config.Files), assets: sync.OnceValue(func() assets { return bundleAssets(config.Files) }),
	}
	site.mux.HandleFunc("GET /static/{name}", site.serveAsset)
	site.mux.HandleFunc("/", site.noRoute)
	return site
}

// Routes returns the handler of the pages and, behind them, of the API.
func (site *Site) Routes() api.Routes {
	return site.mux.Behind(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if api.LooksLikeEvent(r) {
			site.API.ServeHTTP(w, r)
			return
		}
		site.mux.ServeHTTP(w, r)
	}))
}

// A Handler answers a request. If it returns an error it has written nothing, and
// the error is shown as a page, from which a form can be sent again.
type Handler func(req *Request) error

// Page adds a route for those who are signed in, such as "GET /alerts/{id}". For a POST, the
// form has been read and its CSRF token checked, and a form that is sent twice is handled once.
func (site *Site) Page(pattern string, handle Handler) {
	site.route(pattern, func(req *Request) error {
		err := req.Identify()
		if fault.Is(err, fault.Unauthenticated) {
			return req.askToSignIn()
		}
		if err != nil {
			return err
		}
		if err := req.readForm(protocol.MaxBodyBytes); err != nil {
			return err
		}
		if req.HTTP.Method != http.MethodPost {
			return handle(req)
		}
		if err := req.checkFormToken(); err != nil {
			return err
		}
		return req.once(handle)
	})
}

// The times between the refreshes of a page.
const (
	// Often is for a page that shows a script at work.
	Often = 2 * time.Second
	usual = 10 * time.Second
	demo  = time.Second
)

// LivePage is Page for one that shows state, and so keeps itself up to date.
func (site *Site) LivePage(pattern string, handle Handler) {
	site.Page(pattern, func(req *Request) error {
		req.RefreshEvery(usual)
		return handle(req)
	})
}

// maxPublicFormBytes is too little for a stranger's form to wait for memory, or to make others wait.
const maxPublicFormBytes = 32 << 10

// PublicPage adds a route for anybody.
func (site *Site) PublicPage(pattern string, handle Handler) {
	site.route(pattern, func(req *Request) error {
		if err := req.readForm(maxPublicFormBytes); err != nil {
			return err
		}
		return handle(req)
	})
}

func (site *Site) route(pattern string, handle Handler) {
	site.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		req := site.newRequest(w, r)
		err := req.checkOrigin()
		if err == nil {
			err = handle(req)
		}
		if err != nil {
			req.showError(err)
		}
	})
}

func (site *Site) noRoute(w http.ResponseWriter, r *http.Request) {
	if SectionOf(r.URL.Path) == "" {
		site.API.ServeHTTP(w, r)
		return
	}
	req := site.newRequest(w, r)
	_ = req.Identify() // It only decides whether the navigation is shown.
	req.showError(fault.New(fault.NotFound, "there is no such page"))
}
