package stepfunctions

import (
	"encoding/json"
	"os"
	"testing"
	"time"

	"rouse/shared/engine/scheduler"
)

func TestWaitIsRoundedUp(t *testing.T) {
	for wait, want := range map[time.Duration]int{
		0: 0, time.Millisecond: 1, time.Second: 1, 15*time.Minute - time.Millisecond: 900, 30 * 24 * time.Hour: 8 * 3600,
	} {
		if got := (Input{}).Answer(scheduler.Step{Outcome: scheduler.Waiting, Wait: wait}).WaitSeconds; got != want {
			t.Errorf("a wait of %v became %d s, want %d", wait, got, want)
		}
	}
}

type state struct {
	Type    string
	Retry   []struct{ MaxAttempts int }
	Choices []struct {
		StringEquals scheduler.Outcome
		Next         string
	}
}

func readStates(t *testing.T) map[string]state {
	t.Helper()
	content, err := os.ReadFile("../../statemachines/escalation.asl.json")
	if err != nil {
		t.Fatal(err)
	}
	var machine struct{ States map[string]state }
	if err := json.Unmarshal(content, &machine); err != nil {
		t.Fatal(err)
	}
	return machine.States
}

func TestExecutionRollsOverWithinItsLimits(t *testing.T) {
	const eventsPerLoop, eventsPerRetry = 9, 3
	retries := 0
	for _, retrier := range readStates(t)["NotifyStage"].Retry {
		retries += retrier.MaxAttempts
	}
	events, seconds := 0, 0
	for in := (Input{}); !in.MustRollOver(); {
		out := in.Answer(scheduler.Step{Outcome: scheduler.Waiting, Wait: 1000 * time.Hour})
		events += eventsPerLoop + retries*eventsPerRetry
		seconds += out.WaitSeconds
		if retries == 0 || events > 24_000 || seconds > 360*24*3600 {
			t.Fatalf("after %d loops of %d retries: %d events and %d s", out.Loops, retries, events, seconds)
		}
		in = out.Input
	}
}

func TestMachineKnowsEveryOutcome(t *testing.T) {
	states := readStates(t)
	leadsTo := map[scheduler.Outcome]string{}
	for _, choice := range states["StillEscalating"].Choices {
		leadsTo[choice.StringEquals] = states[choice.Next].Type
	}
	for outcome, want := range map[scheduler.Outcome]string{
		scheduler.Waiting: "Wait", scheduler.Acknowledged: "Succeed", scheduler.Resolved: "Succeed",
		scheduler.ChainEnded: "Succeed", scheduler.Superseded: "Succeed", scheduler.RolledOver: "Succeed",
	} {
		if leadsTo[outcome] != want {
			t.Errorf("%s leads to a %q state, want %s", outcome, leadsTo[outcome], want)
		}
	}
}
