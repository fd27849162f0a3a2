package console

import (
	"slices"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/sessions"
	"rouse/shared/fault"
	"rouse/shared/session"
	"rouse/shared/text"
)

const sessionsPath = "/sessions"

func (c *console) sessionRoutes() {
	c.page("GET /sessions", c.listSessions)
	c.page("GET /sessions/order", c.previewOrder)
	c.page("POST /sessions/order", c.giveOrder)
	c.page("GET /sessions/standby", c.previewStandby)
	c.page("POST /sessions/standby", c.standby)
	c.page("POST /sessions/online", c.online)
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
	Pager                 pager
}

func (c *console) listSessions(req *request) error {
	page := sessionsPage{
		MayStandby: req.caller.Has(catalog.EngineStandby, access.Everywhere),
		MayOnline:  req.caller.Has(catalog.EngineOnline, access.Everywhere),
		MayList:    req.may(catalog.SessionView) || !req.may(catalog.EngineView),
		Orders:     slices.DeleteFunc(orders(), func(o order) bool { return !req.may(o.privilege) }),
	}
	if req.may(catalog.EngineView) {
		status, err := c.engine.Sessions.Status(req.ctx, req.caller)
		if err != nil {
			return err
		}
		page.Status = &status
	}
	if page.MayList {
		sessions, err := c.engine.Sessions.List(req.ctx, req.caller, req.paging())
		if err != nil {
			return err
		}
		page.Sessions, page.Pager = sessions.Items, req.pager(sessions.Next)
	}
	return req.show("Sessions and engine", "sessions", page)
}

type orderPage struct {
	Order   order
	Managed []*sessions.Managed
}

func (c *console) manage(req *request, dryRun bool) (page orderPage, err error) {
	i := slices.IndexFunc(orders(), func(o order) bool { return o.Verb == req.field("order") })
	ids, err := req.chosen("session")
	if err != nil {
		return page, err
	}
	if i < 0 {
		return page, fault.New(fault.Invalid, "choose Suspend, Release or Terminate")
	}
	page.Order = orders()[i]
	page.Managed, err = c.engine.Sessions.Manage(req.ctx, req.caller, page.Order.order, ids, dryRun)
	return page, err
}

func (c *console) previewOrder(req *request) error {
	page, err := c.manage(req, true)
	if err != nil {
		return req.failed(sessionsPath, err)
	}
	return req.show(page.Order.Verb+" sessions", "sessions-order", page)
}

func (c *console) giveOrder(req *request) error {
	page, err := c.manage(req, false)
	if err != nil {
		return req.failed(sessionsPath, err)
	}
	return req.done(sessionsPath, "%s %s.", page.Order.done, text.Count(len(page.Managed), "session"))
}

func (c *console) previewStandby(req *request) error {
	if err := req.caller.Need(catalog.EngineStandby, access.Everywhere); err != nil {
		return err
	}
	return req.show("Go to STANDBY", "sessions-standby", nil)
}

func (c *console) standby(req *request) error {
	if _, err := c.engine.Sessions.Standby(req.ctx, req.caller, ""); err != nil {
		return req.failed(sessionsPath, err)
	}
	return req.done(sessionsPath, "The engine is in STANDBY.")
}

func (c *console) online(req *request) error {
	status, err := c.engine.Sessions.Online(req.ctx, req.caller, req.field("unit"))
	if err != nil {
		return req.failed(sessionsPath, err)
	}
	return req.done(sessionsPath, "Unit %s is ONLINE.", status.Online)
}
