package main

import (
	"testing"
	"time"

	"rouse/infra/serverless/serverlesstest"
	"rouse/infra/stepfunctions"
	"rouse/shared/engine/scheduler"
	"rouse/shared/process"
)

func TestEachTaskEntersTheStageThatIsDue(t *testing.T) {
	stack := serverlesstest.New(t)
	handle := serverlesstest.Start(stack, newHandler)
	id := stack.Raise("Ops")
	in := serverlesstest.Sample[stepfunctions.EscalationInput](stack, "escalate", "${Alert}", id)

	for i, want := range []struct {
		stage       string
		outcome     scheduler.Outcome
		waitSeconds int
	}{
		{"StageOne", scheduler.Waiting, 5},
		{"StageTwo", scheduler.Waiting, 5},
		{"StageThree", scheduler.ChainEnded, 0},
	} {
		out := handle(in)
		if stage := stack.Alert(id).Chain.Stage; out.Outcome != want.outcome || out.WaitSeconds != want.waitSeconds || stage != want.stage {
			t.Fatalf("task %d answered %+v at %s, want %+v", i+1, out, stage, want)
		}
		in, stack.Now = out.EscalationInput, stack.Now.Add(time.Duration(out.WaitSeconds)*time.Second)
	}
}

// An email activity had an execution in storage format 1, which may outlast an upgrade.
func TestExecutionOfAnActivityEndsQuietly(t *testing.T) {
	stack := serverlesstest.New(t)
	handle := serverlesstest.Start(stack, newHandler)
	activity := process.Activity{Process: stack.Raise("Ops"), Step: 1}

	out := handle(stepfunctions.EscalationInput{ID: activity.ID(), Generation: 1, Loops: 3})
	if out.Outcome != scheduler.Resolved {
		t.Errorf("the Task answered %+v", out)
	}
}
