package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
)

// A toy is a service that a test breaks, and that checks and scripts reach with
// the command "toy URL". It counts what they do.
type toy struct {
	url string
	// down fails /health until a restart, and restartFails fails the restart too.
	down, restartFails atomic.Bool

	checks, restarts atomic.Int32
	// hung counts the calls of /hang, and released those whose caller has gone.
	hung, released atomic.Int32
}

func startToy(t *testing.T) *toy {
	service := &toy{}
	routes := http.NewServeMux()
	routes.HandleFunc("/health", func(w http.ResponseWriter, _ *http.Request) {
		service.checks.Add(1)
		if service.down.Load() {
			http.Error(w, "no workers are left", http.StatusServiceUnavailable)
		}
	})
	routes.HandleFunc("/restart", func(w http.ResponseWriter, _ *http.Request) {
		service.restarts.Add(1)
		if service.restartFails.Load() {
			http.Error(w, "cannot start: the disk is full", http.StatusInternalServerError)
			return
		}
		service.down.Store(false)
		fmt.Fprintln(w, "started 4 workers")
	})
	routes.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) {
		service.hung.Add(1)
		select {
		case <-r.Context().Done():
			service.released.Add(1)
		case <-t.Context().Done():
		}
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	service.url = server.URL
	return service
}

func (s *toy) breakPermanently() {
	s.restartFails.Store(true)
	s.down.Store(true)
}

// awaitChecks waits for n more runs of the check. It is how a test gives
// something that must not happen its chance.
func (s *toy) awaitChecks(t *testing.T, n int32) {
	t.Helper()
	target := s.checks.Load() + n
	await(t, "the check to run", func() bool { return s.checks.Load() >= target })
}

func (s *toy) wantRestarts(t *testing.T, want int32) {
	t.Helper()
	if got := s.restarts.Load(); got != want {
		t.Errorf("the reaction ran %d times, want %d", got, want)
	}
}

// callToy is the command "toy URL": it prints the answer, and fails unless that is 200.
func callToy() {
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
