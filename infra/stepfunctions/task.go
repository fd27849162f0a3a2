package stepfunctions

import (
	"time"

	"rouse/shared/engine/scheduler"
)

// An execution fails at 25,000 history events or after a year. These keep it
// inside both, even if every Task uses all its retries.
const (
	maxLoops = 800
	maxWait  = 8 * time.Hour
)

// Input is what an execution is started with, and what its Task reads.
type Input struct {
	ID         string `json:"id"`
	Generation int    `json:"generation"`
	// Loops counts the Tasks that the execution has finished.
	Loops int `json:"loops,omitempty"`
}

// Output is the Task's answer, which the machine hands back as the next input.
type Output struct {
	Input
	Outcome     scheduler.Outcome `json:"outcome"`
	WaitSeconds int               `json:"waitSeconds"`
}

// MustRollOver reports whether the alert has to move to a new execution.
func (in Input) MustRollOver() bool { return in.Loops >= maxLoops }

// Answer turns a step into the Task's output. The wait is rounded up, because
// the machine counts whole seconds and an early wake is a wasted one.
func (in Input) Answer(step scheduler.Step) Output {
	in.Loops++
	wait := min(step.Wait, maxWait) + time.Second - 1
	return Output{Input: in, Outcome: step.Outcome, WaitSeconds: int(wait / time.Second)}
}
