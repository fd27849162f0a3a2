// Package intake takes the events of other monitoring systems, and counts and reports those that are refused.
package intake

import (
	"time"

	"rouse/shared/engine/alerts"
	"rouse/shared/engine/records"
)

// A Service has the use cases. It is safe for concurrent use.
type Service struct {
	db     *records.DB
	alerts *alerts.Service
	// Tally counts the requests that this process refuses.
	Tally *Tally
}

// New returns the service.
func New(db *records.DB) *Service {
	return &Service{db: db, alerts: alerts.New(db), Tally: &Tally{
		db: db, unsaved: map[RefusalKind]pending{}, writing: map[RefusalKind]bool{}, writtenAt: map[RefusalKind]time.Time{},
	}}
}
