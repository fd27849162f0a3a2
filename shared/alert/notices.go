package alert

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/retry"
	"rouse/shared/text"
)

// quietAddress returns where a user who is paged by a contact hears what need not wake them, or ""
// if that is the contact itself.
func quietAddress(user *catalog.User, paged catalog.Contact) string {
	switch {
	case paged.Way == catalog.ByEmail || paged.Way == catalog.ByChannels:
		return ""
	case user.Email != "":
		return user.Email
	case len(user.Channels) > 0:
		return ChannelPrefix + user.Channels[0]
	}
	return SMSPrefix + user.Phone
}

// wasAlerted also counts a phone that rang and was not answered.
func (r *Recipient) wasAlerted() bool { return r.Reached || r.IsPhone() && r.Bounced }

// quietRecipient returns who is sent a recipient's quiet news, or nil. It may add a recipient.
func (a *Alert) quietRecipient(address string, now time.Time) *Recipient {
	r := a.recipient(address)
	switch {
	case r.Message != "" || r.Quiet == "" && !r.IsPhone():
		return r
	case r.Quiet == "":
		return nil
	}
	quiet := a.addRecipient(Target{Address: r.Quiet, User: r.User}, now)
	if quiet == nil || quiet.Bounced {
		return nil
	}
	return quiet
}

func (a *Alert) tellResolved(address string, now time.Time) {
	if r := a.quietRecipient(address, now); r != nil && r.Delivery.Purpose != Resolution {
		a.queue(r, Resolution, now)
	}
}

// Face is a checksum of what a message that is kept up to date shows.
func (a *Alert) Face() uint32 {
	return crc32.ChecksumIEEE(fmt.Appendf(nil, "%q %d", []string{
		string(a.State), string(a.Severity), a.Headline(), a.AcknowledgedBy, a.Team, a.Assignee, a.Chain.Stage,
	}, []int64{a.SnoozedUntil.UnixMilli(), a.ReopenedAt.UnixMilli(), a.Outcome.At.UnixMilli(), int64(a.Chain.StageEntries), int64(a.Chain.Earlier), int64(a.Group.Size)}))
}

// announce has QueueNotices tell everyone who was paged who has taken the alert.
func (a *Alert) announce() {
	for _, r := range a.Recipients {
		if r.wasAlerted() {
			a.unaware = append(a.unaware, r.Address)
		}
	}
}

// QueueNotices tells those who were paged who has taken the alert, and has outdated messages
// refreshed. takes says whether a target is told of an acknowledgement.
func (a *Alert) QueueNotices(definitions *catalog.Catalog, takes func(Target) bool, now time.Time) {
	for _, address := range a.unaware {
		lastPage := a.recipient(address).Delivery.ID
		if a.State != Acknowledged || a.isAnswerer(a.recipient(address).Target, definitions) {
			continue
		}
		r := a.quietRecipient(address, now)
		// Shown is set if they have a message that says so, or had one that someone has deleted.
		if r == nil || r.Shown != 0 || r.Notice.ID > lastPage && r.Taker == a.AcknowledgedBy || !takes(r.Target) {
			continue
		}
		a.queueNotice(r, Acknowledgement, now)
		r.Taker = a.AcknowledgedBy
		if r.IsPhone() {
			a.noticeRefused(r, r.Notice, "they have only a phone, and a text is never silent", now)
		}
	}
	a.unaware = nil
	for i := range a.Recipients {
		r := &a.Recipients[i]
		if r.Notice.Purpose == Acknowledgement && r.Notice.Pending() && a.State != Acknowledged {
			r.Notice.DueAt, r.Taker = time.Time{}, ""
		}
		switch outdated := r.Message != "" && (r.Shown != a.Face() || r.NotesSent < a.Notes); {
		case outdated && !r.Delivery.Pending() && !r.Notice.Pending():
			a.queueNotice(r, Refresh, now)
		case !outdated && r.Notice.Purpose == Refresh:
			r.Notice.DueAt = time.Time{}
		}
	}
}

func (a *Alert) queueNotice(r *Recipient, purpose Purpose, now time.Time) {
	a.Deliveries++
	r.Notice = Delivery{ID: a.Deliveries, Purpose: purpose, DueAt: now}
}

// isAnswerer reports a target that reaches only whoever acknowledged. A room is never one.
func (a *Alert) isAnswerer(target Target, definitions *catalog.Catalog) bool {
	name := a.Acknowledger()
	if target.User != "" {
		owner := definitions.User(target.User)
		return target.User == name || owner != nil && strings.EqualFold(owner.Email, name)
	}
	_, isChannel := target.Channel()
	answerer := definitions.User(name)
	return !isChannel && (strings.EqualFold(target.Address, name) || answerer != nil && strings.EqualFold(target.Address, answerer.Email))
}

// Outgoing returns a recipient with, as its Delivery, what it is sent next.
func (a *Alert) Outgoing(recipient int) Recipient {
	r := a.Recipients[recipient]
	if !r.Delivery.Pending() && r.Notice.Pending() {
		r.Delivery = r.Notice
	}
	return r
}

// HasUnsent is HasPending, but also counts notices.
func (a *Alert) HasUnsent() bool {
	return slices.ContainsFunc(a.Recipients, func(r Recipient) bool { return r.Delivery.Pending() || r.Notice.Pending() })
}

// noticeSent, noticeFailed and noticeRefused never touch the chain, as a notice pages nobody.
func (a *Alert) noticeSent(r *Recipient, sent Delivery, receipt Receipt, now time.Time) {
	if r.Notice.ID == sent.ID {
		r.Notice.DueAt = time.Time{}
	}
	if sent.Purpose == Acknowledgement {
		a.record(now, EntrySent, "Told %s who has taken it", r.Address)
	} else if receipt.Message == "" {
		r.Message = ""
	}
}

func (a *Alert) noticeFailed(r *Recipient, sent Delivery, failure Failure, now time.Time) {
	switch notice := &r.Notice; {
	case notice.ID != sent.ID || !notice.Pending():
	case now.Sub(notice.DueAt) >= retry.GiveUpAfter:
		a.noticeRefused(r, sent, failure.Reason, now)
	default:
		notice.Failures++
		notice.Deferred = notice.Deferred || failure.Deferred
		if len(failure.Done) > 0 {
			notice.Done = failure.Done
		}
	}
}

func (a *Alert) noticeRefused(r *Recipient, sent Delivery, reason string, now time.Time) {
	if r.Notice.ID == sent.ID {
		r.Notice.DueAt = time.Time{}
	}
	reason = text.CutChars(reason, retry.MaxReplyChars)
	if sent.Purpose == Refresh {
		r.Message = ""
		a.record(now, EntryNotSent, "Could not update the message in %s: %s", r.Address, reason)
	} else {
		a.record(now, EntryNotSent, "Could not tell %s who has taken it: %s", r.Address, reason)
	}
}
