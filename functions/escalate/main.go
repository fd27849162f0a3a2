// Escalate is the Lambda function that the escalation machine runs as its Task. It enters
// the stages that are due and sends what is pending, for one alert or email activity, and
// tells the machine how long to wait.
package main

import (
	"context"
	"fmt"

	"rouse/infra/channels"
	"rouse/infra/serverless"
	"rouse/infra/serverless/sesmail"
	"rouse/infra/stepfunctions"
)

func main() { serverless.Start(newHandler) }

func newHandler(f *serverless.Function) (serverless.Handler[stepfunctions.Input, stepfunctions.Output], error) {
	mailer, err := sesmail.New(f)
	if err != nil {
		return nil, err
	}
	f.Config.Mailer, f.Config.Poster = mailer, channels.New()

	return func(ctx context.Context, in stepfunctions.Input) (stepfunctions.Output, error) {
		e, err := f.Engine(ctx)
		if err != nil {
			return stepfunctions.Output{}, err
		}
		step, err := e.Scheduler.Step(ctx, in.ID, in.Generation, in.MustRollOver())
		if err != nil {
			return stepfunctions.Output{}, fmt.Errorf("alert %s: %w", in.ID, err)
		}
		return in.Answer(step), nil
	}, nil
}
