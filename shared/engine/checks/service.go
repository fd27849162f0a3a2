// Package checks takes the results of checks, and starts the reaction or the page that
// check.Decide calls for. It also runs the checks of agentless servers.
package checks

import (
	"sync"

	"golang.org/x/sync/semaphore"

	"rouse/shared/engine/records"
)

// A Service has the use cases. It is safe for concurrent use.
type Service struct {
	// Prober runs the checks of agentless servers. The wiring sets it, in a process that does.
	Prober Prober

	db *records.DB
	// probing and storing have a place for each run that may be at that step at once.
	probing, storing *semaphore.Weighted
	// following has, for each target that Run follows, the channel that hurries it.
	following sync.Map
	surveyor  surveyor
}

// New returns the service.
func New(db *records.DB) *Service {
	return &Service{db: db, probing: semaphore.NewWeighted(maxProbing), storing: semaphore.NewWeighted(maxStoring)}
}
