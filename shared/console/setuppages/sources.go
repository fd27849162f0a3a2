package setuppages

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
)

// A Connection is what a sender needs to reach a source. It is the data of the template "connection".
type Connection struct {
	// Base is Rouse's own URL. Key is empty unless it has just been made.
	Base, Key string
}

// ConnectionTo returns one without a key.
func ConnectionTo(req *web.Request) Connection { return Connection{Base: req.Engine.Auth.PublicURL()} }

// NewKey makes a key for a source. The answer to the POST must show it, since nothing can later.
func NewKey(req *web.Request, source string) (Connection, error) {
	made, err := req.Engine.Auth.CreateToken(req.Ctx, req.Caller, access.Source(source))
	return Connection{req.Engine.Auth.PublicURL(), made.Secret}, err
}

type sourcePage struct {
	Subject    *editing.Subject
	Source     *catalog.Source
	Connection Connection
	Keys       []*access.Token
	// TakesEvents is false of a source of Rouse's own alerts.
	TakesEvents, MayManageKeys, MayRaise bool
	Test                                 web.FilledForm
	Refusal                              *web.Refusal
}

// Severities are the choices of a test alert.
func (sourcePage) Severities() []web.Option { return web.OptionsOf(catalog.Severities()...) }

func sourcePageOf(req *web.Request, s *editing.Subject) (page sourcePage, err error) {
	source := s.Definition.(*catalog.Source)
	page = sourcePage{
		Subject: s, Source: source, Connection: ConnectionTo(req), TakesEvents: source.AlertType() == catalog.SourceAdhoc,
		MayManageKeys: req.Caller.Has(catalog.TokenManage, s.Application), MayRaise: req.Caller.Has(catalog.AlertRaise, s.Application),
		Test: web.FillForm(url.Values{"summary": {"Test alert from " + req.Caller.Name}}),
	}
	if page.MayManageKeys {
		page.Keys, err = req.Engine.Auth.TokensOf(req.Ctx, req.Caller, access.Source(s.Name))
	}
	return page, err
}

func showSource(req *web.Request, s *editing.Subject) error {
	page, err := sourcePageOf(req, s)
	if err != nil {
		return err
	}
	return req.Show(s.Name, "source", page)
}

func makeKey(req *web.Request, s *editing.Subject) error {
	connection, err := NewKey(req, s.Name)
	if err != nil {
		return req.Failed(s.Home, err)
	}
	return req.Show(s.Name+": new key", "source-key", sourcePage{Subject: s, Connection: connection})
}

func revokeKey(req *web.Request, s *editing.Subject) error {
	keys, err := req.Engine.Auth.TokensOf(req.Ctx, req.Caller, access.Source(s.Name))
	if err != nil {
		return req.Failed(s.Home, err)
	}
	id := req.Field("key")
	if !slices.ContainsFunc(keys, func(key *access.Token) bool { return key.ID == id }) {
		return req.Warned(s.Home, "%s no longer has that key.", s.Name)
	}
	q := web.Question{
		Title: "Revoke the key " + id + "?", Button: "Revoke", Cancel: s.Home, Basis: id,
		Lines: []string{fmt.Sprintf("Whatever sends to %s with it is refused from then on, and pages nobody. A key cannot be brought back.", s.Name)},
	}
	if !req.Confirmed(q) {
		return req.Ask(q)
	}
	if _, err := req.Engine.Auth.RevokeToken(req.Ctx, req.Caller, id); err != nil {
		return req.Failed(s.Home, err)
	}
	return req.Done(s.Home, "Revoked the key %s.", id)
}

func testSource(req *web.Request, s *editing.Subject) error {
	content := alert.Content{Type: catalog.SourceAdhoc, Source: s.Name, Summary: req.Field("summary"), SeverityWord: cmp.Or(req.Field("severity"), string(catalog.Critical))}
	raised, refusal := req.Engine.Alerts.Raise(req.Ctx, req.Caller, content)
	if refusal == nil {
		return req.Done("/alerts/"+raised.ID, "Raised a test alert on %s.", s.Name)
	}
	page, err := sourcePageOf(req, s)
	if err != nil {
		return err
	}
	page.Test, page.Refusal = web.FillForm(req.HTTP.PostForm), req.Explain(refusal)
	return req.ShowAs(page.Refusal.Status, s.Name, "source", page)
}
