package alert

import (
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"rouse/shared/retry"
	"rouse/shared/text"
)

// maxRecipients keeps an alert within one stored item.
const maxRecipients = 400

// A Recipient is a mailbox or channel that the alert has paged, or is trying to.
type Recipient struct {
	Target
	// Secret is part of their own link, so that the link identifies who acknowledged.
	Secret string `json:"secret"`
	// StageEntry is the value of Chain.StageEntries when a stage last paged them. Refused says
	// that this page will never arrive.
	StageEntry int  `json:"raising,omitzero"`
	Refused    bool `json:"refused,omitzero"`
	// Refusals counts such pages. Reached says that one was sent.
	Refusals int  `json:"refusals,omitzero"`
	Reached  bool `json:"reached,omitzero"`
	// Delivery is their newest mail. A newer page replaces one that is unsent,
	// so the end of a mail outage brings each person one mail and not a pile.
	Delivery Delivery `json:"delivery"`
}

// unreachable reports whether the recipient has been refused and never reached.
func (r *Recipient) unreachable() bool { return !r.Reached && r.Refusals > 0 }

// A Purpose is what a mail is for.
type Purpose string

// The purposes.
const (
	Page       Purpose = "page"
	Resolution Purpose = "resolution"
)

// A Delivery is one mail to one person.
type Delivery struct {
	ID      int     `json:"id"`
	Purpose Purpose `json:"purpose"`
	// DueAt is the time of the next attempt; zero once there will be none.
	DueAt    time.Time `json:"dueAt,omitzero"`
	Failures int       `json:"failures,omitzero"`
	// LastFailure is a checksum, so that only a new reason is recorded.
	LastFailure uint32 `json:"lastFailure,omitzero"`
}

func (d Delivery) pending() bool { return !d.DueAt.IsZero() }

// SendAt is when the next mail is due, or zero.
func (a *Alert) SendAt() time.Time {
	var first time.Time
	for _, r := range a.Recipients {
		first = earlier(first, r.Delivery.DueAt)
	}
	return first
}

// DueRecipients returns those whose mail should be sent now.
func (a *Alert) DueRecipients(now time.Time) []Recipient {
	var due []Recipient
	for _, r := range a.Recipients {
		if r.Delivery.pending() && !r.Delivery.DueAt.After(now) {
			due = append(due, r)
		}
	}
	return due
}

// MailIsFailing reports whether a mail awaits its retry.
func (a *Alert) MailIsFailing() bool {
	return slices.ContainsFunc(a.Recipients, func(r Recipient) bool { return r.Delivery.pending() && r.Delivery.Failures > 0 })
}

// LinkOwner returns who was given the link with the secret.
func (a *Alert) LinkOwner(secret string) (string, bool) {
	for _, r := range a.Recipients {
		if subtle.ConstantTimeCompare([]byte(r.Secret), []byte(secret)) == 1 {
			return r.String(), true
		}
	}
	return "", false
}

// Sent records that the mail service accepted a delivery. to is the recipient at the
// time of sending; the alert may have changed since.
func (a *Alert) Sent(to Recipient, now time.Time) {
	r := a.recipient(to.Address)
	current := r.Delivery.ID == to.Delivery.ID
	if current {
		r.Delivery.DueAt = time.Time{}
		a.releaseScripts(now)
	}
	attempt := ""
	if to.Delivery.Failures > 0 {
		attempt = fmt.Sprintf(", at attempt %d", to.Delivery.Failures+1)
	}
	if to.Delivery.Purpose == Resolution {
		a.record(now, EntrySent, "Told %s that it is resolved%s", r.Address, attempt)
		return
	}
	verb := "Mailed"
	if _, isChannel := r.Channel(); isChannel {
		verb = "Posted to"
	}
	a.record(now, EntrySent, "%s %s%s", verb, r.Address, attempt)
	if current && r.Refused {
		return // Its bounce came first.
	}
	r.Reached = true
	if a.State == Resolved && r.Delivery.Purpose != Resolution {
		a.queue(r, Resolution, now)
	}
}

