//go:build aws

package emulator_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"rouse/e2e/emulator"
	"rouse/shared/protocol"
)

// handle delivers an event of SES, and returns when it has been dealt with.
func (f fixture) handle(message string) {
	f.t.Helper()
	event, err := json.Marshal(map[string]any{"Records": []any{map[string]any{"Sns": map[string]string{"Message": message}}}})
	must(f.t, err)
	_, err = f.Invoke(emulator.Events, event)
	must(f.t, err)
}

func TestOnlyAPermanentBounceEndsTheWait(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "1h", emulator.Options{})
	id := f.raise()
	page := f.AwaitMail(1)[0]

	f.handle("Successfully validated SNS topic for Amazon SES event publishing.")
	f.handle(page.BounceEvent("Transient", "out of office"))
	if alert := f.alert(id); alert.Escalation != "StageOne" || strings.Contains(fmt.Sprint(alert.Timeline), "out of office") {
		t.Fatalf("an out-of-office reply led to %+v", alert)
	}

	f.PublishMailEvent(page.BounceEvent("Permanent", "550 user unknown"))
	expectMailed(t, f.Stack, "", "duty", "backup")
	expectIn(t, fmt.Sprint(f.alert(id).Timeline), "550 user unknown")
}

func TestBounceLeavesTheWaitIfSomebodyElseWasReached(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "1h", emulator.Options{})
	f.apply("{kind: AlertEscalation, name: StageOne, address: [duty@example.com, deputy@example.com], delay: 1h, next: StageTwo}")
	id := f.raise()
	pages := f.AwaitMail(2)

	// SNS may deliver an event twice.
	for range 2 {
		f.handle(pages[0].BounceEvent("Permanent", "550 user unknown"))
	}
	expectIn(t, fmt.Sprint(f.alert(id).Timeline), "550 user unknown")
	f.expectStages(id, "StageOne")

	f.handle(pages[1].BounceEvent("Permanent", "550 user unknown"))
	if to := f.AwaitMail(3)[2].To; to != "backup@example.com" {
		t.Errorf("after both had bounced, %s was mailed", to)
	}
}

func TestOutageOfSESSkipsNobody(t *testing.T) {
	t.Parallel()
	for code, message := range map[string]string{
		"Throttling":                    "Maximum sending rate exceeded.",
		"AccountSendingPausedException": "Sending is paused for this account.",
	} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "1h", emulator.Options{})
			f.Inject(emulator.Fault{Action: send, Times: 2, Code: code, Message: message})
			id := f.raise()

			expectMailed(t, f.Stack, "", "duty")
			f.expectStages(id, "StageOne")
			expectIn(t, fmt.Sprint(f.alert(id).Timeline), message)
		})
	}
}

const tellOwner = `
kind: ProcessDefinition
name: TellOwner
reactionType: Any
activities: [{name: Tell, email: {to: owner@example.com, subject: Failed over, body: "${Message}"}}]
`

func TestEmailActivityNeedsNoExecutionOfItsOwn(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "1h", emulator.Options{})
	f.apply(tellOwner)
	f.Inject(emulator.Fault{Action: send, Times: 1, Code: "Throttling", Message: "Maximum sending rate exceeded."})
	process, err := f.client.React(t.Context(), "TellOwner", protocol.ReactionRequest{Message: "db2 är primär"})
	must(t, err)

	f.awaitDrained()
	if started := f.Executions(emulator.Escalation); len(started) > 0 {
		t.Errorf("started %+v", started)
	}
	expectMailed(t, f.Stack, "Failed over", "owner")
	expectIn(t, f.Mail()[0].Text, "db2 är primär")
	process, err = f.client.Process(t.Context(), process.ID)
	if err != nil || process.State != protocol.Completed {
		t.Errorf("the process is %s, %v", process.State, err)
	}
}
