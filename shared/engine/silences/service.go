// Package silences keeps the silences that are in force or planned.
package silences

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
