package alert

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"rouse/shared/dispatch"
	"rouse/shared/retry"
	"rouse/shared/text"
	"rouse/shared/times"
)

// A Receipt describes the message that carried a delivery.
type Receipt struct {
	// Mail is its id, if it was a mail.
	Mail string
	// Digest is its id if it was a digest, of DigestSize alerts.
	Digest     string
	DigestSize int
	// Members is the size of the group, as the message gave it.
	Members int
	// Refusal is the reply of those targets of a channel that turned it away.
	Refusal string
	// Message, Shown and NotesSent are as in a Recipient, if the message can be changed later.
	Message   string
	Shown     uint32
	NotesSent int
}

// Sent records that the service accepted a delivery. to is the recipient at the time of
// sending; the alert may have changed since.
func (a *Alert) Sent(to Recipient, receipt Receipt, now time.Time) {
	r := a.recipient(to.Address)
	if receipt.Message != "" {
		r.Message, r.Shown, r.NotesSent = receipt.Message, receipt.Shown, receipt.NotesSent
	}
	if to.Delivery.Purpose.isNotice() {
		a.noticeSent(r, to.Delivery, receipt, now)
		return
	}
	current := r.Delivery.ID == to.Delivery.ID
	switch {
	case current:
		r.Delivery.DueAt = time.Time{}
		a.releaseScripts(now)
	case r.Delivery.Pending():
		// The next one has waited only since this was sent.
		r.Delivery.DueAt, r.Delivery.Deferred = times.Later(r.Delivery.DueAt, now), false
	}
	a.record(now, EntrySent, "%s", a.describeSend(to, receipt))
	if to.Delivery.Purpose == Resolution || current && r.Bounced || to.Delivery.ID == r.LastMissed {
		return // Its bounce may come first.
	}
	r.Refused, r.FirstMail = r.Refused && !current, cmp.Or(r.FirstMail, receipt.Mail)
	r.Digested = receipt.Digest != ""
	a.told(r, to.Delivery.Purpose, receipt.Members, now)
	a.recheckRefused(to, now)
	a.reach(r, to.Delivery, now)
}

func (a *Alert) reach(r *Recipient, by Delivery, now time.Time) {
	r.Reached, r.LastSent = true, max(r.LastSent, by.ID)
	a.notePaged(r, by, now)
	// An outcome from after the resolution has said that it is resolved.
	knows := r.Delivery.Purpose == Resolution || r.Delivery.Purpose == OutcomeNotice && !a.Outcome.At.Before(a.ResolvedAt)
	switch {
	case a.State == Resolved && !knows:
		a.tellResolved(r.Address, now)
	case a.State == Acknowledged && by.Purpose == Page:
		a.unaware = append(a.unaware, r.Address)
	}
}

// verbs say what is done to an address.
type verbs struct{ do, did string }

func verbsOf(to Target) verbs {
	switch to.Service() {
	case dispatch.Mail:
		return verbs{"mail", "Mailed"}
	case dispatch.Call:
		return verbs{"call", "Called"}
	case dispatch.SMS:
		return verbs{"text", "Texted"}
	}
	return verbs{"post to", "Posted to"}
}

func (a *Alert) describeSend(to Recipient, receipt Receipt) string {
	sentence := verbsOf(to.Target).did + " " + to.bare()
	switch to.Delivery.Purpose {
	case Resolution:
		sentence = "Told " + to.Address + " that it is resolved"
		if a.Expired {
			sentence = "Told " + to.Address + " that it has expired"
		} else if a.ClosedFailing {
			sentence = "Told " + to.Address + " that it is closed, and still fails"
		}
	case Update:
		sentence = fmt.Sprintf("Told %s that the group now has %d unresolved", to.Address, receipt.Members)
	case OutcomeNotice:
		sentence = "Told " + to.Address + " of the outcome"
	}
	if receipt.Digest != "" {
		sentence += fmt.Sprintf(", in digest %s (%d alerts)", receipt.Digest, receipt.DigestSize)
	}
	if to.Delivery.Failures > 0 {
		sentence += fmt.Sprintf(", at attempt %d", to.Delivery.Failures+1)
	}
	if receipt.Refusal != "" {
		sentence += "; some of its targets refused it: " + text.CutChars(receipt.Refusal, retry.MaxReplyChars)
	}
	return sentence
}

// A Failure is an attempt that is followed by another.
type Failure struct {
	Reason string
	// Deferred says that the fault lies with this delivery, and not with its service.
	Deferred bool
	// Done names the targets of a channel that have it all the same.
	Done []string
}

// Failed records a failure, and reports whether its reason is a new one.
func (a *Alert) Failed(to Recipient, failure Failure, world World, now time.Time) bool {
	if to.Delivery.Purpose.isNotice() {
		a.noticeFailed(a.recipient(to.Address), to.Delivery, failure, now)
		return false
	}
	news := a.noteFailure(to, failure, now)
	if news && to.IsPhone() && to.Delivery.Failures == 0 {
		a.hurrySteps(to, world, now)
	}
	a.pageNewTargets(world, now)
	return news
}

