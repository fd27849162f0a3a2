package promotion

import (
	"errors"
	"fmt"
	"time"

	"rouse/shared/retry"
	"rouse/shared/text"
)

const (
	// callLease keeps others from repeating a call that is under way.
	callLease = CallTimeout + 5*time.Second
	// maxNotes is the length of history past which outages are no longer noted.
	maxNotes = 40
)

// Claim takes the call that is due, and reports whether there is one to make.
// Until Hear says otherwise, a push counts as one that may have arrived.
func (p *Promotion) Claim(now time.Time) bool {
	if p.State == Sending {
		if now.Sub(p.Since) >= retry.GiveUpAfter {
			p.GiveUp(p.withCause("it could not be delivered in 24 hours"), now)
			return false
		}
		p.Doubts++
	}
	p.DueAt = now.Add(callLease)
	return true
}

// Hear takes what came of a claimed call.
func (p *Promotion) Hear(receipt Receipt, failure error, now time.Time) {
	_, unsent := errors.AsType[*UnsentError](failure)
	_, refused := errors.AsType[*RefusedError](failure)
	busy := errors.Is(failure, ErrBusy)
	if p.State == Sending && (unsent || busy) {
		p.Doubts--
	}
	switch {
	case failure == nil:
		p.takeReceipt(receipt, now)
	case busy:
		p.DueAt = now.Add(time.Second)
	case refused && p.State == Sending:
		// A receiver answers a push that it already has with its receipt.
		p.Fail(fmt.Sprintf("%s refused it: %v", p.Remote, failure), now)
	case refused:
		p.GiveUp(fmt.Sprintf("%s no longer tells of it: %v", p.Remote, failure), now)
	default:
		p.retry(failure, now)
	}
	if p.State == Delivered && now.Sub(p.Since) >= hearWithin {
		p.GiveUp(p.withCause("no outcome was heard in 8 days"), now)
	}
}

// GiveUp ends the calls. It says Failed only if no push can have arrived.
func (p *Promotion) GiveUp(reason string, now time.Time) {
	if p.Doubts == 0 {
		p.Fail(reason, now)
		return
	}
	p.end(Unknown, fmt.Sprintf("%s; run rouse promotion show %s at %s", reason, p.ID, p.Remote), now)
}

func (p *Promotion) takeReceipt(receipt Receipt, now time.Time) {
	if p.State == Sending {
		p.enter(Delivered, now, now)
		p.note(now, "Delivered to %s", p.URL)
	}
	switch {
	case receipt.State == Applied:
		p.Apply(receipt.Revision, now)
	case receipt.State.Final():
		p.end(receipt.State, fmt.Sprintf("at %s: %s", p.Remote, receipt.Reason), now)
	default:
		// The longer an approval has taken, the less often it is asked about.
		p.Reason, p.Failures, p.DueAt = "", 0, now.Add(min(max(now.Sub(p.Since)/10, time.Second), time.Minute))
	}
}

func (p *Promotion) retry(failure error, now time.Time) {
	p.Reason, p.DueAt = text.CutChars(failure.Error(), retry.MaxReplyChars), now.Add(retry.After(p.Failures))
	p.Failures++
	if p.Failures == 1 && len(p.History) < maxNotes {
		p.note(now, "A call to %s failed, and will be repeated: %s", p.Remote, p.Reason)
	}
}

func (p *Promotion) withCause(reason string) string {
	if p.Reason == "" {
		return reason
	}
	return reason + ": " + p.Reason
}
