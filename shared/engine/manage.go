package engine

import (
	"context"
	"slices"
	"strings"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/process"
	"rouse/shared/session"
)

// An Order is something that a manager does to sessions.
type Order struct {
	privilege catalog.Privilege
	carryOut  func(*session.Session)
}

// The orders.
var (
	Suspend   = Order{catalog.SessionSuspend, func(s *session.Session) { s.Suspend(session.ByManager) }}
	Release   = Order{catalog.SessionRelease, (*session.Session).Release}
	Terminate = Order{catalog.SessionTerminate, (*session.Session).Terminate}
)

// Managed is a session after an order, with the activities that it loses.
type Managed struct {
	Session    *session.Session
	Casualties []Casualty
}

// A Casualty is an activity that is taken from its session.
type Casualty struct {
	Activity   *process.Activity
	Definition string
	Becomes    process.State
	OnAbort    string
}

// Manage gives an order to sessions. It first tries it on all of them, so that a
// wrong id changes none.
func (e *Engine) Manage(ctx context.Context, caller access.Caller, order Order, ids []string, dryRun bool) ([]*Managed, error) {
	if err := caller.NeedSomewhere(order.privilege); err != nil {
		return nil, err
	}
	var all []*Managed
	for _, id := range ids {
		if !slices.ContainsFunc(all, func(m *Managed) bool { return strings.EqualFold(m.Session.ID, id) }) {
			all = append(all, &Managed{Session: &session.Session{ID: id}})
		}
	}
	err := each(ctx, all, func(ctx context.Context, m *Managed) error { return e.begin(ctx).order(caller, order, m) })
	if err != nil || dryRun {
		return all, err
	}
	if err := each(ctx, all, func(ctx context.Context, m *Managed) error {
		return e.update(ctx, func(t *tx) error { return t.order(caller, order, m) })
	}); err != nil {
		return nil, err
	}
	return all, each(ctx, all, func(ctx context.Context, m *Managed) error {
		if len(m.Session.Loose) > 0 {
			e.settleNow(ctx, sessionKey(m.Session.ID))
		}
		return nil
	})
}

// order fills in m, from the id of its session.
func (t *tx) order(caller access.Caller, order Order, m *Managed) error {
	s, err := t.session(m.Session.ID)
	if err != nil {
		return err
	}
	current, err := t.catalog()
	if err != nil {
		return err
	}
	if err := caller.Need(order.privilege, current.applicationOf(s.Owner.Ref())); err != nil {
		return err
	}
	if s.State == session.Terminated && order.privilege != Terminate.privilege {
		return terminated(s)
	}
	order.carryOut(s)
	m.Session, m.Casualties = s, nil
	for _, id := range s.Loose {
		p, activity, err := t.activity(id)
		if err != nil {
			return err
		}
		definition, err := t.definitionOf(p)
		if err != nil {
			return err
		}
		switch becomes := s.Outcome(p, activity).State; {
		case becomes == process.Active:
		case caller.Has(catalog.ProcessView, p.Application):
			m.Casualties = append(m.Casualties, Casualty{activity, p.Definition, becomes, definition.Step(activity.Name).OnAbort.String()})
		default:
			m.Casualties = append(m.Casualties, Casualty{Activity: &process.Activity{Process: p.ID, Step: activity.Step}, Becomes: becomes})
		}
	}
	if err := t.saveSession(s); err != nil {
		return err
	}
	return t.audit(caller.String(), order.privilege, "session "+s.ID, s.Name)
}
