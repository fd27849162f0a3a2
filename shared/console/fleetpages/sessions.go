package fleetpages

import (
	"slices"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/engine/sessions"
	"rouse/shared/fault"
	"rouse/shared/session"
	"rouse/shared/text"
)

const sessionsPath = "/sessions"

func sessionRoutes(site *web.Site) {
	site.LivePage("GET /sessions", listSessions)
	site.Page("GET /sessions/order", previewOrder)
	site.Page("POST /sessions/order", giveOrder)
	site.Page("GET /sessions/standby", previewStandby)
	site.Page("POST /sessions/standby", standby)
	site.Page("POST /sessions/online", online)
}

// An order is a button that does something to the chosen sessions.
type order struct {
	Verb, Effect string
	done         string
	privilege    catalog.Privilege
	order        sessions.Order
}

func orders() []order {
	return []order{
		{"Suspend", "A suspended session takes no work until it is released.", "Suspended", catalog.SessionSuspend, sessions.Suspend},
		{"Release", "The client of a released session is told that it may reopen.", "Released", catalog.SessionRelease, sessions.Release},
		{"Terminate", "A terminated session is gone for good. Its client may open a new one.", "Terminated", catalog.SessionTerminate, sessions.Terminate},
	}
}

type sessionsPage struct {
	Status                *sessions.Status
	MayStandby, MayOnline bool
	MayList               bool
	Sessions              []*session.Session
	Orders                []order
	Pager                 web.Pager
}

func listSessions(req *web.Request) error {
	page := sessionsPage{
		MayStandby: req.Caller.Has(catalog.EngineStandby, access.Everywhere),
		MayOnline:  req.Caller.Has(catalog.EngineOnline, access.Everywhere),
		MayList:    req.May(catalog.SessionView) || !req.May(catalog.EngineView),
		Orders:     slices.DeleteFunc(orders(), func(o order) bool { return !req.May(o.privilege) }),
	}
	if req.May(catalog.EngineView) {
		status, err := req.Engine.Sessions.Status(req.Ctx, req.Caller)
		if err != nil {
			return err
		}
		page.Status = &status
	}
	if page.MayList {
		sessions, err := req.Engine.Sessions.List(req.Ctx, req.Caller, req.Paging())
		if err != nil {
			return err
		}
		page.Sessions, page.Pager = sessions.Items, req.Pager(sessions.Next)
	}
	return req.Show("Sessions and engine", "sessions", page)
}

type orderPage struct {
	Order   order
	Managed []*sessions.Managed
}

func manage(req *web.Request, dryRun bool) (page orderPage, err error) {
	i := slices.IndexFunc(orders(), func(o order) bool { return o.Verb == req.Field("order") })
	ids, err := req.Chosen("session")
	if err != nil {
		return page, err
	}
	if i < 0 {
		return page, fault.New(fault.Invalid, "choose Suspend, Release or Terminate")
	}
	page.Order = orders()[i]
	page.Managed, err = req.Engine.Sessions.Manage(req.Ctx, req.Caller, page.Order.order, ids, dryRun)
	return page, err
}

func previewOrder(req *web.Request) error {
	page, err := manage(req, true)
	if err != nil {
		return req.Failed(sessionsPath, err)
	}
	return req.Show(page.Order.Verb+" sessions", "sessions-order", page)
}

func giveOrder(req *web.Request) error {
	page, err := manage(req, false)
	if err != nil {
		return req.Failed(sessionsPath, err)
	}
	return req.Done(sessionsPath, "%s %s.", page.Order.done, text.Count(len(page.Managed), "session"))
}

func previewStandby(req *web.Request) error {
	if err := req.Caller.Need(catalog.EngineStandby, access.Everywhere); err != nil {
		return err
	}
	return req.Show("Go to STANDBY", "sessions-standby", nil)
}

func standby(req *web.Request) error {
	if _, err := req.Engine.Sessions.Standby(req.Ctx, req.Caller, ""); err != nil {
		return req.Failed(sessionsPath, err)
	}
	return req.Done(sessionsPath, "The engine is in STANDBY.")
}

func online(req *web.Request) error {
	status, err := req.Engine.Sessions.Online(req.Ctx, req.Caller, req.Field("unit"))
	if err != nil {
		return req.Failed(sessionsPath, err)
	}
	return req.Done(sessionsPath, "Unit %s is ONLINE.", status.Online)
}
