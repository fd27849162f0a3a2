//go:build linux

package main

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"rouse/client"
	"rouse/shared/protocol"
)

const twoStages = `kind: AlertEscalation
name: Page
address: oncall@example.com
delay: %s
next: Backup
---
kind: AlertEscalation
name: Backup
address: backup@example.com
`

// waitingSteps are the numbers of open alerts at which memory is read.
func (opt options) waitingSteps() []int {
	return []int{opt.WaitingN / 10, opt.WaitingN / 2, opt.WaitingN}
}

func memoryAt(alerts int) string { return fmt.Sprintf("rss_at_%d_mib", alerts) }

// waiting fills Rouse with alerts that nobody answers, and measures how late
// their second stage comes. The stages fall due as fast as the alerts came.
func (own *rouse) waiting(ctx context.Context, r *rig) ([]metric, error) {
	admin, err := own.define(ctx, r.site, fmt.Sprintf(twoStages, r.opt.Delay))
	if err != nil {
		return nil, err
	}
	metrics, err := fill(ctx, r)
	if err != nil {
		return nil, err
	}
	n := r.opt.WaitingN
	// Fewer than all means that -delay was too short for the readings of memory.
	metrics = append(metrics, metric{"waiting_at_once", float64(n - r.inbox.secondMails())})
	until(ctx, r.opt.Delay+r.opt.Wait, func() bool { return r.inbox.secondMails() == n })
	sleep(ctx, r.opt.Pause)
	used, err := r.child.usage()
	if err != nil {
		return nil, err
	}
	stages, mails, err := lateness(ctx, r, admin)
	if err != nil {
		return nil, err
	}
	metrics = append(append(metrics, spread("stage_late", stages)...), spread("mail_late", mails)...)
	escalated := r.inbox.secondMails()
	return append(metrics,
		metric{"escalated", float64(escalated)},
		metric{"lost", float64(n - escalated)},
		metric{"duplicates", float64(r.inbox.tally(sequence(n)).duplicates - escalated)},
		metric{"peak_rss_mib", used.peakRSSMiB},
		metric{"cpu_s", used.cpuSeconds},
	), nil
}

// fill raises the alerts as fast as they are taken. At each step it lets their
// first mail go out, and reads the memory.
func fill(ctx context.Context, r *rig) (metrics []metric, err error) {
	var raised int
	var raising time.Duration
	for _, step := range r.opt.waitingSteps() {
		ids, began := sequence(step)[raised:], time.Now()
		accepted, err := r.raiseAll(ctx, ids)
		if err != nil {
			return nil, err
		}
		if len(accepted) < len(ids) {
			return nil, fmt.Errorf("only %d of %d alerts were accepted", len(accepted), len(ids))
		}
		raised, raising = step, raising+time.Since(began)
		r.inbox.await(ctx, ids, r.opt.Wait)
		sleep(ctx, r.opt.Pause)
		used, err := r.child.usage()
		if err != nil {
			return nil, err
		}
		metrics = append(metrics, metric{memoryAt(step), used.rssMiB})
	}
	return append(metrics, metric{"accepted_per_s", float64(raised) / raising.Seconds()}), nil
}

// lateness returns how many milliseconds after its time each alert's second
// stage was entered, by its timeline, and mailed, by the sink.
func lateness(ctx context.Context, r *rig, admin *client.Client) (stages, mails []float64, err error) {
	var mu sync.Mutex
	var reading errgroup.Group
	reading.SetLimit(adminConns)
	open := func(ctx context.Context, paging client.Paging) (protocol.Page[protocol.Alert], error) {
		return admin.Alerts(ctx, "OPEN", paging)
	}
	for listed, err := range client.All(ctx, open) {
		reading.Go(func() error {
			if err != nil {
				return err
			}
			a, err := admin.Alert(ctx, listed.ID, "")
			if err != nil {
				return err
			}
			stage, mail := latenessOf(r, a)
			mu.Lock()
			defer mu.Unlock()
			stages, mails = append(stages, stage), append(mails, mail)
			return nil
		})
	}
	err = reading.Wait()
	if err == nil && len(stages) != r.opt.WaitingN {
		err = fmt.Errorf("%d alerts are open, not %d", len(stages), r.opt.WaitingN)
	}
	return stages, mails, err
}

func latenessOf(r *rig, a protocol.Alert) (stage, mail float64) {
	due := a.RaisedAt.Add(r.opt.Delay)
	stage, mail = math.Inf(1), math.Inf(1)
	var entered []time.Time
	for _, entry := range a.Timeline {
		if entry.Type == "stage" {
			entered = append(entered, entry.At)
		}
	}
	if len(entered) > 1 {
		stage = millis(entered[1].Sub(due))
	}
	for id := range markedIn(a.Summary) {
		if at, mailed := r.inbox.secondMail(id); mailed {
			mail = millis(at.Sub(due))
		}
	}
	return stage, mail
}