// Failed records an outage and sets the retry. It reports whether the reason is a
// new one.
func (a *Alert) Failed(to Recipient, reason string, now time.Time) bool {
	delivery := &a.recipient(to.Address).Delivery
	if delivery.ID != to.Delivery.ID || !delivery.pending() {
		return false
	}
	reason = text.CutChars(reason, retry.MaxReplyChars)
	if delivery.Purpose == Resolution && now.Sub(a.ResolvedAt) >= retry.GiveUpAfter {
		delivery.DueAt = time.Time{}
		a.record(now, EntryNotSent, "Gave up telling %s that it is resolved: %s", to.Address, reason)
		return true
	}
	delivery.DueAt = now.Add(retry.After(delivery.Failures))
	delivery.Failures++
	a.releaseScripts(now)
	sum := crc32.ChecksumIEEE([]byte(withoutDigits(reason)))
	if sum == delivery.LastFailure {
		return false
	}
	delivery.LastFailure = sum
	verb := "mail"
	if _, isChannel := to.Channel(); isChannel {
		verb = "post to"
	}
	a.record(now, EntryNotSent, "Could not %s %s, and will keep trying: %s", verb, to.Address, reason)
	return true
}

// withoutDigits drops the port numbers and counters by which two reports of one
// outage differ.
func withoutDigits(reason string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, reason)
}

// Refused records that the mail service will never take a delivery.
func (a *Alert) Refused(to Recipient, reply string, world World, now time.Time) {
	a.record(now, EntryNotSent, "The service refused %s, so it is not retried: %s", to.Address, text.CutChars(reply, retry.MaxReplyChars))
	if r := a.recipient(to.Address); r.Delivery.ID == to.Delivery.ID {
		a.giveUpOn(r, world, now)
	}
}

// Bounced records a permanent bounce of a mail that had been accepted, and reports
// whether the alert changed.
func (a *Alert) Bounced(delivery int, reason string, world World, now time.Time) bool {
	reason = text.CutChars(reason, retry.MaxReplyChars)
	i := slices.IndexFunc(a.Recipients, func(r Recipient) bool { return r.Delivery.ID == delivery })
	if i < 0 {
		a.record(now, EntryNotSent, "An earlier mail bounced: %s", reason)
		return true
	}
	r := &a.Recipients[i]
	if r.Refused {
		return false
	}
	a.record(now, EntryNotSent, "The mail to %s bounced: %s", r.Address, reason)
	r.Reached = false
	a.giveUpOn(r, world, now)
	return true
}

func (a *Alert) giveUpOn(r *Recipient, world World, now time.Time) {
	r.Delivery.DueAt = time.Time{}
	r.Refused = true
	r.Refusals++
	a.releaseScripts(now)
	a.skipIfUnreachable(world, now)
}

func (a *Alert) page(target Target, now time.Time) {
	address := target.Address
	r := a.recipient(address)
	if r == nil {
		if len(a.Recipients) >= maxRecipients {
			a.record(now, EntryNotSent, "Did not page %s: an alert pages at most %d people", address, maxRecipients)
			return
		}
		a.Recipients = append(a.Recipients, Recipient{Target: target, Secret: rand.Text()})
		r = &a.Recipients[len(a.Recipients)-1]
	}
	if r.Delivery.pending() {
		a.record(now, EntryNotSent, "The earlier page to %s is still unsent; this one takes its place", address)
	}
	if r.User != target.User {
		// A shared pager has changed hands, and its link names who answers.
		r.User = ""
	}
	r.StageEntry = a.Chain.StageEntries
	a.queue(r, Page, now)
}

func (a *Alert) queue(r *Recipient, purpose Purpose, now time.Time) {
	a.Deliveries++
	r.Refused = false
	r.Delivery = Delivery{ID: a.Deliveries, Purpose: purpose, DueAt: now}
}

func (a *Alert) recipient(address string) *Recipient {
	for i := range a.Recipients {
		if strings.EqualFold(a.Recipients[i].Address, address) {
			return &a.Recipients[i]
		}
	}
	return nil
}
