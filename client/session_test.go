package client_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"rouse/client"
	"rouse/shared/protocol"
)

// Breaks that begin during a held sync, measured against the default lease and
// retry time.
const (
	pastTheLease     = 4 * time.Minute
	pastTheRetryTime = 10 * time.Minute
)

// An app is an application with a session.
type app struct {
	*client.Session
	s *fixture
}

func (s *fixture) connect(urls string, request protocol.OpenRequest) *app {
	s.Helper()
	request.Name = "robot"
	a := &app{mustValue(s.client(urls, s.token).Connect(s.ctx, request, client.SessionOptions{}))(s), s}
	s.Cleanup(a.Close)
	s.pass(time.Second)
	return a
}

func (s *fixture) app() *app { return s.connect("http://primary", protocol.OpenRequest{}) }

// drain takes all that Next has, and tells of its events and errors.
func (a *app) drain() (last client.Update, story string) {
	var told []string
	for {
		ctx, cancel := context.WithTimeout(a.s.ctx, time.Second)
		update, err := a.Next(ctx)
		cancel()
		switch {
		case err == nil:
			last = update
			for _, event := range update.Events {
				told = append(told, event.Type)
			}
			continue
		case errors.Is(err, client.ErrConnectionLost):
			told = append(told, "lost")
			continue
		case !errors.Is(err, context.DeadlineExceeded):
			told = append(told, err.Error())
		}
		return last, strings.Join(told, ", ")
	}
}

func (a *app) expectEvents(want string) client.Update {
	a.s.Helper()
	update, got := a.drain()
	expect(a.s, "what the application was told", got, want)
	return update
}

func (a *app) expectState(want string) {
	a.s.Helper()
	synctest.Wait()
	expect(a.s, "the session's state", mustValue(a.s.admin.Session(a.s.ctx, a.ID()))(a.s).State, want)
}

func (a *app) manage(action func(context.Context, protocol.ManageRequest) (protocol.Managed, error)) {
	a.s.Helper()
	mustValue(action(a.s.ctx, protocol.ManageRequest{IDs: []string{a.ID()}}))(a.s)
}

// outage lasts for d, and leaves time for the next try.
func (s *fixture) outage(d time.Duration) {
	s.injectFor(d, "", unreachable)
	s.pass(d + 15*time.Second)
}

func TestLeaseIsKeptWhileTheApplicationIsBusy(t *testing.T) {
	withFixture(t, func(s *fixture) {
		a := s.app()
		s.takeCalls()
		s.pass(10 * time.Minute)
		a.expectEvents("")
		a.expectState(protocol.Active)
		if syncs := strings.Count(s.takeCalls(), "/sync"); syncs > 25 {
			t.Errorf("%d syncs in ten idle minutes", syncs)
		}

		a.Close()
		a.expectEvents(client.ErrClosed.Error())
		s.pass(pastTheLease)
		a.expectState(protocol.Suspended)
	})
}

func TestHeldSyncBringsWorkAtOnceAndDoesNotSpinOnIt(t *testing.T) {
	withFixture(t, func(s *fixture) {
		a := s.app()
		a.drain()
		began := time.Now()
		s.runTask()
		expect(t, "the number of offers", len(mustValue(a.Next(s.ctx))(t).Offers), 1)
		expect(t, "the delay", time.Since(began), 0)

		s.takeCalls()
		s.pass(20 * time.Second)
		expect(t, "the syncs while it is left on offer", strings.Count(s.takeCalls(), "/sync"), 1)
	})
}

func TestNextSyncInIsObeyed(t *testing.T) {
	withFixture(t, func(s *fixture) {
		s.promotePartner()
		s.connect("http://partner", protocol.OpenRequest{})
		s.takeCalls()
		s.pass(5 * time.Minute)
		if syncs := strings.Count(s.takeCalls(), "/sync"); syncs < 9 || syncs > 11 {
			t.Errorf("%d syncs in five minutes, want one about every 30 s", syncs)
		}
	})
}

func TestShortBreakIsRetried(t *testing.T) {
	for name, test := range map[string]struct {
		length      time.Duration
		terms       protocol.OpenRequest
		told, state string
		reopens     int
	}{
		"within the lease": {length: time.Minute, state: protocol.Active},
		"past the lease":   {length: pastTheLease, told: "SessionSuspended", state: protocol.Active, reopens: 1},
		"prohibited": {
			length: pastTheLease, terms: protocol.OpenRequest{ReconnectAction: "Prohibited"},
			told: "SessionSuspended", state: protocol.Suspended,
		},
		"terminating": {
			length: pastTheLease, terms: protocol.OpenRequest{DisconnectAction: "terminate"},
			told: "SessionTerminated, " + client.ErrTerminated.Error(), state: protocol.Terminated,
		},
	} {
		t.Run(name, func(t *testing.T) {
			withFixture(t, func(s *fixture) {
				a := s.connect("http://primary", test.terms)
				s.outage(test.length)
				expect(t, "the state", a.expectEvents(test.told).State, test.state)
				calls := s.takeCalls() + "\n"
				expect(t, "the number of reopens", strings.Count(calls, "/reopen"), test.reopens)
				expect(t, "the number of opens", strings.Count(calls, "/sessions\n"), 1)
			})
		})
	}
}

