package signin

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"net/url"

	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/console/websecurity"
	"rouse/shared/engine/auth"
	"rouse/shared/identity"
)

const (
	// browserKeyCookie ties the way back from a provider to the browser that went there.
	browserKeyCookie = "oidc"
	ticketCookie     = "ticket"

	connectPath = "/signin/connect"
)

// providerRoutes go to a provider and back by GET. Browsers apply form-action to the redirects that
// follow a form, and send a Lax cookie with another site's request only if that is a GET.
func providerRoutes(site *web.Site) {
	site.PublicPage("GET "+auth.ProviderPath+"{provider}", goToProvider)
	site.PublicPage("GET "+auth.ProviderPath+"{provider}"+auth.CallbackPath, returnFromProvider)
	site.PublicPage("GET "+connectPath, func(req *web.Request) error { return showConnect(req, nil) })
	site.PublicPage("POST "+connectPath, mailConnectLink)
}

type providerLink struct{ Name, Path string }

// providerLinks returns none if the catalog cannot be read, so that the page still shows.
func providerLinks(req *web.Request, next string) (links []providerLink) {
	names, _ := req.Engine.Auth.ProviderNames(req.Ctx)
	for _, name := range names {
		links = append(links, providerLink{name, auth.ProviderPath + url.PathEscape(name) + "?next=" + url.QueryEscape(next)})
	}
	return links
}

func ticketOf(req *web.Request) string { return req.Cookies.Get(req.HTTP, ticketCookie) }

func goToProvider(req *web.Request) error {
	next := websecurity.LocalPath(req.Field("next"))
	// Another tab may be at the provider, and needs the key that it left with.
	key := cmp.Or(req.Cookies.Get(req.HTTP, browserKeyCookie), rand.Text())
	address, err := req.Engine.Auth.BeginAtProvider(req.Ctx, req.HTTP.PathValue("provider"), key, next)
	if err != nil {
		return req.Failed(web.SignInPath(next), err)
	}
	// It outlasts the attempt, so that someone who is late is told that.
	req.Cookies.Set(req.Writer, browserKeyCookie, key, 2*identity.AttemptLasts)
	req.Writer.Header().Set("Location", address)
	req.Writer.WriteHeader(http.StatusSeeOther)
	return nil
}

func returnFromProvider(req *web.Request) error {
	arrival, err := req.Engine.Auth.ReturnFromProvider(req.Ctx, auth.Callback{
		Provider: req.HTTP.PathValue("provider"), BrowserKey: req.Cookies.Get(req.HTTP, browserKeyCookie),
		State: req.Field("state"), Code: req.Field("code"), Error: req.Field("error"), Description: req.Field("error_description"),
	})
	if err != nil {
		return req.Failed(web.SignInPath(arrival.Next), err)
	}
	if arrival.Session != "" {
		return enter(req, arrival.Session, arrival.Next)
	}
	req.Cookies.Set(req.Writer, ticketCookie, arrival.Ticket, identity.TicketLasts)
	return req.Redirect(connectPath)
}

type connectPage struct {
	identity.Ticket
	Address string
	Sent    bool
	Refusal *web.Refusal
}

func showConnect(req *web.Request, refused *web.Refusal) error {
	ticket, err := req.Engine.Auth.OpenTicket(req.Ctx, ticketOf(req))
	if err != nil {
		return req.Failed("/signin", err)
	}
	page := connectPage{Ticket: ticket, Address: req.Field("address"), Sent: req.HTTP.Form.Has("sent"), Refusal: refused}
	if refused != nil {
		return req.ShowAs(refused.Status, "Connect your account", "signin-connect", page)
	}
	page.Address, _ = catalog.ParseAddress(ticket.Account.Label) // It is only a suggestion.
	return req.Show("Connect your account", "signin-connect", page)
}

func mailConnectLink(req *web.Request) error {
	if err := req.Engine.Auth.ForForm(req.FormID()).MailConnectLink(req.Ctx, req.Field("address"), ticketOf(req)); err != nil {
		return showConnect(req, req.Explain(err))
	}
	return req.Redirect(connectPath + "?sent")
}
