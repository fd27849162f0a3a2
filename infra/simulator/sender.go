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
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/links"
	"rouse/shared/notify"
)

// A page is a mail or a post that asks for someone's attention, or one alert's part in a digest.
type page struct {
	at                                           time.Time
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
	changed, before := r.store.takeChangedAlerts(), len(r.pages)
	ctx, stop := context.WithCancelCause(r.ctx)
	defer stop(nil)
	r.stopSending = stop
	next := r.engine.Delivery.SendDue(ctx)
	sent := r.pages[before:]
	slices.SortStableFunc(sent, comparePages)
	for _, p := range sent {
		if p.activity != "" {
			r.effects = append(r.effects, r.entry(alert.EntrySent, "A process mailed %s: %s", p.address, p.subject))
		}
	}
	r.store.takeChangedAlerts() // A send enters no stage.
	if next.IsZero() && ctx.Err() == nil {
		return next, nil
	}
	return next, cmp.Or(r.noteStages(changed), context.Cause(ctx))
}

// A fakeSender is the mail service and every channel. It accepts everything at once.
type fakeSender struct{ *run }

func (fakeSender) Examine(context.Context, []string) []notify.Finding { return nil }

func (fakeSender) Check(string) error { return nil }

func (s fakeSender) Send(_ context.Context, mail notify.Mail) error {
	sent := page{at: s.now, alert: mail.Alert, digest: mail.Digest, address: mail.To, subject: mail.Subject}
	if sent.alert == "" && sent.digest == "" {
		return s.stopAt(s.recordProcessMail(sent, mail.ID))
	}
	return s.stopAt(s.record(sent))
}

func (s fakeSender) Post(_ context.Context, to notify.Destination, post notify.Post) error {
	sent := page{at: s.now, address: alert.ChannelPrefix + to.Channel, subject: post.Title}
	if post.Event == notify.EventDigest {
		sent.digest = post.ID
	} else {
		sent.alert = post.Alert.ID
	}
	return s.stopAt(s.record(sent))
}

// stopAt ends the simulation at an error or at its limit. The engine would only try again.
func (s fakeSender) stopAt(err error) error {
	err = cmp.Or(err, s.checkLimit())
	if err != nil {
		s.stopSending(err)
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

// record notes a message about an alert, or about each alert of a digest.
func (s fakeSender) record(sent page) error {
	if sent.digest == "" {
		return s.recordAlert(sent)
	}
	members, err := links.DigestMembers(s.ctx, s.records, sent.digest)
	for _, member := range members {
		sent.alert = member.Alert
		if err := s.recordAlert(sent); err != nil {
			return err
		}
	}
	return err
}

// recordAlert notes a page with the stage and the user that it is for. A resolution or a
// group's update is no page.
func (s fakeSender) recordAlert(sent page) error {
	a, err := s.loadAlert(sent.alert)
	if a == nil {
		return err
	}
	s.steps++
	sent.recipient = slices.IndexFunc(a.Recipients, func(to alert.Recipient) bool { return strings.EqualFold(to.Address, sent.address) })
	to := a.Recipients[sent.recipient]
	if to.Delivery.Purpose != alert.Page {
		return nil
	}
	sent.address = to.Address
	if to.StageEntry > 0 {
		sent.stage, sent.stageEntry, sent.user = s.stageOf(a, to), to.StageEntry, to.User
	}
	s.pages, s.steps = append(s.pages, sent), s.steps+len(a.Recipients)/readsPerStep
	return nil
}

func (r *run) loadAlert(id string) (*alert.Alert, error) {
	return lifecycle.LoadAlert(r.records.Begin(r.ctx), lifecycle.AlertKey(id))
}
