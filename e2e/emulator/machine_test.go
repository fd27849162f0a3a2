//go:build aws

package emulator_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"rouse/e2e/emulator"
)

const invoke = emulator.InvokeAction

func TestAlertWalksTwoStages(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "2s", emulator.Options{})
	began := time.Now()
	id := f.raise()

	execution := f.awaitEnd(id + "-1")
	expectIn(t, execution.Output, "ChainEnded")
	expectIn(t, execution.Input, fmt.Sprintf(`{"id":%q,"generation":1,"waitSeconds":`, id))
	if tasks := f.count(emulator.Escalation, invoke); tasks != 1 {
		t.Errorf("%d Tasks, want only the one that enters the second stage", tasks)
	}
	mail := f.AwaitMail(2)
	if len(mail) != 2 || mail[0].To != "duty@example.com" || mail[1].To != "backup@example.com" {
		t.Fatalf("mailed %+v", mail)
	}
	if waited := mail[1].At.Sub(began); waited < 2*time.Second {
		t.Errorf("the second stage came after %v", waited)
	}
	expectIn(t, mail[0].Subject, "disk full")
	expectIn(t, mail[0].Text, f.URL+"/a/")
}

func TestFailingTaskIsRetried(t *testing.T) {
	t.Parallel()
	for name, onMoto := range map[string]string{"moto": emulator.Escalation, "kumo": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "1s", emulator.Options{OnMoto: onMoto})
			f.Inject(emulator.Fault{Caller: emulator.Escalate, Times: 2, Code: "AccessDeniedException"})

			expectIn(t, f.awaitEnd(f.raise()+"-1").Output, "ChainEnded")
			if tasks, mails := f.count(emulator.Escalation, invoke), len(f.AwaitMail(2)); tasks < 3 || mails != 2 {
				t.Errorf("%d Tasks sent %d mails, want two failures and then both stages", tasks, mails)
			}
		})
	}
}

func TestTaskThatKeepsFailingIsCaught(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "1s", emulator.Options{OnMoto: emulator.Escalation})
	f.Inject(emulator.Fault{Caller: emulator.Escalate, Code: "AccessDeniedException"})

	execution := f.awaitEnd(f.raise() + "-1")
	if tasks := f.count(emulator.Escalation, invoke); execution.Status != "FAILED" || execution.Error != "LeftToTheSweep" || tasks != 7 {
		t.Errorf("after %d Tasks the execution is %+v", tasks, execution)
	}
}

func TestFailingSenderIsRetried(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "1h", emulator.Options{OnMoto: emulator.Delivery})
	f.Inject(emulator.Fault{Caller: emulator.Deliver, Times: 2, Code: "AccessDeniedException"})
	f.raise()

	f.awaitDrained()
	if tasks, mails := f.count(emulator.Delivery, invoke), len(f.Mail()); tasks != 3 || mails != 1 {
		t.Errorf("%d Tasks sent %d mails, want two failures and then the page", tasks, mails)
	}
}

func TestSenderRollsOverInAnOutage(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "1h", emulator.Options{})
	mend := f.BreakMail()
	// The first execution is replaced by one that is at the history limit.
	inputs := make(chan string, 1)
	f.Inject(emulator.Fault{Caller: emulator.API, Action: start, Code: "ExecutionLimitExceeded", Before: func(call emulator.Call) {
		var request struct{ Input string }
		if f.StartedMachine(call) == emulator.Delivery && json.Unmarshal(call.Request, &request) == nil {
			inputs <- request.Input
		}
	}})
	f.raise()
	f.StartExecution(emulator.Delivery, "aged", strings.Replace(<-inputs, "}", `,"loops":200}`, 1))
	emulator.Await(t, "the execution to roll over", func() bool { return strings.Contains(f.Executions(emulator.Delivery)[0].Output, "RolledOver") })
	mend()

	f.awaitDrained()
	expectMailed(t, f.Stack, "disk full", "duty")
}
