// Package stepfunctions has executions of the machines in statemachines/ act as timers: one
// for each alert that has a deadline, and one for each service that has something to send.
package stepfunctions

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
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

// Machines holds the ARNs of the state machines.
type Machines struct{ Escalation, Delivery string }

// A Timer is a records.Alarm that starts executions.
type Timer struct {
	client   *sfn.Client
	machines Machines
}

// NewTimer returns the timer of the machines.
func NewTimer(config aws.Config, machines Machines) *Timer {
	return &Timer{machines: machines, client: sfn.NewFromConfig(config, func(o *sfn.Options) {
		o.HTTPClient = awshttp.NewBuildableClient().WithTimeout(attemptTimeout)
		o.Retryer = retry.NewStandard(func(o *retry.StandardOptions) {
			o.MaxBackoff, o.RateLimiter = maxBackoff, ratelimit.None
		})
	})}
}

// Set starts the execution of an alert's or a service's new generation. Every other record
// is left to the sweep, or to the execution that it has.
func (t *Timer) Set(ctx context.Context, wakeup records.Wakeup) error {
	switch {
	case wakeup.Generation == 0:
		return nil
	case wakeup.Service != "":
		input := DeliveryInput{Service: wakeup.Service, Generation: wakeup.Generation}
		return start(ctx, t.client, t.machines.Delivery, input.executionName(), input)
	}
	input := EscalationInput{ID: wakeup.Alert, Generation: wakeup.Generation, WaitSeconds: waitSeconds(time.Until(wakeup.At()))}
	return start(ctx, t.client, t.machines.Escalation, fmt.Sprintf("%s-%d", input.ID, input.Generation), input)
}

var illegalInName = regexp.MustCompile(`[^\w-]`)

// executionName has at most 80 characters. The hash tells apart the services that read
// the same once they are cut and cleaned.
func (in DeliveryInput) executionName() string {
	hash := sha256.Sum256([]byte(in.Service))
	return fmt.Sprintf("%.40s-%x-%d", illegalInName.ReplaceAllString(in.Service, "_"), hash[:8], in.Generation)
}

// start gives each attempt the same name and the same bytes, so a repeated one starts nothing.
func start[Input EscalationInput | DeliveryInput](ctx context.Context, client *sfn.Client, machine, name string, in Input) error {
	input, err := json.Marshal(in)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	_, err = client.StartExecution(ctx, &sfn.StartExecutionInput{StateMachineArn: &machine, Name: &name, Input: new(string(input))})
	if err != nil {
		return fmt.Errorf("starting execution %s: %w", name, err)
	}
	return nil
}
