// Package checks takes the results of checks, and starts the reaction or the page that
// check.Decide calls for.
package checks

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
