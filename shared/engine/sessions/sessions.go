package sessions

import (
	"cmp"
	"context"
	"strings"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/session"
)

// Open opens a session that belongs to the caller.
func (svc *Service) Open(ctx context.Context, caller access.Caller, terms session.Terms) (*session.Session, error) {
	return records.Transact(ctx, svc.db, func(t *records.Tx) (*session.Session, error) {
		s, err := newSession(t, caller, terms)
		if err != nil {
			return nil, err
		}
		return s, lifecycle.SaveSession(t, s)
	})
}

func newSession(t *records.Tx, caller access.Caller, terms session.Terms) (*session.Session, error) {
	if err := mayWork(t, caller); err != nil {
		return nil, err
	}
	current, err := t.Catalog()
	if err != nil {
		return nil, err
	}
	h, err := t.Head()
	if err != nil {
		return nil, err
	}
	s, err := session.Open(t.DB.NewID(), caller.Subject, terms, h.Epoch, current.Settings().Lease(), t.Now)
	if err != nil {
		return nil, err
	}
	s.Incarnation = current.Incarnation(caller.Ref())
	if caller.Kind == catalog.KindUser {
		s.Incarnation = current.UsersSince[caller.Name]
	}
	return s, cmp.Or(t.Admit(caller), t.NeedOnline())
}

// Close deletes a terminated session, whose client has said that it knows.
func (svc *Service) Close(ctx context.Context, caller access.Caller, id string) error {
	return svc.db.Update(ctx, func(t *records.Tx) error {
		s, err := lifecycle.OwnSession(t, caller, id)
		if err != nil {
			return err
		}
		s.Close()
		return lifecycle.SaveSession(t, s)
	})
}

// mayWork lets in servers, the users whom a queue names, and those with the
// privilege.
func mayWork(t *records.Tx, caller access.Caller) error {
	current, err := t.Catalog()
	if err != nil || caller.Kind == catalog.KindServer || len(current.QueuesOf(caller.Ref())) > 0 {
		return err
	}
	return caller.NeedSomewhere(catalog.SessionOpen)
}

// Reopen restores a suspended session of the caller. Given the id of the last
// event seen, it overrules no manager's suspension that came after that.
func (svc *Service) Reopen(ctx context.Context, caller access.Caller, id string, automatic bool, seen *int) (*session.Session, error) {
	return records.Transact(ctx, svc.db, func(t *records.Tx) (*session.Session, error) {
		s, err := lifecycle.OwnSession(t, caller, id)
		if err != nil {
			return nil, err
		}
		lease, err := lifecycle.Lease(t)
		if err != nil {
			return nil, err
		}
		if seen != nil && s.SuspendedByManagerAfter(*seen) {
			return nil, fault.New(fault.Conflict, "a manager has suspended session %s since event %d", s.ID, *seen)
		}
		if err := s.Reopen(automatic, lease, t.Now); err != nil {
			return nil, err
		}
		if err := t.NeedOnline(); err != nil {
			return nil, err
		}
		return s, lifecycle.SaveSession(t, s)
	})
}

// Get returns a session that has not been terminated.
func (svc *Service) Get(ctx context.Context, caller access.Caller, id string) (*session.Session, error) {
	t := svc.db.Begin(ctx)
	s, err := lifecycle.NeedSession(t, id)
	if err != nil {
		return nil, err
	}
	current, err := t.Catalog()
	if err != nil {
		return nil, err
	}
	if err := caller.NeedUnless(s.Owner, catalog.SessionView, current.ApplicationOf(s.Owner.Ref())); err != nil {
		return nil, err
	}
	if s.State == session.Terminated {
		return nil, terminated(s)
	}
	return s, nil
}

func terminated(s *session.Session) error {
	return fault.New(fault.NotFound, "session %s is terminated", s.ID)
}

// List lists the sessions that have not been terminated, newest first.
func (svc *Service) List(ctx context.Context, caller access.Caller, paging records.Paging) (records.Page[*session.Session], error) {
	return svc.Search(ctx, caller, "", paging)
}

// maxSearchRounds is how many times a search goes on after records.MaxPageReads sessions without a match.
const maxSearchRounds = 20

// Search is List for the sessions that have a word in their name or in their owner's.
func (svc *Service) Search(ctx context.Context, caller access.Caller, word string, paging records.Paging) (records.Page[*session.Session], error) {
	if err := caller.NeedSomewhere(catalog.SessionView); err != nil && caller.Kind != catalog.KindServer {
		return records.Page[*session.Session]{}, err
	}
	t := svc.db.Begin(ctx)
	h, err := t.Head()
	if err != nil {
		return records.Page[*session.Session]{}, err
	}
	current, err := t.Catalog()
	if err != nil {
		return records.Page[*session.Session]{}, err
	}
	word = strings.ToLower(word)
	keep := func(s *session.Session) bool {
		s.EnterEpoch(h.Epoch)
		visible := s.Owner == caller.Subject || caller.Has(catalog.SessionView, current.ApplicationOf(s.Owner.Ref()))
		return visible && strings.Contains(strings.ToLower(s.Name+"\n"+s.Owner.Name), word)
	}
	for round := 1; ; round++ {
		page, err := records.List(ctx, svc.db, []string{lifecycle.SessionList, lifecycle.LapsedList}, paging, keep)
		if err != nil || len(page.Items) > 0 || page.Next == "" || round == maxSearchRounds {
			return page, err
		}
		paging.After = page.Next
	}
}
