// Package startpages leads from an empty engine to a first page, in five steps. It stores no
// progress: a step is done when what it would make exists.
package startpages

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/forms"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
	"rouse/shared/fault"
)

const (
	home       = "/start"
	namesInRow = 5
)

// Routes adds the pages. toInbox says that mail goes to the built-in inbox.
func Routes(site *web.Site, toInbox bool) {
	site.Page("GET "+home, withPage(toInbox, func(req *web.Request, p *page) error { return p.show(req) }))
	site.Page("POST "+home, withPage(toInbox, act))
}

// Unfinished reports whether no source leads to anyone yet, and the caller could change that. It reads only the catalog.
func Unfinished(req *web.Request) (bool, error) {
	if !req.May(catalog.KindSource.Privilege(catalog.VerbCreate)) || !req.Caller.Has(catalog.KindSource.Privilege(catalog.VerbView), access.Everywhere) {
		return false, nil
	}
	view, err := req.Engine.Definitions.View(req.Ctx, req.Caller)
	if err != nil {
		return false, err
	}
	return !slices.ContainsFunc(view.OfKind(catalog.KindSource), func(d catalog.Definition) bool { return leadsSomewhere(d.(*catalog.Source)) }), nil
}

type page struct {
	Steps []*progress
	// Current is the first step that is not done, or nil.
	Current *progress
	// Editor, Form and People are those of Current. Form is nil if the caller may not take it.
	editing.Editor
	Form   *forms.Form
	People web.Control
	Test   test

	view definitions.View
}

// A progress is a step, and how far it has come.
type progress struct {
	step
	Made []string
	// Unknown says that what would make it done may be out of the caller's view.
	Unknown bool
	// WhyNot says why the caller cannot take it.
	WhyNot string
}

// Named are the first of Made.
func (p *progress) Named() []string { return p.Made[:min(len(p.Made), namesInRow)] }

// More counts the rest.
func (p *progress) More() int { return len(p.Made) - len(p.Named()) }

// List is the page of the kind that it makes.
func (p *progress) List() editing.KindPage { return editing.KindPageOf(p.kind) }

func withPage(toInbox bool, handle func(*web.Request, *page) error) web.Handler {
	return func(req *web.Request) error {
		view, err := req.Engine.Definitions.View(req.Ctx, req.Caller)
		if err != nil {
			return err
		}
		p := &page{view: view, Test: test{ToInbox: toInbox}, Editor: editing.Editor{Revision: view.Revision()}}
		var before []string
		for _, s := range steps() {
			next := &progress{step: s, Made: s.made(view)}
			// Someone who may both view and create the kind somewhere can still make their own.
			viewing := s.kind.Privilege(catalog.VerbView)
			mayTake := req.May(viewing) && req.May(s.kind.Privilege(catalog.VerbCreate))
			next.Unknown = len(next.Made) == 0 && !mayTake && !req.Caller.Has(viewing, access.Everywhere)
			p.Steps = append(p.Steps, next)
			if p.Current == nil && len(next.Made) == 0 {
				p.open(req, next, before)
			}
			before = next.Made
		}
		p.Test.Sources = before
		return handle(req, p)
	}
}

func (p *page) open(req *web.Request, current *progress, before []string) {
	p.Current = current
	for _, verb := range []catalog.Verb{catalog.VerbCreate, catalog.VerbView} {
		if err := req.Caller.NeedSomewhere(current.kind.Privilege(verb)); err != nil {
			current.WhyNot = web.Sentence(err.Error())
			return
		}
	}
	p.Form = current.form(req, p.view, before)
	if current.Name == rotaStep {
		chosen := url.Values{peopleField: before[:1]}
		if req.Field("do") == rotaStep {
			chosen = req.HTTP.PostForm
		}
		p.People = web.FillForm(chosen).Many(peopleField, "People, in turn", "The first is on call now.", web.OptionsOf(before...))
	}
}

// Fields are those of the current step.
func (p *page) Fields() forms.Fields {
	fields := p.Form.Fields()
	for i, item := range fields.Common {
		fields.Common[i].Hint = cmp.Or(hints[item.Name], item.Hint)
	}
	return fields
}

func (p *page) show(req *web.Request) error {
	if err := p.Test.read(req, p.view); err != nil {
		return err
	}
	return req.ShowAs(p.Status(), "Set up Rouse", "start", p)
}

func act(req *web.Request, p *page) error {
	do := req.Field("do")
	switch {
	case do == "test":
		return sendTest(req)
	case p.Current != nil && p.Current.Name == do:
		return p.take(req)
	}
	for _, s := range p.Steps {
		if s.Name == do && len(s.Made) > 0 {
			return req.Warned(home, "That step was already done, with %s, so %.100q was not saved. You can add more under %s.", strings.Join(s.Named(), ", "), req.Field("name"), s.List().Title)
		}
	}
	return req.Warned(home, "An earlier step is not done, so nothing was saved.")
}

// take saves the form of the current step.
func (p *page) take(req *web.Request) error {
	current := p.Current
	if p.Form == nil {
		return fault.New(fault.Forbidden, "%s", current.WhyNot)
	}
	for _, field := range current.shown {
		p.Form.Set(field, req.Fields(field)...)
	}
	if current.finish != nil {
		current.finish(req, p.Form)
	}
	if len(web.Filled(req.Fields(current.needed))) == 0 && !forms.Rearranging(req) {
		if current.needed == peopleField {
			p.People.Errors = []string{current.ifBlank}
		} else {
			p.Form.Refuse(current.needed, current.ifBlank)
		}
		p.Refusal = req.Explain(fault.New(fault.Invalid, "nothing was saved"))
		return p.show(req)
	}
	revised, saved := p.SaveForms(req, definitions.Draft{}, p.Form)
	name := p.Form.Ref().Name
	switch {
	case !saved:
		return p.show(req)
	case current.Name == sourceStep:
		return showKey(req, name, "Saved the source "+name+"."+editing.RoutedSentence(revised))
	}
	return editing.ReportSaved(req, home, revised)
}
