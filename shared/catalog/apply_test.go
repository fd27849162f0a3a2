package catalog_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rouse/shared/catalog"
)

func leadsTo(name, delay, next string) string {
	return fmt.Sprintf("kind: escalation\nname: %s\naddress: a@b.c\ndelay: %s\nnext: %s\n", name, delay, next)
}

func stages(names ...string) []catalog.Ref {
	var refs []catalog.Ref
	for _, name := range names {
		refs = append(refs, catalog.Ref{Kind: catalog.KindEscalation, Name: name})
	}
	return refs
}

func expectChanges(t *testing.T, old, next *catalog.Catalog, want ...string) {
	t.Helper()
	var got []string
	for _, change := range catalog.Diff(old, next) {
		got = append(got, fmt.Sprint(change.Action, " ", change.Ref))
	}
	if !slices.Equal(got, want) {
		t.Errorf("changes are %q, want %q", got, want)
	}
}

func TestApplyAddsAndReplacesInACopy(t *testing.T) {
	old := load(t, documents(stage+"delay: 1m", check))
	next, _ := apply(t, old, documents(source+"escalation: One", stage+"delay: 2m", check))
	expectChanges(t, old, next, "update AlertEscalation One", "create AlertSource Ops")
	expectSame(t, old, load(t, documents(stage+"delay: 60s", check)))
	if diff := catalog.Diff(old, next)[0].Unified(); !strings.HasSuffix(diff, " address: a@example.com\n-delay: 1m\n+delay: 2m\n") {
		t.Errorf("the difference is:\n%s", diff)
	}
}

func TestApplyCannotBreakWhatItDoesNotMention(t *testing.T) {
	old := load(t, documents(check+"    reaction: Fix", process+"reactionType: Check"))
	expectProblems(t, refused(t, old, process), `ProcessServer db1: check pg: reaction "Fix" is not a reaction`)
	expectProblems(t, refused(t, old, "kind: server\nname: DB1"), "differs only in letter case from db1, in the catalog")
}

func TestCountLimitIsOfTheResult(t *testing.T) {
	full := load(t, numbered("---\nkind: User\nname: u%d\n", catalog.MaxDefinitions))
	expectProblems(t, refused(t, full, stage), "would hold 20001 definitions")
}

func TestPrune(t *testing.T) {
	const web = "application: Web\n"
	old := load(t, documents(stage+web, source+"escalation: One", server+web, process+web))
	prune := func(content string, p catalog.Prune) (*catalog.Catalog, error) {
		next, _, err := old.Apply(files(content), p)
		return next, err
	}
	next, err := prune(documents(stage+web, process), catalog.Prune{Application: "Web"})
	if err != nil {
		t.Fatal(err)
	}
	expectChanges(t, old, next, "delete ProcessServer db1", "update ProcessDefinition Fix")

	next, err = prune("kind: server\nname: DB1", catalog.Prune{All: true})
	if err != nil || next.Len() != 1 {
		t.Errorf("pruning all but a renamed server: %v", err)
	}
	for _, bad := range []struct {
		content string
		prune   catalog.Prune
		want    string
	}{
		{server + web, catalog.Prune{Application: "Web"}, `AlertSource Ops: escalation "One" would no longer exist`},
		{"# nothing\n---\n", catalog.Prune{All: true}, "the files hold no definitions"},
		{"", catalog.Prune{Application: "Web"}, "the files hold no definitions"},
		{stage, catalog.Prune{Application: "web"}, "did you mean Web?"},
		{stage, catalog.Prune{Application: "Web", All: true}, "not both"},
		{"kind: [", catalog.Prune{All: true}, "not valid YAML"},
	} {
		next, err := prune(bad.content, bad.prune)
		expectProblems(t, problemsOf(t, next, err), bad.want)
	}
}

