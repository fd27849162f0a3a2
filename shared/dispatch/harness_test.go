package dispatch_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/dispatch"
)

var start = time.Date(2030, time.March, 1, 3, 0, 0, 0, time.UTC)

// A send is one attempt, as the service saw it.
type send struct {
	*dispatch.Attempt
	began, ends time.Time
	outcome     dispatch.Outcome
}

// A service answers an attempt that begins at a time, and says how long that takes.
type service func(a *dispatch.Attempt, now time.Time) (dispatch.Outcome, time.Duration)

func answering(result dispatch.Result, after time.Duration) service {
	return func(*dispatch.Attempt, time.Time) (dispatch.Outcome, time.Duration) {
		return dispatch.Outcome{Result: result, Reason: "as it said"}, after
	}
}

// A driver works a queue as the engine does, on a clock of its own.
type driver struct {
	*dispatch.Queue
	service         service
	now             time.Time
	alerts          int
	underWay, ended []send
}

func newDriver(name string, s service) *driver {
	return &driver{Queue: dispatch.NewQueue(name), service: s, now: start}
}

func (d *driver) withDigests() *driver {
	d.SetDigest(catalog.Limit{Runs: 10, Per: time.Minute}, d.now)
	return d
}

// add puts the notifications of new alerts, and returns the last. A %d in the address is
// the alert's number.
func (d *driver) add(count int, class dispatch.Class, address, source string) (n dispatch.Notification) {
	for range count {
		d.alerts++
		n = dispatch.Notification{
			ID: dispatch.ID{Owner: fmt.Sprintf("%06d", d.alerts)}, Slot: dispatch.Slot{Class: class, Since: d.now.UnixMilli()},
			Address: strings.ReplaceAll(address, "%d", fmt.Sprintf("%06d", d.alerts)), Source: source,
		}
		d.Put(n, d.now)
	}
	return n
}

func (d *driver) pass(length time.Duration) {
	for until := d.now.Add(length); ; {
		a, next := d.Next(d.now)
		if a != nil {
			outcome, takes := d.service(a, d.now)
			d.underWay = append(d.underWay, send{a, d.now, d.now.Add(takes), outcome})
			slices.SortStableFunc(d.underWay, func(a, b send) int { return a.ends.Compare(b.ends) })
			continue
		}
		ends := len(d.underWay) > 0 && (next.IsZero() || !next.Before(d.underWay[0].ends))
		if ends {
			next = d.underWay[0].ends
		}
		if next.IsZero() || next.After(until) {
			d.now = until
			return
		}
		d.now = next
		if ends {
			d.finish()
		}
	}
}

func (d *driver) finish() {
	s := d.underWay[0]
	d.underWay, d.ended = d.underWay[1:], append(d.ended, s)
	result := d.Finish(s.Attempt, s.outcome, d.now)
	for _, n := range s.Notifications {
		switch result {
		case dispatch.Sent, dispatch.Refused:
			d.Remove(n, d.now)
		case dispatch.Deferred:
			n.Deferred = true
			d.Put(n, d.now)
		}
	}
	d.Release(s.Attempt, d.now)
}

func (d *driver) with(result dispatch.Result) []send {
	return slices.DeleteFunc(slices.Clone(d.ended), func(s send) bool { return s.outcome.Result != result })
}

// sentAfter returns when a notification was taken, or -1.
func (d *driver) sentAfter(n dispatch.Notification) time.Duration {
	for _, s := range d.with(dispatch.Sent) {
		if slices.ContainsFunc(s.Notifications, func(sent dispatch.Notification) bool { return sent.ID == n.ID }) {
			return s.ends.Sub(n.DueSince())
		}
	}
	return -1
}

var (
	critical = dispatch.PageClass(catalog.Critical)
	warning  = dispatch.PageClass(catalog.Warning)
	info     = dispatch.PageClass(catalog.Info)
	resolved = dispatch.ResolutionClass(catalog.Critical)
)
