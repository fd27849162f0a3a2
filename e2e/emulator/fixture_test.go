//go:build aws

package emulator_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rouse/client"
	"rouse/e2e/emulator"
	"rouse/shared/protocol"
)

const chain = `
kind: AlertEscalation
name: StageOne
address: duty@example.com
delay: %s
next: StageTwo
---
kind: AlertEscalation
name: StageTwo
address: backup@example.com
---
kind: AlertSource
name: Ops
escalation: StageOne
---
kind: AlertSource
name: Checks
type: check
escalation: StageOne
---
kind: ProcessServer
name: db1
checks: [{name: postgres, command: "true"}]
---
kind: ProcessDefinition
name: Restart
reactionType: Any
server: db1
script: "true"
`

// A fixture is a stack with a two-stage chain, and its administrator.
type fixture struct {
	*emulator.Stack
	t      *testing.T
	token  string
	client *client.Client
}

func newFixture(t *testing.T, delay string, options emulator.Options) fixture {
	t.Helper()
	f := fixture{Stack: emulator.Start(t, options), t: t}
	f.token = f.Token()
	var err error
	f.client, err = client.New(f.URL, f.token)
	must(t, err)
	f.apply(fmt.Sprintf(chain, delay))
	return f
}

func (f fixture) apply(definitions string) {
	f.t.Helper()
	_, err := f.client.Apply(f.t.Context(), protocol.ApplyRequest{Files: []protocol.File{{Name: "definitions.yaml", Content: definitions}}})
	must(f.t, err)
}

// agent returns a client with a new token of db1, and the id of its new session.
func (f fixture) agent() (agent *client.Client, token, session string) {
	f.t.Helper()
	created, err := f.client.CreateToken(f.t.Context(), protocol.Subject{Server: "db1"})
	must(f.t, err)
	agent, err = client.New(f.URL, created.Secret)
	must(f.t, err)
	opened, err := agent.OpenSession(f.t.Context(), protocol.OpenRequest{Name: "db1"})
	must(f.t, err)
	return agent, created.Secret, opened.ID
}

func (f fixture) alert(id string) protocol.Alert {
	f.t.Helper()
	alert, err := f.client.Alert(f.t.Context(), id, "")
	must(f.t, err)
	return alert
}

// mailed returns who got mail about a subject, in order and without @example.com.
func mailed(stack *emulator.Stack, subject string) (people []string) {
	for _, m := range stack.Mail() {
		if strings.Contains(m.Subject, subject) {
			people = append(people, strings.TrimSuffix(m.To, "@example.com"))
		}
	}
	return people
}

func expectMailed(t *testing.T, stack *emulator.Stack, subject string, want ...string) {
	t.Helper()
	emulator.Await(t, fmt.Sprint("mail about ", subject, " to ", want), func() bool { return len(mailed(stack, subject)) >= len(want) })
	if got := mailed(stack, subject); !slices.Equal(got, want) {
		t.Errorf("mail about %s went to %v, want %v", subject, got, want)
	}
}

func (f fixture) raise() string {
	f.t.Helper()
	alert, err := f.client.Raise(f.t.Context(), protocol.RaiseRequest{Source: "Ops", Summary: "disk full"})
	must(f.t, err)
	return alert.ID
}

var legalName = regexp.MustCompile(`^[\w-]{1,80}$`)

// awaitEnd returns an alert's execution with the name, once it has ended.
func (f fixture) awaitEnd(name string) (ended emulator.Execution) {
	f.t.Helper()
	emulator.Await(f.t, "execution "+name+" to end", func() bool {
		for _, ended = range f.Executions(emulator.Escalation) {
			if ended.Name == name {
				if !legalName.MatchString(name) {
					f.t.Fatalf("Step Functions would refuse the name %q", name)
				}
				return ended.Status != "RUNNING"
			}
		}
		return false
	})
	return ended
}

func (f fixture) count(caller, action string) (calls int) {
	for _, call := range f.Calls() {
		if call.Caller == caller && call.Action == action {
			calls++
		}
	}
	return calls
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectIn(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("%q is not in\n%s", want, text)
	}
}

// awaitDrained returns once the last execution that sends has found nothing left.
func (f fixture) awaitDrained() {
	f.t.Helper()
	emulator.Await(f.t, "the outbox to drain", func() bool {
		executions := f.Executions(emulator.Delivery)
		return len(executions) > 0 && strings.Contains(executions[len(executions)-1].Output, "Drained")
	})
}
