// Package fleetpages shows servers, their checks and their sessions.
package fleetpages

import (
	"cmp"
	"slices"

	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/checks"
	"rouse/shared/engine/definitions"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
)

// Routes adds the pages of servers and of their sessions.
func Routes(site *web.Site) {
	sessionRoutes(site)
	site.LivePage("GET /servers", listServers)
	editing.LivePage(site, "GET /servers/{name}", func(req *web.Request, s *editing.Subject) error { return showChecks(req, s, editing.Feedback{}) })
	editing.Page(site, "POST /servers/{name}", chooseReaction)
}

type serverRow struct {
	*catalog.Server
	// NotPassing are the checks that have run and do not pass.
	NotPassing      []*checks.State
	Passing, Silent int
}

func listServers(req *web.Request) error {
	l, servers, err := editing.ListKind[*catalog.Server](req, catalog.KindServer)
	if err != nil {
		return err
	}
	rows := make([]serverRow, len(servers))
	for i, server := range servers {
		states, err := req.Engine.Checks.States(req.Ctx, req.Caller, server.Name, records.Paging{Limit: 1})
		if err != nil && !fault.Is(err, fault.NotFound) {
			return err
		}
		rows[i].Server = server
		for _, state := range states.Items {
			switch state.Status {
			case check.Pass:
				rows[i].Passing++
			case "":
				rows[i].Silent++
			default:
				rows[i].NotPassing = append(rows[i].NotPassing, state)
			}
		}
	}
	return req.Show(l.Title, "servers", editing.ListPage[serverRow]{Listing: l, Rows: rows})
}

type checksPage struct {
	Subject *editing.Subject
	editing.Feedback
	Checks []checkRow
}

type checkRow struct {
	catalog.Check
	State checks.State
	// Alert is the id of its unresolved alert, if the caller may view that.
	Alert string
	// Set is the CheckSet that it comes from, if that is in view.
	Set string
	// Reactions are those that fit, if the caller may choose.
	Reactions []string
	MayChoose bool
}

// Period is the time between its runs.
func (r checkRow) Period() catalog.Duration { return catalog.Duration(r.Interval()) }

// Target is the style of the check, and what it looks at.
func (r checkRow) Target() web.Option {
	styles := []web.Option{{Value: r.Command, Label: "command"}, {Value: r.Nagios, Label: "nagios"}, {Value: r.Process, Label: "process"}, {Value: r.Service, Label: "service"}, {Value: r.Socket, Label: "socket"}, {Value: r.HTTP, Label: "http"}}
	if i := slices.IndexFunc(styles, func(o web.Option) bool { return o.Value != "" }); i >= 0 {
		return styles[i]
	}
	return web.Option{Value: r.Logfile, Label: "logfile"}
}

func showChecks(req *web.Request, s *editing.Subject, fb editing.Feedback) error {
	defined, err := req.Engine.Checks.ForAgent(req.Ctx, req.Caller, s.Name)
	if err != nil {
		return err
	}
	states, err := req.Engine.Checks.States(req.Ctx, req.Caller, s.Name, records.Paging{Limit: 1})
	if err != nil {
		return err
	}
	page, fitting := checksPage{Subject: s, Feedback: fb}, fittingReactions(s.View)
	for _, one := range defined {
		row := checkRow{Check: one.Check, Reactions: fitting}
		if i := slices.IndexFunc(states.Items, func(state *checks.State) bool { return state.Check == one.Name }); i >= 0 {
			row.State = *states.Items[i]
			if a := states.Items[i].Alert; a != nil && req.Caller.Has(catalog.AlertView, a.Application) {
				row.Alert = a.ID
			}
		}
		holder, _ := holderOf(s, one.Name)
		if set, ok := holder.(*catalog.CheckSet); ok {
			row.Set = set.Name
		}
		row.MayChoose = holder != nil && editing.MayDo(req, catalog.VerbEdit, holder)
		if one.Reaction != "" && !slices.Contains(fitting, one.Reaction) {
			row.Reactions = append(slices.Clone(fitting), one.Reaction)
		}
		page.Checks = append(page.Checks, row)
	}
	return req.ShowAs(page.Status(), s.Name, "server", page)
}

func fittingReactions(view definitions.View) []string {
	return editing.NamesOf(slices.DeleteFunc(view.OfKind(catalog.KindProcess), func(d catalog.Definition) bool { return !d.(*catalog.Process).FitsCheck() }))
}

// holderOf returns a copy of the server, or of its set, that defines a check, and
// the check in that copy. It returns nil if none is in view.
func holderOf(s *editing.Subject, name string) (catalog.Definition, *catalog.Check) {
	named := func(c catalog.Check) bool { return c.Name == name }
	server := *s.Definition.(*catalog.Server)
	if i := slices.IndexFunc(server.Checks, named); i >= 0 {
		server.Checks = slices.Clone(server.Checks)
		return &server, &server.Checks[i]
	}
	for _, setName := range server.CheckSets {
		set, _ := s.View.Find(catalog.Ref{Kind: catalog.KindCheckSet, Name: setName}).(*catalog.CheckSet)
		if i := slices.IndexFunc(cmp.Or(set, &catalog.CheckSet{}).Checks, named); i >= 0 {
			copied := &catalog.CheckSet{Header: set.Header, Checks: slices.Clone(set.Checks)}
			return copied, &copied.Checks[i]
		}
	}
	return nil, nil
}

func chooseReaction(req *web.Request, s *editing.Subject) error {
	basis, err := editing.BasisOf(req)
	if err != nil {
		return err
	}
	holder, chosen := holderOf(s, req.Field("check"))
	if holder == nil {
		return showChecks(req, s, editing.FeedbackOf(req, fault.New(fault.NotFound, "%s has no check %.40q now, so nothing was changed", s.Name, req.Field("check"))))
	}
	chosen.Reaction = req.Field("reaction")
	draft := editing.DraftOf(basis, s.View, holder)
	// The server decides whether the check is its own or a set's.
	draft.Read = []catalog.Ref{s.Ref()}
	revised, err := req.Engine.Definitions.SaveDraft(req.Ctx, req.Caller, draft)
	if err != nil {
		return showChecks(req, s, editing.FeedbackOf(req, err))
	}
	return editing.ReportSaved(req, s.Home, revised)
}
