// Package auth says who a caller is: it has tokens, and signing in to the console.
package auth

import (
	"rouse/shared/engine/records"
	"rouse/shared/identity"
	"rouse/shared/notify"
)

// A Service has the use cases. It is safe for concurrent use.
type Service struct {
	db        *records.DB
	mailer    notify.Mailer
	queueLink LinkQueue
	providers identity.Providers
	// form is set by ForForm.
	form string
}

// New returns the service. Without a queue, it mails sign-in links from goroutines.
func New(db *records.DB, mailer notify.Mailer, queue LinkQueue, providers identity.Providers) *Service {
	svc := &Service{db: db, mailer: mailer, queueLink: queue, providers: providers}
	if queue == nil {
		svc.queueLink = svc.sendInBackground
	}
	return svc
}

// ForForm returns the service for a form that a double click may send twice. Its id is the same both
// times, and cannot be guessed. The repeat mails no second link, and gets the sign-in of the first.
func (svc *Service) ForForm(id string) *Service {
	forForm := *svc
	forForm.form = id
	return &forForm
}
