package delivery

import (
	"context"
	"errors"
	"fmt"
	"time"

	"rouse/shared/alert"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/notify"
	"rouse/shared/process"
	"rouse/shared/store"
)

// A Notification is a record that has mail to send, as one Tx read it: an alert, or
// an email activity.
type Notification interface {
	// due returns the deliveries that should be sent now.
	due(now time.Time) []delivery
	// DueAt is when it next needs its timer, or zero.
	DueAt() time.Time
	isFailing() bool
	Generation() int
	// RestartTimer hands it to a new timer.
	RestartTimer(t *records.Tx) error
	// AlertState is empty for an activity.
	AlertState() alert.State
}

// A delivery is one mail or post that is due.
type delivery struct {
	id int
	to string
	// channel is empty for mail.
	channel string
	send    func(ctx context.Context, svc *Service, t *records.Tx) error
	// record stores what came of the send, in a later Tx, and says whether a
	// failure is news.
	record func(t *records.Tx, failure error) (bool, error)
}

// LoadNotification returns nil if the record is gone.
func LoadNotification(t *records.Tx, key store.Key) (Notification, error) {
	if key.Sort == lifecycle.AlertSort {
		a, err := lifecycle.LoadAlert(t, key)
		if a == nil {
			return nil, err
		}
		return alertNotification{a}, nil
	}
	activity, err := records.Load[process.Activity](t, key)
	if activity == nil {
		return nil, err
	}
	return activityNotification{activity}, nil
}

type alertNotification struct{ alert *alert.Alert }

func (m alertNotification) DueAt() time.Time { return m.alert.DueAt() }

func (m alertNotification) isFailing() bool { return m.alert.MailIsFailing() }

func (m alertNotification) Generation() int { return m.alert.Generation }

func (m alertNotification) AlertState() alert.State { return m.alert.State }

func (m alertNotification) RestartTimer(t *records.Tx) error {
	if err := lifecycle.SaveAlert(t, m.alert); err != nil {
		return err
	}
	t.RestartTimer(lifecycle.AlertKey(m.alert.ID), m.alert.ID, &m.alert.Generation)
	return nil
}

func (m alertNotification) due(now time.Time) (due []delivery) {
	for _, to := range m.alert.DueRecipients(now) {
		channel, isChannel := to.Channel()
		if !isChannel {
			channel = ""
		}
		due = append(due, delivery{
			id: to.Delivery.ID, to: to.Address, channel: channel,
			send:   func(ctx context.Context, svc *Service, t *records.Tx) error { return svc.sendPage(ctx, t, m.alert, to) },
			record: func(t *records.Tx, failure error) (bool, error) { return recordPage(t, m.alert.ID, to, failure) },
		})
	}
	return due
}

func (svc *Service) sendPage(ctx context.Context, t *records.Tx, a *alert.Alert, to alert.Recipient) error {
	notice, err := describe(t, a, linkTo(t, a, to))
	if err != nil {
		return err
	}
	if channel, ok := to.Channel(); ok {
		return svc.post(ctx, t, channel, notify.ComposePost(notice, a, to))
	}
	mail, err := notify.Compose(notice, a.ID, to)
	if err != nil {
		return err
	}
	return svc.mailer.Send(ctx, mail)
}

func recordPage(t *records.Tx, id string, to alert.Recipient, failure error) (news bool, err error) {
	err = lifecycle.ChangeAlert(t, lifecycle.AlertKey(id), func(a *alert.Alert, world alert.World, now time.Time) bool {
		switch refusal, refused := errors.AsType[*notify.RefusedError](failure); {
		case failure == nil:
			a.Sent(to, now)
		case refused:
			a.Refused(to, refusal.Reply, world, now)
			news = true
		default:
			news = a.Failed(to, failure.Error(), now)
		}
		return true
	})
	return news, err
}

type activityNotification struct{ activity *process.Activity }

// DueAt leaves the activity's timeout to the sweep.
func (m activityNotification) DueAt() time.Time { return m.activity.SendAt() }

func (m activityNotification) isFailing() bool { return m.activity.Mail.IsFailing() }

func (m activityNotification) Generation() int { return m.activity.Generation }

func (m activityNotification) AlertState() alert.State { return "" }

func (m activityNotification) RestartTimer(t *records.Tx) error {
	if err := lifecycle.SaveActivity(t, m.activity); err != nil {
		return err
	}
	t.RestartTimer(lifecycle.ActivityKey(m.activity.Process, m.activity.Step), m.activity.ID(), &m.activity.Generation)
	return nil
}

func (m activityNotification) due(now time.Time) (due []delivery) {
	mail := m.activity.Mail
	for i, recipient := range mail.Recipients {
		if m.activity.State != process.Active || recipient.DueAt.IsZero() || recipient.DueAt.After(now) {
			continue
		}
		due = append(due, delivery{
			id: i, to: recipient.To,
			send: func(ctx context.Context, svc *Service, _ *records.Tx) error {
				return svc.mailer.Send(ctx, notify.Plain(recipient.To, mail.Subject, mail.Body))
			},
			record: func(t *records.Tx, failure error) (bool, error) {
				return failure != nil && recipient.Failures == 0, recordMail(t, m.activity.ID(), i, failure)
			},
		})
	}
	return due
}

func recordMail(t *records.Tx, activityID string, index int, failure error) error {
	p, activity, err := lifecycle.NeedActivity(t, activityID)
	if err != nil || activity.Ended() {
		return err
	}
	recipient := &activity.Mail.Recipients[index]
	switch refusal, refused := errors.AsType[*notify.RefusedError](failure); {
	case failure == nil:
		recipient.Taken()
	case refused:
		recipient.Refused(refusal.Reply)
	default:
		recipient.Failed(failure.Error(), t.Now)
	}
	if activity.SendAt().IsZero() {
		return lifecycle.EndActivity(t, p, activity, activity.Mail.Ending())
	}
	return lifecycle.SaveActivity(t, activity)
}

// PendingSends returns the first records that have something to send. No retry is
// further off than an hour.
func PendingSends(t *records.Tx, limit int) ([]store.Due, error) {
	return t.DB.Store.Due(t.Ctx, store.Sends, t.Now.Add(time.Hour), store.Due{}, limit)
}

// FailingSends returns the records that await a retry, among the first to send.
func FailingSends(t *records.Tx, among int) ([]store.Key, error) {
	pending, err := PendingSends(t, among)
	if err != nil {
		return nil, err
	}
	return FailingAmong(t, pending)
}

// FailingAmong returns those of the pending records that await a retry.
func FailingAmong(t *records.Tx, pending []store.Due) (failing []store.Key, err error) {
	for _, entry := range pending {
		m, err := LoadNotification(t, entry.Key)
		if err != nil {
			return nil, err
		}
		if m != nil && m.isFailing() {
			failing = append(failing, entry.Key)
		}
	}
	return failing, nil
}

// failingSample is how many of the first records to send are looked at for a failing one.
const failingSample = 100

// FindFailingSends names an alert whose mail awaits a retry.
func FindFailingSends(ctx context.Context, db *records.DB) error {
	failing, err := FailingSends(db.Begin(ctx), failingSample)
	if len(failing) == 0 {
		return err
	}
	return fmt.Errorf("a notification is failing and being retried; for the reason see rouse %s show %s", records.KindOf(failing[0]), records.IDOf(failing[0]))
}
