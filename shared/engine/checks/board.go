package checks

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/session"
)

// A Filter selects checks. Its zero value selects all.
type Filter struct {
	// Words must each be a label of the server, as team=db, or else the name of the check, of its
	// server or of its application: a part of it, or the whole as in server=db1.
	// Letter case does not matter.
	Words    string
	Statuses []check.Status
}

// A Board is one page of all the checks that a caller may view, worst first.
type Board struct {
	records.Page[*State]
	// Counts are of the checks that have the filter's words, by status.
	Counts map[check.Status]int
	// Agents are counted for all the servers that the caller may view. One that is suspended counts as connected.
	Agents map[session.AgentState]int
	// SurveyedAt is the time of the counts and of the order. The states are those of now.
	SurveyedAt time.Time
}

// Board lists the checks of all servers. Its cursor is the number of checks before the page.
func (svc *Service) Board(ctx context.Context, caller access.Caller, filter Filter, paging records.Paging) (Board, error) {
	if err := caller.NeedSomewhere(catalog.KindServer.Privilege(catalog.VerbView)); err != nil {
		return Board{}, err
	}
	skip, err := strconv.Atoi("0" + paging.After)
	if err != nil {
		return Board{}, fault.New(fault.Invalid, "the cursor is not one of this list")
	}
	s, err := svc.survey(ctx)
	if err != nil {
		return Board{}, err
	}
	board := Board{Counts: map[check.Status]int{}, Agents: map[session.AgentState]int{}, SurveyedAt: s.at}
	visible := map[*catalog.Server]bool{}
	for server, agent := range s.agents {
		if visible[server] = caller.MayView(server); visible[server] {
			board.Agents[agent]++
		}
	}
	var matching []surveyed
	words := strings.Fields(strings.ToLower(filter.Words))
	for _, c := range s.checks {
		if !visible[c.server] || slices.ContainsFunc(words, c.lacks) {
			continue
		}
		board.Counts[c.status]++
		if len(filter.Statuses) == 0 || slices.Contains(filter.Statuses, c.status) {
			matching = append(matching, c)
		}
	}
	// A list that has shrunk under a reader gives its last page, and not an empty one.
	if skip >= len(matching) {
		skip = max(len(matching)-paging.Limit, 0)
	}
	page := matching[skip:min(skip+paging.Limit, len(matching))]
	if end := skip + len(page); end < len(matching) {
		board.Next = strconv.Itoa(end)
	}
	board.Items = make([]*State, len(page))
	return board, records.EachIndex(ctx, len(page), func(ctx context.Context, i int) error {
		t := svc.db.Begin(ctx)
		t.Revision = s.revision
		states, err := detailedStatesOf(t, caller, page[i].server, func(name string) bool { return name == page[i].check })
		if err == nil {
			board.Items[i] = states[0]
		}
		return err
	})
}

// lacks takes a word in lower case.
func (c surveyed) lacks(word string) bool {
	name, value, isLabel := strings.Cut(word, "=")
	if !isLabel {
		return !strings.Contains(strings.ToLower(c.server.Name+"\n"+c.check+"\n"+c.server.Application), word)
	}
	if own, ok := map[string]string{"server": c.server.Name, "check": c.check, "application": c.server.Application}[name]; ok && strings.EqualFold(own, value) {
		return false
	}
	for hasName, hasValue := range c.server.Labels {
		if strings.EqualFold(hasName, name) && strings.EqualFold(hasValue, value) {
			return false
		}
	}
	return true
}

// A Server is the state of one, and of its checks.
type Server struct {
	*catalog.Server
	Agent  session.Standing
	States []*State
}

// Servers returns the state of each server that is named. The checks have no Details.
func (svc *Service) Servers(ctx context.Context, caller access.Caller, names ...string) ([]Server, error) {
	servers := make([]Server, len(names))
	return servers, records.EachIndex(ctx, len(names), func(ctx context.Context, i int) error {
		t := svc.db.Begin(ctx)
		definition, err := t.DefinitionFor(caller, catalog.KindServer.Privilege(catalog.VerbView), access.Server(names[i]).Ref())
		if err != nil {
			return err
		}
		server := &servers[i]
		server.Server = definition.(*catalog.Server)
		if server.Agent, err = lifecycle.StandingOf(t, server.Server); err != nil {
			return err
		}
		server.States, err = StatesOf(t, server.Name)
		return err
	})
}