func (a *Alert) noteFailure(to Recipient, failure Failure, now time.Time) bool {
	r := a.recipient(to.Address)
	if len(failure.Done) > 0 && to.Delivery.Purpose != Resolution {
		a.reach(r, to.Delivery, now)
	}
	delivery := &a.recipient(to.Address).Delivery
	if delivery.ID != to.Delivery.ID || !delivery.Pending() {
		return false
	}
	reason := text.CutChars(failure.Reason, retry.MaxReplyChars)
	if a.State == Resolved && now.Sub(times.Later(a.ResolvedAt, a.Outcome.At)) >= retry.GiveUpAfter {
		delivery.DueAt = time.Time{}
		a.record(now, EntryNotSent, "Gave up telling %s that it is resolved: %s", to.Address, reason)
		return true
	}
	delivery.Failures++
	if a.IsDrill() {
		a.Drill.Failure = reason
	}
	delivery.Deferred = delivery.Deferred || failure.Deferred
	if len(failure.Done) > 0 {
		delivery.Done = failure.Done
	}
	a.releaseScripts(now)
	sum := crc32.ChecksumIEEE([]byte(withoutDigits(reason)))
	if sum == delivery.LastFailure {
		return false
	}
	delivery.LastFailure = sum
	verb := verbsOf(to.Target).do
	if len(failure.Done) > 0 {
		verb = "post to every target of"
	}
	a.record(now, EntryNotSent, "Could not %s %s, and will keep trying: %s", verb, to.bare(), reason)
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

// Refused records that the service turned a delivery away, and reports whether the alert
// changed. It does not change when a retry is refused and there is still nobody else.
func (a *Alert) Refused(to Recipient, reply string, world World, now time.Time) bool {
	if a.IsDrill() {
		a.stopDrill(&a.Drill.Refusal, reply, now)
		return true
	}
	r, reply := a.recipient(to.Address), text.CutChars(reply, retry.MaxReplyChars)
	if to.Delivery.Purpose.isNotice() {
		a.noticeRefused(r, to.Delivery, reply, now)
		return true
	}
	current := r.Delivery.ID == to.Delivery.ID
	if current && r.Refused {
		if !r.Delivery.Pending() {
			return false
		}
		if a.reachesNobody() {
			// The definitions may have been corrected since.
			a.pageNewTargets(world, now)
			if a.Chain.NextAt.IsZero() {
				a.skipIfUnreachable(world, now)
			}
			return a.HasNewEntries()
		}
		r.Delivery.DueAt = time.Time{}
		a.record(now, EntryNotSent, "The service refused %s again, so it is tried no more: %s", to.Address, reply)
		return true
	}
	a.record(now, EntryNotSent, "The service refused %s: %s", to.Address, reply)
	switch {
	case !current:
	case to.Delivery.Purpose == Page:
		a.giveUpOn(r, world, now)
	default:
		r.Delivery.DueAt, r.Refused = time.Time{}, to.Delivery.Purpose == OutcomeNotice
	}
	return true
}

// Bounced records a permanent bounce of a mail that had been accepted, and reports
// whether the alert changed.
func (a *Alert) Bounced(delivery int, reason string, world World, now time.Time) bool {
	if a.IsDrill() {
		a.stopDrill(&a.Drill.Bounce, reason, now)
		return true
	}
	reason = text.CutChars(reason, retry.MaxReplyChars)
	i := slices.IndexFunc(a.Recipients, func(r Recipient) bool { return r.Delivery.ID == delivery })
	if i < 0 {
		a.record(now, EntryNotSent, "An earlier mail bounced: %s", reason)
		return true
	}
	r := &a.Recipients[i]
	if r.Bounced {
		return false
	}
	a.record(now, EntryNotSent, "The mail to %s bounced: %s", r.Address, reason)
	r.Reached, r.Bounced = false, true
	a.giveUpOn(r, world, now)
	return true
}

// Missed records that a call or a text was taken by its service and did not reach its person,
// whose next step then follows at once. It reports whether the alert changed, which it does not
// for a second report of the same delivery.
func (a *Alert) Missed(address string, delivery int, sentence string, world World, now time.Time) bool {
	r := a.recipient(address)
	if r == nil || delivery <= r.LastMissed {
		return false
	}
	r.LastMissed = delivery
	a.record(now, EntryNotSent, "%s", sentence)
	if r.Delivery.ID == delivery && r.Delivery.Purpose != Resolution {
		r.Reached, r.Bounced = false, true
		a.giveUpOn(r, world, now)
	}
	return true
}

func (a *Alert) giveUpOn(r *Recipient, world World, now time.Time) {
	r.Delivery.DueAt = time.Time{}
	r.Refused = true
	r.Refusals++
	a.doubtPaged(r)
	if r.IsPhone() || !a.mayStillReach(r.User) {
		a.hurrySteps(*r, world, now)
	}
	a.releaseScripts(now)
	a.pageNewTargets(world, now)
	a.skipIfUnreachable(world, now)
	a.retryRefused(now)
}
