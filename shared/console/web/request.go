package web

import (
	"cmp"
	"context"
	"crypto/hmac"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"rouse/shared/access"
	"rouse/shared/api"
	"rouse/shared/catalog"
	"rouse/shared/console/websecurity"
	"rouse/shared/engine"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/text"
)

// PageSize is how many rows a list shows at once.
const PageSize = 50

// SessionCookie holds the secret of a sign-in.
const SessionCookie = "session"

// A Request is one HTTP request, with its caller and its response writer.
type Request struct {
	Engine  *engine.Engine
	Cookies websecurity.CookieJar
	Writer  http.ResponseWriter
	HTTP    *http.Request
	Ctx     context.Context
	Caller  access.Caller
	// Secret is that of the browser's session, or empty if nobody is signed in.
	Secret string
	// Zone is the reader's, in which times are shown and read.
	Zone *time.Location

	site         *Site
	refreshEvery time.Duration
	// failed says that the form was refused, although its answer is a redirect.
	failed bool
}

func (site *Site) newRequest(w http.ResponseWriter, r *http.Request) *Request {
	websecurity.SetHeaders(w.Header(), websecurity.PagePolicy)
	req := &Request{site: site, Engine: site.Engine, Cookies: site.cookies, Writer: w, HTTP: r, Ctx: r.Context()}
	req.Zone = cmp.Or(req.browserZone(), time.UTC)
	return req
}

// Identify sets the caller from the browser's session.
func (req *Request) Identify() (err error) {
	secret := req.Cookies.Get(req.HTTP, SessionCookie)
	if secret == "" {
		return fault.New(fault.Unauthenticated, "nobody is signed in")
	}
	if req.Caller, err = req.Engine.Auth.SignedIn(req.Ctx, secret); err != nil {
		return err
	}
	req.Secret = secret
	if req.browserZone() == nil {
		req.Zone = cmp.Or(req.profileZone(), time.UTC)
	}
	return nil
}

// RefreshEvery makes the page keep itself up to date, at least that often.
func (req *Request) RefreshEvery(interval time.Duration) {
	req.refreshEvery = min(cmp.Or(req.refreshEvery, interval), interval)
	if req.site.Demo {
		req.refreshEvery = demo
	}
}

func (req *Request) checkOrigin() error {
	if err := req.site.origins.Check(req.HTTP); err != nil {
		return fault.New(fault.Forbidden, "the form came from another site, so nothing was changed")
	}
	return nil
}

func (req *Request) readForm(maxBytes int64) error {
	req.HTTP.Body = http.MaxBytesReader(req.Writer, req.HTTP.Body, maxBytes)
	err := req.HTTP.ParseForm()
	if _, over := errors.AsType[*http.MaxBytesError](err); err == nil || over || errors.Is(err, api.ErrBusy) {
		return err
	}
	return fault.New(fault.Invalid, "the request is malformed: %v", err)
}

func (req *Request) checkFormToken() error {
	if hmac.Equal([]byte(req.HTTP.PostForm.Get("csrf")), []byte(websecurity.FormToken(req.Secret))) {
		return nil
	}
	return fault.New(fault.Forbidden, "the form is from an earlier sign-in, so nothing was changed")
}

// Field returns a value of the form or the query, without the space around it.
func (req *Request) Field(name string) string { return strings.TrimSpace(req.HTTP.Form.Get(name)) }

// Fields returns every value with the name, as checkboxes give them.
func (req *Request) Fields(name string) []string { return req.HTTP.Form[name] }

// Chosen returns the ids of the rows that were ticked.
func (req *Request) Chosen(noun string) ([]string, error) {
	ids := req.Fields("id")
	if len(ids) == 0 || len(ids) > PageSize {
		return nil, fault.New(fault.Invalid, "tick from 1 to %s first", text.Count(PageSize, noun))
	}
	return ids, nil
}

// Text returns what was typed in a textarea, whose line ends browsers send as CRLF.
func (req *Request) Text(name string) string {
	return strings.ReplaceAll(req.HTTP.Form.Get(name), "\r\n", "\n")
}

// May reports whether the caller has a privilege in some application.
func (req *Request) May(privilege catalog.Privilege) bool {
	return req.Caller.NeedSomewhere(privilege) == nil
}

// Paging selects the page of a list that the query asks for.
func (req *Request) Paging() records.Paging {
	return records.Paging{Limit: PageSize, After: req.Field("after")}
}

// A Pager is the data of the template "pager". Either link may be empty.
type Pager struct{ First, Next string }

// Pager returns the links around a page whose Next is given.
func (req *Request) Pager(next string) (p Pager) {
	if req.Field("after") != "" {
		p.First = req.With("after", "")
	}
	if next != "" {
		p.Next = req.With("after", next)
	}
	return p
}

// With returns this page's address with one part of the query replaced, or removed.
func (req *Request) With(name, value string) string {
	query := req.HTTP.URL.Query()
	query.Set(name, value)
	if value == "" {
		query.Del(name)
	}
	return (&url.URL{Path: req.HTTP.URL.Path, RawQuery: query.Encode()}).String()
}

// Redirect sends the browser on to a page of the console.
func (req *Request) Redirect(to string) error {
	req.Writer.Header().Set("Location", websecurity.LocalPath(to))
	req.Writer.WriteHeader(http.StatusSeeOther)
	return nil
}

// Warned ends a POST that did less than was asked, or had nothing to do.
func (req *Request) Warned(to, format string, args ...any) error {
	req.SetFlash(Flash{Tone: "warn", Text: fmt.Sprintf(format, args...)})
	return req.Redirect(to)
}

// Done ends a POST that worked: the next page says so, once.
func (req *Request) Done(to, format string, args ...any) error {
	req.SetFlash(Flash{Tone: "good", Text: fmt.Sprintf(format, args...)})
	return req.Redirect(to)
}

// Failed ends a POST that has no typed input to preserve: the next page shows the error.
func (req *Request) Failed(to string, err error) error {
	req.failed = true
	req.SetFlash(Flash{Tone: "bad", Text: strings.Join(req.Explain(err).Lines, " ")})
	return req.Redirect(to)
}
