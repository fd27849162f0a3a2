package stepfunctions

import (
	"encoding/json"
	"maps"
	"math"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"rouse/shared/engine/delivery"
	"rouse/shared/engine/scheduler"
)

func TestWaitIsRoundedUp(t *testing.T) {
	for wait, want := range map[time.Duration]int{
		-time.Hour: 0, 0: 0, time.Millisecond: 1, time.Second: 1, 15*time.Minute - time.Millisecond: 900, 30 * 24 * time.Hour: 8 * 3600,
	} {
		if got := waitSeconds(wait); got != want {
			t.Errorf("a wait of %v became %d s, want %d", wait, got, want)
		}
	}
}

type state struct {
	Type    string
	Retry   []struct{ MaxAttempts int }
	Choices []struct {
		StringEquals string
		Next         string
	}
}

func readStates(t *testing.T, name string) map[string]state {
	t.Helper()
	content, err := os.ReadFile("../../statemachines/" + name + ".asl.json")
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
	var escalation EscalationInput
	for !escalation.MustRollOver() {
		escalation = escalation.Answer(scheduler.Step{}).EscalationInput
	}
	var service DeliveryInput
	for !service.MustRollOver() {
		service = service.Answer(delivery.Step{}).DeliveryInput
	}
	for machine, loops := range map[string]int{"escalation": escalation.Loops + 1, "delivery": service.Loops + 1} {
		retries := 0
		for _, s := range readStates(t, machine) {
			for _, retrier := range s.Retry {
				retries += retrier.MaxAttempts
			}
		}
		events, seconds := loops*(eventsPerLoop+retries*eventsPerRetry), loops*waitSeconds(1000*time.Hour)
		if retries == 0 || events > 24_000 || seconds > 360*24*3600 {
			t.Errorf("%s after %d loops of %d retries: %d events and %d s", machine, loops, retries, events, seconds)
		}
	}
}

func TestMachinesKnowEveryOutcome(t *testing.T) {
	expectOutcomes(t, "escalation", scheduler.Waiting,
		scheduler.Acknowledged, scheduler.Resolved, scheduler.ChainEnded, scheduler.Superseded, scheduler.RolledOver)
	expectOutcomes(t, "delivery", delivery.Waiting, delivery.Drained, delivery.Superseded, delivery.RolledOver)
}

func expectOutcomes[Outcome ~string](t *testing.T, machine string, waiting Outcome, endings ...Outcome) {
	t.Helper()
	states, leadsTo := readStates(t, machine), map[Outcome]string{}
	for _, s := range states {
		for _, choice := range s.Choices {
			leadsTo[Outcome(choice.StringEquals)] = states[choice.Next].Type
		}
	}
	want := map[Outcome]string{waiting: "Wait"}
	for _, ending := range endings {
		want[ending] = "Succeed"
	}
	if !maps.Equal(leadsTo, want) {
		t.Errorf("the outcomes of %s lead to %v, want %v", machine, leadsTo, want)
	}
}

func TestEachServiceHasALegalNameOfItsOwn(t *testing.T) {
	legal, long := regexp.MustCompile(`^[\w-]{1,80}$`), "channel:"+strings.Repeat("x", 200)
	taken := map[string]bool{}
	for _, service := range []string{"mail", "channel:mail", "channel:a.b", "channel:a_b", "channel:A_b", "channel:jour/natt å", long + "1", long + "2"} {
		for _, generation := range []int{1, math.MaxInt} {
			name := DeliveryInput{Service: service, Generation: generation}.executionName()
			if !legal.MatchString(name) || taken[name] {
				t.Errorf("%s has the name %q, which is illegal or taken", service, name)
			}
			taken[name] = true
		}
	}
}
