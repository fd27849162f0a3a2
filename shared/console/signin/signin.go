// Package signin signs a browser in and out.
package signin

import (
	"crypto/hmac"
	"net/http"
	"net/url"
	"strings"

	"rouse/shared/console/web"
	"rouse/shared/console/websecurity"
	"rouse/shared/engine/auth"
	"rouse/shared/fault"
)

// DemoPath comes before the token in the URL that signs in to a demo.
const DemoPath = "/demo/"

// Routes adds the pages.
func Routes(site *web.Site) {
	site.PublicPage("GET /signin", signInForm)
	site.PublicPage("POST /signin/mail", mailLink)
	site.PublicPage("GET /signin/sent", func(req *web.Request) error { return req.Show("Check your mail", "signin-sent", signInPageOf(req)) })
	site.PublicPage("POST /signin/token", signInWithToken)
	site.PublicPage("GET "+auth.SignInLinkPath+"{secret}", viewLink)
	site.PublicPage("POST "+auth.SignInLinkPath+"{secret}", signInWithLink)
	providerRoutes(site)
	if site.Demo {
		site.PublicPage("GET "+DemoPath+"{token}", enterDemo)
	}
	site.PublicPage("POST /signout", signOut)
}

type signInPage struct {
	Next, Address             string
	MailRefusal, TokenRefusal *web.Refusal
	NeedsHTTPS                bool
	Providers                 []providerLink
}

func signInPageOf(req *web.Request) signInPage {
	return signInPage{Next: websecurity.LocalPath(req.Field("next")), Address: req.Field("address"), NeedsHTTPS: req.Cookies.Unusable}
}

func showSignIn(req *web.Request, status int, page signInPage) error {
	page.Providers = providerLinks(req, page.Next)
	return req.ShowAs(status, "Sign in", "signin", page)
}

func signInForm(req *web.Request) error {
	if err := req.Identify(); err == nil {
		return req.Redirect(req.Field("next"))
	}
	return showSignIn(req, http.StatusOK, signInPageOf(req))
}

func mailLink(req *web.Request) error {
	page := signInPageOf(req)
	if err := req.Engine.Auth.ForForm(req.FormID()).MailSignInLink(req.Ctx, page.Address, page.Next); err != nil {
		page.MailRefusal = req.Explain(err)
		return showSignIn(req, page.MailRefusal.Status, page)
	}
	return req.Redirect("/signin/sent?next=" + url.QueryEscape(page.Next))
}

func signInWithToken(req *web.Request) error {
	page := signInPageOf(req)
	secret, err := req.Engine.Auth.SignInWithToken(req.Ctx, strings.TrimSpace(req.HTTP.PostForm.Get("token")))
	if err != nil {
		page.TokenRefusal = req.Explain(err)
		return showSignIn(req, page.TokenRefusal.Status, page)
	}
	return enter(req, secret, page.Next)
}

func enterDemo(req *web.Request) error {
	secret, err := req.Engine.Auth.SignInWithToken(req.Ctx, req.HTTP.PathValue("token"))
	if err != nil {
		return req.Failed("/signin", err)
	}
	return enter(req, secret, "/")
}

func viewLink(req *web.Request) error {
	offer, err := req.Engine.Auth.ViewSignInLink(req.Ctx, req.HTTP.PathValue("secret"), ticketOf(req))
	if fault.Is(err, fault.NotFound) && req.Identify() == nil {
		// Back leads here after signing in.
		return req.Done("/", "You are signed in as %s. That link has been used or has expired.", req.Caller.Name)
	}
	if err != nil {
		return req.Failed("/signin", err)
	}
	return req.Show("Sign in", "signin-link", offer)
}

func signInWithLink(req *web.Request) error {
	secret, next, err := req.Engine.Auth.ForForm(req.FormID()).SignInWithLink(req.Ctx, req.HTTP.PathValue("secret"), ticketOf(req))
	if err != nil {
		return req.Failed("/signin", err)
	}
	return enter(req, secret, next)
}

// enter gives the browser its new session, and ends the one that it had.
func enter(req *web.Request, secret, next string) error {
	if old := req.Cookies.Get(req.HTTP, web.SessionCookie); old != "" && old != secret {
		if err := req.Engine.Auth.SignOut(req.Ctx, old); err != nil {
			return err
		}
	}
	if ticketOf(req) != "" {
		req.Cookies.Clear(req.Writer, ticketCookie)
	}
	req.Cookies.Set(req.Writer, web.SessionCookie, secret, auth.SignInLasts)
	return req.Redirect(next)
}

// signOut is public, since the second click of two comes from someone who is signed out.
func signOut(req *web.Request) error {
	if secret := req.Cookies.Get(req.HTTP, web.SessionCookie); secret != "" {
		if !hmac.Equal([]byte(req.HTTP.PostForm.Get("csrf")), []byte(websecurity.FormToken(secret))) {
			return fault.New(fault.Forbidden, "the form is from an earlier sign-in, so nothing was changed")
		}
		if err := req.Engine.Auth.SignOut(req.Ctx, secret); err != nil {
			return err
		}
	}
	req.Cookies.Clear(req.Writer, web.SessionCookie)
	return req.Done("/signin", "You are signed out.")
}
