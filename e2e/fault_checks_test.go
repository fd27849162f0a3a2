package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"rouse/client"
	"rouse/shared/protocol"
)

const brokenChecks = 8

// Each failure has a name. Its check reads that from a file, and passes once
// fixed/NAME exists. The reaction notes the name in the files started and ended,
// and does not end while there is a folder called hold. Each check has a reaction
// of its own, since failures on one server would share a run.
const (
	breakableCheck = `
  - {name: %[1]s, every: 1s, failures: 1, reaction: "Fix-%[1]s", settle: 2s, limit: 1000/1m,
     command: 'cd {dir}; read failure < %[1]s; echo "[$failure]"; test -e fixed/$failure'}`
	breakableReaction = `
kind: ProcessDefinition
name: Fix-%[1]s
reactionType: Check
limit: 1000/1m
script: |
  cd {dir}
  read failure < %[1]s
  echo $failure >> started
  sleep 0.1
  while touch hold/$failure 2> /dev/null; do sleep 0.1; done
  touch fixed/$failure
  echo $failure >> ended
---`
	breakableServer = `
{kind: AlertSource, name: Checks, type: check, escalation: Owner}
---
{kind: AlertEscalation, name: Owner, address: owner@example.com}
---
kind: ProcessServer
name: web-{id}
checks:`
)

// failingChecks make each check of web-{id} fail again as soon as the engine has seen
// its last failure end. They fix by hand what has paged.
type failingChecks struct {
	*fixture
	// current holds each check's newest failure.
	current  map[string]string
	failures int
	paged    map[string]bool
}

func newFailingChecks(s *fixture) *failingChecks {
	b := &failingChecks{fixture: s, current: map[string]string{}, paged: map[string]bool{}}
	must(s.t, os.Mkdir(b.path("fixed"), 0o700))
	var checks, reactions strings.Builder
	for i := range brokenChecks {
		name := fmt.Sprint("check", i)
		fmt.Fprintf(&checks, breakableCheck, name)
		fmt.Fprintf(&reactions, breakableReaction, name)
		must(s.t, b.failAgain(name))
	}
	s.apply(reactions.String() + breakableServer + checks.String())
	return b
}

func (b *failingChecks) path(name string) string { return filepath.Join(b.dir, name) }

func (b *failingChecks) lines(file string) []string {
	content, _ := os.ReadFile(b.path(file)) // The first script makes it.
	return strings.Fields(string(content))
}

func (b *failingChecks) failAgain(check string) error {
	b.failures++
	b.current[check] = fmt.Sprint("failure-", b.failures)
	return errors.Join(os.WriteFile(b.path("next"), []byte(b.current[check]+"\n"), 0o600), os.Rename(b.path("next"), b.path(check)))
}

func (b *failingChecks) run(ctx context.Context) {
	for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		for _, check := range b.fixPaged() {
			if err := b.failAgain(check); err != nil {
				b.t.Error(err)
			}
		}
	}
}

// fixPaged fixes what has paged, and returns the checks whose failure is over.
func (b *failingChecks) fixPaged() (healthy []string) {
	states, _ := b.api.CheckStates(b.t.Context(), b.expand("web-{id}"), client.Paging{}) // The engine may be down.
	for _, state := range states.Items {
		switch failure := b.current[state.Check]; {
		case !strings.Contains(state.Output, "["+failure+"]"):
		case state.Status == protocol.Pass && state.Alert == "":
			healthy = append(healthy, state.Check)
		case state.AlertState == "OPEN":
			b.paged[failure] = true
			if err := os.WriteFile(b.path("fixed/"+failure), nil, 0o600); err != nil {
				b.t.Error(err)
			}
		}
	}
	return healthy
}

// holdScript returns once a script is running that will go on until release.
func (b *failingChecks) holdScript() (release func()) {
	must(b.t, os.Mkdir(b.path("hold"), 0o700))
	await(b.t, "a script to hold", func() bool {
		held, _ := os.ReadDir(b.path("hold"))
		return len(held) > 0
	})
	return func() { must(b.t, os.Rename(b.path("hold"), filepath.Join(b.t.TempDir(), "released"))) }
}

// verify is for after run. A failure ends only by its script or by paging.
func (b *failingChecks) verify() {
	await(b.t, "every failure to end", func() bool { return len(b.fixPaged()) == brokenChecks })
	runs := map[string]int{}
	for _, failure := range b.lines("started") {
		runs[failure]++
		if runs[failure] > 1 {
			b.t.Errorf("the script of %s was started again", failure)
		}
	}
	b.t.Logf("%d failures; %d scripts started, %d ended; %d failures paged", b.failures, len(runs), len(b.lines("ended")), len(b.paged))
}
