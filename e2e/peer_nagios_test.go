//go:build peers

package e2e

import (
	"strings"
	"testing"
)

func TestPeerNagiosPluginsRunUnchanged(t *testing.T) {
	t.Parallel()
	const plugins = "/usr/lib/nagios/plugins/"
	peer(t, plugins+"check_http")
	s := newFixture(t, shared)
	s.toy.breakPermanently()
	_, port, _ := strings.Cut(strings.TrimPrefix(s.toy.url, "http://"), ":")
	s.runChecks(strings.NewReplacer("PLUGINS/", plugins, "PORT", port).Replace(`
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
	s.awaitStatuses("disk=pass port=pass lost=warn page=fail typo=unknown")

	s.wantText("the warning", s.awaitMail("duty", "[WARNING]").Text, "HTTP WARNING", "404", "A warning runs no reaction")
	s.wantText("the broken check", s.awaitMail("duty", "is broken").Text, "no-such-option", "exit status 3", "no reaction runs")
	s.wantText("the failure", s.awaitMail("duty", "page is failing").Text, "HTTP CRITICAL", "503", "the disk is full")
	s.toy.wantRestarts(t, 1)

	for check, want := range map[string]string{"disk": "DISK OK", "port": "TCP OK", "page": "HTTP CRITICAL"} {
		out, _ := s.try(s.on.AdminToken(), "", "check", "run", "web-{id}", check)
		wantText(t, check, out, want)
		if strings.Contains(out, "|") {
			t.Errorf("%s shows performance data:\n%s", check, out)
		}
	}
}
