package links

import (
	"context"
	"fmt"
	"slices"

	"rouse/shared/alert"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/records"
	"rouse/shared/notify"
	"rouse/shared/store"
)

// digestPart is how many of a digest's alerts are shown, or acknowledged, at a time.
const digestPart = 500

// A DigestList is the part of a digest that one page shows.
type DigestList struct {
	Title  string
	Alerts []ListedAlert
	// Count is the size of the whole digest. Next is where its next part starts, or zero.
	Count, Next int
}

// A ListedAlert is one row of a DigestList. It has no secret: its own page needs a sign-in.
type ListedAlert struct {
	ID, Source, Line string
	// Grouped says that it is open in a group, which the digest's button leaves alone.
	Grouped bool
}

func viewDigest(t *records.Tx, digest *Digest, from int) (Page, error) {
	members, err := DigestMembers(t.Ctx, t.DB, digest.ID)
	if err != nil {
		return Page{}, err
	}
	from = min(max(from, 0), len(members))
	to := min(from+digestPart, len(members))
	alerts, err := loadMembers(t, members[from:to])
	if err != nil {
		return Page{}, err
	}
	notice := notify.Notice{Tag: "digest", Headline: fmt.Sprintf("%d alerts in one digest", digest.Count)}
	list := &DigestList{Title: "The worst first", Count: digest.Count}
	if to-from < len(members) {
		list.Title = fmt.Sprintf("Numbers %d to %d, the worst first", from+1, to)
	}
	var grouped bool
	for _, a := range alerts {
		listed := ListedAlert{
			ID: a.ID, Source: a.Source, Line: fmt.Sprintf("[%s] %s: %s", a.Severity, a.State, notify.DigestLine(a, 0)),
			Grouped: a.Group.In && a.State == alert.Open,
		}
		list.Alerts, grouped = append(list.Alerts, listed), grouped || listed.Grouped
		notice.Answerable = notice.Answerable || a.State != alert.Acknowledged && a.State != alert.Resolved && !a.Group.In
	}
	if to < len(members) {
		list.Next = to
	}
	switch unseen := to-from < len(members) && digest.AskedAt.IsZero(); {
	case digest.Resolves:
		notice.Tag, notice.Status = "resolved", "All of these are resolved."
	case digest.isAcknowledging():
		notice.Answerable = false
		notice.Status = fmt.Sprintf("They are being acknowledged, and %d are done. The rest follow within two minutes.", digest.Acknowledged)
	case notice.Answerable || unseen:
		notice.Answerable, notice.Status = true, fmt.Sprintf("The button acknowledges these %d alerts.", digest.Count)
	case grouped:
		notice.Status = "All of these are acknowledged or resolved, or have joined a group."
	default:
		notice.Tag, notice.Status = "acknowledged", "All of these are acknowledged or resolved."
	}
	if !digest.Resolves {
		notice.Status += " " + notify.NotInDigest
	}
	return Page{Notice: notice, Digest: list}, nil
}

// loadMembers leaves out the alerts that are no longer kept.
func loadMembers(t *records.Tx, members []Member) ([]*alert.Alert, error) {
	alerts := make([]*alert.Alert, len(members))
	err := records.EachIndex(t.Ctx, len(members), func(ctx context.Context, i int) (err error) {
		alerts[i], err = lifecycle.LoadAlert(t.DB.Begin(ctx), lifecycle.AlertKey(members[i].Alert))
		return err
	})
	return slices.DeleteFunc(alerts, func(a *alert.Alert) bool { return a == nil }), err
}

func (d *Digest) isAcknowledging() bool { return !d.AskedAt.IsZero() && d.Acknowledged < d.Count }

// askToAcknowledge leaves the members as due work, since they are more than a commit holds.
func askToAcknowledge(t *records.Tx, digest *Digest) {
	if digest.Resolves || digest.isAcknowledging() {
		return
	}
	digest.AskedAt, digest.Acknowledged = t.Now, 0
	updateDigest(t, digest)
}

func updateDigest(t *records.Tx, digest *Digest) {
	item := store.Item{Key: digestKey(digest.ID), ExpiresAt: t.Stored(digestKey(digest.ID)).ExpiresAt}
	if digest.isAcknowledging() {
		// The request itself works on it until then.
		item.WakeAt = digest.AskedAt.Add(records.WakeNowTimeout)
	}
	records.Put(t, item, digest)
}

// WakeDigest acknowledges the members of a digest whose button has been pressed.
func (svc *Service) WakeDigest(ctx context.Context, key store.Key) error {
	seen, err := records.LoadOrZero[Digest](svc.db.Begin(ctx), key)
	if err != nil || !seen.isAcknowledging() {
		return err
	}
	members, err := DigestMembers(ctx, svc.db, seen.ID)
	for done := seen.Acknowledged; done < seen.Count && err == nil; done += digestPart {
		part := members[min(done, len(members)):min(done+digestPart, len(members))]
		if err := records.Each(ctx, part, svc.acknowledgeMember); err != nil {
			return err
		}
		err = svc.db.Update(ctx, func(t *records.Tx) error {
			digest, err := records.Load[Digest](t, key)
			if digest != nil && digest.AskedAt.Equal(seen.AskedAt) {
				digest.Acknowledged = max(digest.Acknowledged, min(done+digestPart, digest.Count))
				updateDigest(t, digest)
			}
			return err
		})
	}
	return err
}

func (svc *Service) acknowledgeMember(ctx context.Context, member Member) error {
	return svc.db.Update(ctx, func(t *records.Tx) error {
		a, err := lifecycle.UnresolvedAlert(t, member.Alert)
		// One that has joined a group since would take the whole group with it.
		if a == nil || a.Group.In || member.Recipient >= len(a.Recipients) {
			return err
		}
		return lifecycle.Acknowledge(t, a, a.Recipients[member.Recipient].String())
	})
}
