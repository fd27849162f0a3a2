package delivery

import (
	"context"
	"strings"

	"rouse/shared/alert"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/notify"
)

// ViewLink returns what the link in a notification shows. It changes nothing,
// because mail scanners open links.
func (svc *Service) ViewLink(ctx context.Context, token string) (notify.Notice, error) {
	t := svc.db.Begin(ctx)
	a, _, err := followLink(t, token)
	if err != nil {
		return notify.Notice{}, err
	}
	return describe(t, a, "")
}

// AcknowledgeLink acknowledges an alert in the name of whom the link was sent to.
func (svc *Service) AcknowledgeLink(ctx context.Context, token string) (notify.Notice, error) {
	return records.Transact(ctx, svc.db, func(t *records.Tx) (notify.Notice, error) {
		a, owner, err := followLink(t, token)
		if err == nil && a.State != alert.Resolved {
			err = lifecycle.Acknowledge(t, a, owner)
		}
		if err != nil {
			return notify.Notice{}, err
		}
		return describe(t, a, "")
	})
}

func linkTo(t *records.Tx, a *alert.Alert, to alert.Recipient) string {
	return t.DB.PublicURL + "/a/" + a.ID + "-" + to.Secret
}

func followLink(t *records.Tx, token string) (a *alert.Alert, owner string, err error) {
	id, secret, _ := strings.Cut(token, "-")
	if a, err = lifecycle.LoadAlert(t, lifecycle.AlertKey(records.CanonicalID(id))); err != nil {
		return nil, "", err
	}
	if a != nil {
		if owner, ok := a.LinkOwner(strings.ToUpper(secret)); ok {
			return a, owner, nil
		}
	}
	return nil, "", fault.New(fault.NotFound, "This link is incomplete, or its alert is no longer kept.")
}

func describe(t *records.Tx, a *alert.Alert, link string) (notify.Notice, error) {
	world, err := lifecycle.LoadWorld(t, nil)
	if err != nil {
		return notify.Notice{}, err
	}
	notice := notify.Describe(a, world, link, t.Now)
	if !a.Group.Leads || a.State == alert.Resolved {
		return notice, nil
	}
	members, count, err := lifecycle.GroupMembers(t, a)
	var headlines []string
	for _, member := range members {
		headlines = append(headlines, member.Headline)
	}
	notice.AddMembers(headlines, count, a.Group.Caption)
	return notice, err
}

// LinkQuestion returns the id of the alert behind a notification's link, and the
// replies that it still takes. Giving one needs more than the link.
func (svc *Service) LinkQuestion(ctx context.Context, token string) (id string, replies []string, err error) {
	a, _, err := followLink(svc.db.Begin(ctx), token)
	if err != nil {
		return "", nil, err
	}
	if a.Question.Reply == "" && a.ResolvedAt.IsZero() {
		replies = a.Question.Replies
	}
	return a.ID, replies, nil
}
