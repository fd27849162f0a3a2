package scenarios

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rouse/shared/protocol"
	"rouse/shared/report"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

func alertOfCheck(f *fixture.Fixture, check string) (alert protocol.Alert) {
	f.T.Helper()
	testutil.Await(f.T, "an alert of "+check, func() bool {
		return slices.ContainsFunc(f.CheckAlerts(), func(a protocol.Alert) bool {
			alert = a
			return a.Check == check
		})
	})
	return f.Alert(alert.ID)
}

// awaitReported waits until a section of "rouse report" has web-{id}'s checks once each.
func awaitReported(f *fixture.Fixture, section func(report.Report) report.Section, want ...string) {
	f.T.Helper()
	testutil.Await(f.T, fmt.Sprint(want, " in the report"), func() bool {
		var got []string
		for _, row := range section(testutil.Decode[report.Report](f.T, f.Run("report", "-o", "json"))).Rows {
			if row.Server == f.Expand("web-{id}") {
				got = append(got, slices.Repeat([]string{row.Check}, row.Count)...)
			}
		}
		return slices.Equal(got, want)
	})
}

func TestCheckStylesFromASetAndAServer(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.WriteFile("plugin", "echo 'DISK OK | used=10%'")
	f.WriteFile("shop.log", "PANIC long ago\n")
	testutil.Must(t, os.Symlink("/bin/sleep", f.Expand("{dir}/{id}-worker-daemon")))
	worker := program.Background(t, program.Command(f.Expand("{dir}/{id}-worker-daemon"), nil, "300"))
	t.Cleanup(worker.Kill)
	f.RunChecks(`
kind: CheckSet
name: Web-{id}
checks:
  - {name: disk, nagios: "sh {dir}/plugin", every: 1s}
  - {name: worker, process: "{id}-worker-daemon", every: 1s}
  - {name: port, command: "false"}
---
kind: ProcessServer
name: web-{id}
checkSets: Web-{id}
checks:
  - {name: port, socket: "` + strings.TrimPrefix(f.Toy.URL, "http://") + `"}
  - {name: page, http: "{toy}/health", every: 1s}
  - {name: log, logfile: "{dir}/shop.log", pattern: PANIC, every: 1s}`)
	f.AwaitStatuses("disk=pass worker=pass port=pass page=pass log=pass")

	f.WriteFile("plugin", "echo 'DISK WARNING | used=91%'; exit 1")
	f.WriteFile("shop.log", "PANIC just now\n")
	f.Toy.Down.Store(true)
	worker.Kill()
	f.AwaitStatuses("disk=warn worker=fail port=pass page=fail log=fail")
	f.WantText("the list", f.Run("check", "list"), "WARN", "DISK WARNING exit status 1", "no process named {id}-worker-daemon", "no workers are left")
	f.WantText("the page", f.AwaitMail("duty", "log is failing").Text, "PANIC just now")
	f.AwaitMail("duty", "[WARNING]")

	f.Toy.Down.Store(false)
	f.Toy.AwaitChecks(t, 3)
	f.AwaitStatuses("disk=warn worker=fail port=pass page=pass log=fail")
	f.Run("alert", "resolve", alertOfCheck(f, "log").ID)
	f.AwaitStatuses("disk=warn worker=fail port=pass page=pass log=pass")
	awaitReported(f, func(r report.Report) report.Section { return r.Paged }, "disk", "log", "page", "worker")
	f.WantText("the report", f.Run("report", "--since", "1h"), "Checks-{id}", "Resolve", "90TH PERCENTILE")
}

