package fleetpages

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/console/web"
	"rouse/shared/engine/sessions"
	"rouse/shared/fault"
	"rouse/shared/process"
	"rouse/shared/session"
	"rouse/shared/text"
)

// maxNamed is how many sessions or activities a message names.
const maxNamed = 5

// An order is a button that does something to the chosen sessions.
type order struct {
	Verb string
	// Effect is empty for one that does no harm, and so does not ask first.
	Effect    string
	Privilege catalog.Privilege
	Allowed   bool
	done      string
	order     sessions.Order
}

func ordersFor(req *web.Request) []order {
	orders := []order{
		{Verb: "Suspend", Effect: "A suspended session takes no work until it is released. Checks go on.", Privilege: catalog.SessionSuspend, done: "Suspended", order: sessions.Suspend},
		{Verb: "Release", Privilege: catalog.SessionRelease, done: "Released", order: sessions.Release},
		{Verb: "Terminate", Effect: "A terminated session is gone for good.", Privilege: catalog.SessionTerminate, done: "Terminated", order: sessions.Terminate},
	}
	for i := range orders {
		orders[i].Allowed = req.May(orders[i].Privilege)
	}
	return orders
}

type sessionsPage struct {
	Status                *sessions.Status
	MayStandby, MayOnline bool
	MayList               bool
	Query                 string
	Sessions              []*session.Session
	Orders                []order
	Pager                 web.Pager
}

// Lacking names the privileges whose buttons are disabled.
func (p sessionsPage) Lacking() (privileges []string) {
	for _, o := range p.Orders {
		if !o.Allowed {
			privileges = append(privileges, string(o.Privilege))
		}
	}
	return privileges
}

func listSessions(req *web.Request) error {
	page := sessionsPage{
		MayStandby: req.Caller.Has(catalog.EngineStandby, access.Everywhere),
		MayOnline:  req.Caller.Has(catalog.EngineOnline, access.Everywhere),
		MayList:    req.May(catalog.SessionView) || !req.May(catalog.EngineView),
		Orders:     ordersFor(req),
		Query:      req.Field("q"),
	}
	if req.May(catalog.EngineView) {
		status, err := req.Engine.Sessions.Status(req.Ctx, req.Caller)
		if err != nil {
			return err
		}
		page.Status = &status
	}
	if page.MayList {
		sessions, err := req.Engine.Sessions.Search(req.Ctx, req.Caller, page.Query, req.Paging())
		if err != nil {
			return err
		}
		page.Sessions, page.Pager = sessions.Items, req.Pager(sessions.Next)
	}
	return req.Show("Sessions and engine", "sessions", page)
}

// listPath is the list as it was when the order's button was pressed.
func listPath(req *web.Request) string {
	if req.Field("q") == "" {
		return sessionsPath
	}
	return sessionsPath + "?q=" + url.QueryEscape(req.Field("q"))
}

func giveOrder(req *web.Request) error {
	orders := ordersFor(req)
	i := slices.IndexFunc(orders, func(o order) bool { return o.Verb == req.Field("order") })
	if i < 0 {
		return req.Failed(listPath(req), fault.New(fault.Invalid, "choose Suspend, Release or Terminate"))
	}
	o := orders[i]
	ids, err := req.Chosen("session")
	if err != nil {
		return req.Failed(listPath(req), err)
	}
	managed, err := req.Engine.Sessions.Manage(req.Ctx, req.Caller, o.order, ids, true)
	if err != nil {
		return req.Failed(listPath(req), err)
	}
	if len(changedOf(managed)) == 0 {
		return o.report(req, managed)
	}
	if o.Effect != "" {
		q, losing := o.question(managed, listPath(req))
		if !req.Confirmed(q) {
			return req.Ask(q)
		}
		o.order = o.order.Losing(losing)
	}
	if managed, err = req.Engine.Sessions.Manage(req.Ctx, req.Caller, o.order, ids, false); err != nil {
		return req.Failed(listPath(req), err)
	}
	return o.report(req, managed)
}

func changedOf(managed []*sessions.Managed) []*sessions.Managed {
	return slices.DeleteFunc(slices.Clone(managed), func(m *sessions.Managed) bool { return m.Unchanged != "" })
}

// question also returns the ids of the activities that it says will be lost.
func (o order) question(preview []*sessions.Managed, back string) (web.Question, []string) {
	q := web.Question{
		Title: fmt.Sprintf("%s %s?", o.Verb, text.Count(len(changedOf(preview)), "session")),
		Lines: []string{o.Effect}, Button: o.Verb, Cancel: back,
	}
	losing := []string{}
	for _, m := range preview {
		s := m.Session
		if m.Unchanged != "" {
			q.Lines = append(q.Lines, fmt.Sprintf("%s is left as it is: %s.", s.Name, m.Unchanged))
			continue
		}
		line := fmt.Sprintf("%s, of %s.", s.Name, s.Owner)
		if s.State == session.Terminated && s.Agent != "" {
			line += fmt.Sprintf(" Its agent exits, and nothing starts it again. Until you do, the checks of %s stop, and it is reported as lost.", s.Owner.Name)
		}
		if len(m.Lost) == 0 {
			line += " Nothing is aborted."
		}
		for _, lost := range m.Lost {
			line, losing = line+" "+describeLoss(lost), append(losing, lost.Activity.ID())
		}
		q.Lines = append(q.Lines, line)
	}
	q.Basis = strings.Join(slices.Concat(q.Lines, losing), "\n")
	return q, losing
}

func describeLoss(lost sessions.LostActivity) string {
	switch {
	case lost.Becomes == process.Ready:
		return nameOf(lost) + " is offered to others again."
	case lost.Definition == "":
		return nameOf(lost) + " is aborted."
	case lost.OnAbort != "":
		return nameOf(lost) + " is aborted, and its process goes on to " + lost.OnAbort + "."
	}
	return nameOf(lost) + " is aborted, and so is its process."
}

func nameOf(lost sessions.LostActivity) string {
	switch lost.Definition {
	case "":
		return "An activity that you may not view"
	case lost.Activity.Name:
		return lost.Definition
	}
	return lost.Activity.Name + " of " + lost.Definition
}

func (o order) report(req *web.Request, managed []*sessions.Managed) error {
	var losses, away, unchanged []string
	for _, m := range managed {
		if m.Unchanged != "" {
			unchanged = append(unchanged, m.Session.Name+" ("+m.Unchanged+")")
			continue
		}
		if m.Session.Lost() {
			away = append(away, m.Session.Name)
		}
		for _, lost := range m.Lost {
			losses = append(losses, describeLoss(lost))
		}
	}
	said := fmt.Sprintf("%s %s.", o.done, text.Count(len(managed)-len(unchanged), "session"))
	if len(unchanged) > 0 {
		said += " Left unchanged: " + text.JoinAtMost(unchanged, maxNamed, ", ") + "."
	}
	if len(away) > 0 {
		said += " Not connected, and so not told yet: " + text.JoinAtMost(away, maxNamed, ", ") + "."
	}
	if len(losses) > 0 {
		said += " " + text.JoinAtMost(losses, maxNamed, " ")
	}
	if len(unchanged)+len(away) > 0 {
		return req.Warned(listPath(req), "%s", said)
	}
	return req.Done(listPath(req), "%s", said)
}
