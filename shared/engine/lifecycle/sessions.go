package lifecycle

import (
	"time"

	"rouse/shared/access"
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/session"
	"rouse/shared/store"
)

// Lease is how long a session stays connected without a sync.
func Lease(t *records.Tx) (time.Duration, error) {
	current, err := t.Catalog()
	if err != nil {
		return 0, err
	}
	return current.Settings().Lease(), nil
}

// NeedSession returns a session as the engine's epoch leaves it, or refuses. If that
// is a change, it is a part of the Tx.
func NeedSession(t *records.Tx, id string) (*session.Session, error) {
	s, err := records.Load[session.Session](t, SessionKey(records.CanonicalID(id)))
	if err != nil {
		return nil, err
	}
	if s == nil {
		return nil, fault.New(fault.NotFound, "there is no session %.40q", id)
	}
	h, err := t.Head()
	if err != nil {
		return s, err
	}
	changed := s.EnterEpoch(h.Epoch)
	if changed {
		err = SaveSession(t, s)
	}
	return s, err
}

// OwnSession refuses even an administrator: nobody speaks for another's session.
func OwnSession(t *records.Tx, caller access.Caller, id string) (*session.Session, error) {
	s, err := NeedSession(t, id)
	if err == nil && s.Owner != caller.Subject {
		return nil, fault.New(fault.Forbidden, "session %s was not opened by %s", s.ID, caller)
	}
	return s, err
}

// SaveSession writes a session, and keeps the presence of its server in step.
func SaveSession(t *records.Tx, s *session.Session) (err error) {
	if err := countSession(t, s); err != nil {
		return err
	}
	item := store.Item{Key: SessionKey(s.ID), WakeAt: s.WakeAt(t.Now)}
	switch {
	case s.Connected():
		item.List, item.Rank = SessionList, s.ID
	case s.State != session.Terminated:
		item.List, item.Rank = LapsedList, s.ID
	}
	if item.WakeAt.IsZero() && len(s.Held) == 0 {
		item.ExpiresAt, err = t.Expiry()
	}
	// Moving in the queue would treble the price of a heartbeat, so a sweep finds
	// leases by their list.
	if len(s.Loose) == 0 && !t.DB.LongRunning {
		item.WakeAt = time.Time{}
	}
	records.Put(t, item, s)
	return err
}

// countSession keeps a server's presence in step with one of its sessions.
func countSession(t *records.Tx, s *session.Session) error {
	if s.Owner.Kind != catalog.KindServer || s.Counted == s.Connected() {
		return nil
	}
	s.Counted = s.Connected()
	presence, err := records.LoadOrZero[session.Presence](t, PresenceKey(s.Owner.Name))
	if err != nil {
		return err
	}
	if s.Connected() {
		presence.Arrive()
		err = ResolvePointedTo(t, &presence.Alert, "its agent coming back")
	} else {
		var lease time.Duration
		lease, err = Lease(t)
		presence.Leave(s.LastSeenAt.Add(lease))
	}
	SavePresence(t, s.Owner.Name, presence)
	return err
}

// SavePresence writes the presence of a server, due when its agent is missed.
func SavePresence(t *records.Tx, server string, presence *session.Presence) {
	item := store.Item{Key: PresenceKey(server), WakeAt: presence.MissedAt}
	if !item.WakeAt.IsZero() && item.WakeAt.Before(t.Now) {
		item.WakeAt = t.Now
	}
	records.Put(t, item, presence)
}
