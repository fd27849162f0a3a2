package fleetpages

import (
	"net/http"

	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/checks"
	"rouse/shared/engine/records"
	"rouse/shared/session"
)

// maxNamedChecks is how many of a server's checks that do not pass are named in the list.
const maxNamedChecks = 5

type serverRow struct {
	checks.Server
	// NotPassing are the first checks that have run and do not pass, and More counts the rest.
	NotPassing            []*checks.State
	More, Passing, Silent int
}

func listServers(req *web.Request) error {
	l, defined, err := editing.ListKind[catalog.Definition](req, catalog.KindServer)
	if err != nil {
		return err
	}
	servers, err := req.Engine.Checks.Servers(req.Ctx, req.Caller, editing.NamesOf(defined)...)
	if err != nil {
		return err
	}
	rows := make([]serverRow, len(servers))
	for i, server := range servers {
		row := &rows[i]
		row.Server = server
		for _, state := range server.States {
			switch {
			case state.Status == check.Pass:
				row.Passing++
			case state.Status == "":
				row.Silent++
			case len(row.NotPassing) == maxNamedChecks:
				row.More++
			default:
				row.NotPassing = append(row.NotPassing, state)
			}
		}
	}
	return req.Show(l.Title, "servers", editing.ListPage[serverRow]{Listing: l, Rows: rows})
}

type serverPage struct {
	Subject *editing.Subject
	editing.Feedback
	Agent        session.Standing
	Start        agentStart
	Checks       []checkRow
	Reactions    *reactionsForm
	SeesSessions bool
}

func showServer(req *web.Request, s *editing.Subject, fb editing.Feedback) error {
	servers, err := req.Engine.Checks.Servers(req.Ctx, req.Caller, s.Name)
	if err != nil {
		return err
	}
	states, err := req.Engine.Checks.States(req.Ctx, req.Caller, s.Name, records.Paging{Limit: 1})
	if err != nil {
		return err
	}
	page := serverPage{Subject: s, Feedback: fb, Agent: servers[0].Agent, Start: agentStartOf(req, s), Reactions: reactionsFormOf(req, s, states.Items)}
	page.SeesSessions = req.Caller.Has(catalog.SessionView, s.Application)
	if page.Checks, err = checkRows(req, states.Items, s.Home); err != nil {
		return err
	}
	for i := range page.Checks {
		page.Checks[i].Alone = true
	}
	// Someone is likely to be starting the agent in another window.
	if page.Agent.State == session.AgentAwaited && req.HTTP.Method == http.MethodGet {
		req.RefreshEvery(web.Often)
	}
	return req.ShowAs(page.Status(), s.Name, "server", page)
}
