package console

import (
	"net/url"
	"slices"
	"strings"

	"rouse/shared/engine/definitions"

	"rouse/shared/catalog"
)

const escalationsPath = "/escalations"

// The choices of a default escalation that are not names.
const (
	nextItself = "_self"
	nextNew    = "_new"
)

// newStage starts the names of the fields of a default escalation that is created in the form.
const newStage = "new-"

func (c *console) escalationRoutes() {
	c.page("GET /escalations", c.listEscalations)
	c.page("GET /escalations"+newPage, c.newEscalation)
	c.page("POST /escalations"+newPage, c.saveEscalation)
	c.about("GET /escalations/{name}", c.showEscalation)
	c.page("POST /escalations/{name}", c.saveEscalation)
	c.about("GET /escalations/{name}/simulation", c.simulate)
	c.about("POST /escalations/{name}/simulation", c.simulate)
	c.about("GET /escalations/{name}/security", c.showSecurity)
	c.about("GET /escalations/{name}/security/change", func(v *visit, s *subject) error { return c.offerGrant(v, s, setback{}) })
	c.about("POST /escalations/{name}/security/change", c.grant)
}

func (c *console) listEscalations(v *visit) error {
	l, rows, err := listKind[*catalog.Escalation](v, catalog.KindEscalation)
	if err != nil {
		return err
	}
	return v.show(l.Title, "escalations", listPage[*catalog.Escalation]{l, rows})
}

type escalationPage struct {
	editor
	Form                        filledForm
	Applications, Nexts, Actors []option
	MayCreateNext               bool
}

func (c *console) showEscalation(v *visit, s *subject) error {
	stage := s.definition.(*catalog.Escalation)
	if !s.MayEdit || !fitsForm(stage) {
		return v.show(s.Name, "escalation-facts", struct {
			Subject *subject
			*catalog.Escalation
		}{s, stage})
	}
	return v.showEscalationForm(editor{Subject: s, Shelf: s.Shelf, Action: s.Home, Revision: s.Revision()}, s.edition, fillForm(valuesOfStage(stage)))
}

// fitsForm is false of a stage that the form would change by itself.
func fitsForm(stage *catalog.Escalation) bool {
	return slices.Equal(splitAddresses(strings.Join(stage.Address, "\n")), stage.Address)
}

func (c *console) newEscalation(v *visit) error {
	e, edition, original, err := v.newEditor()
	if err != nil {
		return err
	}
	values := url.Values{"delay": {"15m"}, "application": {v.usualApplication(catalog.KindEscalation)}}
	if stage, ok := original.(*catalog.Escalation); ok {
		if !fitsForm(stage) {
			return v.redirect(e.Shelf.newYAMLPath() + "?from=" + stage.Name)
		}
		values = valuesOfStage(stage)
		values.Set("name", stage.Name+copySuffix)
	}
	return v.showEscalationForm(e, edition, fillForm(values))
}

func valuesOfStage(stage *catalog.Escalation) url.Values {
	values := url.Values{
		"description": {stage.Description}, "application": {stage.Application}, "address": {strings.Join(stage.Address, "\n")},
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

func (v *visit) showEscalationForm(e editor, edition definitions.View, form filledForm) error {
	page := escalationPage{
		editor: e, Form: form, MayCreateNext: v.may(catalog.KindEscalation.Privilege(catalog.VerbCreate)),
		Applications: optionsOf(edition.Applications()...), Actors: optionsOf(namesOf(edition.OfKind(catalog.KindUser))...),
		Nexts: []option{{"", "None: the chain ends here"}, {nextItself, "This stage again"}},
	}
	if page.MayCreateNext {
		page.Nexts = append(page.Nexts, option{nextNew, "Create a new stage…"})
	}
	page.Nexts = append(page.Nexts, optionsOf(slices.DeleteFunc(namesOf(edition.OfKind(catalog.KindEscalation)), func(name string) bool {
		return e.Subject != nil && name == e.Subject.Name
	})...)...)
	return v.showAs(e.status(), e.Title(), "escalation", page)
}
