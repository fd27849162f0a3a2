package alertpages

import (
	"net/url"
	"time"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/fault"
)

// maxSuggestions is how many of one kind are suggested as assignees. Others can be typed.
const maxSuggestions = 200

var snoozes = []web.Option{
	{Value: "15m", Label: "15 minutes"}, {Value: "30m", Label: "30 minutes"}, {Value: "1h", Label: "1 hour"}, {Value: "2h", Label: "2 hours"}, {Value: "4h", Label: "4 hours"},
	{Value: "8h", Label: "8 hours"}, {Value: "12h", Label: "12 hours"}, {Value: "1d", Label: "1 day"}, {Value: "3d", Label: "3 days"}, {Value: "7d", Label: "1 week"},
}

// workControls are the fields with which an alert is snoozed and assigned.
type workControls struct{ Snooze, Assign web.Control }

func workControlsOf(req *web.Request) (*workControls, error) {
	view, err := req.Engine.Definitions.View(req.Ctx, req.Caller)
	if err != nil {
		return nil, err
	}
	self := catalog.UserAddress + req.Caller.Name
	assignees := web.OptionsOf(self)
	for _, kind := range []struct {
		catalog.Kind
		prefix string
	}{{catalog.KindTeam, catalog.TeamAddress}, {catalog.KindUser, catalog.UserAddress}, {catalog.KindEscalation, ""}} {
		definitions := view.OfKind(kind.Kind)
		for _, definition := range definitions[:min(len(definitions), maxSuggestions)] {
			if name := kind.prefix + definition.Head().Name; name != self {
				assignees = append(assignees, web.Option{Value: name, Label: name})
			}
		}
	}
	form := web.FillForm(url.Values{"for": {"1h"}})
	return &workControls{
		Snooze: form.Choice("for", "Snooze for", "", snoozes),
		Assign: form.Choice("to", "Assign to", "team:NAME, user:NAME or an escalation", assignees),
	}, nil
}

func alertPath(req *web.Request) string {
	return alertsPath + "/" + url.PathEscape(req.HTTP.PathValue("id"))
}

func snoozeAlert(req *web.Request) error {
	lasts, err := catalog.ParseDuration(req.Field("for"))
	if err != nil {
		return req.Failed(alertPath(req), fault.New(fault.Invalid, "%v", err))
	}
	if _, err := req.Engine.Alerts.Snooze(req.Ctx, req.Caller, req.HTTP.PathValue("id"), time.Duration(lasts)); err != nil {
		return req.Failed(alertPath(req), err)
	}
	return req.Done(alertPath(req), "Snoozed the alert for %s.", lasts)
}

func noteAlert(req *web.Request) error {
	if _, err := req.Engine.Alerts.Note(req.Ctx, req.Caller, req.HTTP.PathValue("id"), req.Text("text")); err != nil {
		return req.Failed(alertPath(req), err)
	}
	return req.Done(alertPath(req), "Added the note to the timeline.")
}

func assignAlert(req *web.Request) error {
	a, err := req.Engine.Alerts.Assign(req.Ctx, req.Caller, req.HTTP.PathValue("id"), req.Field("to"))
	switch {
	case err != nil:
		return req.Failed(alertPath(req), err)
	case !req.Caller.Has(catalog.AlertView, a.Application):
		return req.Done(alertsPath, "Assigned alert %s to %s. Your roles do not let you view it there.", alert.ShortID(a.ID), req.Field("to"))
	}
	return req.Done(alertPath(req), "Assigned the alert to %s.", a.Assignee)
}
