package promotion_test

import (
	"errors"
	"testing"
	"time"

	"rouse/shared/promotion"
)

// An attempt is a call to the receiver, some time after the promotion's start.
type attempt struct {
	after   time.Duration
	receipt promotion.State
	err     error
}

func sendWith(attempts ...attempt) *promotion.Promotion {
	p := &promotion.Promotion{ID: "P1", Direction: promotion.Sent, Remote: "test"}
	p.Proceed(origin)
	for _, a := range attempts {
		now := origin.Add(a.after)
		claimed := p.Claim(now)
		if claimed {
			p.Hear(promotion.Receipt{State: a.receipt, Revision: 42}, a.err, now)
		}
	}
	return p
}

func TestStatesAtTheSender(t *testing.T) {
	const day = 24 * time.Hour
	var (
		unsent    = &promotion.UnsentError{Reason: "connection refused"}
		refused   = &promotion.RefusedError{Reason: "no privilege"}
		lost      = errors.New("timeout")
		delivered = attempt{receipt: promotion.Checking}
	)
	for _, c := range []struct {
		rule     string
		attempts []attempt
		want     promotion.State
	}{
		{"the receiver applies it at once", []attempt{{receipt: promotion.Applied}}, "APPLIED"},
		{"the receiver has yet to decide", []attempt{delivered}, "DELIVERED"},
		{"and then applies it", []attempt{delivered, {receipt: promotion.Applied}}, "APPLIED"},
		{"or its reaction is aborted", []attempt{delivered, {receipt: promotion.Rejected}}, "REJECTED"},
		{"or its import fails", []attempt{delivered, {receipt: promotion.Failed}}, "FAILED"},
		{"a refused push is not repeated", []attempt{{err: refused}}, "FAILED"},
		{"any other push is repeated for 24 hours", []attempt{{err: unsent}, {after: day - time.Second, err: lost}}, "SENDING"},
		{"then it fails, if no push can have arrived", []attempt{{err: unsent}, {err: promotion.ErrBusy}, {after: day}}, "FAILED"},
		{"or is unknown, if one may have", []attempt{{err: lost}, {err: unsent}, {after: day}}, "UNKNOWN"},
		{"the outcome is asked for during 8 days", []attempt{delivered, {after: 8*day - time.Second, err: lost}}, "DELIVERED"},
		{"then it is unknown", []attempt{delivered, {after: 8 * day, err: unsent}}, "UNKNOWN"},
		{"unless the last call hears it", []attempt{delivered, {after: 8 * day, receipt: promotion.Applied}}, "APPLIED"},
		{"it is unknown if the receiver will no longer say", []attempt{delivered, {err: refused}}, "UNKNOWN"},
	} {
		p := sendWith(c.attempts...)
		if p.State != c.want || p.DueAt.IsZero() != c.want.Final() || (p.AppliedAs == 42) != (c.want == "APPLIED") {
			t.Errorf("%s: got %+v", c.rule, p)
		}
	}
}

func TestWhenTheReceiverIsCalledAgain(t *testing.T) {
	outage, delivered := attempt{err: errors.New("timeout")}, attempt{receipt: promotion.Checking}
	for _, c := range []struct {
		rule     string
		attempts []attempt
		want     time.Duration
	}{
		{"a second after a failure", []attempt{outage}, time.Second},
		{"with exponential backoff", []attempt{outage, outage, outage}, 4 * time.Second},
		{"at most a minute apart", []attempt{outage, outage, outage, outage, outage, outage, outage, outage}, time.Minute},
		{"a second after finding too many calls under way", []attempt{outage, outage, {err: promotion.ErrBusy}}, time.Second},
		{"a second after the delivery", []attempt{delivered}, time.Second},
		{"then after a tenth of the wait so far", []attempt{delivered, {after: 200 * time.Second, receipt: promotion.Checking}}, 20 * time.Second},
		{"again at most a minute apart", []attempt{delivered, {after: time.Hour, receipt: promotion.Checking}}, time.Minute},
	} {
		last := origin.Add(c.attempts[len(c.attempts)-1].after)
		if got := sendWith(c.attempts...).DueAt.Sub(last); got != c.want {
			t.Errorf("%s: got %s", c.rule, got)
		}
	}
}

func TestPushThatACrashInterruptedMayHaveArrived(t *testing.T) {
	p := sendWith()
	p.Claim(origin)
	if p.IsDue(origin.Add(25*time.Second)) || !p.IsDue(origin.Add(30*time.Second)) {
		t.Errorf("it is repeated at %s", p.DueAt)
	}
	p.GiveUp("the RemoteSystem was deleted", origin)
	if p.State != promotion.Unknown || p.Reason != "the RemoteSystem was deleted; run rouse promotion show P1 at test" {
		t.Errorf("got %s: %s", p.State, p.Reason)
	}
}
