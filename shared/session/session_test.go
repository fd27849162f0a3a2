package session_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"rouse/shared/access"
	"rouse/shared/fault"
	"rouse/shared/session"
)

const defaultLease = 90 * time.Second

// origin is when the sessions of these tests are opened.
var origin = time.Date(2026, time.October, 1, 12, 0, 0, 0, time.UTC)

// sessionAfter opens a session, and puts it through steps such as "manager release".
func sessionAfter(t *testing.T, terms session.Terms, steps string) *session.Session {
	t.Helper()
	terms.Name = "worker"
	s, err := session.Open("S1", access.Server("db1"), terms, 0, defaultLease, origin)
	if err != nil {
		t.Fatal(err)
	}
	takeSteps(t, s, steps)
	return s
}

func takeSteps(t *testing.T, s *session.Session, steps string) {
	t.Helper()
	for step := range strings.FieldsSeq(steps) {
		switch step {
		case "lease":
			s.Lapse(time.Time{}, origin.Add(time.Hour))
		case "manager":
			s.Suspend(session.ByManager)
		case "standby":
			s.EnterEpoch(1)
		case "release":
			s.Release()
		case "terminate":
			s.Terminate()
		case "reopen":
			if err := s.Reopen(false, defaultLease, origin); err != nil {
				t.Fatal(err)
			}
		default:
			t.Fatalf("there is no step %q", step)
		}
	}
}

func TestTermsOfANewSession(t *testing.T) {
	for _, c := range []struct {
		terms session.Terms
		want  string
	}{
		{session.Terms{Name: "a"}, "ACTIVE allowed suspend"},
		{session.Terms{Name: strings.Repeat("a", 200), Reconnect: "Prohibited", Disconnect: "TERMINATE"}, "ACTIVE prohibited terminate"},
		{session.Terms{Name: " "}, "name must have 1 to 200 bytes"},
		{session.Terms{Name: strings.Repeat("a", 201)}, "name must have 1 to 200 bytes"},
		{session.Terms{Name: "a", Reconnect: "never"}, `reconnectAction "never" is neither allowed nor prohibited`},
		{session.Terms{Name: "a", Disconnect: "wait"}, `disconnectAction "wait" is neither suspend nor terminate`},
	} {
		s, err := session.Open("S1", access.Server("db1"), c.terms, 0, defaultLease, origin)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(s.State, " ", s.Reconnect, " ", s.Disconnect)
		}
		if got != c.want {
			t.Errorf("%+v: got %q, want %q", c.terms, got, c.want)
		}
	}
}

func TestStatesOfASession(t *testing.T) {
	for _, c := range []struct{ rule, disconnect, steps, want, events string }{
		{"the lease runs out", "suspend", "lease", "SUSPENDED lease", "SessionSuspended"},
		{"the lease runs out, with terminate", "terminate", "lease", "TERMINATED", "SessionTerminated"},
		{"also while it is suspended", "terminate", "manager lease", "TERMINATED", "SessionSuspended SessionTerminated"},
		{"a manager suspends it", "suspend", "manager", "SUSPENDED manager", "SessionSuspended"},
		{"STANDBY suspends it, once", "suspend", "standby standby", "SUSPENDED standby", "SessionSuspended"},
		{"a release is only a hint", "suspend", "manager release", "SUSPENDED manager released", "SessionSuspended SessionReleased"},
		{"a release does not change an ACTIVE session", "suspend", "release", "ACTIVE", "SessionReleased"},
		{"a reopen restores it", "suspend", "manager release reopen", "ACTIVE", "SessionSuspended SessionReleased"},
		{"the lease does not replace a manager's suspension", "suspend", "manager lease", "SUSPENDED manager", "SessionSuspended"},
		{"nor does STANDBY", "suspend", "manager standby", "SUSPENDED manager", "SessionSuspended SessionSuspended"},
		{"unless the manager has released it", "suspend", "manager release standby", "SUSPENDED standby", "SessionSuspended SessionReleased SessionSuspended"},
		{"a manager's suspension replaces the lease's", "suspend", "lease manager", "SUSPENDED manager", "SessionSuspended SessionSuspended"},
		{"termination is permanent", "suspend", "terminate manager standby release lease terminate", "TERMINATED", "SessionTerminated"},
	} {
		s := sessionAfter(t, session.Terms{Disconnect: c.disconnect}, c.steps)
		got := strings.TrimSpace(fmt.Sprint(s.State, " ", s.SuspendedBy))
		if s.Released {
			got += " released"
		}
		var events []string
		for _, event := range s.EventsAfter(0) {
			events = append(events, string(event.Type))
		}
		if got != c.want || strings.Join(events, " ") != c.events {
			t.Errorf("%s: got %s, with %s", c.rule, got, events)
		}
	}
}

