package e2e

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
)

// checksPageDuty sends the alerts of web-{id}'s checks to duty.
const checksPageDuty = `
---
{kind: AlertSource, name: "Checks-{id}", type: check, when: 'server == "web-{id}"', escalation: "Duty-{id}"}
---
{kind: AlertEscalation, name: "Duty-{id}", address: "duty-{id}@example.com"}
`

// runChecks applies definitions that hold web-{id}, and starts its agent.
func (s *fixture) runChecks(definitions string) (agent *process, token string) {
	s.t.Helper()
	s.apply(definitions + checksPageDuty)
	token = s.token("--server", "web-{id}")
	return s.startAgent(token), token
}

// awaitStatuses waits until "rouse check list" gives web-{id}'s checks as name=status.
func (s *fixture) awaitStatuses(want string) {
	s.t.Helper()
	var listed string
	if !eventually(func() bool {
		var got []string
		listed = s.run("check", "list", "--server", "web-{id}", "-o", "json")
		for _, state := range decode[protocol.Page[protocol.CheckState]](s.t, listed).Items {
			got = append(got, state.Check+"="+string(state.Status))
		}
		return strings.Join(got, " ") == want
	}) {
		s.t.Fatalf("the checks never became %s:\n%s", want, listed)
	}
}

func (s *fixture) alertOfCheck(check string) (alert protocol.Alert) {
	s.t.Helper()
	await(s.t, "an alert of "+check, func() bool {
		return slices.ContainsFunc(s.checkAlerts(), func(a protocol.Alert) bool {
			alert = a
			return a.Check == check
		})
	})
	return s.alert(alert.ID)
}

// awaitReported waits until a section of "rouse report" has web-{id}'s checks once each.
func (s *fixture) awaitReported(section func(report.Report) report.Section, want ...string) {
	s.t.Helper()
	await(s.t, fmt.Sprint(want, " in the report"), func() bool {
		var got []string
		for _, row := range section(decode[report.Report](s.t, s.run("report", "-o", "json"))).Rows {
			if row.Server == s.expand("web-{id}") {
				got = append(got, slices.Repeat([]string{row.Check}, row.Count)...)
			}
		}
		return slices.Equal(got, want)
	})
}

func TestCheckStylesFromASetAndAServer(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.writeFile("plugin", "echo 'DISK OK | used=10%'")
	s.writeFile("shop.log", "PANIC long ago\n")
	must(t, os.Symlink("/bin/sleep", s.expand("{dir}/{id}-worker-daemon")))
	worker := background(t, command(s.expand("{dir}/{id}-worker-daemon"), nil, "300"))
	t.Cleanup(worker.kill)
	s.runChecks(`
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
  - {name: port, socket: "` + strings.TrimPrefix(s.toy.url, "http://") + `"}
  - {name: page, http: "{toy}/health", every: 1s}
  - {name: log, logfile: "{dir}/shop.log", pattern: PANIC, every: 1s}`)
	s.awaitStatuses("disk=pass worker=pass port=pass page=pass log=pass")

	s.writeFile("plugin", "echo 'DISK WARNING | used=91%'; exit 1")
	s.writeFile("shop.log", "PANIC just now\n")
	s.toy.down.Store(true)
	worker.kill()
	s.awaitStatuses("disk=warn worker=fail port=pass page=fail log=fail")
	s.wantText("the list", s.run("check", "list"), "WARN", "DISK WARNING exit status 1", "no process named {id}-worker-daemon", "no workers are left")
	s.wantText("the page", s.awaitMail("duty", "log is failing").Text, "PANIC just now")
	s.awaitMail("duty", "[WARNING]")

	s.toy.down.Store(false)
	s.toy.awaitChecks(t, 3)
	s.awaitStatuses("disk=warn worker=fail port=pass page=pass log=fail")
	s.run("alert", "resolve", s.alertOfCheck("log").ID)
	s.awaitStatuses("disk=warn worker=fail port=pass page=pass log=pass")
	s.awaitReported(func(r report.Report) report.Section { return r.Paged }, "disk", "log", "page", "worker")
	s.wantText("the report", s.run("report", "--since", "1h"), "Checks-{id}", "Resolve", "90TH PERCENTILE")
}

