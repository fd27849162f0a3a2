package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rouse/shared/protocol"
)

// startScript starts a process of one script, and returns a function that waits for its end.
func (s *fixture) startScript(definition string, flags ...string) func() protocol.Activity {
	s.t.Helper()
	id := decode[protocol.Process](s.t, s.run(append([]string{"run", definition, "-o", "json"}, flags...)...)).ID
	return func() protocol.Activity {
		s.t.Helper()
		var process protocol.Process
		await(s.t, "the end of "+definition, func() bool {
			var err error
			process, err = s.api.Process(s.t.Context(), id)
			return err == nil && process.State != protocol.Active
		})
		return process.Activities[0]
	}
}

func TestAdministratorCannotGetPastTrust(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	const greet = `
kind: ProcessDefinition
name: Greet-{id}
server: web-{id}
script: echo "hello $Name" | tee -a {dir}/greeted
parameters: [{name: Name}]
`
	s.apply(greet + "---" + strings.NewReplacer("Greet", "Steered", "[{name: Name}]", "[{name: Name}, {name: Extra}]").Replace(greet) + `---
{kind: ProcessDefinition, name: "Other-{id}", server: "web-{id}", script: "touch {dir}/untrusted"}
---
{kind: AlertSource, name: "Checks-{id}", type: check, when: 'server == "web-{id}"', escalation: "Duty-{id}"}
---
{kind: AlertEscalation, name: "Duty-{id}", address: "duty-{id}@example.com"}
---
kind: ProcessServer
name: web-{id}
checks:
  - {name: known, command: "touch {dir}/checked", every: 1s}
  - {name: planted, command: "touch {dir}/untrusted", every: 1s}
`)
	background(t, command(rouse, nil, "agent", "--server", s.expand("web-{id}"), "--data", filepath.Join(s.dir, "agent"),
		"--url", s.on.URL(), "--token-file", s.writeFile("token", "\uFEFF"+s.token("--server", "web-{id}")+"\r\n"),
		"--trust", s.writeFile("greet.yaml", greet),
		"--trust", s.writeFile("checks.yaml", `{kind: CheckSet, name: Local, checks: [{name: known, command: "touch {dir}/checked"}]}`)))

	trusted, steered, other := s.startScript("Greet-{id}", "--param", "Name=Ada"), s.startScript("Steered-{id}"), s.startScript("Other-{id}")
	s.wantText("the trusted script's output", trusted().Output, "hello Ada")
	s.wantText("the reason", steered().Reason, "not run", "Greet-{id} has other parameters: Name")
	s.wantText("the reason", other().Reason, "not run", "--trust files do not have this script")
	s.wantText("the page", s.awaitMail("duty", "planted").Text, "--trust files do not have this check")
	await(t, "the trusted check", func() bool {
		_, err := os.Stat(filepath.Join(s.dir, "checked"))
		return err == nil
	})
	greeted, _ := os.ReadFile(filepath.Join(s.dir, "greeted"))
	if _, err := os.Stat(filepath.Join(s.dir, "untrusted")); err == nil || string(greeted) != "hello Ada\n" {
		t.Errorf("something untrusted ran; the greetings are %q", greeted)
	}
}
