//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"rouse/client"
	"rouse/shared/protocol"
)

// agents connects a fleet, watches the server at rest, and then has some checks
// fail while alerts are raised. The agents share the machine with the server,
// so the times include their work, and the CPU and memory do not.
func (own *rouse) agents(ctx context.Context, r *rig) (metrics []metric, err error) {
	f, err := newFleet(r.site.workDir, r.opt.AgentsN)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer func() {
		stop()
		err = errors.Join(err, f.close())
	}()
	admin, err := own.define(ctx, r.site, f.definitions(r.opt))
	if err != nil {
		return nil, err
	}
	for _, phase := range []func(context.Context, *rig, *client.Client) ([]metric, error){f.connect, f.rest, f.fail, f.count} {
		measured, err := phase(ctx, r, admin)
		if err != nil {
			return nil, err
		}
		metrics = append(metrics, measured...)
	}
	return metrics, nil
}

// connect ends when every agent has had its first result taken.
func (f *fleet) connect(ctx context.Context, r *rig, admin *client.Client) ([]metric, error) {
	began := time.Now()
	if err := f.start(ctx, r.site, admin); err != nil {
		return nil, err
	}
	connected := until(ctx, r.opt.Wait, each(f.hosts, func(s hostState) bool { return s.reported }))
	if !connected {
		return nil, fmt.Errorf("not every agent reported its check within %v", r.opt.Wait)
	}
	return []metric{{"all_connected_s", time.Since(began).Seconds()}}, nil
}

func (*fleet) rest(ctx context.Context, r *rig, _ *client.Client) ([]metric, error) {
	sleep(ctx, r.opt.Pause)
	began := time.Now()
	before, err := r.child.usage()
	if err != nil {
		return nil, err
	}
	sleep(ctx, r.opt.Watch)
	after, err := r.child.usage()
	return []metric{
		{"steady_percent_of_a_core", 100 * (after.cpuSeconds - before.cpuSeconds) / time.Since(began).Seconds()},
		{"steady_rss_mib", after.rssMiB},
	}, err
}

// fail spreads failures and raises evenly over the same time.
func (f *fleet) fail(ctx context.Context, r *rig, _ *client.Client) ([]metric, error) {
	failing := f.hosts[:min(r.opt.FailuresN, len(f.hosts))]
	go func() {
		for _, h := range failing {
			h.update(func(s *hostState) { s.broken = true })
			sleep(ctx, r.opt.Watch/time.Duration(len(failing)))
		}
	}()
	var toMail, toReact []float64
	for id := range r.opt.LatencyN {
		_, mailed, err := r.timeToMail(ctx, id)
		if err != nil {
			return nil, err
		}
		toMail = append(toMail, millis(mailed))
		sleep(ctx, r.opt.Watch/time.Duration(r.opt.LatencyN))
	}
	until(ctx, r.opt.Wait, each(failing, func(s hostState) bool { return s.reactions > 0 }))
	for _, h := range failing {
		took := math.Inf(1)
		if s := h.state(); s.reactions > 0 {
			took = millis(s.reactedAt.Sub(s.failedAt))
		}
		toReact = append(toReact, took)
	}
	return slices.Concat(spread("result_to_reaction", toReact), spread("raise_to_mail", toMail)), nil
}

// count sums up the whole run. A session is lost if it is not ACTIVE now, or if
// its agent had to reopen or replace it.
func (f *fleet) count(ctx context.Context, r *rig, admin *client.Client) ([]metric, error) {
	active := map[string]bool{}
	for session, err := range client.All(ctx, admin.Sessions) {
		if err != nil {
			return nil, err
		}
		active[session.Server] = active[session.Server] || session.State == protocol.Active
	}
	var kept, failures, reactions, failedCalls int
	for _, h := range f.hosts {
		s := h.state()
		if active[h.name] && s.sessions == 1 {
			kept++
		}
		if !s.failedAt.IsZero() {
			failures++
		}
		reactions, failedCalls = reactions+s.reactions, failedCalls+s.failedCalls
	}
	used, err := r.child.usage()
	return []metric{
		{"failures", float64(failures)},
		{"reactions", float64(reactions)},
		{"sessions_lost", float64(len(f.hosts) - kept)},
		{"failed_calls", float64(failedCalls)},
		{"peak_rss_mib", used.peakRSSMiB},
	}, err
}

func each(hosts []*host, holds func(hostState) bool) func() bool {
	return func() bool {
		return !slices.ContainsFunc(hosts, func(h *host) bool { return !holds(h.state()) })
	}
}
