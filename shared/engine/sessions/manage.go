package sessions

import (
	"context"
	"slices"
	"strings"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/audit"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/process"
	"rouse/shared/session"
)

// auditedAs comes before a session's id in the audit trail.
const auditedAs = "session "

// An Order is something that a manager does to sessions.
type Order struct {
	privilege catalog.Privilege
	carryOut  func(*session.Session)
	// whyIdle says why it would leave a session as it is, or returns "".
	whyIdle func(*session.Session) string
	// losing, unless nil, has the only activities that the sessions may lose.
	losing []string
}

// The orders.
var (
	Suspend = Order{privilege: catalog.SessionSuspend, carryOut: func(s *session.Session) { s.Suspend(session.ByManager) },
		whyIdle: func(s *session.Session) string {
			return reasonIf(s.SuspendedBy == session.ByManager && !s.Released, "it is suspended already")
		}}
	Release = Order{privilege: catalog.SessionRelease, carryOut: (*session.Session).Release,
		whyIdle: func(s *session.Session) string {
			return reasonIf(s.State == session.Active, "it is not suspended") + reasonIf(s.Released, "it is released already")
		}}
	Terminate = Order{privilege: catalog.SessionTerminate, carryOut: (*session.Session).Terminate,
		whyIdle: func(s *session.Session) string {
			return reasonIf(s.State == session.Terminated, "it is terminated already")
		}}
)

func reasonIf(holds bool, reason string) string {
	if !holds {
		return ""
	}
	return reason
}

// Losing returns the order for a manager who has seen a preview. It spares a session that would
// lose any activity but those with the ids. For nil, it spares none.
func (o Order) Losing(ids []string) Order {
	o.losing = ids
	return o
}

// Managed is a session after an order, with the activities that it loses.
type Managed struct {
	Session *session.Session
	Lost    []LostActivity
	// Unchanged says why the order left it as it was, if it did.
	Unchanged string
}

// A LostActivity is an activity that is taken from its session.
type LostActivity struct {
	Activity *process.Activity
	// Definition is empty if the caller may not view the process.
	Definition string
	Becomes    process.State
	// OnAbort is the activity that follows one that is aborted. Without one, its process is aborted.
	OnAbort string
}

// Manage gives an order to sessions. It first tries it on all of them, so that a
// wrong id changes none.
func (svc *Service) Manage(ctx context.Context, caller access.Caller, order Order, ids []string, dryRun bool) ([]*Managed, error) {
	if err := caller.NeedSomewhere(order.privilege); err != nil {
		return nil, err
	}
	var all []*Managed
	for _, id := range ids {
		if !slices.ContainsFunc(all, func(m *Managed) bool { return strings.EqualFold(m.Session.ID, id) }) {
			all = append(all, &Managed{Session: &session.Session{ID: id}})
		}
	}
	err := records.Each(ctx, all, func(ctx context.Context, m *Managed) error { return applyOrder(svc.db.Begin(ctx), caller, order, m) })
	if err != nil || dryRun {
		return all, err
	}
	if err := records.Each(ctx, all, func(ctx context.Context, m *Managed) error {
		return svc.db.Update(ctx, func(t *records.Tx) error { return applyOrder(t, caller, order, m) })
	}); err != nil {
		return nil, err
	}
	return all, records.Each(ctx, all, func(ctx context.Context, m *Managed) error {
		if len(m.Session.Loose) > 0 {
			svc.db.WakeNow(ctx, lifecycle.SessionKey(m.Session.ID))
		}
		return nil
	})
}

// applyOrder fills in m, from the id of its session.
func applyOrder(t *records.Tx, caller access.Caller, order Order, m *Managed) error {
	s, err := lifecycle.NeedSession(t, m.Session.ID)
	if err != nil {
		return err
	}
	current, err := t.Catalog()
	if err != nil {
		return err
	}
	if err := caller.Need(order.privilege, current.ApplicationOf(s.Owner.Ref())); err != nil {
		return err
	}
	if s.State == session.Terminated && order.privilege != Terminate.privilege {
		return terminated(s)
	}
	after := *s
	after.Events = slices.Clone(s.Events)
	order.carryOut(&after)
	lost, err := lostBy(t, caller, &after)
	if err != nil {
		return err
	}
	unseen := func(l LostActivity) bool { return !slices.Contains(order.losing, l.Activity.ID()) }
	if order.losing != nil && slices.ContainsFunc(lost, unseen) {
		*m = Managed{Session: s, Unchanged: "it has begun other work since the preview"}
		return nil
	}
	*m = Managed{Session: s, Lost: lost, Unchanged: order.whyIdle(s)}
	*s = after // Its client is told even so, which may be waiting to hear.
	if err := lifecycle.SaveSession(t, s); err != nil || m.Unchanged != "" {
		return err
	}
	return audit.Record(t, caller.String(), order.privilege, auditedAs+s.ID, s.Name)
}

// lostBy returns the activities that a session loses, and what follows from that.
func lostBy(t *records.Tx, caller access.Caller, s *session.Session) (lost []LostActivity, err error) {
	for _, id := range s.Loose {
		p, activity, err := lifecycle.NeedActivity(t, id)
		if err != nil {
			return nil, err
		}
		switch ending := s.Outcome(p, activity); {
		case ending.State == process.Active:
		case caller.Has(catalog.ProcessView, p.Application):
			next, err := nextAfter(t, *p, *activity, ending)
			if err != nil {
				return nil, err
			}
			lost = append(lost, LostActivity{activity, p.Definition, ending.State, next})
		default:
			lost = append(lost, LostActivity{Activity: &process.Activity{Process: p.ID, Step: activity.Step}, Becomes: ending.State})
		}
	}
	return lost, nil
}

// nextAfter plays an abort on copies, and returns the name of the activity that follows, or "".
func nextAfter(t *records.Tx, p process.Process, activity process.Activity, ending process.Ending) (string, error) {
	definition, err := lifecycle.DefinitionOf(t, &p)
	if err != nil || ending.State != process.Aborted {
		return "", err
	}
	if ending.Output, err = lifecycle.OutputSoFar(t, &activity); err != nil {
		return "", err
	}
	activity.End(ending, t.Now)
	if next := p.Follow(definition, &activity, t.Now); next != nil {
		return next.Name, nil
	}
	return "", nil
}
