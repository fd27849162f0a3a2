package console

import (
	"net/http"
	"net/url"
	"strings"

	"rouse/shared/engine/auth"
)

// DemoPath comes before the token in the URL that signs in to a demo.
const DemoPath = "/demo/"

func (c *console) signInRoutes() {
	c.publicPage("GET /signin", c.signInForm)
	c.publicPage("POST /signin/mail", c.mailLink)
	c.publicPage("GET /signin/sent", func(v *visit) error { return v.show("Check your mail", "signin-sent", v.signInPage()) })
	c.publicPage("POST /signin/token", c.signInWithToken)
	c.publicPage("GET "+auth.SignInLinkPath+"{secret}", c.viewLink)
	c.publicPage("POST "+auth.SignInLinkPath+"{secret}", c.signInWithLink)
	c.page("POST /signout", c.signOut)
}

type signInPage struct {
	Next, Address             string
	MailRefusal, TokenRefusal *refusal
	NeedsHTTPS                bool
}

func (v *visit) signInPage() signInPage {
	return signInPage{Next: localPath(v.field("next")), Address: v.field("address"), NeedsHTTPS: v.console.cookies.unusable}
}

// askToSignIn comes back to the page afterwards; for a form, to the page that held it.
func (v *visit) askToSignIn() error {
	next := v.r.URL.RequestURI()
	if v.r.Method == http.MethodPost {
		next = "/"
		if from, err := url.Parse(v.r.Referer()); err == nil {
			next = from.RequestURI()
		}
		v.leaveFlash(flash{Tone: "bad", Text: "You were signed out, so nothing was changed."})
	}
	if next == "/" {
		return v.redirect("/signin")
	}
	return v.redirect("/signin?next=" + url.QueryEscape(next))
}

func (c *console) signInForm(v *visit) error {
	if err := v.identify(); err == nil {
		return v.redirect(v.field("next"))
	}
	return v.show("Sign in", "signin", v.signInPage())
}

func (c *console) mailLink(v *visit) error {
	page := v.signInPage()
	if err := c.engine.Auth.MailSignInLink(v.ctx, page.Address, page.Next); err != nil {
		page.MailRefusal = v.explain(err)
		return v.showAs(page.MailRefusal.Status, "Sign in", "signin", page)
	}
	return v.redirect("/signin/sent?next=" + url.QueryEscape(page.Next))
}

func (c *console) signInWithToken(v *visit) error {
	page := v.signInPage()
	secret, err := c.engine.Auth.SignInWithToken(v.ctx, strings.TrimSpace(v.r.PostForm.Get("token")))
	if err != nil {
		page.TokenRefusal = v.explain(err)
		return v.showAs(page.TokenRefusal.Status, "Sign in", "signin", page)
	}
	return v.enter(secret, page.Next)
}

func (c *console) enterDemo(v *visit) error {
	secret, err := c.engine.Auth.SignInWithToken(v.ctx, v.r.PathValue("token"))
	if err != nil {
		return v.failed("/signin", err)
	}
	return v.enter(secret, "/")
}

func (c *console) viewLink(v *visit) error {
	user, err := c.engine.Auth.ViewSignInLink(v.ctx, v.r.PathValue("secret"))
	if err != nil {
		return v.failed("/signin", err)
	}
	return v.show("Sign in", "signin-link", user)
}

func (c *console) signInWithLink(v *visit) error {
	secret, next, err := c.engine.Auth.SignInWithLink(v.ctx, v.r.PathValue("secret"))
	if err != nil {
		return v.failed("/signin", err)
	}
	return v.enter(secret, next)
}

// enter gives the browser its new session, and ends the one that it had.
func (v *visit) enter(secret, next string) error {
	if old := v.console.cookies.get(v.r, sessionCookie); old != "" {
		if err := v.console.engine.Auth.SignOut(v.ctx, old); err != nil {
			return err
		}
	}
	v.console.cookies.set(v.w, sessionCookie, secret, auth.SignInLasts)
	return v.redirect(next)
}

func (c *console) signOut(v *visit) error {
	if err := c.engine.Auth.SignOut(v.ctx, v.secret); err != nil {
		return err
	}
	c.cookies.clear(v.w, sessionCookie)
	return v.done("/signin", "You are signed out.")
}
