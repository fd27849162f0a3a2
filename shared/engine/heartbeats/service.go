// Package heartbeats takes the pings of scheduled jobs, and raises an alert when one fails or is missed.
package heartbeats

import (
	"rouse/shared/engine/records"
)

// A Service has the use cases. It is safe for concurrent use.
type Service struct {
	db *records.DB
}

// New returns the service.
func New(db *records.DB) *Service {
	return &Service{db: db}
}
