package engine

import (
	"context"
	"strings"

	"rouse/shared/alert"
	"rouse/shared/fault"
	"rouse/shared/notify"
)

// ViewLink returns what the link in a notification shows. It changes nothing,
// because mail scanners open links.
func (e *Engine) ViewLink(ctx context.Context, token string) (notify.Notice, error) {
	t := e.begin(ctx)
	a, _, err := t.followLink(token)
	if err != nil {
		return notify.Notice{}, err
	}
	return t.describe(a, "")
}

// AcknowledgeLink acknowledges an alert in the name of whom the link was sent to.
func (e *Engine) AcknowledgeLink(ctx context.Context, token string) (notify.Notice, error) {
	return transact(ctx, e, func(t *tx) (notify.Notice, error) {
		a, owner, err := t.followLink(token)
		if err == nil && a.State != alert.Resolved {
			err = t.acknowledge(a, owner)
		}
		if err != nil {
			return notify.Notice{}, err
		}
		return t.describe(a, "")
	})
}

func (t *tx) link(a *alert.Alert, to alert.Recipient) string {
	return t.engine.config.PublicURL + "/a/" + a.ID + "-" + to.Secret
}

func (t *tx) followLink(token string) (a *alert.Alert, owner string, err error) {
	id, secret, _ := strings.Cut(token, "-")
	if a, err = loadAlert(t, alertKey(canonicalID(id))); err != nil {
		return nil, "", err
	}
	if a != nil {
		if owner, ok := a.LinkOwner(strings.ToUpper(secret)); ok {
			return a, owner, nil
		}
	}
	return nil, "", fault.New(fault.NotFound, "This link is incomplete, or its alert is no longer kept.")
}

func (t *tx) describe(a *alert.Alert, link string) (notify.Notice, error) {
	world, err := t.world(nil)
	if err != nil {
		return notify.Notice{}, err
	}
	notice := notify.Describe(a, world, link, t.now)
	if !a.Group.Leads || a.State == alert.Resolved {
		return notice, nil
	}
	members, count, err := t.groupMembers(a)
	var headlines []string
	for _, member := range members {
		headlines = append(headlines, member.Headline)
	}
	notice.AddMembers(headlines, count, a.Group.Caption)
	return notice, err
}

// LinkQuestion returns the id of the alert behind a notification's link, and the
// replies that it still takes. Giving one needs more than the link.
func (e *Engine) LinkQuestion(ctx context.Context, token string) (id string, replies []string, err error) {
	a, _, err := e.begin(ctx).followLink(token)
	if err != nil {
		return "", nil, err
	}
	if a.Question.Reply == "" && a.ResolvedAt.IsZero() {
		replies = a.Question.Replies
	}
	return a.ID, replies, nil
}
