//go:build linux

package main

import (
	"context"
	"time"
)

// A scenario exercises a fresh rig and returns what it measured.
type scenario func(context.Context, *rig) ([]metric, error)

// A metric's name ends in its unit. Its value is +Inf for a time that was
// never reached.
type metric struct {
	name  string
	value float64
}

// idle measures a target that has been given nothing to do.
func idle(ctx context.Context, r *rig) ([]metric, error) {
	sleep(ctx, r.opt.Pause)
	used, err := r.child.usage()
	return []metric{
		{"ready_ms", millis(r.startup)},
		{"rss_mib", used.rssMiB},
	}, err
}

// latency raises alerts one at a time, timing each from the start of its POST
// to the answer and to the end of its mail.
func latency(ctx context.Context, r *rig) ([]metric, error) {
	var toAccept, toMail []float64
	for id := range r.opt.LatencyN {
		accepted, mailed, err := r.timeToMail(ctx, id)
		if err != nil {
			return nil, err
		}
		toAccept, toMail = append(toAccept, millis(accepted)), append(toMail, millis(mailed))
	}
	return []metric{
		{"accept_p50_ms", percentile(toAccept, 50)},
		{"mail_p50_ms", percentile(toMail, 50)},
		{"mail_p99_ms", percentile(toMail, 99)},
	}, nil
}

// storm raises many distinct alerts as fast as the target takes them.
func storm(ctx context.Context, r *rig, n int) ([]metric, error) {
	began := time.Now()
	accepted, err := r.raiseAll(ctx, sequence(n))
	if err != nil {
		return nil, err
	}
	sending := time.Since(began)
	delivery := collect(ctx, r, accepted, began)
	used, err := r.child.usage()
	metrics := []metric{
		{"accepted_per_s", float64(len(accepted)) / sending.Seconds()},
		{"rejected", float64(n - len(accepted))},
	}
	return append(append(metrics, delivery...),
		metric{"peak_rss_mib", used.peakRSSMiB},
		metric{"cpu_s", used.cpuSeconds},
	), err
}

// repeat raises the same alert over and over. One mail is the right answer.
func repeat(ctx context.Context, r *rig) ([]metric, error) {
	began := time.Now()
	accepted, err := r.raiseAll(ctx, make([]int, r.opt.RepeatN))
	if err != nil {
		return nil, err
	}
	sending := time.Since(began)
	r.inbox.await(ctx, accepted[:1], r.opt.Wait)
	sleep(ctx, r.opt.Pause)
	got := r.inbox.tally(accepted[:1])
	used, err := r.child.usage()
	return []metric{
		{"accepted_per_s", float64(len(accepted)) / sending.Seconds()},
		{"rejected", float64(r.opt.RepeatN - len(accepted))},
		{"mails", float64(got.mailed + got.duplicates)},
		{"cpu_s", used.cpuSeconds},
	}, err
}

// outage raises alerts while the sink refuses connections, then opens the sink
// and counts the mail; nothing is sent twice. With crash, the target is killed
// right after its last answer and restarted before the sink opens.
func outage(ctx context.Context, r *rig, crash bool) ([]metric, error) {
	r.sink.close()
	accepted, err := r.raiseAll(ctx, sequence(r.opt.CrashN))
	if err != nil {
		return nil, err
	}
	metrics := []metric{{"accepted", float64(len(accepted))}}
	if crash {
		r.kill()
		if err := r.start(ctx); err != nil {
			return nil, err
		}
		metrics = append(metrics, metric{"restart_ms", millis(r.startup)})
	}
	opened := time.Now()
	if err := r.sink.open(); err != nil {
		return nil, err
	}
	return append(metrics, collect(ctx, r, accepted, opened)...), nil
}

// collect waits for the mail of the accepted alerts, timing it from since, and
// then waits a little to catch duplicates.
func collect(ctx context.Context, r *rig, accepted []int, since time.Time) []metric {
	r.inbox.await(ctx, accepted, r.opt.Wait)
	got := r.inbox.tally(accepted)
	sleep(ctx, r.opt.Pause)
	return []metric{
		{"all_mailed_s", secondsIf(got.mailed == len(accepted), since, got.last)},
		{"mailed", float64(got.mailed)},
		{"lost", float64(len(accepted) - got.mailed)},
		{"duplicates", float64(r.inbox.tally(accepted).duplicates)},
	}
}

func sequence(n int) []int {
	ids := make([]int, n)
	for i := range ids {
		ids[i] = i
	}
	return ids
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// until polls a condition for at most limit, and says whether it came to hold.
func until(ctx context.Context, limit time.Duration, holds func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for !holds() {
		sleep(ctx, 50*time.Millisecond)
		if ctx.Err() != nil {
			return false
		}
	}
	return true
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }
