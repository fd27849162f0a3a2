// Package sessions has the sessions of agents and workers: their syncs, their suspension,
// the presence of each server's agent, and STANDBY.
package sessions

import (
	"time"

	"rouse/shared/engine/records"
)

// A Service has the use cases. It is safe for concurrent use.
type Service struct {
	db        *records.DB
	syncEvery time.Duration
	holdSyncs bool
}

// New returns the service.
func New(db *records.DB, syncEvery time.Duration, holdSyncs bool) *Service {
	return &Service{db: db, syncEvery: syncEvery, holdSyncs: holdSyncs}
}
