package simulator

import (
	"context"
	"time"

	"rouse/shared/alert"
	"rouse/shared/engine/records"
	"rouse/shared/notify"
)

// A page is a mail or a post that asks for someone's attention.
type page struct {
	at                                   time.Time
	alert, stage, address, user, subject string
}

// A fakeSender is the mail service and every channel. It accepts everything at once.
type fakeSender struct{ *run }

func (fakeSender) Examine(context.Context, []string) []notify.Finding { return nil }

func (fakeSender) Check(string) error { return nil }

func (p fakeSender) Send(ctx context.Context, mail notify.Mail) error {
	sent := page{at: p.now, alert: mail.Alert, address: mail.To, subject: mail.Subject}
	if mail.Alert == "" {
		p.pages = append(p.pages, sent)
		p.effects = append(p.effects, p.entry(alert.EntrySent, "A process mailed %s: %s", mail.To, mail.Subject))
		return nil
	}
	return p.record(ctx, sent)
}

func (p fakeSender) Post(ctx context.Context, to notify.Destination, post notify.Post) error {
	return p.record(ctx, page{at: p.now, alert: post.Alert.ID, address: alert.ChannelPrefix + to.Channel, subject: post.Title})
}

// record notes a notification about an alert, with the stage and the user that it is for.
func (p fakeSender) record(ctx context.Context, sent page) error {
	// The list is newest first, and unlike Alert it reads no timeline.
	found, err := p.engine.Alerts.List(ctx, p.admin, []alert.State{alert.Open}, true, records.Paging{Limit: 1, After: sent.alert + "0"})
	if err != nil || len(found.Items) == 0 || found.Items[0].ID != sent.alert {
		return err // A notification about an alert that is not OPEN is only its resolution.
	}
	a := found.Items[0]
	for _, to := range a.Recipients {
		if to.Address == sent.address && to.StageEntry > 0 {
			sent.stage, sent.user = a.Chain.Stage, to.User
		}
	}
	p.pages, p.steps = append(p.pages, sent), p.steps+len(a.Recipients)/readsPerStep
	return nil
}
