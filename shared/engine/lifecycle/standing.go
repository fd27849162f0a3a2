package lifecycle

import (
	"rouse/shared/catalog"
	"rouse/shared/engine/records"
	"rouse/shared/session"
)

// StandingOf returns what is known of a server's agent. It writes nothing.
func StandingOf(t *records.Tx, server *catalog.Server) (session.Standing, error) {
	if server.Agentless {
		return session.Standing{State: session.Agentless}, nil
	}
	presence, err := records.LoadOrZero[session.Presence](t, PresenceKey(server.Name))
	if err != nil {
		return session.Standing{}, err
	}
	if presence.Agent.Session == "" {
		return presence.Standing(nil), nil
	}
	h, err := t.Head()
	if err != nil {
		return session.Standing{}, err
	}
	s, err := records.Load[session.Session](t, SessionKey(presence.Agent.Session))
	if s != nil {
		s.EnterEpoch(h.Epoch)
	}
	return presence.Standing(s), err
}
