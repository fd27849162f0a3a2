// Package toy is a small HTTP service for checks to watch and reactions to restart.
package toy

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"

	"rouse/e2e/internal/testutil"
)

// A Service is broken by a test, and checks and scripts reach it with
// the command "toy URL". It counts what they do.
type Service struct {
	URL string
	// Down fails /health until a restart, and RestartFails fails the restart too.
	Down, RestartFails atomic.Bool

	checks, Restarts atomic.Int32
	// Hung counts the calls of /hang, and Released those whose caller has gone.
	Hung, Released atomic.Int32
}

// Start runs a healthy service for the length of a test.
func Start(t *testing.T) *Service {
	service := &Service{}
	routes := http.NewServeMux()
	routes.HandleFunc("/health", func(w http.ResponseWriter, _ *http.Request) {
		service.checks.Add(1)
		if service.Down.Load() {
			http.Error(w, "no workers are left", http.StatusServiceUnavailable)
		}
	})
	routes.HandleFunc("/restart", func(w http.ResponseWriter, _ *http.Request) {
		service.Restarts.Add(1)
		if service.RestartFails.Load() {
			http.Error(w, "cannot start: the disk is full", http.StatusInternalServerError)
			return
		}
		service.Down.Store(false)
		fmt.Fprintln(w, "started 4 workers")
	})
	routes.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) {
		service.Hung.Add(1)
		select {
		case <-r.Context().Done():
			service.Released.Add(1)
		case <-t.Context().Done():
		}
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	service.URL = server.URL
	return service
}

// BreakPermanently fails the service so that no restart helps.
func (s *Service) BreakPermanently() {
	s.RestartFails.Store(true)
	s.Down.Store(true)
}

// AwaitChecks waits for n more runs of the check. It is how a test gives
// something that must not happen its chance.
func (s *Service) AwaitChecks(t *testing.T, n int32) {
	t.Helper()
	target := s.checks.Load() + n
	testutil.Await(t, "the check to run", func() bool { return s.checks.Load() >= target })
}

// WantRestarts fails the test unless the service was restarted so many times.
func (s *Service) WantRestarts(t *testing.T, want int32) {
	t.Helper()
	if got := s.Restarts.Load(); got != want {
		t.Errorf("the reaction ran %d times, want %d", got, want)
	}
}

// Main is the command "toy URL": it prints the answer, and fails unless that is 200.
func Main() {
	if err := fetch(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func fetch(url string) error {
	response, err := http.Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(os.Stdout, response.Body)
	if err != nil || response.StatusCode == http.StatusOK {
		return err
	}
	return fmt.Errorf("the service answered %s", response.Status)
}
