// Package alerts has what people do with alerts (raise, list, search, acknowledge, resolve,
// escalate and reply) and what falls due for them: stages, scripts and group updates.
package alerts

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
