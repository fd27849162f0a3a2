// Package stepfunctions gives each escalating alert an execution of
// statemachines/escalation.asl.json as its timer.
package stepfunctions

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/sfn"

	"rouse/shared/engine/records"
)

// A start that fails costs a page a minute or two, so it is tried again. But a
// request is waiting, so not for long.
const (
	startTimeout   = 5 * time.Second
	attemptTimeout = 2 * time.Second
	maxBackoff     = 300 * time.Millisecond
)

// A Timer is a records.Alarm that starts executions.
type Timer struct {
	client  *sfn.Client
	machine string
}

// NewTimer returns the timer of the state machine with the ARN.
func NewTimer(config aws.Config, machine string) *Timer {
	return &Timer{machine: machine, client: sfn.NewFromConfig(config, func(o *sfn.Options) {
		o.HTTPClient = awshttp.NewBuildableClient().WithTimeout(attemptTimeout)
		o.Retryer = retry.NewStandard(func(o *retry.StandardOptions) {
			o.MaxBackoff, o.RateLimiter = maxBackoff, ratelimit.None
		})
	})}
}

// Set starts the execution of an alert's new generation. Every other record is
// left to the sweep, or to the execution that it has.
func (t *Timer) Set(ctx context.Context, wakeup records.Wakeup) error {
	if wakeup.Generation == 0 {
		return nil
	}
	// With the same name and the same input, a repeated start starts nothing.
	name := fmt.Sprintf("%s-%d", wakeup.Alert, wakeup.Generation)
	input, err := json.Marshal(Input{ID: wakeup.Alert, Generation: wakeup.Generation})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	_, err = t.client.StartExecution(ctx, &sfn.StartExecutionInput{StateMachineArn: &t.machine, Name: &name, Input: new(string(input))})
	if err != nil {
		return fmt.Errorf("starting execution %s: %w", name, err)
	}
	return nil
}
