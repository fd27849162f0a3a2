package fleetpages

import (
	"slices"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/text"
)

// maxLossesAsked is how many lost activities a question names.
const maxLossesAsked = 20

// withLosses adds to a question what suspending every session would do to their work. It also
// returns that as the end of the message that follows.
func withLosses(req *web.Request, q web.Question) (web.Question, string, error) {
	lost, err := req.Engine.Sessions.LostToStandby(req.Ctx, req.Caller)
	if len(lost) == 0 {
		q.Lines = append(q.Lines, "Every session is suspended. The work that has started goes on.")
		return q, "", err
	}
	losses := make([]string, len(lost))
	for i, activity := range lost {
		losses[i], q.Basis = describeLoss(activity), q.Basis+" "+activity.Activity.ID()
	}
	q.Lines = slices.Concat(q.Lines, []string{"Every session is suspended.", text.JoinAtMost(losses, maxLossesAsked, " "), "Other work that has started goes on."})
	return q, " " + text.JoinAtMost(losses, maxNamed, " "), err
}

func standby(req *web.Request) error {
	if err := req.Caller.Need(catalog.EngineStandby, access.Everywhere); err != nil {
		return req.Failed(sessionsPath, err)
	}
	q, losses, err := withLosses(req, web.Question{
		Title: "Go to STANDBY?", Button: "Go to STANDBY", Cancel: sessionsPath,
		Lines: []string{"No reaction runs until a unit is ONLINE again.", "Alerts are still taken, and still page."},
	})
	if err != nil {
		return err
	}
	if !req.Confirmed(q) {
		return req.Ask(q)
	}
	status, err := req.Engine.Sessions.Standby(req.Ctx, req.Caller, "")
	switch {
	case err != nil:
		return req.Failed(sessionsPath, err)
	case status.Unchanged:
		return req.Warned(sessionsPath, "The engine was in STANDBY already.")
	}
	return req.Done(sessionsPath, "The engine is in STANDBY.%s", losses)
}

func online(req *web.Request) error {
	unit, losses := req.Field("unit"), ""
	// Whoever may not view the engine has no page with the button, and so needs no question.
	if before, err := req.Engine.Sessions.Status(req.Ctx, req.Caller); err == nil && before.Online != "" && before.Online != unit {
		var q web.Question
		q, losses, err = withLosses(req, web.Question{
			Title: "Put unit " + unit + " ONLINE?", Button: "Go ONLINE", Cancel: sessionsPath, Basis: before.Online,
			Lines: []string{"Unit " + before.Online + " goes to STANDBY.", "Agents reopen their sessions by themselves."},
		})
		if err != nil {
			return req.Failed(sessionsPath, err)
		}
		if !req.Confirmed(q) {
			return req.Ask(q)
		}
	}
	status, err := req.Engine.Sessions.Online(req.Ctx, req.Caller, unit)
	switch {
	case err != nil:
		return req.Failed(sessionsPath, err)
	case status.Unchanged:
		return req.Warned(sessionsPath, "Unit %s was ONLINE already.", status.Online)
	}
	return req.Done(sessionsPath, "Unit %s is ONLINE.%s", status.Online, losses)
}
