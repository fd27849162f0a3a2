//go:build aws

package emulator_test

import (
	"fmt"
	"testing"
	"time"

	"rouse/e2e/emulator"
)

const invoke = "lambda:InvokeFunction"

func TestAlertWalksTwoStages(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "2s", emulator.Options{})
	began := time.Now()
	id := f.raise()

	execution := f.awaitEnd(id + "-1")
	expectIn(t, execution.Output, "ChainEnded")
	if want := fmt.Sprintf(`{"id":%q,"generation":1}`, id); execution.Input != want {
		t.Errorf("the input is %s, want %s", execution.Input, want)
	}
	mail := f.Mail()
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
	for name, onMoto := range map[string]bool{"moto": true, "kumo": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "1s", emulator.Options{MachineOnMoto: onMoto})
			f.Inject(emulator.Fault{Caller: emulator.Escalate, Times: 2, Code: "AccessDeniedException"})

			expectIn(t, f.awaitEnd(f.raise()+"-1").Output, "ChainEnded")
			if tasks, mails := f.count(emulator.Machine, invoke), len(f.Mail()); tasks < 3 || mails != 2 {
				t.Errorf("%d Tasks sent %d mails, want two failures and then both stages", tasks, mails)
			}
		})
	}
}

func TestTaskThatKeepsFailingIsCaught(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "1s", emulator.Options{MachineOnMoto: true})
	f.Inject(emulator.Fault{Caller: emulator.Escalate, Code: "AccessDeniedException"})

	execution := f.awaitEnd(f.raise() + "-1")
	if tasks := f.count(emulator.Machine, invoke); execution.Status != "FAILED" || execution.Error != "LeftToTheSweep" || tasks != 7 {
		t.Errorf("after %d Tasks the execution is %+v", tasks, execution)
	}
}
