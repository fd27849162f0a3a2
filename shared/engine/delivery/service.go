// Package delivery sends what waits in the outbox, by mail, phone, Slack and channels, and records
// what came of it. Each service has one sender, which follows the rules of package dispatch.
package delivery

import (
	"context"
	"time"

	"rouse/shared/dispatch"
	"rouse/shared/engine/records"
	"rouse/shared/notify"
)

// A Service has the use cases. It is safe for concurrent use.
type Service struct {
	// BlankMails is for a simulation that only counts them. Writing them would take a third of its time.
	BlankMails bool

	db     *records.DB
	mailer notify.Mailer
	poster notify.Poster
	phone  notify.Phone
	slack  notify.Slack
	after  func(time.Duration) <-chan time.Time
	// senders are those of a long-running process.
	senders senders
}

// New returns the service. after is time.After, on the engine's clock.
func New(db *records.DB, carriers notify.Carriers, after func(time.Duration) <-chan time.Time) *Service {
	return &Service{
		db: db, mailer: carriers.Mailer, poster: carriers.Poster, phone: carriers.Phone, slack: carriers.Slack,
		after: after, senders: senders{byName: map[string]*sender{}},
	}
}

// OutboxChanged has the notifications of a commit sent. It is the hook of records.DB.
func (svc *Service) OutboxChanged(ctx context.Context, changes []dispatch.Change, certain bool) {
	if svc.db.LongRunning {
		svc.tellSenders(changes, certain)
	} else {
		svc.startTimers(ctx, changes, certain)
	}
}

// now is finer than the store's time, for the pace. It is the wall clock's alone, so that a
// queue sees when that is set back.
func (svc *Service) now() time.Time { return svc.db.Clock().Round(0) }

// sleep reports whether ctx is still live afterwards.
func (svc *Service) sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-svc.after(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
