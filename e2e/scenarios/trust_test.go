package scenarios

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rouse/shared/protocol"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

// startScript starts a process of one script, and returns a function that waits for its end.
func startScript(f *fixture.Fixture, definition string, flags ...string) func() protocol.Activity {
	f.T.Helper()
	id := testutil.Decode[protocol.Process](f.T, f.Run(append([]string{"run", definition, "-o", "json"}, flags...)...)).ID
	return func() protocol.Activity {
		f.T.Helper()
		var process protocol.Process
		testutil.Await(f.T, "the end of "+definition, func() bool {
			var err error
			process, err = f.API.Process(f.T.Context(), id)
			return err == nil && process.State != protocol.Active
		})
		return process.Activities[0]
	}
}

func TestAdministratorCannotGetPastTrust(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	const greet = `
kind: ProcessDefinition
name: Greet-{id}
server: web-{id}
script: echo "hello $Name" | tee -a {dir}/greeted
parameters: [{name: Name}]
`
	f.Apply(greet + "---" + strings.NewReplacer("Greet", "Steered", "[{name: Name}]", "[{name: Name}, {name: Extra}]").Replace(greet) + `---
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
	program.Background(t, program.Command(program.Path, nil, "agent", "--server", f.Expand("web-{id}"), "--data", filepath.Join(f.Dir, "agent"),
		"--url", f.Deployment.URL(), "--token-file", f.WriteFile("token", "\uFEFF"+f.CreateToken("--server", "web-{id}")+"\r\n"),
		"--trust", f.WriteFile("greet.yaml", greet),
		"--trust", f.WriteFile("checks.yaml", `{kind: CheckSet, name: Local, checks: [{name: known, command: "touch {dir}/checked"}]}`)))

	trusted, steered, other := startScript(f, "Greet-{id}", "--param", "Name=Ada"), startScript(f, "Steered-{id}"), startScript(f, "Other-{id}")
	f.WantText("the trusted script's output", trusted().Output, "hello Ada")
	f.WantText("the reason", steered().Reason, "not run", "Greet-{id} has other parameters: Name")
	f.WantText("the reason", other().Reason, "not run", "--trust files do not have this script")
	f.WantText("the page", f.AwaitMail("duty", "planted").Text, "--trust files do not have this check")
	testutil.Await(t, "the trusted check", func() bool {
		_, err := os.Stat(filepath.Join(f.Dir, "checked"))
		return err == nil
	})
	greeted, _ := os.ReadFile(filepath.Join(f.Dir, "greeted"))
	if _, err := os.Stat(filepath.Join(f.Dir, "untrusted")); err == nil || string(greeted) != "hello Ada\n" {
		t.Errorf("something untrusted ran; the greetings are %q", greeted)
	}
}