func TestCheckRunByHandReportsNothing(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	const definitions = `
kind: ProcessServer
name: web-{id}
checks:
  - {name: page, http: "{toy}/health"}
  - {name: log, logfile: "{dir}/shop.log", pattern: PANIC}
  - {name: login, command: "true", secrets: {PASSWORD: "password-{id}"}}`
	s.apply(definitions + checksPageDuty)
	s.writeFile("shop.log", "PANIC long ago\n")
	s.wantText("a pass", s.run("check", "run", "web-{id}", "page"), "PASS", "200 OK")
	s.wantText("old lines", s.run("check", "run", "web-{id}", "log"), "PASS")

	s.toy.down.Store(true)
	for arguments, want := range map[string]string{
		"page":             "no workers are left",
		"page -o json":     `"status": "fail"`,
		"log --from-start": "PANIC long ago",
		"login":            "only the token of its server",
		"login -f -":       "put that in the variable PASSWORD",
		"page -f -":        "503",
		"pages":            "did you mean page?",
	} {
		out, err := s.try(s.on.AdminToken(), definitions, strings.Fields("check run web-{id} "+arguments)...)
		s.wantText(arguments, fmt.Sprint(out, err), want)
		if exitStatus(err) != 1 {
			t.Errorf("%s: want exit status 1, got %v", arguments, err)
		}
	}
	s.awaitStatuses("page= log= login=")
}

func TestHTTPCheckUsesAProxyButNotForThisMachine(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) }))
	defer proxy.Close()
	for host, want := range map[string]string{"127.0.0.1": "200 OK", "localhost": "200 OK", "LocalHost": "200 OK", "shop.invalid": "202 Accepted"} {
		cmd := command(rouse, []string{"HTTP_PROXY=" + proxy.URL}, "check", "run", "web", "page", "-f", "-")
		cmd.Stdin = strings.NewReader(fmt.Sprintf("{kind: ProcessServer, name: web, checks: {name: page, http: %q}}",
			strings.Replace(s.toy.url, "127.0.0.1", host, 1)+"/health"))
		out, err := cmd.CombinedOutput()
		wantText(t, host, fmt.Sprint(string(out), err), want)
	}
}

func TestSecretReachesACheckAndAScriptAndShowsNowhere(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	const value = "hunter2 {id} "
	shown, err := s.try(s.on.AdminToken(), "\uFEFF"+value+"\r\n", "secret", "set", "password-{id}")
	must(t, err)
	_, err = s.try(s.on.AdminToken(), "\n", "secret", "set", "password-{id}")
	s.wantRefusal(err, "empty")
	_, err = s.try(s.on.AdminToken(), "", "secret", "set", "password-{id}", "typed-here")
	if exit := exitStatus(err); exit != 2 || strings.Count(err.Error(), "typed-here") != 1 {
		t.Errorf("a value as an argument: %v", err)
	}
	agent, token := s.runChecks(`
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

	page, alert := s.awaitMail("duty", ""), s.alertOfCheck("login")
	s.wantText("the page", page.Text, "denied: [secret]", "still locked: [secret]")
	for _, file := range []string{"check", "script"} {
		await(t, "the "+file+" to have the exact value", func() bool {
			given, _ := os.ReadFile(filepath.Join(s.dir, file))
			return string(given) == s.expand(value)
		})
	}
	byHand, _ := s.try(token, "", "check", "run", "web-{id}", "login")
	s.wantText("the run by hand", byHand, "denied: [secret]")
	shown += byHand + page.Text + page.HTML + agent.said()
	for _, line := range []string{
		"secret list", "check list", "audit", "get ProcessServer web-{id}", "alert show " + alert.ID, "process show " + alert.Process,
	} {
		shown += s.run(strings.Fields(line + " -o json")...)
	}
	if strings.Contains(shown, "hunter2 "+s.expand("{id}")) {
		t.Errorf("the secret shows:\n%s", shown)
	}

	s.wantText("the secrets", s.run("secret", "list"), "password-{id}")
	s.run("secret", "delete", "password-{id}")
	s.awaitStatuses("login=unknown")
}