func TestDelete(t *testing.T) {
	old := load(t, documents(leadsTo("Self", "5m", "Self"), leadsTo("Ping", "5m", "Pong"), leadsTo("Pong", "5m", "Ping"),
		stage, leadsTo("Before", "5m", "One"), source+"escalation: One"))
	next, _, err := old.Delete(stages("Self", "Ping", "Pong"))
	if err != nil {
		t.Fatal(err)
	}
	expectChanges(t, old, next, "delete AlertEscalation Ping", "delete AlertEscalation Pong", "delete AlertEscalation Self")

	next, _, err = old.Delete(stages("One", "Ping", "self"))
	expectProblems(t, problemsOf(t, next, err),
		`AlertEscalation "self" does not exist; did you mean Self?`,
		`AlertEscalation Before: next "One" would no longer exist`,
		`AlertEscalation Pong: next "Ping" would no longer exist`,
		`AlertSource Ops: escalation "One" would no longer exist`)
}

func TestWarningsAboutOneDefinition(t *testing.T) {
	c, warnings := apply(t, catalog.Empty(), documents(
		stage+"next: Two", "kind: escalation\nname: Two\naddress: b@b.c", source,
		process+"reactionType: Any\nparameters: [{name: data, required: true}, {name: Output}]"))
	expectProblems(t, warnings,
		"a.yaml:4:7: AlertEscalation One: next has no delay",
		"AlertSource Ops: escalation is missing",
		"parameter data: name is that of a parameter which every such reaction is given")
	if got := c.Process("Fix").OwnParameters(); !slices.Equal(got, []catalog.Parameter{{Name: "Output"}}) {
		t.Errorf("kept %v", got)
	}
	_, warnings = apply(t, c, server)
	expectProblems(t, warnings)
	_, warnings = apply(t, c, "kind: process\nname: Pasted\nreactionType: Any\nscript: sync\u00a0-f")
	expectProblems(t, warnings, "script holds a no-break space")
	_, warnings = apply(t, c, "---\n# nothing\n")
	expectProblems(t, warnings, "the files hold no definitions")
}

func TestShortLoopIsReportedWhenCausedOrRestated(t *testing.T) {
	const short = "closes a loop (A -> B -> A) of 50s, which is slowed to the minResend of 1m"
	c, warnings := apply(t, catalog.Empty(), documents(
		leadsTo("0", "1s", "B"), leadsTo("A", "20s", "B"), leadsTo("B", "30s", "A"), leadsTo("C", "1m", "C")))
	expectProblems(t, warnings, "AlertEscalation B: next "+short)

	_, warnings = apply(t, c, server)
	expectProblems(t, warnings)
	_, warnings = apply(t, c, leadsTo("A", "20s", "B"))
	expectProblems(t, warnings, "a.yaml:5:7: AlertEscalation A: next "+short)
	_, warnings = apply(t, c, "kind: Settings\nname: default\nminResend: 2m")
	expectProblems(t, warnings, "(A -> B -> A)", "(C -> C)")
}

func BenchmarkTenThousandDefinitions(b *testing.B) {
	fleet := func(reaction string) string {
		return documents(stage, process+"reactionType: Check", source+"type: check\nescalation: One") +
			numbered("\n---\nkind: process\nname: Repair%05d\nreactionType: Any\nscript: fix", 5000) +
			numbered("\n---\nkind: server\nname: db%d\nlabels: {team: db}\nchecks: {name: pg, command: x, every: 5s, reaction: "+reaction+"%05[1]d}", 5000)
	}
	good, misspelt := fleet("Repair"), fleet("Repiar")
	routedOneByOne := sourcePerServer(5000)
	encoded, _ := load(b, good).Encode()
	for name, run := range map[string]func(){
		"apply":             func() { load(b, good) },
		"refuse":            func() { _ = refused(b, catalog.Empty(), misspelt) },
		"source per server": func() { load(b, routedOneByOne) },
		"decode":            func() { _, _ = catalog.Decode(encoded) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
		})
	}
}
