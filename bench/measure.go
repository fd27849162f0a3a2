//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"golang.org/x/sync/errgroup"
)

// A measurement is one run of a scenario on one product or function.
type measurement struct {
	subject string
	run     func(context.Context) ([]metric, error)
}

// measurements returns what one repetition of a scenario consists of.
func measurements(name string, opt options) ([]measurement, error) {
	if name == "lambda" {
		return functionMeasurements(opt)
	}
	own := &rouse{binary: opt.Rouse}
	on := func(t target, c comparison, opt options) measurement {
		return measurement{t.name(), func(ctx context.Context) ([]metric, error) { return runScenario(ctx, opt, c, t) }}
	}
	alone := func(s scenario) []measurement { return []measurement{on(own, comparison{run: s}, opt)} }
	var list []measurement
	switch c, known := opt.comparisons()[name]; {
	case name == "waiting":
		list = alone(own.waiting)
	case name == "agents":
		list = alone(own.agents)
	case name == "apply":
		list = alone(own.applies)
	case name == "simulate":
		list = []measurement{{rouseName, own.refuseYear}}
	case name == "replay":
		list = []measurement{{rouseName, func(ctx context.Context) ([]metric, error) { return own.replayMonth(ctx, opt) }}}
	case !known:
		return nil, fmt.Errorf("unknown scenario %q", name)
	case opt.Alertmanager == "":
		list = []measurement{on(own, c, opt)}
	default:
		// Ports of its own, since the two may start at once.
		peerOpt := opt
		peerOpt.BasePort += portSpan
		list = []measurement{on(own, c, opt), on(&alertmanager{binary: opt.Alertmanager}, c, peerOpt)}
	}
	if opt.Rouse == "" {
		return nil, fmt.Errorf("scenario %s needs -rouse", name)
	}
	return list, nil
}

// measure runs the chosen scenarios. It alternates the products within each
// repetition, so that a change in the machine's load falls on both alike. After
// a failure, the report has what was measured before it.
func measure(ctx context.Context, opt options, progress io.Writer) (*report, error) {
	rep := newReport(opt)
	plan := make([][]measurement, len(opt.Scenarios))
	for i, name := range opt.Scenarios {
		var err error
		if plan[i], err = measurements(name, opt); err != nil {
			return rep, err
		}
	}
	for i, name := range opt.Scenarios {
		for run := range opt.Runs {
			if err := measureRun(ctx, rep, name, run, plan[i], progress); err != nil {
				return rep, err
			}
		}
	}
	return rep, nil
}

// measureRun adds one repetition of a scenario to the report.
func measureRun(ctx context.Context, rep *report, name string, run int, list []measurement, progress io.Writer) error {
	running, ctx := errgroup.WithContext(ctx)
	if !rep.Options.comparisons()[name].together {
		running.SetLimit(1)
	}
	var mu sync.Mutex
	for _, m := range list {
		running.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			load := loadAverage()
			fmt.Fprintf(progress, "%s %d/%d %s (load %.2f)\n", name, run+1, rep.Options.Runs, m.subject, load)
			metrics, err := m.run(ctx)
			if err != nil {
				return fmt.Errorf("%s on %s: %w", name, m.subject, err)
			}
			mu.Lock()
			defer mu.Unlock()
			rep.add(name, m.subject, append(metrics, metric{"load_average", load}))
			return nil
		})
	}
	return running.Wait()
}

// runScenario runs one scenario against a fresh instance of one target.
func runScenario(ctx context.Context, opt options, c comparison, t target) ([]metric, error) {
	r, err := newRig(ctx, opt, c, t)
	if err != nil {
		return nil, err
	}
	defer r.close()
	metrics, err := c.run(ctx, r)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err == nil && r.child.exited() {
		err = errors.New("the target exited during the scenario")
	}
	if err != nil {
		return nil, r.withLog(err)
	}
	return metrics, nil
}
