package checks

import (
	"context"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
)

// A State is what is known of one check. Its Status is empty until the
// first result.
type State struct {
	Server, Check string
	check.State
	Alert *alert.Alert
}

// States lists the checks of one server or, for "", of all, by server. A
// page ends with the server that fills it.
func (svc *Service) States(ctx context.Context, caller access.Caller, server string, paging records.Paging) (page records.Page[*State], err error) {
	var servers records.Page[catalog.Definition]
	if server == "" {
		servers, err = svc.db.Begin(ctx).ListDefinitions(caller, catalog.KindServer, paging)
	} else {
		servers.Items = make([]catalog.Definition, 1)
		servers.Items[0], err = svc.db.Begin(ctx).DefinitionFor(caller, catalog.KindServer.Privilege(catalog.VerbView), access.Server(server).Ref())
	}
	if err != nil {
		return page, err
	}
	current, err := svc.db.Begin(ctx).Catalog()
	if err != nil {
		return page, err
	}
	page.Next = servers.Next
	for i, definition := range servers.Items {
		if len(page.Items) >= paging.Limit {
			page.Next = servers.Items[i-1].Head().Name
			break
		}
		name := definition.Head().Name
		for _, c := range current.ChecksOf(current.Server(name)) {
			page.Items = append(page.Items, &State{Server: name, Check: c.Name})
		}
	}
	return page, records.Each(ctx, page.Items, func(ctx context.Context, c *State) error { return ReadState(ctx, svc.db, c) })
}

// ReadState fills in what is known of the check that c names.
func ReadState(ctx context.Context, db *records.DB, c *State) error {
	t := db.Begin(ctx)
	state, err := records.LoadOrZero[check.State](t, Key(c.Server, c.Check))
	if err != nil {
		return err
	}
	c.Alert, err = lifecycle.UnresolvedAlert(t, state.Failure.Alert)
	if c.Alert == nil {
		state.AlertIsGone(t.Now)
	}
	c.State = *state
	return err
}