func TestAutomaticReopenDoesNotOverruleAManagerWhoCameBetween(t *testing.T) {
	withFixture(t, func(s *fixture) {
		a := s.app()
		s.inject("", unreachable)
		s.pass(pastTheLease)
		s.inject("/reopen", func(_ *http.Request, forward func() *http.Response) (*http.Response, error) {
			a.manage(s.admin.SuspendSessions)
			return forward(), nil
		})
		s.pass(time.Minute)
		expect(t, "the cause", a.expectEvents("SessionSuspended, SessionSuspended").SuspendedBy, protocol.ByManager)
	})
}

func TestLostConnectionIsToldOnceAndNeedsAnExplicitReopen(t *testing.T) {
	for name, fault := range map[string]fault{
		"refused": unreachable, "silent": hang, "503": gateway(503), "a proxy's 404": gateway(404), "401": gateway(401),
	} {
		t.Run(name, func(t *testing.T) {
			withFixture(t, func(s *fixture) {
				a := s.app()
				s.inject("", fault)
				s.pass(5 * time.Minute)
				a.expectEvents("")
				s.pass(2 * time.Minute)
				a.expectEvents("lost")
				if a.Reopen(s.ctx) == nil {
					t.Fatal("reopened through the break")
				}

				s.clearFaults()
				s.takeCalls()
				process := s.runTask()
				s.pass(10 * time.Minute)
				a.expectEvents("")
				_, err := a.Start(s.ctx, process+"-1", protocol.StartRequest{})
				s.expectError(err, client.ErrConnectionLost)
				expect(t, "the calls while it is lost", s.takeCalls(), "")

				s.must(a.Reopen(s.ctx))
				expect(t, "the number of offers", len(a.expectEvents("SessionSuspended").Offers), 1)
			})
		})
	}
}

func TestWatchingNeitherReopensNorTellsAgain(t *testing.T) {
	withFixture(t, func(s *fixture) {
		a := s.app()
		s.inject("", unreachable)
		s.pass(pastTheRetryTime)
		a.expectEvents("lost")
		a.Watch()
		s.outage(pastTheRetryTime)
		update := a.expectEvents("SessionSuspended")
		expect(t, "Lost", update.Lost, true)
		a.expectState(protocol.Suspended)

		s.must(a.Reopen(s.ctx))
		expect(t, "Lost", a.expectEvents("").Lost, false)
		s.outage(pastTheRetryTime)
		a.expectEvents("lost")
	})
}

func TestExplicitSuspensionWaitsForTheApplication(t *testing.T) {
	withFixture(t, func(s *fixture) {
		a := s.app()
		a.manage(s.admin.SuspendSessions)
		s.runTask()
		s.outage(pastTheLease)
		a.manage(s.admin.ReleaseSessions)
		s.injectFor(time.Minute, "/sync", loseAnswer)
		s.pass(2 * time.Minute)
		update := a.expectEvents("SessionSuspended, SessionReleased")
		expect(t, "the number of offers", len(update.Offers), 0)
		expect(t, "the number of reopens", strings.Count(s.takeCalls(), "/reopen"), 0)

		s.must(a.Reopen(s.ctx))
		expect(t, "the number of offers", len(a.expectEvents("").Offers), 1)
	})
}

func TestWorkIsOfferedAtOnceThoughASyncOvertakesTheReopen(t *testing.T) {
	withFixture(t, func(s *fixture) {
		a := s.app()
		a.manage(s.admin.SuspendSessions)
		s.runTask()
		a.expectEvents("SessionSuspended")
		s.inject("/reopen", func(_ *http.Request, forward func() *http.Response) (*http.Response, error) {
			defer time.Sleep(50 * time.Millisecond)
			return forward(), nil
		})
		s.must(a.Reopen(s.ctx))
		expect(t, "the number of offers", len(a.expectEvents("").Offers), 1)
	})
}

func TestTerminationIsTheEnd(t *testing.T) {
	withFixture(t, func(s *fixture) {
		a := s.app()
		work := a.start("retain")
		a.manage(s.admin.TerminateSessions)
		if _, told := a.drain(); !strings.HasPrefix(told, "SessionTerminated") {
			t.Fatalf("the application was told %q", told)
		}
		expect(t, "the work is stopped", work.Context().Err() != nil, true)
		s.takeCalls()
		s.expectError(a.Reopen(s.ctx), client.ErrTerminated)
		s.pass(10 * time.Minute)
		a.expectEvents(client.ErrTerminated.Error())
		expect(t, "the later calls", s.takeCalls(), "")
	})
}
