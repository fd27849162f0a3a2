package session_test

import (
	"testing"

	"rouse/shared/session"
)

func TestSessionKeepsItsLastHundredEvents(t *testing.T) {
	for _, c := range []struct {
		rule, steps string
		aborts      int
		oldest      session.Event
		newestID    int
	}{
		{"up to 100, all are kept", "", 100, session.Event{ID: 1, Type: session.ActivityAborted, Activity: "P-1"}, 100},
		{"then the oldest go", "", 102, session.Event{ID: 3, Type: session.ActivityAborted, Activity: "P-1"}, 102},
		{"but aborts never push out the last event of the session itself", "manager terminate", 150, session.Event{ID: 2, Type: session.SessionTerminated}, 152},
	} {
		s := sessionAfter(t, session.Terms{}, c.steps)
		for range c.aborts {
			s.TellAborted("P-1")
		}
		events := s.EventsAfter(0)
		if len(events) != 100 || events[0] != c.oldest || events[99].ID != c.newestID {
			t.Errorf("%s: got %v", c.rule, events)
		}
	}
}

func TestWhetherAClientHasMissedAManagersSuspension(t *testing.T) {
	for _, c := range []struct {
		rule, steps string
		lastSeen    int
		missed      bool
	}{
		{"it has not seen the event", "manager", 0, true},
		{"it has seen the event", "manager", 1, false},
		{"it saw only the lease run out", "lease manager", 1, true},
		{"the manager has released the session", "manager release", 0, false},
		{"the suspension is not a manager's", "standby", 0, false},
	} {
		if got := sessionAfter(t, session.Terms{}, c.steps).SuspendedByManagerAfter(c.lastSeen); got != c.missed {
			t.Errorf("%s: got %v", c.rule, got)
		}
	}
}
