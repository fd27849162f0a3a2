package client_test

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"rouse/client"
	"rouse/infra/sqlite"
	"rouse/infra/timer"
	"rouse/shared/api"
	"rouse/shared/engine"
	"rouse/shared/metrics"
	"rouse/shared/notify"
	"rouse/shared/protocol"
)

const definitions = `
{kind: User, name: robot}
---
{kind: Queue, name: Chores, users: [robot]}
---
{kind: ProcessDefinition, name: Chore, reactionType: Any, queue: Chores, activities: [{name: Sweep, task: Sweep the floor}]}
---
{kind: AlertEscalation, name: Duty, address: duty@example.com}
---
{kind: AlertSource, name: Ops, escalation: Duty}
`

const bothUnits = "http://primary/, http://partner"

// A fixture is two real engines on one store and a fake clock. The primary holds
// syncs, as the one binary does, and the partner is polled, as on AWS.
type fixture struct {
	*testing.T
	ctx   context.Context
	admin *client.Client // Gets no injected faults.
	token string         // The robot's.
	units map[string]http.Handler

	mu    sync.Mutex
	fault fault
	calls []string // As "unit path", whether or not they arrived.
}

// A fault answers a call. forward lets it reach its unit.
type fault func(r *http.Request, forward func() *http.Response) (*http.Response, error)

type nobodyReadsMail struct{ notify.Mailer }

func (nobodyReadsMail) Send(context.Context, notify.Mail) error { return nil }

func withFixture(t *testing.T, story func(*fixture)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := &fixture{T: t, ctx: t.Context(), fault: noFault}
		records := mustValue(sqlite.Open(filepath.Join(t.TempDir(), "rouse.db")))(t)
		log := slog.New(slog.NewTextHandler(t.Output(), nil))
		alarm := timer.New(records, log)
		config := engine.Config{Store: records, Mailer: nobodyReadsMail{}, Alarm: alarm, Pulse: timer.Pulse, SyncEvery: 30 * time.Second, Log: log}
		held, polled := config, config
		held.LongRunning, held.HoldSyncs, polled.Unit = true, true, "partner"
		primary := engine.New(held)
		serve := func(e *engine.Engine) http.Handler { return api.New(e, metrics.New(e.Health, e.Intake), log) }
		s.units = map[string]http.Handler{"primary": serve(primary), "partner": serve(engine.New(polled))}
		primary.Scheduler.Tick()
		var running sync.WaitGroup
		running.Go(func() { alarm.Run(s.ctx, primary, time.Second) })
		t.Cleanup(func() {
			running.Wait()
			s.must(records.Close())
		})

		s.admin = s.direct("primary", mustValue(primary.Auth.CreateAdministratorToken(s.ctx))(t))
		s.apply(definitions)
		s.token = mustValue(s.admin.CreateToken(s.ctx, protocol.Subject{User: "robot"}))(t).Secret
		story(s)
	})
}

// mustValue fails the test on an error: mustValue(call())(t).
func mustValue[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func expect[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

func (s *fixture) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *fixture) expectError(err, want error) {
	s.Helper()
	if !errors.Is(err, want) {
		s.Fatalf("the error is %v, want %v", err, want)
	}
}

func (s *fixture) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (s *fixture) apply(yaml string) {
	s.Helper()
	mustValue(s.admin.Apply(s.ctx, protocol.ApplyRequest{Files: []protocol.File{{Name: "fixture.yaml", Content: yaml}}}))(s)
}

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) { return t(r) }

func (s *fixture) serve(r *http.Request) *http.Response {
	recorder := httptest.NewRecorder()
	s.units[r.URL.Host].ServeHTTP(recorder, r)
	response := recorder.Result()
	response.Request = r
	return response
}

func (s *fixture) direct(unit, token string) *client.Client {
	return mustValue(client.New("http://"+unit, token, client.WithTransport(transport(func(r *http.Request) (*http.Response, error) {
		return s.serve(r), nil
	}))))(s)
}

// client returns one whose calls get the injected fault.
func (s *fixture) client(urls, token string) *client.Client {
	return mustValue(client.New(urls, token, client.WithTransport(transport(func(r *http.Request) (*http.Response, error) {
		s.mu.Lock()
		fault := s.fault
		s.calls = append(s.calls, r.URL.Host+" "+r.URL.Path)
		s.mu.Unlock()
		response, err := fault(r, func() *http.Response { return s.serve(r) })
		if r.Context().Err() != nil {
			return nil, r.Context().Err()
		}
		return response, err
	}))))(s)
}

// inject applies a fault to the calls whose URL holds part, and to no others.
func (s *fixture) inject(part string, t fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = func(r *http.Request, forward func() *http.Response) (*http.Response, error) {
		if strings.Contains(r.URL.String(), part) {
			return t(r, forward)
		}
		return forward(), nil
	}
}

func (s *fixture) clearFaults() { s.inject("", noFault) }

// takeCalls returns the calls since it was last called.
func (s *fixture) takeCalls() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	calls := strings.Join(s.calls, "\n")
	s.calls = nil
	return calls
}

func noFault(_ *http.Request, forward func() *http.Response) (*http.Response, error) {
	return forward(), nil
}

func unreachable(*http.Request, func() *http.Response) (*http.Response, error) {
	return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
}

func hang(r *http.Request, _ func() *http.Response) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func loseAnswer(_ *http.Request, forward func() *http.Response) (*http.Response, error) {
	return nil, errors.Join(errors.New("connection reset"), forward().Body.Close())
}

func gateway(status int) fault {
	return func(r *http.Request, _ func() *http.Response) (*http.Response, error) {
		return &http.Response{StatusCode: status, Body: http.NoBody, Request: r}, nil
	}
}

// injectFor injects a fault, and clears it after a while.
func (s *fixture) injectFor(d time.Duration, part string, t fault) {
	s.inject(part, t)
	time.AfterFunc(d, s.clearFaults)
}

func (s *fixture) runTask() (process string) {
	s.Helper()
	return mustValue(s.admin.Run(s.ctx, protocol.RunRequest{Definition: "Chore"}))(s).ID
}
