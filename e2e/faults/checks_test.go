package faults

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

	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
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
	*fixture.Fixture
	// current holds each check's newest failure.
	current  map[string]string
	failures int
	paged    map[string]bool
}

func newFailingChecks(f *fixture.Fixture) *failingChecks {
	c := &failingChecks{Fixture: f, current: map[string]string{}, paged: map[string]bool{}}
	testutil.Must(f.T, os.Mkdir(c.path("fixed"), 0o700))
	var checks, reactions strings.Builder
	for i := range brokenChecks {
		name := fmt.Sprint("check", i)
		fmt.Fprintf(&checks, breakableCheck, name)
		fmt.Fprintf(&reactions, breakableReaction, name)
		testutil.Must(f.T, c.failAgain(name))
	}
	f.Apply(reactions.String() + breakableServer + checks.String())
	return c
}

func (c *failingChecks) path(name string) string { return filepath.Join(c.Dir, name) }

func (c *failingChecks) lines(file string) []string {
	content, _ := os.ReadFile(c.path(file)) // The first script makes it.
	return strings.Fields(string(content))
}

func (c *failingChecks) failAgain(check string) error {
	c.failures++
	c.current[check] = fmt.Sprint("failure-", c.failures)
	return errors.Join(os.WriteFile(c.path("next"), []byte(c.current[check]+"\n"), 0o600), os.Rename(c.path("next"), c.path(check)))
}

func (c *failingChecks) run(ctx context.Context) {
	for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		for _, check := range c.fixPaged() {
			if err := c.failAgain(check); err != nil {
				c.T.Error(err)
			}
		}
	}
}

// fixPaged fixes what has paged, and returns the checks whose failure is over.
func (c *failingChecks) fixPaged() (healthy []string) {
	states, _ := c.API.CheckStates(c.T.Context(), c.Expand("web-{id}"), client.Paging{}) // The engine may be down.
	for _, state := range states.Items {
		switch failure := c.current[state.Check]; {
		case !strings.Contains(state.Output, "["+failure+"]"):
		case state.Status == protocol.Pass && state.Alert == "":
			healthy = append(healthy, state.Check)
		case state.AlertState == "OPEN":
			c.paged[failure] = true
			if err := os.WriteFile(c.path("fixed/"+failure), nil, 0o600); err != nil {
				c.T.Error(err)
			}
		}
	}
	return healthy
}

// holdScript returns once a script is running that will go on until release.
func (c *failingChecks) holdScript() (release func()) {
	testutil.Must(c.T, os.Mkdir(c.path("hold"), 0o700))
	testutil.Await(c.T, "a script to hold", func() bool {
		held, _ := os.ReadDir(c.path("hold"))
		return len(held) > 0
	})
	return func() { testutil.Must(c.T, os.Rename(c.path("hold"), filepath.Join(c.T.TempDir(), "released"))) }
}

// verify is for after run. A failure ends only by its script or by paging.
func (c *failingChecks) verify() {
	testutil.Await(c.T, "every failure to end", func() bool { return len(c.fixPaged()) == brokenChecks })
	runs := map[string]int{}
	for _, failure := range c.lines("started") {
		runs[failure]++
		if runs[failure] > 1 {
			c.T.Errorf("the script of %s was started again", failure)
		}
	}
	c.T.Logf("%d failures; %d scripts started, %d ended; %d failures paged", c.failures, len(runs), len(c.lines("ended")), len(c.paged))
}
