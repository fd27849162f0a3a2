package serverless

import (
	"context"
	"fmt"

	"rouse/shared/engine/scheduler"

	"rouse/infra/safehttp"
	"rouse/infra/stepfunctions"
)

// Escalate is the machine's Task.
func (f *Function) Escalate(ctx context.Context, in stepfunctions.Input) (stepfunctions.Output, error) {
	e, err := f.open(ctx)
	if err != nil {
		return stepfunctions.Output{}, err
	}
	step, err := e.Scheduler.Step(ctx, in.ID, in.Generation, in.MustRollOver())
	if err != nil {
		return stepfunctions.Output{}, fmt.Errorf("alert %s: %w", in.ID, err)
	}
	f.measureSendFailures(step.SendFailures)
	return in.Answer(step), nil
}

// Sweep runs each minute, whatever its event says.
func (f *Function) Sweep(ctx context.Context, _ struct{}) (scheduler.SweepReport, error) {
	e, err := f.open(ctx)
	if err != nil {
		return scheduler.SweepReport{}, err
	}
	report, err := e.Scheduler.Sweep(ctx)
	f.measureSendFailures(report.SendFailures)
	if err != nil {
		return report, err
	}
	// An alarm goes off when this metric stops, so a failed sweep must not give it.
	f.measure(overdueMetric, report.Overdue)
	if report.Well && f.pingURL != "" {
		if err := safehttp.Ping(ctx, f.pingURL); err != nil {
			f.log.Warn("could not ping the outside URL", "error", err)
		}
	}
	return report, nil
}
