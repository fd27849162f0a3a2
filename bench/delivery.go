//go:build linux

package main

import (
	"context"
	"math"
	"slices"
	"time"
)

// limitedStorm raises alerts far faster than the relay takes their mail.
func limitedStorm(ctx context.Context, r *rig) ([]metric, error) {
	metrics, err := storm(ctx, r, r.opt.LimitedN)
	return append(metrics, metric{"refusals", float64(r.sink.limiter.refusals())}), err
}

// One critical page might just find a free token, so several are timed. Their
// spacing keeps them out of step with retries that come at whole seconds.
const (
	criticalPages   = 5
	criticalSpacing = 230 * time.Millisecond
)

// behind times critical pages that are raised after n lesser alerts. It does not
// wait for those.
func behind(n int) scenario {
	return func(ctx context.Context, r *rig) ([]metric, error) {
		lesser, err := r.raiseAllAs(ctx, sequence(n), info)
		if err != nil {
			return nil, err
		}
		// By now the relay's burst is spent, and the target has begun what it will.
		sleep(ctx, r.opt.Pause)
		backlog := len(lesser) - r.inbox.tally(lesser).mailed
		took, err := timeCriticalPages(ctx, r, sequence(n + criticalPages)[n:])
		if err != nil {
			return nil, err
		}
		return []metric{
			{"critical_p50_s", median(took)},
			{"critical_max_s", slices.Max(took)},
			{"backlog", float64(backlog)},
			{"rejected", float64(n - len(lesser))},
			{"refusals", float64(r.sink.limiter.refusals())},
		}, nil
	}
}

// timeCriticalPages returns the seconds from raising each of ids to its mail.
func timeCriticalPages(ctx context.Context, r *rig, ids []int) (took []float64, err error) {
	var raised []time.Time
	for _, id := range ids {
		sleep(ctx, criticalSpacing)
		raised = append(raised, time.Now())
		if err := r.raise(ctx, id, critical); err != nil {
			return nil, err
		}
	}
	r.inbox.await(ctx, ids, r.opt.Wait)
	for i, id := range ids {
		got := r.inbox.tally([]int{id})
		took = append(took, secondsIf(got.mailed == 1, raised[i], got.last))
	}
	return took, nil
}

// onePerson raises a storm for one address, and reads the subjects of its mail
// until they account for every alert.
func onePerson(ctx context.Context, r *rig) ([]metric, error) {
	began := time.Now()
	accepted, err := r.raiseAll(ctx, sequence(r.opt.PersonN))
	if err != nil {
		return nil, err
	}
	n := len(accepted)
	known := until(ctx, r.opt.Wait, func() bool { return r.inbox.counted().alerts >= n })
	sleep(ctx, r.opt.Pause)
	got := r.inbox.counted()
	return []metric{
		{"messages", float64(got.messages)},
		{"first_mail_s", secondsIf(got.messages > 0, began, got.first)},
		{"count_known_s", secondsIf(known, began, got.grown)},
		{"rejected", float64(r.opt.PersonN - n)},
		{"lost", float64(max(0, n-got.alerts))},
		{"overcounted", float64(max(0, got.alerts-n))},
	}, nil
}

// relayDown measures what it costs to hold mail that cannot be sent.
func relayDown(ctx context.Context, r *rig) ([]metric, error) {
	r.sink.close()
	accepted, err := r.raiseAll(ctx, sequence(r.opt.PendingN))
	if err != nil {
		return nil, err
	}
	sleep(ctx, r.opt.Pause)
	before, err := r.child.usage()
	if err != nil {
		return nil, err
	}
	sleep(ctx, r.opt.Down)
	after, err := r.child.usage()
	return []metric{
		{"cpu_s", after.cpuSeconds - before.cpuSeconds},
		{"written_mb", after.writtenMB - before.writtenMB},
		{"rss_mib", after.rssMiB},
		{"rejected", float64(r.opt.PendingN - len(accepted))},
	}, err
}

// secondsIf returns the time from began to at, or +Inf for what did not happen.
func secondsIf(happened bool, began, at time.Time) float64 {
	if !happened {
		return math.Inf(1)
	}
	return at.Sub(began).Seconds()
}
