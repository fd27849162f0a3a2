package main

import (
	"slices"
	"testing"
	"time"

	"rouse/infra/serverless/serverlesstest"
	"rouse/infra/stepfunctions"
	"rouse/shared/engine/scheduler"
)

func TestEachTaskPagesTheStageThatIsDue(t *testing.T) {
	stack := serverlesstest.New(t)
	handle := serverlesstest.Start(stack, newHandler)
	in := serverlesstest.Sample[stepfunctions.Input](stack, "escalate", "${Alert}", stack.Raise("Ops"))

	for i, want := range []struct {
		to          string
		outcome     scheduler.Outcome
		waitSeconds int
	}{
		{"duty-operator@example.com", scheduler.Waiting, 5},
		{"backup-operator@example.com", scheduler.Waiting, 5},
		{"it-manager@example.com", scheduler.ChainEnded, 0},
	} {
		out := handle(in)
		mails := stack.Received().Mails
		if out.Outcome != want.outcome || out.WaitSeconds != want.waitSeconds || len(mails) != i+1 || mails[i].To != want.to {
			t.Fatalf("task %d answered %+v after the mails %v, want %+v", i+1, out, mails, want)
		}
		in, stack.Now = out.Input, stack.Now.Add(time.Duration(out.WaitSeconds)*time.Second)
	}
}

func TestTaskPostsToChannels(t *testing.T) {
	stack := serverlesstest.New(t)
	stack.Apply("{kind: Channel, name: Board, webhook: '" + stack.URL + "/board'}\n---\n{kind: AlertEscalation, name: StageOne, address: 'channel:Board'}")
	handle := serverlesstest.Start(stack, newHandler)

	handle(serverlesstest.Sample[stepfunctions.Input](stack, "escalate", "${Alert}", stack.Raise("Ops")))
	if got := stack.Received().Requests; !slices.Equal(got, []string{"POST /board"}) {
		t.Errorf("the requests are %q", got)
	}
}
