package alertpages

import (
	"net/url"
	"strings"
	"time"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
	"rouse/shared/fault"
)

// maxSuggestions is how many of one kind are suggested as assignees. Others can be typed.
const maxSuggestions = 200

var snoozes = []web.Option{
	{Value: "15m", Label: "15 minutes"}, {Value: "30m", Label: "30 minutes"}, {Value: "1h", Label: "1 hour"},
	{Value: "2h", Label: "2 hours"}, {Value: "4h", Label: "4 hours"}, {Value: "8h", Label: "8 hours"},
	{Value: "1d", Label: "1 day"}, {Value: "3d", Label: "3 days"}, {Value: "7d", Label: "1 week"},
}

// sheets are the forms that open over an alert's page.
type sheets struct {
	form      web.FilledForm
	assignees []web.Option
	// Refused names the field of the one that has come back, which is then part of the page.
	Refused string
	status  int
}

func (s sheets) Snoozes() []web.Option { return snoozes }

func (s sheets) Note() web.Control { return s.form.Field("text", "Note", "") }

func (s sheets) Assign() web.Control {
	c := s.form.Field("to", "Assign to", "A person (user:ann), a team (team:db) or a chain. They are paged at once, unless it is you.")
	c.Options = s.assignees
	return c
}

// addressees returns the teams, people and stages in view, but for one user.
func addressees(view definitions.View, except string) (options []web.Option) {
	for _, kind := range []struct {
		catalog.Kind
		prefix string
	}{{catalog.KindTeam, catalog.TeamAddress}, {catalog.KindUser, catalog.UserAddress}, {catalog.KindEscalation, ""}} {
		all := view.OfKind(kind.Kind)
		for _, definition := range all[:min(len(all), maxSuggestions)] {
			if name := kind.prefix + definition.Head().Name; name != catalog.UserAddress+except {
				options = append(options, web.Option{Value: name, Label: name})
			}
		}
	}
	return options
}

// refuseSheet shows the alert again, with what was typed in a field and why it was refused.
func refuseSheet(req *web.Request, field string, err error) error {
	refusal := req.Explain(err)
	typed := sheets{form: web.FillForm(url.Values{field: {req.Text(field)}}), Refused: field, status: refusal.Status}
	typed.form.Refuse(field, strings.Join(refusal.Lines, " "))
	return showAlertWith(req, typed)
}

func snoozeAlert(req *web.Request) error {
	id := req.HTTP.PathValue("id")
	lasts, err := catalog.ParseDuration(req.Field("for"))
	if err != nil {
		return req.Failed(pathOf(id), fault.New(fault.Invalid, "%v", err))
	}
	before := current(req, id)
	a, err := req.Engine.Alerts.Snooze(req.Ctx, req.Caller, id, time.Duration(lasts))
	if err != nil {
		return req.Failed(pathOf(id), err)
	}
	taken := ""
	if before != nil && before.State == alert.Acknowledged && before.AcknowledgedBy != req.Caller.String() {
		taken = " You have taken it over from " + before.AcknowledgedBy + "."
	}
	return req.Done(pathOf(id), "Snoozed %s for %s.%s", scope(a), lasts, taken)
}

func noteAlert(req *web.Request) error {
	id := req.HTTP.PathValue("id")
	if _, err := req.Engine.Alerts.Note(req.Ctx, req.Caller, id, req.Text("text")); err != nil {
		return refuseSheet(req, "text", err)
	}
	return req.Done(pathOf(id), "Added the note to the timeline.")
}

func assignAlert(req *web.Request) error {
	id := req.HTTP.PathValue("id")
	before := current(req, id)
	a, err := req.Engine.Alerts.Assign(req.Ctx, req.Caller, id, req.Field("to"))
	switch {
	case err != nil:
		return refuseSheet(req, "to", err)
	case a.Assignee == "" || !req.Caller.Has(catalog.AlertView, a.Application):
		return reportPaged(req, a, alertsPath, "Assigned alert "+alert.ShortID(a.ID)+" to "+req.Field("to")+". Your roles do not let you view it there.")
	case before != nil && before.Assignment.Count == a.Assignment.Count:
		return req.Warned(pathOf(id), "Nothing was changed: it is already assigned to %s.", a.Assignee)
	}
	return reportPaged(req, a, pathOf(id), "Assigned "+scope(a)+" to "+a.Assignee+".")
}

// reportPaged ends a form that was to page someone, with a warning if that falls short.
func reportPaged(req *web.Request, a *alert.Alert, next, done string) error {
	warning := whyQuiet(req, a)
	if unable := req.Engine.Alerts.AssigneeWarning(req.Ctx, a); unable != "" {
		warning += " " + web.Sentence(unable)
	}
	if warning != "" {
		return req.Warned(next, "%s%s", done, warning)
	}
	return req.Done(next, "%s", done)
}
