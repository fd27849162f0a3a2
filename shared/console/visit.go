package console

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"rouse/shared/engine/records"

	"rouse/shared/access"
	"rouse/shared/api"
	"rouse/shared/catalog"
	"rouse/shared/fault"
	"rouse/shared/protocol"
	"rouse/shared/text"
)

// pageSize is how many rows a list shows at once.
const pageSize = 50

// A visit is one request, and who made it.
type visit struct {
	console *console
	w       http.ResponseWriter
	r       *http.Request
	ctx     context.Context
	caller  access.Caller
	// secret is that of the browser's session, or empty if nobody is signed in.
	secret string
}

func (c *console) newVisit(w http.ResponseWriter, r *http.Request) *visit {
	protect(w.Header(), pagePolicy)
	return &visit{console: c, w: w, r: r, ctx: r.Context()}
}

func (v *visit) identify() (err error) {
	secret := v.console.cookies.get(v.r, sessionCookie)
	if secret == "" {
		return fault.New(fault.Unauthenticated, "nobody is signed in")
	}
	if v.caller, err = v.console.engine.Auth.SignedIn(v.ctx, secret); err == nil {
		v.secret = secret
	}
	return err
}

func (v *visit) readForm() error {
	if err := v.console.origins.Check(v.r); err != nil {
		return fault.New(fault.Forbidden, "the form came from another site, so nothing was changed")
	}
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, protocol.MaxBodyBytes)
	err := v.r.ParseForm()
	if _, over := errors.AsType[*http.MaxBytesError](err); err == nil || over || errors.Is(err, api.ErrNoRoom) {
		return err
	}
	return fault.New(fault.Invalid, "the request is malformed: %v", err)
}

// field returns a value of the form or the query, without the space around it.
func (v *visit) field(name string) string { return strings.TrimSpace(v.r.Form.Get(name)) }

// fields returns every value with the name, as checkboxes give them.
func (v *visit) fields(name string) []string { return v.r.Form[name] }

// chosen returns the ids of the rows that were ticked.
func (v *visit) chosen(noun string) ([]string, error) {
	ids := v.fields("id")
	if len(ids) == 0 || len(ids) > pageSize {
		return nil, fault.New(fault.Invalid, "tick from 1 to %s first", text.Count(pageSize, noun))
	}
	return ids, nil
}

// text returns what was typed in a textarea, whose line ends browsers send as CRLF.
func (v *visit) text(name string) string {
	return strings.ReplaceAll(v.r.Form.Get(name), "\r\n", "\n")
}

// may reports whether the caller has a privilege in some application.
func (v *visit) may(privilege catalog.Privilege) bool {
	return v.caller.NeedSomewhere(privilege) == nil
}

// paging selects the page of a list that the query asks for.
func (v *visit) paging() records.Paging {
	return records.Paging{Limit: pageSize, After: v.field("after")}
}

// A pager feeds the template "pager". Either link may be empty.
type pager struct{ First, Next string }

// pager returns the links around a page whose Next is given.
func (v *visit) pager(next string) (p pager) {
	if v.field("after") != "" {
		p.First = v.with("after", "")
	}
	if next != "" {
		p.Next = v.with("after", next)
	}
	return p
}

// with returns this page's address with one part of the query replaced, or removed.
func (v *visit) with(name, value string) string {
	query := v.r.URL.Query()
	query.Set(name, value)
	if value == "" {
		query.Del(name)
	}
	return (&url.URL{Path: v.r.URL.Path, RawQuery: query.Encode()}).String()
}

// redirect sends the browser on to a page of the console.
func (v *visit) redirect(to string) error {
	v.w.Header().Set("Location", localPath(to))
	v.w.WriteHeader(http.StatusSeeOther)
	return nil
}

// done ends a POST that worked: the next page says so, once.
func (v *visit) done(to, format string, args ...any) error {
	v.leaveFlash(flash{Tone: "good", Text: fmt.Sprintf(format, args...)})
	return v.redirect(to)
}

// failed ends a POST that has nothing typed to keep: the next page says why.
func (v *visit) failed(to string, err error) error {
	v.leaveFlash(flash{Tone: "bad", Text: strings.Join(v.explain(err).Lines, " ")})
	return v.redirect(to)
}
