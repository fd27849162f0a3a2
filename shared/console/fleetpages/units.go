package fleetpages

import (
	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/console/web"
)

const everySessionIsSuspended = "Every session is suspended, and loses the activities that it did not ask to retain."

func standby(req *web.Request) error {
	if err := req.Caller.Need(catalog.EngineStandby, access.Everywhere); err != nil {
		return req.Failed(sessionsPath, err)
	}
	q := web.Question{
		Title: "Go to STANDBY?", Button: "Go to STANDBY", Cancel: sessionsPath,
		Lines: []string{everySessionIsSuspended, "No reaction runs until a unit is ONLINE again.", "Alerts are still taken, and still page."},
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
	return req.Done(sessionsPath, "The engine is in STANDBY.")
}

func online(req *web.Request) error {
	unit := req.Field("unit")
	// Whoever may not view the engine has no page with the button, and so needs no question.
	if before, err := req.Engine.Sessions.Status(req.Ctx, req.Caller); err == nil && before.Online != "" && before.Online != unit {
		q := web.Question{
			Title: "Put unit " + unit + " ONLINE?", Button: "Go ONLINE", Cancel: sessionsPath, Basis: before.Online,
			Lines: []string{"Unit " + before.Online + " goes to STANDBY.", everySessionIsSuspended, "Agents then reopen their sessions by themselves."},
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
	return req.Done(sessionsPath, "Unit %s is ONLINE.", status.Online)
}
