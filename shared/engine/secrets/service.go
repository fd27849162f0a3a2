// Package secrets keeps the secrets that definitions name, and the engine's own signing keys.
package secrets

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
