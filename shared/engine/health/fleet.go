package health

import (
	"context"
	"sync"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/engine/checks"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/session"
	"rouse/shared/store"
)

// keptPerServer keeps a count of the fleet for longer the more it cost, since no
// index holds it: a second for ten servers, and 200 for 2,000.
const keptPerServer = 100 * time.Millisecond

// A Fleet counts the agents and checks of the first MaxCounted servers.
type Fleet struct {
	// An agent that is not connected is awaited until its absence raises an alert.
	Connected, Awaited, Lost int
	// Checks counts those that have had a result, by their status.
	Checks map[check.Status]int
}

func (m *Meter) readFleet(ctx context.Context, definitions *catalog.Catalog) (Fleet, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.db.Now().Before(m.keptUntil) {
		return m.fleet, nil
	}
	servers := definitions.OfKind(catalog.KindServer)
	servers = servers[:min(len(servers), MaxCounted)]
	fleet := Fleet{Checks: map[check.Status]int{check.Pass: 0, check.Warn: 0, check.Fail: 0, check.Unknown: 0}}
	var counting sync.Mutex
	err := records.Each(ctx, servers, func(ctx context.Context, server catalog.Definition) error {
		t, name := m.db.BeginStale(ctx), server.Head().Name
		presence, err := records.LoadOrZero[session.Presence](t, lifecycle.PresenceKey(name))
		if err != nil {
			return err
		}
		statuses, err := checkStatuses(t, name, definitions.ChecksOf(definitions.Server(name)))
		counting.Lock()
		defer counting.Unlock()
		fleet.add(presence, statuses)
		return err
	})
	if err == nil {
		m.fleet, m.keptUntil = fleet, m.db.Now().Add(time.Duration(len(servers))*keptPerServer)
	}
	return fleet, err
}

func (f *Fleet) add(presence *session.Presence, statuses []check.Status) {
	switch {
	case presence.Connected > 0:
		f.Connected++
	case presence.Alert != "":
		f.Lost++
	default:
		f.Awaited++
	}
	for _, status := range statuses {
		f.Checks[status]++
	}
}

// checkStatuses reads all of a server's checks in one call of the store.
func checkStatuses(t *records.Tx, server string, definitions []catalog.Check) (statuses []check.Status, err error) {
	if len(definitions) == 0 {
		return nil, nil
	}
	defined := map[store.Key]bool{}
	for _, c := range definitions {
		defined[checks.Key(server, c.Name)] = true
	}
	items, err := t.DB.Store.Query(t.Ctx, checks.Key(server, "").Partition, store.Range{Limit: MaxCounted})
	for _, item := range items {
		if !defined[item.Key] || records.Expired(item, t.Now) {
			continue
		}
		state, err := records.Decode[check.State](item)
		if err != nil {
			return nil, err
		}
		if state.Failure.Latched {
			// A log's failure ends with its alert.
			c := checks.State{Server: server, Check: item.Key.Sort[len(checks.Prefix):]}
			if err := checks.ReadState(t.Ctx, t.DB, &c); err != nil {
				return nil, err
			}
			state = &c.State
		}
		statuses = append(statuses, state.Status)
	}
	return statuses, err
}
