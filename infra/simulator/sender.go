package simulator

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"rouse/shared/alert"
	"rouse/shared/engine/delivery"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/notify"
)

// A page is a message that asks for someone's attention, or one alert's part in a digest.
type page struct {
	at, dueAt                                    time.Time
	alert, stage, address, user, subject, digest string
	stageEntry                                   int
	// activity is set in place of alert for a process's mail. recipient is an index in either.
	activity  string
	recipient int
}

// comparePages puts the pages of one step in the order of their alerts and recipients, and
// processes' mail last. The real services send side by side, so theirs is no order to show.
func comparePages(a, b page) int {
	return cmp.Or(cmp.Compare(a.activity, b.activity), cmp.Compare(a.alert, b.alert), cmp.Compare(a.recipient, b.recipient))
}

// errActivityMailed interrupts the sends, so that a process is followed before it mails again.
var errActivityMailed = errors.New("an activity has sent its last mail")

// sendAll sends what may go now, and returns when more may, or zero.
func (r *run) sendAll() (time.Time, error) {
	for {
		next, err := r.sendDue()
		if !errors.Is(err, errActivityMailed) {
			return next, err
		}
		if err := r.checkLimit(); err != nil {
			return time.Time{}, err
		}
		if err := r.followProcesses(); err != nil {
			return time.Time{}, err
		}
	}
}

func (r *run) sendDue() (time.Time, error) {
	note := r.noteStages
	if r.replayer != nil {
		note = r.replayer.follow
	}
	if err := note(r.store.takeChangedAlerts()); err != nil {
		return time.Time{}, err
	}
	before := len(r.pages)
	ctx, stop := context.WithCancelCause(r.ctx)
	defer stop(nil)
	r.stopSending = stop
	next := r.engine.Delivery.SendDue(ctx, func(sent delivery.Carried) { _ = r.stopAt(r.record(sent)) })
	sent := r.pages[before:]
	slices.SortStableFunc(sent, comparePages)
	for _, p := range sent {
		if p.activity != "" {
			r.effects = append(r.effects, r.entry(alert.EntrySent, "A process mailed %s: %s", p.address, p.subject))
		}
	}
	r.store.takeChangedAlerts() // A send enters no stage.
	return next, context.Cause(ctx)
}

// A fakeSender is the mail service and every channel. It accepts everything at once.
type fakeSender struct{ *run }

func (fakeSender) Examine(context.Context, []string) []notify.Finding { return nil }

func (fakeSender) Check(string) error { return nil }

func (s fakeSender) Send(_ context.Context, mail notify.Mail) error {
	s.subject = mail.Subject
	if mail.Alert != "" || mail.Digest != "" || mail.Shift {
		return nil
	}
	return s.stopAt(s.recordProcessMail(page{at: s.now, dueAt: s.now, address: mail.To, subject: mail.Subject}, mail.ID))
}

func (s fakeSender) Post(_ context.Context, _ notify.Destination, post notify.Post) error {
	s.subject = post.Title
	return nil
}

// stopAt ends the simulation at an error or at its limit. The engine would only try again.
func (r *run) stopAt(err error) error {
	err = cmp.Or(err, r.checkLimit())
	if err != nil {
		r.stopSending(err)
	}
	return err
}

// recordProcessMail takes a mail whose id is that of its activity, a dot and its recipient.
func (s fakeSender) recordProcessMail(sent page, id string) (err error) {
	suffix := path.Ext(id)
	sent.activity = strings.TrimSuffix(id, suffix)
	sent.recipient, err = strconv.Atoi(strings.TrimPrefix(suffix, "."))
	s.pages = append(s.pages, sent)
	s.steps++
	if err != nil {
		return err
	}
	activity, err := s.engine.Processes.Activity(s.ctx, s.admin, sent.activity)
	if err != nil {
		return err
	}
	for place := range activity.Places() {
		if place.Recipient != sent.recipient && place.Since != 0 {
			return nil
		}
	}
	s.stopSending(errActivityMailed)
	return nil
}

// record notes a page with the stage and the user that it is for. A resolution, a group's update,
// the news of who has taken an alert or the notice of a shift is no page. Nor is an outcome,
// unless it rings a phone.
func (r *run) record(sent delivery.Carried) error {
	if sent.Alert == "" {
		if r.Shifts {
			r.shiftNotices = append(r.shiftNotices, r.entry(entryShift, "Told %s: %s", sent.To.Address, r.subject))
		}
		return nil
	}
	if r.replayer != nil {
		r.replayer.count(sent)
		return nil
	}
	a, err := r.loadAlert(sent.Alert)
	if a == nil {
		return err
	}
	r.steps++
	to := sent.To
	if to.Delivery.Purpose != alert.Page && (to.Delivery.Purpose != alert.OutcomeNotice || !to.IsPhone()) {
		return nil
	}
	p := page{
		at: r.now, dueAt: to.Delivery.DueAt, alert: a.ID, address: to.Address, subject: cmp.Or(r.subject, a.Headline()), digest: sent.Digest,
		recipient: slices.IndexFunc(a.Recipients, func(other alert.Recipient) bool { return other.Address == to.Address }),
	}
	if to.StageEntry > 0 {
		p.stage, p.stageEntry, p.user = r.stages[stageEntry{a.ID, to.StageEntry}], to.StageEntry, to.User
	}
	r.pages, r.steps = append(r.pages, p), r.steps+len(a.Recipients)/readsPerStep
	return nil
}

func (r *run) loadAlert(id string) (*alert.Alert, error) {
	return lifecycle.LoadAlert(r.engine.Records.Begin(r.ctx), lifecycle.AlertKey(id))
}
