package main

import (
	"slices"
	"testing"

	"rouse/infra/serverless/serverlesstest"
	"rouse/infra/stepfunctions"
	"rouse/shared/engine/delivery"
)

func TestEachTaskSendsForItsOwnService(t *testing.T) {
	stack := serverlesstest.New(t)
	stack.Apply("{kind: Channel, name: Board, webhook: '" + stack.URL + "/board'}\n---\n{kind: AlertEscalation, name: StageOne, address: [duty@example.com, 'channel:Board']}")
	handle := serverlesstest.Start(stack, newHandler)
	stack.Raise("Ops")

	for sent, in := range stack.Received().Deliveries {
		out := handle(in)
		if got := stack.Received(); out.Outcome != delivery.Drained || len(got.Mails)+len(got.Requests) != sent+1 {
			t.Errorf("the Task answered %+v after %+v", out, got)
		}
	}
	got := stack.Received()
	if len(got.Mails) != 1 || got.Mails[0].To != "duty@example.com" || !slices.Equal(got.Requests, []string{"POST /board"}) {
		t.Errorf("the stand-in received %+v", got)
	}
}

func TestTaskOfAnEarlierGenerationSendsNothing(t *testing.T) {
	stack := serverlesstest.New(t)
	handle := serverlesstest.Start(stack, newHandler)
	stack.Raise("Ops")

	out := handle(serverlesstest.Sample[stepfunctions.DeliveryInput](stack, "deliver"))
	if mails := stack.Received().Mails; out.Outcome != delivery.Superseded || len(mails) > 0 {
		t.Errorf("the Task answered %+v after the mails %v", out, mails)
	}
}
