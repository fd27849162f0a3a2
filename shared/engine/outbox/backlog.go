package outbox

import (
	"context"
	"fmt"
	"slices"
	"time"

	"rouse/shared/alert"
	"rouse/shared/dispatch"
	"rouse/shared/duration"
	"rouse/shared/engine/records"
	"rouse/shared/store"
)

const (
	// BehindAfter is how long a page may wait before delivery counts as behind. A digest
	// takes half as long at most.
	BehindAfter = time.Minute
	// mentionAfter is a wait that someone who reads an alert may wonder about.
	mentionAfter = 2 * time.Second
	headsPage    = 50
)

// A Backlog is a service that has something to send.
type Backlog struct {
	Service string
	// Oldest is its oldest page or, if it has none, its first resolution.
	Oldest dispatch.Notification
}

// Backlogs returns them all. Its cost does not grow with their length.
func Backlogs(ctx context.Context, db *records.DB) (backlogs []Backlog, err error) {
	for _, partition := range []string{mailPartition, channelPartition} {
		for r := (store.Range{Limit: headsPage}); ; {
			page, err := records.Query[dispatch.Notification](ctx, db, partition, r)
			if err != nil {
				return nil, err
			}
			for _, n := range page.Items {
				last := len(backlogs) - 1
				if last < 0 || backlogs[last].Service != n.Service {
					backlogs = append(backlogs, Backlog{n.Service, *n})
				} else if n.Class.IsPage() && n.Since < backlogs[last].Oldest.Since {
					backlogs[last].Oldest = *n
				}
			}
			if page.Next == "" {
				break
			}
			// The rest of this class is newer.
			r.After = classPrefix(*page.Items[len(page.Items)-1]) + "~"
		}
	}
	return backlogs, nil
}

// Age is how long its oldest page has waited, or zero if it has none.
func (b Backlog) Age(now time.Time) time.Duration {
	if !b.Oldest.Class.IsPage() {
		return 0
	}
	return max(now.Sub(b.Oldest.DueSince()), 0)
}

// OldestAge is the greatest Age among some backlogs.
func OldestAge(backlogs []Backlog, now time.Time) (age time.Duration) {
	for _, b := range backlogs {
		age = max(age, b.Age(now))
	}
	return age
}

// A Delay is a backlog that is not on time.
type Delay struct {
	Backlog
	// Failing says that the service takes nothing. Otherwise it is only too slow.
	Failing bool
}

// Delays returns those of the backlogs that are not on time, the oldest first.
func Delays(t *records.Tx, backlogs []Backlog) (delays []Delay, err error) {
	for _, b := range backlogs {
		state, err := LoadState(t, b.Service)
		if err != nil {
			return nil, err
		}
		if failing := state.Gate.IsFailing(); failing || b.Age(t.Now) > BehindAfter {
			delays = append(delays, Delay{b, failing})
		}
	}
	slices.SortStableFunc(delays, func(a, b Delay) int { return int(b.Age(t.Now) - a.Age(t.Now)) })
	return delays, nil
}

// Waits returns a sentence for each service at which an alert's notifications are waiting.
// They are not on its timeline, since nothing is written for a backlog.
func Waits(t *records.Tx, a *alert.Alert) (sentences []string, err error) {
	waiting, services := map[string][]alert.Target{}, []string{}
	for _, r := range a.Recipients {
		if r.Delivery.Pending() && t.Now.Sub(r.Delivery.DueAt) >= mentionAfter && !r.Delivery.Deferred {
			if waiting[r.Service()] == nil {
				services = append(services, r.Service())
			}
			waiting[r.Service()] = append(waiting[r.Service()], r.Target)
		}
	}
	for _, service := range services {
		state, err := LoadState(t, service)
		if err != nil {
			return nil, err
		}
		sentences = append(sentences, fmt.Sprintf("Not sent to %s yet: %s", alert.List(waiting[service]), whyWaiting(service, state.Gate, t.Now)))
	}
	return sentences, nil
}

func whyWaiting(service string, gate dispatch.Gate, now time.Time) string {
	switch {
	case gate.RetryAt.After(now):
		return fmt.Sprintf("%s has asked Rouse to wait another %s: %s", service, duration.Rounded(gate.RetryAt.Sub(now)), gate.Reason)
	case gate.Down:
		return fmt.Sprintf("%s has been down for %s: %s", service, duration.Rounded(now.Sub(gate.FailingSince)), gate.Reason)
	}
	return "it waits for its turn, for a digest or for the service's answer"
}
