// Package backup reads a store that is in use into a consistent backup, and restores one.
package backup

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
