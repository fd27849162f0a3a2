//go:build peers

package peers

import (
	"strings"
	"testing"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

func TestPeerNagiosPluginsRunUnchanged(t *testing.T) {
	t.Parallel()
	const plugins = "/usr/lib/nagios/plugins/"
	testutil.RequireProgram(t, plugins+"check_http")
	f := fixture.New(t, deploy.Shared(t))
	f.Toy.BreakPermanently()
	_, port, _ := strings.Cut(strings.TrimPrefix(f.Toy.URL, "http://"), ":")
	f.RunChecks(strings.NewReplacer("PLUGINS/", plugins, "PORT", port).Replace(`
kind: ProcessServer
name: web-{id}
checks:
  - {name: disk, nagios: "PLUGINS/check_disk -w 2 -c 1 -p {dir}", every: 1s, reaction: "Restart-{id}"}
  - {name: port, nagios: "PLUGINS/check_tcp -H 127.0.0.1 -p PORT", every: 1s, reaction: "Restart-{id}"}
  - {name: lost, nagios: "PLUGINS/check_http -I 127.0.0.1 -p PORT -u /lost", every: 1s, reaction: "Restart-{id}"}
  - {name: page, nagios: "PLUGINS/check_http -I 127.0.0.1 -p PORT -u /health", every: 1s, reaction: "Restart-{id}"}
  - {name: typo, nagios: "PLUGINS/check_disk --no-such-option", every: 1s, reaction: "Restart-{id}"}
---
{kind: ProcessDefinition, name: "Restart-{id}", reactionType: Check, script: "toy {toy}/restart"}`))
	f.AwaitStatuses("disk=pass port=pass lost=warn page=fail typo=unknown")

	f.WantText("the warning", f.AwaitMail("duty", "[WARNING]").Text, "HTTP WARNING", "404", "A warning runs no reaction")
	f.WantText("the broken check", f.AwaitMail("duty", "is broken").Text, "no-such-option", "exit status 3", "no reaction runs")
	f.WantText("the failure", f.AwaitMail("duty", "page is failing").Text, "HTTP CRITICAL", "503", "the disk is full")
	f.Toy.WantRestarts(t, 1)

	for check, want := range map[string]string{"disk": "DISK OK", "port": "TCP OK", "page": "HTTP CRITICAL"} {
		out, _ := f.Try(f.Deployment.AdminToken(), "", "check", "run", "web-{id}", check)
		testutil.WantText(t, check, out, want)
		if strings.Contains(out, "|") {
			t.Errorf("%s shows performance data:\n%s", check, out)
		}
	}
}
