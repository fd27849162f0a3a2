//go:build unix

package agent_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rouse/client"
	"rouse/infra/standalone"
	"rouse/shared/protocol"
)

const waitLimit = 40 * time.Second

// A site is a real engine, and a server db1 whose agent reaches it by a proxy.
type site struct {
	*testing.T
	*proxy
	admin *client.Client
	token string
	data  string // The agent's data folder.
	work  string // The agent's working folder, where checks and scripts keep files.
}

// The short lease ends each held sync within a second.
const routing = `
kind: Settings
name: default
sessionLease: 3s
---
kind: AlertEscalation
name: Duty
address: duty@example.com
---
kind: AlertSource
name: Checks
type: check
when: server == "db1"
escalation: Duty
`

func newSite(t *testing.T) *site {
	t.Parallel()
	engine, err := standalone.Start(standalone.Config{
		DataDir: t.TempDir(), Listen: "127.0.0.1:0", SMTP: "inbox:",
		From: "rouse@example.com", Fallback: "ops@example.com", Log: slog.New(slog.DiscardHandler),
	})
	s := &site{T: t, data: filepath.Join(t.TempDir(), "data"), work: t.TempDir()}
	s.must(err)
	t.Cleanup(func() { s.must(engine.Wait(t.Context())) })
	s.proxy = newProxy(t, engine.URL())

	secret, err := os.ReadFile(engine.AdminTokenFile())
	s.must(err)
	s.admin, err = client.New(engine.URL(), strings.TrimSpace(string(secret)))
	s.must(err)
	s.apply(routing)
	s.checks()
	s.token = s.newToken(protocol.Subject{Server: "db1"})
	return s
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) apply(yaml string) {
	s.Helper()
	_, err := s.admin.Apply(s.Context(), protocol.ApplyRequest{Files: []protocol.File{{Name: "site.yaml", Content: yaml}}})
	s.must(err)
}

// checks defines db1's checks, each given as the inside of a YAML flow mapping.
func (s *site) checks(checks ...string) {
	s.Helper()
	for i := range checks {
		checks[i] = "{" + checks[i] + "}"
	}
	s.apply("kind: ProcessServer\nname: db1\nchecks: [" + strings.Join(checks, ",") + "]")
}

// brokenService defines a check that fails until the file "up" exists, and a
// reaction that adds a line to the file "runs" before it runs the script.
func (s *site) brokenService(script string, fields ...string) {
	s.Helper()
	s.apply(fmt.Sprintf("kind: ProcessDefinition\nname: Fix\nreactionType: Check\nscript: %q\n%s",
		"echo run >>runs\n"+script, strings.Join(fields, "\n")))
	s.checks("name: service, command: test -e up, every: 1h, failures: 1, reaction: Fix, data: main")
}

func (s *site) newToken(subject protocol.Subject) string {
	s.Helper()
	token, err := s.admin.CreateToken(s.Context(), subject)
	s.must(err)
	return token.Secret
}

func (s *site) eventually(what string, done func() bool) {
	s.Helper()
	for deadline := time.Now().Add(waitLimit); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (s *site) touch(name string) { s.must(os.WriteFile(filepath.Join(s.work, name), nil, 0o600)) }

func (s *site) lines(name string) int {
	content, _ := os.ReadFile(filepath.Join(s.work, name))
	return strings.Count(string(content), "\n")
}

func (s *site) awaitLines(name string, count int) {
	s.Helper()
	s.eventually(fmt.Sprintf("%s has %d lines", name, count), func() bool { return s.lines(name) >= count })
}

func (s *site) expectLines(name string, want int) {
	s.Helper()
	if got := s.lines(name); got != want {
		s.Errorf("%s has %d lines, want %d", name, got, want)
	}
}

// awaitSyncs waits until the agent has acted on some more syncs.
func (s *site) awaitSyncs(count int) {
	s.Helper()
	want := s.count("/sync") + count + 1
	s.eventually("the agent syncs", func() bool { return s.count("/sync") >= want })
}

func (s *site) alerts(state string) []protocol.Alert {
	s.Helper()
	page, err := s.admin.Alerts(s.Context(), state, client.Paging{})
	s.must(err)
	return page.Items
}

func (s *site) awaitAlert(check, state string) (alert protocol.Alert) {
	s.Helper()
	s.eventually(check+" has an alert that is "+state, func() bool {
		for _, alert = range s.alerts(state) {
			if alert.Check == check {
				return true
			}
		}
		return false
	})
	alert, err := s.admin.Alert(s.Context(), alert.ID, "")
	s.must(err)
	return alert
}

// awaitActivity waits for the one process's activity.
func (s *site) awaitActivity(state string) (activity protocol.Activity) {
	s.Helper()
	s.eventually("the activity is "+state, func() bool {
		page, err := s.admin.Processes(s.Context(), client.Paging{})
		s.must(err)
		if len(page.Items) != 1 {
			return false
		}
		process, err := s.admin.Process(s.Context(), page.Items[0].ID)
		s.must(err)
		activity = process.Activities[0]
		return activity.State == state
	})
	return activity
}

func (s *site) expectAborted(reason, output string) {
	s.Helper()
	if got := s.awaitActivity(protocol.Aborted); !strings.Contains(got.Reason, reason) || got.Output != output {
		s.Errorf("aborted with %q and the output %q, want %q and %q", got.Reason, got.Output, reason, output)
	}
}

func (s *site) awaitEmptyJournal() {
	s.Helper()
	s.eventually("the journal is empty", func() bool { return len(s.dataFiles("activity-*")) == 0 })
}

func (s *site) dataFiles(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(s.data, pattern))
	s.must(err)
	return paths
}