func TestCheckRunByHandReportsNothing(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	const definitions = `
kind: ProcessServer
name: web-{id}
checks:
  - {name: page, http: "{toy}/health"}
  - {name: log, logfile: "{dir}/shop.log", pattern: PANIC}
  - {name: login, command: "true", secrets: {PASSWORD: "password-{id}"}}`
	f.Apply(definitions + fixture.ChecksPageDuty)
	f.WriteFile("shop.log", "PANIC long ago\n")
	f.WantText("a pass", f.Run("check", "run", "web-{id}", "page"), "PASS", "200 OK")
	f.WantText("old lines", f.Run("check", "run", "web-{id}", "log"), "PASS")

	f.Toy.Down.Store(true)
	for arguments, want := range map[string]string{
		"page":             "no workers are left",
		"page -o json":     `"status": "fail"`,
		"log --from-start": "PANIC long ago",
		"login":            "only the token of its server",
		"login -f -":       "put that in the variable PASSWORD",
		"page -f -":        "503",
		"pages":            "did you mean page?",
	} {
		out, err := f.Try(f.Deployment.AdminToken(), definitions, strings.Fields("check run web-{id} "+arguments)...)
		f.WantText(arguments, fmt.Sprint(out, err), want)
		if program.ExitStatus(err) != 1 {
			t.Errorf("%s: want exit status 1, got %v", arguments, err)
		}
	}
	f.AwaitStatuses("page= log= login=")
}

func TestHTTPCheckUsesAProxyButNotForThisMachine(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) }))
	defer proxy.Close()
	for host, want := range map[string]string{"127.0.0.1": "200 OK", "localhost": "200 OK", "LocalHost": "200 OK", "shop.invalid": "202 Accepted"} {
		cmd := program.Command(program.Path, []string{"HTTP_PROXY=" + proxy.URL}, "check", "run", "web", "page", "-f", "-")
		cmd.Stdin = strings.NewReader(fmt.Sprintf("{kind: ProcessServer, name: web, checks: {name: page, http: %q}}",
			strings.Replace(f.Toy.URL, "127.0.0.1", host, 1)+"/health"))
		out, err := cmd.CombinedOutput()
		testutil.WantText(t, host, fmt.Sprint(string(out), err), want)
	}
}

func TestSecretReachesACheckAndAScriptAndShowsNowhere(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	const value = "hunter2 {id} "
	shown, err := f.Try(f.Deployment.AdminToken(), "\uFEFF"+value+"\r\n", "secret", "set", "password-{id}")
	testutil.Must(t, err)
	_, err = f.Try(f.Deployment.AdminToken(), "\n", "secret", "set", "password-{id}")
	f.WantRefusal(err, "empty")
	_, err = f.Try(f.Deployment.AdminToken(), "", "secret", "set", "password-{id}", "typed-here")
	if exit := program.ExitStatus(err); exit != 2 || strings.Count(err.Error(), "typed-here") != 1 {
		t.Errorf("a value as an argument: %v", err)
	}
	agent, token := f.RunChecks(`
kind: ProcessServer
name: web-{id}
checks:
  - name: login
    command: 'printf %s "$PASSWORD" >{dir}/check; echo "denied: $PASSWORD"; exit 1'
    every: 1s
    secrets: {PASSWORD: "password-{id}"}
    reaction: Unlock-{id}
---
kind: ProcessDefinition
name: Unlock-{id}
reactionType: Check
secrets: {KEY: "password-{id}"}
script: 'printf %s "$KEY" >{dir}/script; echo "still locked: $KEY"; exit 1'`)

	page, alert := f.AwaitMail("duty", ""), alertOfCheck(f, "login")
	f.WantText("the page", page.Text, "denied: [secret]", "still locked: [secret]")
	for _, file := range []string{"check", "script"} {
		testutil.Await(t, "the "+file+" to have the exact value", func() bool {
			given, _ := os.ReadFile(filepath.Join(f.Dir, file))
			return string(given) == f.Expand(value)
		})
	}
	byHand, _ := f.Try(token, "", "check", "run", "web-{id}", "login")
	f.WantText("the run by hand", byHand, "denied: [secret]")
	shown += byHand + page.Text + page.HTML + agent.Output()
	for _, line := range []string{
		"secret list", "check list", "audit", "get ProcessServer web-{id}", "alert show " + alert.ID, "process show " + alert.Process,
	} {
		shown += f.Run(strings.Fields(line + " -o json")...)
	}
	if strings.Contains(shown, "hunter2 "+f.Expand("{id}")) {
		t.Errorf("the secret shows:\n%s", shown)
	}

	f.WantText("the secrets", f.Run("secret", "list"), "password-{id}")
	f.Run("secret", "delete", "password-{id}")
	f.AwaitStatuses("login=unknown")
}
