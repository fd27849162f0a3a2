package session

import "time"

// An AgentState says whether a server's agent is there to run its checks and scripts.
type AgentState string

// The states of an agent. One that is suspended runs checks, but starts no script.
const (
	AgentConnected AgentState = "connected"
	AgentSuspended AgentState = "suspended"
	AgentLost      AgentState = "lost"
	AgentAwaited   AgentState = "never connected"
	Agentless      AgentState = "agentless"
)

// A Standing is what is known of a server's agent.
type Standing struct {
	State AgentState
	// SeenAt is its last sync that was stored, if that is still known.
	SeenAt time.Time
	// Unknown says that the server's sessions are all of other programs, which take no requests.
	Unknown bool
}

// Standing describes the agent of a server that is not agentless. s is the agent's session, or nil.
func (p *Presence) Standing(s *Session) Standing {
	standing := Standing{State: AgentConnected, Unknown: p.Agent.Session == ""}
	if s != nil {
		standing.SeenAt = s.LastSeenAt
	}
	switch {
	case !p.Present() && !p.Seen:
		standing.State = AgentAwaited
	case !p.Present():
		standing.State = AgentLost
	case s != nil && s.State == Suspended:
		standing.State = AgentSuspended
	}
	return standing
}

// Lost reports a session whose client has stopped syncing.
func (s *Session) Lost() bool { return s.State != Terminated && !s.Connected() }

// Cause is what keeps the session suspended now, as people are told. A STANDBY ends for all who
// are there to reopen, so for one that is lost the cause is its lease.
func (s *Session) Cause() Cause {
	if s.Lost() && (s.SuspendedBy == ByStandby || s.Released) {
		return ByLease
	}
	return s.SuspendedBy
}
