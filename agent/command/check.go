package command

import (
	"context"
	"io"
	"maps"
	"os"
	"slices"
	"time"
)

// drainTime is how long output may take to arrive after a check has ended.
const drainTime = time.Second

// A Check is a command line for the system's shell.
type Check struct {
	Line    string
	Timeout time.Duration
	Secrets map[string]string // Set as environment variables, and redacted from the output.
}

// A CheckResult is a Result with the status that the command exited with.
type CheckResult struct {
	Result
	ExitStatus int // 0 unless the Ending is Failed.
}

// A CheckRunner runs one check again and again, never two copies of it. The
// zero value is ready; calls to Run must not overlap.
type CheckRunner struct {
	unkillable *child // A run that even KILL did not end, as on a dead NFS mount.
}

// Run runs a check, and then ends whatever that left running. The output goes
// through a pipe, not a file, so that a full or read-only disk neither stops a
// check nor changes its result.
func (r *CheckRunner) Run(ctx context.Context, check Check) CheckResult {
	if r.unkillable != nil && r.unkillable.group.alive() {
		return CheckResult{Result: Result{Ending: TimedOut, Reason: "an earlier run is still hanging and cannot be killed"}}
	}
	r.unkillable = nil

	reader, writer, err := os.Pipe()
	if err != nil {
		return CheckResult{Result: cannotStart(err)}
	}
	defer reader.Close()
	child, err := start(shellLine(check.Line), writer, check.Secrets)
	if err != nil {
		return CheckResult{Result: cannotStart(err)}
	}
	defer child.group.release()

	output := headTail{secrets: slices.Collect(maps.Values(check.Secrets))}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(&output, reader) // Fails only when Run closes the pipe.
	}()

	result := CheckResult{Result: child.wait(ctx, check.Timeout)}
	if result.Ending == Failed {
		result.ExitStatus = child.cmd.ProcessState.ExitCode()
	}
	child.group.kill()
	select {
	case <-drained:
	case <-time.After(drainTime):
		if child.group.alive() {
			r.unkillable = child
		}
	}
	result.Output = output.String()
	return result
}
