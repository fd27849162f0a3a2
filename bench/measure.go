//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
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
	on := func(t target, s scenario) measurement {
		return measurement{t.name(), func(ctx context.Context) ([]metric, error) { return runScenario(ctx, opt, s, t) }}
	}
	var list []measurement
	switch s := comparisons[name]; {
	case name == "waiting":
		list = []measurement{on(own, own.waiting)}
	case name == "agents":
		list = []measurement{on(own, own.agents)}
	case name == "apply":
		list = []measurement{on(own, own.applies)}
	case name == "simulate":
		list = []measurement{{rouseName, own.refuseYear}}
	case s == nil:
		return nil, fmt.Errorf("unknown scenario %q", name)
	case opt.Alertmanager == "":
		list = []measurement{on(own, s)}
	default:
		list = []measurement{on(own, s), on(&alertmanager{binary: opt.Alertmanager, textMail: opt.AlertmanagerText}, s)}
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
			for _, m := range plan[i] {
				load := loadAverage()
				fmt.Fprintf(progress, "%s %d/%d %s (load %.2f)\n", name, run+1, opt.Runs, m.subject, load)
				metrics, err := m.run(ctx)
				if err != nil {
					return rep, fmt.Errorf("%s on %s: %w", name, m.subject, err)
				}
				rep.add(name, m.subject, append(metrics, metric{"load_average", load}))
			}
		}
	}
	return rep, nil
}

// runScenario runs one scenario against a fresh instance of one target.
func runScenario(ctx context.Context, opt options, s scenario, t target) ([]metric, error) {
	r, err := newRig(ctx, opt, t)
	if err != nil {
		return nil, err
	}
	defer r.close()
	metrics, err := s(ctx, r)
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
