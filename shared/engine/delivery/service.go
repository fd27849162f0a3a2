// Package delivery sends the notifications that are due, by mail and to channels, records what
// came of each, and serves the links in them.
package delivery

import (
	"rouse/shared/engine/records"
	"rouse/shared/notify"
)

// A Service has the use cases. It is safe for concurrent use.
type Service struct {
	db     *records.DB
	mailer notify.Mailer
	poster notify.Poster
	lanes  lanes
	outbox outbox
}

// New returns the service.
func New(db *records.DB, mailer notify.Mailer, poster notify.Poster) *Service {
	return &Service{db: db, mailer: mailer, poster: poster,
		lanes: lanes{byName: map[string]*lane{}}, outbox: outbox{claims: map[deliveryKey]claim{}}}
}
