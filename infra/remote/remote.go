// Package remote calls other instances of Rouse over HTTP, for promotions.
package remote

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"rouse/shared/promotion"
	"rouse/shared/protocol"
)

// These limit concurrent calls, in all and to one system. Both are below the number of
// workers in any runtime, so that slow remotes cannot occupy them all.
const (
	maxCalls      = 4
	maxCallsToOne = 2
)

// Systems is a promotion.Remotes. It is safe for concurrent use.
type Systems struct {
	http *http.Client

	mu      sync.Mutex
	waiting int
	calls   map[string]int
}

// New returns Systems that call through client, which should come from safehttp.Client.
func New(client *http.Client) *Systems { return &Systems{http: client, calls: map[string]int{}} }

// Preview implements promotion.Remotes.
func (s *Systems) Preview(ctx context.Context, to promotion.Endpoint, push promotion.Push) (promotion.Difference, error) {
	answer, err := call[protocol.Difference](ctx, s.http, to, "/v1/pushes/preview", new(protocol.Push(push)))
	if err == nil && answer.Changes == nil {
		err = notRouseError(to)
	}
	difference := promotion.Difference{Against: answer.Against, Warnings: answer.Warnings}
	for _, c := range answer.Changes {
		difference.Changes = append(difference.Changes, promotion.Change{Action: c.Action, Kind: c.Kind, Name: c.Name, Diff: c.Diff})
	}
	return difference, err
}

// Push implements promotion.Remotes.
func (s *Systems) Push(ctx context.Context, to promotion.Endpoint, push promotion.Push) (promotion.Receipt, error) {
	return s.receipt(ctx, to, push.ID, "/v1/pushes", new(protocol.Push(push)))
}

// Ask implements promotion.Remotes.
func (s *Systems) Ask(ctx context.Context, to promotion.Endpoint, id string) (promotion.Receipt, error) {
	return s.receipt(ctx, to, id, "/v1/pushes/"+id, nil)
}

func (s *Systems) receipt(ctx context.Context, to promotion.Endpoint, id, path string, push *protocol.Push) (promotion.Receipt, error) {
	acquired := s.acquire(to.URL)
	if !acquired {
		return promotion.Receipt{}, promotion.ErrBusy
	}
	defer s.release(to.URL)
	answer, err := call[protocol.Receipt](ctx, s.http, to, path, push)
	state := promotion.State(answer.State)
	known := state.Final() || slices.Contains([]promotion.State{promotion.Checking, promotion.Importing}, state)
	if err == nil && (answer.ID != id || !known) {
		err = notRouseError(to)
	}
	return promotion.Receipt{ID: answer.ID, State: state, Reason: answer.Reason, Revision: answer.Revision}, err
}

func (s *Systems) acquire(url string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting == maxCalls || s.calls[url] == maxCallsToOne {
		return false
	}
	s.waiting++
	s.calls[url]++
	return true
}

func (s *Systems) release(url string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting--
	s.calls[url]--
	if s.calls[url] == 0 {
		delete(s.calls, url)
	}
}

func notRouseError(to promotion.Endpoint) error {
	return fmt.Errorf("%s does not answer like Rouse", to.URL)
}
