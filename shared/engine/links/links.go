// Package links serves the links in notifications. A link shows one alert, or the alerts of
// one digest, and acknowledges them in the name of whom it was sent to.
package links

import (
	"context"
	"slices"
	"strings"
	"time"

	"rouse/shared/alert"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/notify"
	"rouse/shared/store"
	"rouse/shared/times"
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
	// List is nil unless the link is to many alerts. Button is then the label that says so.
	List   *List
	Button string
	// Seen is when the page was shown. Its button hands that back.
	Seen time.Time
}

// View returns what a link shows. It changes nothing, because mail scanners open links. A
// list starts at from.
func (svc *Service) View(ctx context.Context, token string, from int) (page Page, err error) {
	t := svc.db.Begin(ctx)
	found, err := follow(t, token)
	switch {
	case err != nil:
	case found.digest != nil:
		page, err = viewDigest(t, found.digest, from)
	case found.alert.Group.Emptied:
		page, err = viewEndedGroup(t, found.alert, found.url, from)
	default:
		page, err = viewAlert(t, found.alert, found.url)
	}
	page.Seen = t.Now
	return page, err
}

// ErrPagedAgain refuses the button of an earlier notification.
var ErrPagedAgain = fault.New(fault.Conflict, "Not acknowledged: it has paged again since that notification. Use the newest one.")

// Acknowledge is Press for a program or a notification's button, and returns the link's page.
func (svc *Service) Acknowledge(ctx context.Context, token string, seen time.Time, from int) (Page, error) {
	stale, err := svc.Press(ctx, token, seen)
	if err != nil {
		return Page{}, err
	}
	if stale {
		return Page{}, ErrPagedAgain
	}
	return svc.View(ctx, token, from)
}

// Press acknowledges what a link's page showed when it was seen, or what it shows now if seen
// is zero. An alert that has begun to page again since is left alone, and stale says so
// if the link is to that one alert.
func (svc *Service) Press(ctx context.Context, token string, seen time.Time) (stale bool, err error) {
	due, err := records.Transact(ctx, svc.db, func(t *records.Tx) (due store.Key, err error) {
		found, err := follow(t, token)
		a, seen := found.alert, times.Earlier(seen, t.Now)
		stale = false
		switch {
		case err != nil:
		case found.digest != nil:
			askToAcknowledge(t, found.digest, seen)
			due = digestKey(found.digest.ID)
		case a.Group.Emptied:
			due, err = lifecycle.AnswerLate(t, a, alert.LateAnswer{By: found.owner, Seen: seen})
		case a.State == alert.Resolved:
		case a.State != alert.Acknowledged && a.ReopenedSince(seen, t.Now):
			stale = true
		default:
			err = lifecycle.Acknowledge(t, a, found.owner)
		}
		return due, err
	})
	svc.finish(ctx, due)
	return stale, err
}

// finish does the work that a press has left due, if any, so that the next page shows it done.
func (svc *Service) finish(ctx context.Context, due store.Key) {
	if due != (store.Key{}) {
		svc.db.WakeNow(ctx, due)
	}
}

// URL returns the link to an alert or a digest.
func URL(db *records.DB, id, secret string) string { return db.PublicURL + "/a/" + id + "-" + secret }

// IsTo reports whether a URL is the link to an alert or a digest.
func IsTo(url, id string) bool { return strings.Contains(url, "/a/"+id+"-") }

// A target is where a link leads: to a digest, or to an alert as the owner's link.
type target struct {
	digest *Digest
	alert  *alert.Alert
	owner  string
	// url is the owner's link to the alert, as it was sent.
	url string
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
			return target{alert: a, owner: owner, url: URL(t.DB, a.ID, secret)}, nil
		}
	}
	digest, err := records.Load[Digest](t, digestKey(id))
	if err != nil || digest != nil && digest.opensWith(secret) {
		return target{digest: digest}, err
	}
	return target{}, fault.New(fault.NotFound, "This link is incomplete, or its alert is no longer kept.")
}

func viewAlert(t *records.Tx, a *alert.Alert, link string) (Page, error) {
	notice, err := Describe(t, a, link)
	notice.Link = ""
	page := Page{Notice: notice, Alert: a.ID}
	if a.Question.Reply == "" && a.ResolvedAt.IsZero() {
		page.Replies = a.Question.Replies
	}
	return page, err
}

// viewEndedGroup speaks of the members that left the group unresolved, as for a silence, since
// the problem that it paged for is then not over.
func viewEndedGroup(t *records.Tx, group *alert.Alert, link string, from int) (Page, error) {
	page, err := viewAlert(t, group, link)
	if err != nil {
		return Page{}, err
	}
	ids, err := lifecycle.FormerMembers(t.Ctx, t.DB, group.ID)
	if err != nil {
		return Page{}, err
	}
	list, err := listAlerts(t, "The alerts that left the group", ids, from, group.ID)
	if err != nil || !list.unresolved && !list.partial {
		return page, err
	}
	page.List, page.Button, page.Tag = list, "Acknowledge these alerts", "still open"
	page.Status = "This group pages no more, because its alerts were silenced or routed again. "
	switch {
	case list.answerable, list.partial && group.Group.LateAnswer.By == "":
		page.Answerable = true
		page.Status += "Unless they are acknowledged, those that are silenced will page when their silence ends."
	case list.grouped:
		page.Status += "Some are escalating in a newer group."
	default:
		page.Tag = "acknowledged"
		page.Status += "Those listed here are acknowledged or over."
	}
	return page, nil
}

// Describe returns the notice of an alert, with its members if it is a group. Each recipient has a
// link of their own, and the times are in the zone of whose it is.
func Describe(t *records.Tx, a *alert.Alert, link string) (notify.Notice, error) {
	world, err := lifecycle.LoadWorld(t, nil)
	if err != nil {
		return notify.Notice{}, err
	}
	zone := time.UTC
	if i := slices.IndexFunc(a.Recipients, func(r alert.Recipient) bool { return link == URL(t.DB, a.ID, r.Secret) }); i >= 0 {
		zone = a.Recipients[i].Zone(world)
	}
	notice := notify.Describe(a, world, link, t.Now.In(zone))
	if a.Continues != "" {
		notice.AddEarlier(t.DB.PublicURL + "/alerts/" + a.Continues)
	}
	countEffects := lifecycle.EffectsInForce
	if a.State == alert.Open && a.HasPending() {
		// The page that is being sent is what makes it hold them.
		countEffects = lifecycle.CountEffects
	}
	held, err := countEffects(t, a, func(string) bool { return true })
	if err != nil {
		// The page matters more than this figure.
		t.DB.Log.Warn("the effects of an alert could not be counted", "alert", a.ID, "error", err)
	}
	notice.AddEffects(held)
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
