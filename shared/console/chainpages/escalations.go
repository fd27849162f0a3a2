// Package chainpages shows, edits and simulates escalation chains.
package chainpages

import (
	"net/url"
	"slices"
	"strings"

	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
)

// The choices of a default escalation that are not names.
const (
	nextItself = "_self"
	nextNew    = "_new"
)

// newStage starts the names of the fields of a default escalation that is created in the form.
const newStage = "new-"

// Routes adds the pages.
func Routes(site *web.Site) {
	site.Page("GET /escalations", listEscalations)
	site.Page("GET /escalations"+editing.NewPage, newEscalation)
	site.Page("POST /escalations"+editing.NewPage, saveEscalation)
	editing.Page(site, "GET /escalations/{name}", showEscalation)
	site.Page("POST /escalations/{name}", saveEscalation)
	editing.Page(site, "GET /escalations/{name}/simulation", simulate)
	editing.Page(site, "POST /escalations/{name}/simulation", simulate)
	editing.Page(site, "GET /escalations/{name}/security", showSecurity)
	editing.Page(site, "GET /escalations/{name}/security/change", func(req *web.Request, s *editing.Subject) error { return offerGrant(req, s, editing.Feedback{}) })
	editing.Page(site, "POST /escalations/{name}/security/change", grant)
}

func listEscalations(req *web.Request) error {
	l, rows, err := editing.ListKind[*catalog.Escalation](req, catalog.KindEscalation)
	if err != nil {
		return err
	}
	return req.Show(l.Title, "escalations", editing.ListPage[*catalog.Escalation]{Listing: l, Rows: rows})
}

type escalationPage struct {
	editing.Editor
	Form                        web.FilledForm
	Applications, Nexts, Actors []web.Option
	MayCreateNext               bool
}

func showEscalation(req *web.Request, s *editing.Subject) error {
	stage := s.Definition.(*catalog.Escalation)
	if !s.MayEdit || !fitsForm(stage) {
		return req.Show(s.Name, "escalation-facts", struct {
			Subject *editing.Subject
			*catalog.Escalation
		}{s, stage})
	}
	return showEscalationForm(req, editing.Editor{Subject: s, KindPage: s.KindPage, Action: s.Home, Revision: s.Revision()}, s.View, web.FillForm(valuesOfStage(stage)))
}

// fitsForm is false of a stage that the form would change by itself.
func fitsForm(stage *catalog.Escalation) bool {
	return slices.Equal(splitAddresses(strings.Join(stage.Address, "\n")), stage.Address)
}

func newEscalation(req *web.Request) error {
	e, view, original, err := editing.NewEditor(req)
	if err != nil {
		return err
	}
	values := url.Values{"delay": {"15m"}, "application": {editing.UsualApplication(req, catalog.KindEscalation)}}
	if stage, ok := original.(*catalog.Escalation); ok {
		if !fitsForm(stage) {
			return req.Redirect(e.KindPage.NewYAMLPath() + "?from=" + stage.Name)
		}
		values = valuesOfStage(stage)
		values.Set("name", stage.Name+editing.CopySuffix)
	}
	return showEscalationForm(req, e, view, web.FillForm(values))
}

func valuesOfStage(stage *catalog.Escalation) url.Values {
	values := url.Values{
		"description": {stage.Description}, "application": {stage.Application}, "address": {strings.Join(stage.Address, "\n")},
		"during": {stage.During.String()}, "timezone": {stage.Timezone},
		"next": {stage.Next}, "nextExpression": {stage.NextExpression.String()}, "postAlert": {stage.PostAlert.String()}, "actionSubject": {stage.ActionSubject},
	}
	if stage.Delay != nil {
		values.Set("delay", stage.Delay.String())
	}
	if stage.Next == stage.Name {
		values.Set("next", nextItself)
	}
	return values
}

func showEscalationForm(req *web.Request, e editing.Editor, view definitions.View, form web.FilledForm) error {
	page := escalationPage{
		Editor: e, Form: form, MayCreateNext: req.May(catalog.KindEscalation.Privilege(catalog.VerbCreate)),
		Applications: web.OptionsOf(view.Applications()...), Actors: web.OptionsOf(editing.NamesOf(view.OfKind(catalog.KindUser))...),
		Nexts: []web.Option{{Value: "", Label: "None: the chain ends here"}, {Value: nextItself, Label: "This stage again"}},
	}
	if page.MayCreateNext {
		page.Nexts = append(page.Nexts, web.Option{Value: nextNew, Label: "Create a new stage…"})
	}
	page.Nexts = append(page.Nexts, web.OptionsOf(slices.DeleteFunc(editing.NamesOf(view.OfKind(catalog.KindEscalation)), func(name string) bool {
		return e.Subject != nil && name == e.Subject.Name
	})...)...)
	return req.ShowAs(e.Status(), e.Title(), "escalation", page)
}
