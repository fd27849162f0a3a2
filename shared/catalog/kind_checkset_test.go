package catalog_test

import (
	"strings"
	"testing"

	"rouse/shared/catalog"
)

const (
	linuxSet    = "kind: CheckSet\nname: Linux\nchecks:\n  - {name: sshd, process: sshd}\n  - {name: disk, command: df}\n"
	webSet      = "kind: CheckSet\nname: Web\nchecks:\n  - {name: port, socket: 'localhost:80'}\n"
	takesChecks = "kind: source\nname: Checks\ntype: check\nescalation: One\n"
)

func TestServerHasItsSetsChecksAndThenItsOwn(t *testing.T) {
	c := load(t, documents(linuxSet, webSet,
		server+"checkSets: [Web, Linux]\nchecks: [{name: pg, command: x}, {name: sshd, service: ssh}]",
		"kind: server\nname: app\ncheckSets: Linux", "kind: server\nname: lone\nchecks: {name: pg, command: x}"))
	for name, want := range map[string]string{"db1": "port disk pg sshd", "app": "sshd disk", "lone": "pg", "gone": ""} {
		var got []string
		for _, check := range c.ChecksOf(c.Server(name)) {
			got = append(got, check.Name)
			if found := c.CheckOf(c.Server(name), check.Name); found.Service != check.Service || found.Command != check.Command {
				t.Errorf("%s: found %+v for %+v", name, found, check)
			}
		}
		if strings.Join(got, " ") != want || c.CheckOf(c.Server(name), "other") != nil {
			t.Errorf("%s has %v", name, got)
		}
	}
	if got := c.CheckOf(c.Server("db1"), "sshd"); got.Service != "ssh" {
		t.Errorf("not replaced: %+v", got)
	}
}

func TestMistakesInCheckSets(t *testing.T) {
	other := "kind: CheckSet\nname: Rival\nchecks: {name: disk, command: du}"
	expectOneErrorEach(t, []mistake{
		{"no such set", documents(server+"checkSets: Linus", linuxSet), `checkSets "Linus" does not exist; did you mean Linux?`},
		{"bad check", documents(server+"checkSets: Web", webSet+"  - {name: x}"), "CheckSet Web: check x: command is missing"},
		{"no such reaction", webSet + "  - {name: x, command: x, reaction: Fix}", `check x: reaction "Fix" does not exist`},
		{"clash", documents(server+"checkSets: [Linux, Rival]", linuxSet, other), "a.yaml:3:20: ProcessServer db1: checkSets Linux and Rival both have a check named disk"},
		{"other case", documents(server+"checkSets: Linux\nchecks: {name: Disk, command: x}", linuxSet), "check Disk: name differs only in letter case from disk, in CheckSet Linux"},
		{"1001 checks", documents(check+"checkSets: Big", "kind: CheckSet\nname: Big\nchecks:\n"+numbered("- {name: c%d, command: x}\n", 1000)), "more than 1000 checks"},
		{"missing label", documents(server+"checkSets: Web", webSet+"  - {name: x, command: x, address: '${labels.team}@b.c'}"),
			`a.yaml:3:12: ProcessServer db1: CheckSet Web: check x: address needs the label "team", which this server lacks`},
	})
	load(t, documents(server+"checkSets: [Linux, Rival]\nchecks: {name: disk, command: x}", linuxSet, other))
}

func TestChangeToASetIsTriedOnServersThatTheFilesLack(t *testing.T) {
	c := load(t, documents(linuxSet, webSet, server+"checkSets: [Linux, Web]"))
	expectProblems(t, refused(t, c, webSet+"  - {name: sshd, command: x}"), "ProcessServer db1: checkSets Linux and Web both have")
	expectProblems(t, refused(t, c, webSet+"  - {name: x, command: x, data: =int(labels.port)}"), "db1: CheckSet Web: check x: data cannot be worked out")
}

func TestUnroutedCheckOfASetIsOneWarning(t *testing.T) {
	fleet := numbered("---\nkind: server\nname: s%d\ncheckSets: Web\n", 3)
	c, warnings := apply(t, catalog.Empty(), documents(webSet, stage, takesChecks+"when: server == 's0' && check == 'port'\n")+fleet)
	expectProblems(t, warnings, "a.yaml:4:5: CheckSet Web: check port: nobody would be told of a failure on s1 (and 1 more)")
	_, warnings = apply(t, c, webSet+"  - {name: new, command: x}")
	expectProblems(t, warnings, "check port: nobody", "check new: nobody would be told of a failure on s0 (and 2 more)")
	_, warnings = apply(t, c, "kind: User\nname: x")
	expectProblems(t, warnings)
}

func BenchmarkFleetThatSharesASet(b *testing.B) {
	content := documents(stage, takesChecks, "kind: CheckSet\nname: Big\nchecks:\n"+numbered("- {name: c%d, command: x, message: '${server} is ill'}\n", 20)) +
		numbered("---\nkind: server\nname: s%d\ncheckSets: Big\n", 10_000) + "---\n" + check + "checkSets: Big"
	b.Run("apply", func(b *testing.B) {
		for b.Loop() {
			load(b, content)
		}
	})
	c := load(b, content)
	for name, s := range map[string]*catalog.Server{"checks of a set": c.Server("s1"), "checks of a set and its own": c.Server("db1")} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				c.ChecksOf(s)
			}
		})
	}
}
