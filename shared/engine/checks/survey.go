package checks

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/check"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/session"
)

// A survey reads two records of every server. That of a large fleet is shared for a while, so
// that pages which refresh themselves cost less than the fleet's own syncs.
const (
	surveyedAfresh = 200
	keptPerServer  = 10 * time.Millisecond
	keptAtMost     = time.Minute
)

// A survey is the status of every check and agent at one time. It is never changed.
type survey struct {
	at       time.Time
	revision *records.Revision
	// checks has the worst first.
	checks []surveyed
	agents map[*catalog.Server]session.AgentState
}

type surveyed struct {
	server *catalog.Server
	check  string
	status check.Status
	// place is that of its status among Statuses. A problem keeps its place when its result goes stale.
	place int
}

// A surveyor keeps the last survey.
type surveyor struct {
	mu   sync.Mutex
	last *survey
}

// Statuses are those of checks, worst first. The empty one is that of a check with no result yet.
func Statuses() []check.Status {
	return []check.Status{check.Fail, check.Unknown, check.Warn, check.Stale, "", check.Pass}
}

func (svc *Service) survey(ctx context.Context) (*survey, error) {
	current, err := svc.db.Begin(ctx).Catalog()
	if err != nil {
		return nil, err
	}
	servers := current.OfKind(catalog.KindServer)
	if len(servers) <= surveyedAfresh {
		return takeSurvey(ctx, svc.db, current)
	}
	svc.surveyor.mu.Lock()
	defer svc.surveyor.mu.Unlock()
	last, kept := svc.surveyor.last, min(time.Duration(len(servers))*keptPerServer, keptAtMost)
	if last != nil && last.revision.Number == current.Number && svc.db.Now().Sub(last.at).Abs() < kept {
		return last, nil
	}
	svc.surveyor.last, err = takeSurvey(ctx, svc.db, current)
	return svc.surveyor.last, err
}

func takeSurvey(ctx context.Context, db *records.DB, current *records.Revision) (*survey, error) {
	s := &survey{at: db.Now(), revision: current, agents: map[*catalog.Server]session.AgentState{}}
	servers, order := current.OfKind(catalog.KindServer), Statuses()
	checks, agents := make([][]surveyed, len(servers)), make([]session.AgentState, len(servers))
	err := records.EachIndex(ctx, len(servers), func(ctx context.Context, i int) error {
		t, server := db.BeginStale(ctx), servers[i].(*catalog.Server)
		t.Revision = current
		presence, err := records.LoadOrZero[session.Presence](t, lifecycle.PresenceKey(server.Name))
		if err != nil {
			return err
		}
		if !server.Agentless {
			agents[i] = presence.Standing(nil).State
		}
		states, err := StatesOf(t, server.Name)
		for _, state := range states {
			place := slices.Index(order, state.Status)
			if state.Status == check.Stale {
				place = min(place, slices.Index(order, state.LastStatus))
			}
			checks[i] = append(checks[i], surveyed{server, state.Check, state.Status, place})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, server := range servers {
		s.agents[server.(*catalog.Server)] = agents[i]
	}
	s.checks = slices.Concat(checks...)
	slices.SortStableFunc(s.checks, func(a, b surveyed) int { return cmp.Compare(a.place, b.place) })
	return s, nil
}
