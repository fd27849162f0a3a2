package alertpages

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/console/web"
)

// Raising says what the caller may raise by hand. It is the data of the template "raise-links".
type Raising struct{ Alerts, Pages bool }

// RaisingOf returns that of the caller.
func RaisingOf(req *web.Request) Raising {
	raises := req.May(catalog.AlertRaise)
	return Raising{Alerts: raises, Pages: raises && req.May(catalog.AlertAcknowledge)}
}

// A raiseForm raises an alert through a source or, if it Pages, for someone directly.
type raiseForm struct {
	web.FilledForm
	Pages   bool
	Raising Raising
	// Choices are the sources, or those who can be paged.
	Choices []web.Option
	Refusal *web.Refusal
}

func (f raiseForm) Severities() []web.Option { return web.OptionsOf(catalog.Severities()...) }

// Sources is the menu of them, which starts with no choice made unless there is only one.
func (f raiseForm) Sources() []web.Option {
	if len(f.Choices) == 1 {
		return f.Choices
	}
	return append([]web.Option{{Label: "Choose one"}}, f.Choices...)
}

func (f raiseForm) refused() bool { return len(f.Errors) > 0 || f.Refusal != nil }

func raiseFormOf(req *web.Request) (raiseForm, error) {
	values := url.Values{"severity": {string(catalog.Critical)}}
	maps.Copy(values, req.HTTP.Form)
	form := raiseForm{FilledForm: web.FillForm(values), Pages: strings.HasSuffix(req.HTTP.URL.Path, "/page"), Raising: RaisingOf(req)}
	if err := req.Caller.NeedSomewhere(catalog.AlertRaise); err != nil {
		return form, err
	}
	view, err := req.Engine.Definitions.View(req.Ctx, req.Caller)
	if err != nil {
		return form, err
	}
	if form.Pages {
		form.Choices = addressees(view, "")
		return form, req.Caller.NeedSomewhere(catalog.AlertAcknowledge)
	}
	for _, definition := range view.OfKind(catalog.KindSource) {
		source := definition.(*catalog.Source)
		if source.AlertType() == catalog.SourceAdhoc && req.Caller.Has(catalog.AlertRaise, source.Application) {
			form.Choices = append(form.Choices, web.OptionsOf(source.Name)...)
		}
	}
	return form, nil
}

func (f raiseForm) show(req *web.Request) error {
	status, title := http.StatusOK, "Raise an alert"
	switch {
	case f.Refusal != nil:
		status = f.Refusal.Status
	case f.refused():
		status = http.StatusUnprocessableEntity
	}
	if f.Pages {
		title = "Page someone"
	}
	return req.ShowAs(status, title, "alert-raise", f)
}

func showRaiseForm(req *web.Request) error {
	form, err := raiseFormOf(req)
	if err != nil {
		return err
	}
	return form.show(req)
}

// content reads the fields that both forms have.
func (f raiseForm) content(req *web.Request) alert.Content {
	if req.Field("summary") == "" {
		f.Refuse("summary", "Say in one line what is wrong.")
	}
	return alert.Content{Type: catalog.SourceAdhoc, Summary: req.Field("summary"), Details: strings.TrimSpace(req.Text("details")), SeverityWord: req.Field("severity")}
}

func (f raiseForm) labels(req *web.Request) map[string]string {
	labels := map[string]string{}
	for _, line := range web.Filled(strings.Split(req.Text("labels"), "\n")) {
		name, value, found := strings.Cut(line, "=")
		name = strings.TrimSpace(name)
		if _, repeated := labels[name]; repeated || !found || name == "" {
			f.Refuse("labels", fmt.Sprintf("The line %.100q repeats a name, or is not of the form team=db.", line))
		}
		labels[name] = strings.TrimSpace(value)
	}
	return labels
}

func raiseAlert(req *web.Request) error {
	form, err := raiseFormOf(req)
	if err != nil {
		return err
	}
	content := form.content(req)
	content.Source, content.Key, content.Labels = req.Field("source"), req.Field("key"), form.labels(req)
	if content.Source == "" {
		form.Refuse("source", "Choose the source, which decides who is paged.")
	}
	if form.refused() {
		return form.show(req)
	}
	repeated, err := req.Engine.Alerts.Repeated(req.Ctx, req.Caller, content)
	if err != nil {
		return err
	}
	if repeated != nil && !req.Confirmed(replaceQuestion(req, repeated)) {
		return req.Ask(replaceQuestion(req, repeated))
	}
	a, err := req.Engine.Alerts.Raise(req.Ctx, req.Caller, content)
	switch {
	case err != nil:
		form.Refusal = req.Explain(err)
		return form.show(req)
	case repeated != nil && a.ID == repeated.ID:
		return req.Warned(afterRaising(a), "No new alert was raised: alert %s has that key and is unresolved, so it has taken this report.", alert.ShortID(a.ID))
	case whyQuiet(req, a) != "":
		return req.Warned(afterRaising(a), "Raised alert %s.%s", alert.ShortID(a.ID), whyQuiet(req, a))
	}
	return req.Done(afterRaising(a), "Raised alert %s.", alert.ShortID(a.ID))
}

func replaceQuestion(req *web.Request, a *alert.Alert) web.Question {
	known := "Alert " + alert.ShortID(a.ID) + " has that key, and is " + string(a.State) + "."
	if a.Summary != "" {
		known += fmt.Sprintf(" It is %s: %s", a.Severity, ViewOf(req, a).Title())
	}
	return web.Question{
		Title: "Change the alert that has this key?", Button: "Change it", Cancel: afterRaising(a), Basis: a.ID,
		Lines: []string{known, "No new alert is raised. What you typed replaces its summary, severity, details and labels."},
	}
}

func pageSomeone(req *web.Request) error {
	form, err := raiseFormOf(req)
	if err != nil {
		return err
	}
	content := form.content(req)
	if req.Field("to") == "" {
		form.Refuse("to", "Choose whom to page.")
	}
	if form.refused() {
		return form.show(req)
	}
	a, err := req.Engine.Alerts.Page(req.Ctx, req.Caller, req.Field("to"), content)
	if err != nil {
		form.Refusal = req.Explain(err)
		return form.show(req)
	}
	return reportPaged(req, a, afterRaising(a), "Raised alert "+alert.ShortID(a.ID)+" for "+req.Field("to")+".")
}

// afterRaising is the alert's page, unless the caller may not view it.
func afterRaising(a *alert.Alert) string {
	if a.Summary == "" {
		return "/"
	}
	return pathOf(a.ID)
}
