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

// A stage is two real engines on one store and a fake clock. The primary holds
// syncs, as the one binary does, and the partner is polled, as on AWS.
type stage struct {
	*testing.T
	ctx   context.Context
	admin *client.Client // Meets no trouble.
	token string         // The robot's.
	units map[string]http.Handler

	mu      sync.Mutex
	trouble trouble
	calls   []string // As "unit path", whether or not they arrived.
}

// A trouble answers a call. forward lets it reach its unit.
type trouble func(r *http.Request, forward func() *http.Response) (*http.Response, error)

type nobodyReadsMail struct{ notify.Mailer }

func (nobodyReadsMail) Send(context.Context, notify.Mail) error { return nil }

func onStage(t *testing.T, story func(*stage)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := &stage{T: t, ctx: t.Context(), trouble: noTrouble}
		records := sure(sqlite.Open(filepath.Join(t.TempDir(), "rouse.db")))(t)
		log := slog.New(slog.NewTextHandler(t.Output(), nil))
		alarm := timer.New(records, log)
		config := engine.Config{Store: records, Mailer: nobodyReadsMail{}, Alarm: alarm, Pulse: timer.Pulse, SyncEvery: 30 * time.Second, Log: log}
		held, polled := config, config
		held.LongRunning, held.HoldSyncs, polled.Unit = true, true, "partner"
		primary := engine.New(held)
		s.units = map[string]http.Handler{"primary": api.New(primary, log), "partner": api.New(engine.New(polled), log)}
		primary.Scheduler.Tick()
		var running sync.WaitGroup
		running.Go(func() { alarm.Run(s.ctx, primary, time.Second) })
		t.Cleanup(func() {
			running.Wait()
			s.must(records.Close())
		})

		s.admin = s.direct("primary", sure(primary.Auth.CreateAdministratorToken(s.ctx))(t))
		s.apply(definitions)
		s.token = sure(s.admin.CreateToken(s.ctx, protocol.Subject{User: "robot"}))(t).Secret
		story(s)
	})
}

// sure fails the test on an error: sure(call())(t).
func sure[T any](value T, err error) func(testing.TB) T {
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

func (s *stage) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *stage) expectError(err, want error) {
	s.Helper()
	if !errors.Is(err, want) {
		s.Fatalf("the error is %v, want %v", err, want)
	}
}

func (s *stage) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (s *stage) apply(yaml string) {
	s.Helper()
	sure(s.admin.Apply(s.ctx, protocol.ApplyRequest{Files: []protocol.File{{Name: "stage.yaml", Content: yaml}}}))(s)
}

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) { return t(r) }

func (s *stage) serve(r *http.Request) *http.Response {
	recorder := httptest.NewRecorder()
	s.units[r.URL.Host].ServeHTTP(recorder, r)
	response := recorder.Result()
	response.Request = r
	return response
}

func (s *stage) direct(unit, token string) *client.Client {
	return sure(client.New("http://"+unit, token, client.WithTransport(transport(func(r *http.Request) (*http.Response, error) {
		return s.serve(r), nil
	}))))(s)
}

// client returns one whose calls meet the trouble.
func (s *stage) client(urls, token string) *client.Client {
	return sure(client.New(urls, token, client.WithTransport(transport(func(r *http.Request) (*http.Response, error) {
		s.mu.Lock()
		trouble := s.trouble
		s.calls = append(s.calls, r.URL.Host+" "+r.URL.Path)
		s.mu.Unlock()
		response, err := trouble(r, func() *http.Response { return s.serve(r) })
		if r.Context().Err() != nil {
			return nil, r.Context().Err()
		}
		return response, err
	}))))(s)
}

// disturb applies a trouble to the calls whose URL holds part, and to no others.
func (s *stage) disturb(part string, t trouble) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trouble = func(r *http.Request, forward func() *http.Response) (*http.Response, error) {
		if strings.Contains(r.URL.String(), part) {
			return t(r, forward)
		}
		return forward(), nil
	}
}

func (s *stage) mend() { s.disturb("", noTrouble) }

// takeCalls returns the calls since it was last called.
func (s *stage) takeCalls() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	calls := strings.Join(s.calls, "\n")
	s.calls = nil
	return calls
}

func noTrouble(_ *http.Request, forward func() *http.Response) (*http.Response, error) {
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

func gateway(status int) trouble {
	return func(r *http.Request, _ func() *http.Response) (*http.Response, error) {
		return &http.Response{StatusCode: status, Body: http.NoBody, Request: r}, nil
	}
}

// disturbFor mends the trouble after a while.
func (s *stage) disturbFor(d time.Duration, part string, t trouble) {
	s.disturb(part, t)
	time.AfterFunc(d, s.mend)
}

func (s *stage) chore() (process string) {
	s.Helper()
	return sure(s.admin.Run(s.ctx, protocol.RunRequest{Definition: "Chore"}))(s).ID
}
