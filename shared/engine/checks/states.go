package checks

import (
	"context"
	"slices"
	"strings"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/session"
	"rouse/shared/store"
)

// A State is what is known of one check. Its Status is empty until the
// first result.
type State struct {
	Server, Check string
	check.State
	Alert *alert.Alert
	// Staleness says why the Status is check.Stale, and LastStatus is then that of the last result.
	Staleness  string
	LastStatus check.Status
	// Details are zero from StatesOf.
	Details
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
	var listed []string
	count := 0
	for i, definition := range servers.Items {
		if count >= paging.Limit {
			page.Next = servers.Items[i-1].Head().Name
			break
		}
		name := definition.Head().Name
		listed, count = append(listed, name), count+len(current.ChecksOf(current.Server(name)))
	}
	states := make([][]*State, len(listed))
	err = records.EachIndex(ctx, len(listed), func(ctx context.Context, i int) (err error) {
		t := svc.db.Begin(ctx)
		t.Revision = current
		states[i], err = detailedStatesOf(t, caller, current.Server(listed[i]), func(string) bool { return true })
		return err
	})
	page.Items = slices.Concat(states...)
	return page, err
}

// StatesOf returns what is known of each check of a server. It reads them all in one query.
func StatesOf(t *records.Tx, server string) ([]*State, error) {
	current, err := t.Catalog()
	if err != nil {
		return nil, err
	}
	defined := current.ChecksOf(current.Server(server))
	if len(defined) == 0 {
		return nil, nil
	}
	stored := map[store.Key]store.Item{}
	for items, err := range t.DB.Items(t.Ctx, Key(server, "").Partition) {
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			stored[item.Key] = item
		}
	}
	states := make([]*State, len(defined))
	for i, c := range defined {
		states[i] = &State{Server: server, Check: c.Name}
		if item, ok := stored[Key(server, c.Name)]; ok {
			if err := states[i].fill(t, item); err != nil {
				return nil, err
			}
		}
	}
	return states, nil
}

func (c *State) fill(t *records.Tx, item store.Item) error {
	state, err := records.Decode[check.State](item)
	if err != nil {
		return err
	}
	if c.Alert, err = lifecycle.UnresolvedAlert(t, state.Failure.Alert); err != nil {
		return err
	}
	if c.Alert == nil {
		state.AlertIsGone(t.Now)
	}
	c.State = *state
	c.Staleness, err = staleness(t, item.Key, state)
	if c.Staleness != "" {
		c.Status, c.LastStatus = check.Stale, state.Status
	}
	return err
}

// staleness is check.State.Staleness for the state with the key.
func staleness(t *records.Tx, key store.Key, state *check.State) (string, error) {
	current, err := t.Catalog()
	if err != nil {
		return "", err
	}
	server := access.Server(records.IDOf(key))
	presence, err := records.LoadOrZero[session.Presence](t, lifecycle.PresenceKey(server.Name))
	if err != nil {
		return "", err
	}
	defined := current.Server(server.Name)
	return state.Staleness(check.Circumstances{
		Check: current.CheckOf(defined, strings.TrimPrefix(key.Sort, Prefix)), Agentless: defined != nil && defined.Agentless,
		Incarnation: current.Incarnation(server.Ref()), Presence: presence, Lease: current.Settings().Lease(),
	}, t.Now), nil
}
