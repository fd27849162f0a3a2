// Package links serves the links in notifications. A link shows one alert, or the alerts of
// one digest, and acknowledges them in the name of whom it was sent to.
package links

import (
	"context"
	"strings"

	"rouse/shared/alert"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/notify"
)

// A Service has the use cases. It is safe for concurrent use.
type Service struct {
	db *records.DB
}

// New returns the service.
func New(db *records.DB) *Service { return &Service{db: db} }

// A Page is what a link shows.
type Page struct {
	notify.Notice
	// Alert is its id, unless the link is a digest's. Replies are those that it still takes.
	// Giving one needs more than the link.
	Alert   string
	Replies []string
	// Digest is nil unless the link is a digest's.
	Digest *DigestList
}

// View returns what a link shows. It changes nothing, because mail scanners open links. A
// digest's list starts at from.
func (svc *Service) View(ctx context.Context, token string, from int) (Page, error) {
	t := svc.db.Begin(ctx)
	found, err := follow(t, token)
	switch {
	case err != nil:
		return Page{}, err
	case found.digest != nil:
		return viewDigest(t, found.digest, from)
	}
	return viewAlert(t, found.alert)
}

// Acknowledge acknowledges what a link shows.
func (svc *Service) Acknowledge(ctx context.Context, token string, from int) (Page, error) {
	found, err := records.Transact(ctx, svc.db, func(t *records.Tx) (target, error) {
		found, err := follow(t, token)
		switch {
		case err != nil:
		case found.digest != nil:
			askToAcknowledge(t, found.digest)
		case found.alert.State != alert.Resolved:
			err = lifecycle.Acknowledge(t, found.alert, found.owner)
		}
		return found, err
	})
	if err != nil {
		return Page{}, err
	}
	if found.digest == nil {
		return viewAlert(svc.db.Begin(ctx), found.alert)
	}
	svc.db.WakeNow(ctx, digestKey(found.digest.ID))
	return svc.View(ctx, token, from)
}

// URL returns the link to an alert or a digest.
func URL(db *records.DB, id, secret string) string { return db.PublicURL + "/a/" + id + "-" + secret }

// A target is where a link leads: to a digest, or to an alert as the owner's link.
type target struct {
	digest *Digest
	alert  *alert.Alert
	owner  string
}

func follow(t *records.Tx, token string) (target, error) {
	id, secret, _ := strings.Cut(token, "-")
	id, secret = records.CanonicalID(id), strings.ToUpper(secret)
	a, err := lifecycle.LoadAlert(t, lifecycle.AlertKey(id))
	if err != nil {
		return target{}, err
	}
	if a != nil {
		if owner, ok := a.LinkOwner(secret); ok {
			return target{alert: a, owner: owner}, nil
		}
	}
	digest, err := records.Load[Digest](t, digestKey(id))
	if err != nil || digest != nil && digest.opensWith(secret) {
		return target{digest: digest}, err
	}
	return target{}, fault.New(fault.NotFound, "This link is incomplete, or its alert is no longer kept.")
}

func viewAlert(t *records.Tx, a *alert.Alert) (Page, error) {
	notice, err := Describe(t, a, "")
	page := Page{Notice: notice, Alert: a.ID}
	if a.Question.Reply == "" && a.ResolvedAt.IsZero() {
		page.Replies = a.Question.Replies
	}
	return page, err
}

// Describe returns the notice of an alert, with its members if it is a group.
func Describe(t *records.Tx, a *alert.Alert, link string) (notify.Notice, error) {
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
