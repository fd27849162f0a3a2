// Package auth says who a caller is: it has tokens, and signing in to the console.
package auth

import (
	"rouse/shared/engine/records"
	"rouse/shared/notify"
)

// A Service has the use cases. It is safe for concurrent use.
type Service struct {
	db     *records.DB
	mailer notify.Mailer
}

// New returns the service.
func New(db *records.DB, mailer notify.Mailer) *Service {
	return &Service{db: db, mailer: mailer}
}
