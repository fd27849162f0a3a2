package catalog_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/expression"
)

func checkSource(name, fields string) string {
	return "kind: source\ntype: check\nname: " + name + "\n" + fields
}

func TestFirstMatchByPriorityThenName(t *testing.T) {
	c := load(t, documents(source,
		checkSource("All", "priority: 101"),
		checkSource("B", `when: server startsWith "db"`),
		checkSource("A", `when: server == "db1"`),
		checkSource("Tier", "priority: 0\nwhen: int(labels.tier) == 1")))
	for _, want := range []struct {
		server, tier, source string
		errors               int
	}{{"db1", "1", "Tier", 0}, {"db1", "2", "A", 0}, {"db2", "2", "B", 0}, {"web", "gold", "All", 1}} {
		got, errs := c.MatchSource(catalog.SourceCheck, expression.Alert{Server: want.server, Labels: map[string]string{"tier": want.tier}})
		if got.Name != want.source || len(errs) != want.errors || len(errs) > 0 && !strings.Contains(errs[0].Error(), "AlertSource Tier") {
			t.Errorf("want %v, got %s, %v", want, got.Name, errs)
		}
	}
	for _, other := range []catalog.SourceType{catalog.SourceSystem, catalog.SourceAdhoc} {
		if got, _ := c.MatchSource(other, expression.Alert{}); got != nil {
			t.Errorf("%s matched %s", other, got.Name)
		}
	}
}

func TestCheckAlert(t *testing.T) {
	db1 := load(t, check+"  - {name: disk, command: df, severity: info, data: '${labels.team}', message: '${data}: ${summary}'}\nlabels: {team: db}").Server("db1")
	labels := map[string]string{"team": "db"}
	for _, want := range []expression.Alert{
		{Server: "db1", Check: "pg", Key: "db1/pg", Severity: "critical", Labels: labels, Summary: "pg is failing on db1"},
		{Server: "db1", Check: "disk", Key: "db1/disk", Severity: "info", Labels: labels, Data: "db", Summary: "db: disk is failing on db1"},
	} {
		got, err := catalog.CheckAlertAt(db1, db1.Check(want.Check), time.Time{})
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v, %v\nwant %+v", got, err, want)
		}
		got.Labels["team"] = "changed by the caller"
	}
}

func TestUnroutedChecks(t *testing.T) {
	const routed = "\nescalation: One"
	for name, test := range map[string]struct {
		sources string
		want    []string
	}{
		"adhoc only":     {source + routed, []string{"check pg: nobody would be told of a failure: no AlertSource matches it"}},
		"other server":   {checkSource("A", `when: server == "db2"`+routed), []string{"no AlertSource matches"}},
		"this server":    {checkSource("A", `when: server == "db1" && severity == "critical"`+routed), nil},
		"not yet known":  {checkSource("A", `when: details contains "x"`+routed), nil},
		"failing when":   {checkSource("A", `when: int(server) > 1`+routed), []string{"the when of AlertSource A fails"}},
		"taken first":    {documents(checkSource("A", ""), checkSource("B", routed)), []string{"it matches AlertSource A, which has no escalation"}},
		"may get passed": {documents(checkSource("A", `when: details == "x"`), checkSource("B", routed)), nil},
	} {
		t.Run(name, func(t *testing.T) {
			expectProblems(t, load(t, documents(check, stage, test.sources)).UnroutedChecks(), test.want...)
		})
	}
}

func TestUnroutedCheckIsReportedWhenCausedOrRestated(t *testing.T) {
	c, warnings := apply(t, catalog.Empty(), documents(check, stage))
	expectProblems(t, warnings, "a.yaml:4:5: ProcessServer db1: check pg: nobody would be told")
	_, warnings = apply(t, c, check)
	expectProblems(t, warnings, "nobody would be told")
	_, warnings = apply(t, c, checkSource("Web", "when: server == 'web'\nescalation: One"))
	expectProblems(t, warnings)

	c, _ = apply(t, c, checkSource("All", "escalation: One"))
	_, warnings, err := c.Delete([]catalog.Ref{{Kind: catalog.KindSource, Name: "All"}})
	if err != nil {
		t.Fatal(err)
	}
	expectProblems(t, warnings, "ProcessServer db1: check pg: nobody would be told")
}

func TestRouteTestSaysWhereItGaveUp(t *testing.T) {
	when := "when: server == '" + strings.Repeat("x", 4000) + "'\n"
	_, warnings := apply(t, catalog.Empty(), stage+
		numbered("---\n"+checkSource("s%d", when+"escalation: One\n"), 100)+
		numbered("---\nkind: server\nname: db%d\nchecks: {name: pg, command: x}\n", 200)+
		"---\n"+checkSource("z", "when: server != ''\nescalation: One")+
		"\n---\n"+checkSource("Ignored", "when: server == 'lab'"))
	expectProblems(t, warnings, "too many check sources to try them on every check", "AlertSource Ignored")
}

func TestLargeFleetWithASourceForEachServer(t *testing.T) {
	_, warnings := apply(t, catalog.Empty(), sourcePerServer(3000)+"---\nkind: server\nname: db2000a\nchecks: {name: pg, command: x}")
	expectProblems(t, warnings, "ProcessServer db2000a: check pg: nobody would be told")
}

func sourcePerServer(servers int) string {
	return stage + numbered("---\n"+checkSource("s%d", "when: server == 'db%[1]d'\nescalation: One\n")+
		"---\nkind: server\nname: db%[1]d\nchecks: {name: pg, command: x}\n", servers)
}
