package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"rouse/client"
	"rouse/shared/protocol"
)

const (
	firstPoll   = 100 * time.Millisecond
	slowestPoll = 2 * time.Second
	// longestOutage is how long --wait waits for an engine that does not answer.
	longestOutage = 5 * time.Minute
)

func newRun() *cobra.Command {
	var (
		request    protocol.RunRequest
		parameters []string
		wait       bool
	)
	cmd := &cobra.Command{
		Use:   "run DEFINITION",
		Short: "Start a process",
		Long: `Start a process.

DEFINITION is the name of a ProcessDefinition. You can give only the parameters
that it declares, and you must give the required ones.

With --wait, the command follows the process to its end, shows its activities,
and exits 1 if it was aborted. Meanwhile it says on standard error what the
process is waiting for, and what its running script prints. It keeps waiting
through an outage of the engine for up to five minutes. Interrupting the wait
leaves the process running.`,
		Example: "  rouse run Failover --param Cluster=eu --wait",
		Args:    arguments,
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			request.Definition = args[0]
			request.Parameters, err = parsePairs("param", parameters)
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&parameters, "param", nil, "set a parameter, as `NAME=VALUE` (may repeat)")
	flags.StringVar(&request.Key, "key", "", "an idempotency `KEY`: a repeat with the same key returns the first process instead of starting another")
	flags.BoolVar(&wait, "wait", false, "wait for the process to end")
	out := addOutput(cmd)
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, _ []string) error {
		started, err := engine.Run(ctx, request)
		switch {
		case err != nil:
			return err
		case wait:
			return showEnd(ctx, engine, out, started)
		}
		return show(out, started, drawProcessState)
	})
	return cmd
}

func showEnd(ctx context.Context, engine *client.Client, out *output, started protocol.Process) error {
	ended, err := awaitEnd(ctx, engine, out.cmd, started)
	if err != nil {
		return fmt.Errorf("process %s was started and may still be running, but cannot be followed: %w", started.ID, err)
	}
	if err := show(out, ended, drawProcess); err != nil {
		return err
	}
	if ended.State == protocol.Completed {
		return nil
	}
	return fmt.Errorf("process %s was aborted: %s", ended.ID, ended.Reason)
}

// awaitEnd says what the process waits for, whenever that changes. It keeps
// waiting through a restart of the engine, which the process survives.
func awaitEnd(ctx context.Context, engine *client.Client, cmd *cobra.Command, p protocol.Process) (protocol.Process, error) {
	printed, answeredAt := "", time.Now()
	script := outputFollower{cmd: cmd}
	defer script.endLine()
	for pause := firstPoll; p.State == protocol.Active; pause = min(2*pause, slowestPoll) {
		var status string
		latest, err := engine.Process(ctx, p.ID)
		switch {
		case err == nil && latest.State != protocol.Active:
			return latest, nil
		case err == nil:
			status, answeredAt = describeWait(lastActivity(latest)), time.Now()
			if latest.Waiting != "" {
				status += ": " + latest.Waiting
			}
		case isTransient(err) && time.Since(answeredAt) < longestOutage:
			status = "the engine does not answer; still waiting"
		default:
			return p, err
		}
		if status != printed {
			script.endLine()
			note(cmd, "Process %s: %s", p.ID, status)
			printed, pause = status, firstPoll
		}
		script.follow(lastActivity(latest))
		time.Sleep(pause)
	}
	return p, nil
}

func isTransient(err error) bool {
	status := client.Status(err)
	return status == 0 || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

func describeWait(activity protocol.Activity) string {
	switch place := describePlace(activity); {
	case activity.Alert != "":
		return fmt.Sprintf("%s waits for a reply to alert %s", activity.Name, activity.Alert)
	case place != "":
		return fmt.Sprintf("%s is %s (%s)", activity.Name, activity.State, place)
	}
	return fmt.Sprintf("%s is %s", activity.Name, activity.State)
}
