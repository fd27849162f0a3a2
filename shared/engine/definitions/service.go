// Package definitions reads and changes the catalog: apply, delete, rollback, the console's
// drafts, history, and previews of what a change or a chain would do.
package definitions

import (
	"sync"

	"golang.org/x/sync/semaphore"

	"rouse/shared/engine/records"
)

// A Service has the use cases. It is safe for concurrent use.
type Service struct {
	db        *records.DB
	simulator Simulator
	// simulating is held by the one simulation that may run at a time.
	simulating sync.Mutex
	revising   *semaphore.Weighted
}

// New returns the service.
func New(db *records.DB, simulator Simulator) *Service {
	return &Service{db: db, simulator: simulator, revising: semaphore.NewWeighted(editsAtOnce)}
}