func TestWhichReopensAreGranted(t *testing.T) {
	for _, c := range []struct {
		reconnect, after    string
		automatic, explicit bool
	}{
		{"allowed", "", true, true},
		{"allowed", "lease", true, true},
		{"allowed", "manager", false, true},
		{"allowed", "manager release", false, true},
		{"allowed", "standby", false, true},
		{"allowed", "terminate", false, false},
		{"prohibited", "", true, true},
		{"prohibited", "lease", false, false},
		{"prohibited", "manager", false, false},
		{"prohibited", "standby", false, false},
	} {
		for automatic, granted := range map[bool]bool{true: c.automatic, false: c.explicit} {
			s := sessionAfter(t, session.Terms{Reconnect: c.reconnect}, c.after)
			err := s.Reopen(automatic, defaultLease, origin.Add(time.Hour))
			restored := s.State == session.Active && s.LeaseEnd.After(origin.Add(time.Hour))
			if restored != granted || fault.Is(err, fault.Conflict) == granted {
				t.Errorf("%s, after %q, automatic %v: got %s, %v", c.reconnect, c.after, automatic, s.State, err)
			}
		}
	}
}

func TestHowLongASilentSessionLasts(t *testing.T) {
	for _, c := range []struct {
		rule         string
		lease, lasts time.Duration
	}{
		{"two thirds of a lease longer", 30 * time.Second, 50 * time.Second},
		{"with the default lease", 90 * time.Second, 150 * time.Second},
		{"and at most a minute longer", 10 * time.Minute, 11 * time.Minute},
	} {
		s := sessionAfter(t, session.Terms{}, "")
		s.Renew(c.lease, origin)
		early := s.Lapse(time.Time{}, origin.Add(c.lasts-time.Millisecond))
		onTime := s.Lapse(time.Time{}, origin.Add(c.lasts))
		if early || !onTime || s.Connected() {
			t.Errorf("%s: it ran out early: %v; on time: %v", c.rule, early, onTime)
		}
	}
}

func TestWhichSyncsAreStored(t *testing.T) {
	for _, c := range []struct {
		rule, steps  string
		after, lease time.Duration
		stored       bool
	}{
		{"not one that still has a full lease ahead", "", 59 * time.Second, defaultLease, false},
		{"the first that has not", "", time.Minute, defaultLease, true},
		{"also while the session is suspended", "manager", time.Minute, defaultLease, true},
		{"the first after the lease was shortened", "", time.Second, 30 * time.Second, true},
		{"none of a terminated session", "terminate", time.Minute, defaultLease, false},
	} {
		if got := sessionAfter(t, session.Terms{}, c.steps).NeedsRenewal(c.lease, origin.Add(c.after)); got != c.stored {
			t.Errorf("%s: got %v", c.rule, got)
		}
	}
}

func TestEnginesDowntimeDoesNotCountAgainstALease(t *testing.T) {
	s := sessionAfter(t, session.Terms{}, "")
	back := origin.Add(time.Hour)
	graceEnd := back.Add(defaultLease)
	for _, step := range []struct {
		now  time.Time
		want session.State
	}{{back, session.Active}, {graceEnd.Add(-time.Second), session.Active}, {graceEnd, session.Suspended}} {
		s.Lapse(graceEnd, step.now)
		if s.State != step.want {
			t.Errorf("after %s it is %s", step.now.Sub(back), s.State)
		}
	}
}

func TestClockThatIsSetBackDoesNotExtendALease(t *testing.T) {
	s, now := sessionAfter(t, session.Terms{}, ""), origin.Add(-time.Hour)
	moved := s.Rewind(defaultLease, now)
	if left := s.LeaseEnd.Sub(now); !moved || left != 150*time.Second {
		t.Errorf("got %v, with %s left", moved, left)
	}
}

func TestWhichActivitiesASessionKeeps(t *testing.T) {
	for _, c := range []struct {
		after          string
		retain, remove bool
		mayStartMore   bool
	}{
		{"", true, true, true},
		{"lease", true, false, false},
		{"manager", true, false, false},
		{"standby", true, false, false},
		{"manager reopen", true, false, true},
		{"terminate", false, false, false},
	} {
		s := sessionAfter(t, session.Terms{}, "")
		if err := s.Hold("P-1"); err != nil {
			t.Fatal(err)
		}
		takeSteps(t, s, c.after)
		retain, remove := s.Keeps("P-1", true), s.Keeps("P-1", false)
		err := s.Hold("P-2")
		if retain != c.retain || remove != c.remove || (err == nil) != c.mayStartMore {
			t.Errorf("after %q: retain %v, remove %v, another start %v", c.after, retain, remove, err)
		}
	}
}

func TestSessionHoldsAtMostAThousandActivities(t *testing.T) {
	s := sessionAfter(t, session.Terms{}, "")
	for i := range 1000 {
		if err := s.Hold(strconv.Itoa(i)); err != nil {
			t.Fatal(err)
		}
	}
	refusal := s.Hold("more")
	s.Drop("7")
	err := s.Hold("more")
	if !fault.Is(refusal, fault.Conflict) || err != nil {
		t.Errorf("got %v at the limit, and %v below it", refusal, err)
	}
}
