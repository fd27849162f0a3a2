package diagram

import (
	"encoding/xml"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"rouse/shared/catalog"
)

func define(t testing.TB, content string) View {
	t.Helper()
	definitions, _, err := catalog.Empty().Apply([]catalog.File{{Name: "test.yaml", Content: content}}, catalog.Prune{})
	if err != nil {
		t.Fatal(err)
	}
	return Whole(definitions)
}

func site(t *testing.T) View {
	t.Helper()
	content, err := os.ReadFile("testdata/site.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return define(t, string(content))
}

// arrows gives each edge as "from > to: label", with ~ in place of > if it is dashed.
func arrows(g *Graph) (all []string) {
	for _, e := range g.edges {
		arrow := map[bool]string{false: ">", true: "~"}[e.dashed]
		all = append(all, strings.TrimSuffix(fmt.Sprintf("%.9s %s %.9s: %s", g.nodes[e.from].title, arrow, g.nodes[e.to].title, e.label), ": "))
	}
	return all
}

func TestWhatEachKindShows(t *testing.T) {
	loop := []string{
		"Duty ~ Manager: after 15m", "Duty ~ Backup: after 15m", "Backup > Manager: after 15m",
		"Manager > EuropeanP: after 30m", "EuropeanP > Duty: after 1h",
	}
	teams := []string{
		"Databases ~ dbChain", "Databases ~ webChain", "Databases > Duty: otherwise", "dbChain > Duty: after 10m", "webChain > Manager: after 5m",
	}
	for ref, want := range map[catalog.Ref][]string{
		{Kind: catalog.KindSource, Name: "Ops"}:       slices.Concat(loop, []string{"Ops > Duty", "Ops > Failover: reply Fail over"}),
		{Kind: catalog.KindSource, Name: "Databases"}: slices.Concat(loop, teams, []string{"Databases ~ any stage"}),
		stageRef("dbChain"):                           slices.Concat(loop, []string{"Databases ~ dbChain", "dbChain > Duty: after 10m"}),
		stageRef("Backup"):                            slices.Concat(loop, teams, []string{"Ops > Duty", "Daytime > Duty"}),
		{Kind: catalog.KindServer, Name: "db1"}: slices.Concat(loop, teams, []string{
			"db1 > postgres", "postgres > RestartDa: fails", "postgres > Databases: still fails",
			"db1 > replica", "replica > Failover: fails", "replica > Databases: still fails",
			"db1 > disk", "disk ~ Daytime: fails", "disk > nobody is: otherwise",
			"db1 > the fallb: agent lost", "Databases ~ any stage", "Daytime > Duty",
		}),
		{Kind: catalog.KindProcess, Name: "Failover"}: {
			"Failover > Ask", "Ask ~ Promote: completes", "Ask ~ aborted: completes", "Promote > Tell: completes", "Promote > ByHand: aborts",
			"ByHand > Tell: completes", "ByHand > Ask: aborts", "Tell > completed", "Tell > Tell: aborts",
		},
		{Kind: catalog.KindQueue, Name: "People"}: {"Failover > People: activity ByHand: queue", "People > db1: servers", "People > duty: users"},
	} {
		got := arrows(site(t).Draw(ref))
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(got, want) {
			t.Errorf("%s has\n%q\nwant\n%q", ref, got, want)
		}
	}
}

func TestAnOverriddenNextIsNotDrawn(t *testing.T) {
	view := define(t, "{kind: escalation, name: A, address: a@b.c, next: A, nextExpression: Gone}")
	if got := arrows(view.Draw(stageRef("A"))); !slices.Equal(got, []string{"A ~ Gone: at once"}) {
		t.Errorf("got %q", got)
	}
}

func TestWhatIsOutOfViewIsNeverNamed(t *testing.T) {
	view := site(t)
	for _, hidden := range []string{"Backup", "dbChain", "Ops", "Databases", "People", "RestartDatabase", "db1"} {
		view.MayView = func(h *catalog.Header) bool { return h.Name != hidden }
		for _, kind := range catalog.Kinds() {
			for _, definition := range view.Catalog.OfKind(kind) {
				ref := definition.Head().Ref()
				if shown := fmt.Sprint(view.Draw(ref).Render(DOT), view.Related(ref).Body()); ref.Name != hidden && strings.Contains(shown, hidden) {
					t.Errorf("%s shows %s:\n%s", ref, hidden, shown)
				}
			}
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const typed = "\"]; <b>&amp; \\N `x` #35; %% $$\x1b"
	g := &Graph{title: typed, nodes: []node{{role: roleStage, title: "A", details: []string{typed}}}, edges: []edge{{label: typed}}}
	for format, want := range map[Format]string{
		Mermaid: `#34;#93;#59; #60;b#62;#38;amp#59; #92;N #96;x#96; #35;35#59; #37;#37; #36;#8288;#36;#8288;"`,
		DOT:     "\\\"]; <b>&amp;amp; \\\\N `x` #35; %% $$\"",
	} {
		if got := g.Render(format); strings.Count(got, want) != 2 {
			t.Errorf("%s lacks %s:\n%s", format, want, got)
		}
	}
	if got := mermaidText("fa:fa-user"); got != "fa#58;#8288;fa-user" {
		t.Errorf("an icon's name became %s", got)
	}
	var svg struct {
		Box   []string `xml:"g>text"`
		Label string   `xml:"text"`
	}
	want := strings.TrimSuffix(typed, "\x1b")
	if err := xml.Unmarshal([]byte(g.Render(SVG)), &svg); err != nil || !slices.Equal(svg.Box, []string{"A", want}) || svg.Label != want {
		t.Errorf("the SVG holds %q, %v", svg, err)
	}
}

func TestLongTextIsWrappedWhole(t *testing.T) {
	for _, name := range []string{strings.Repeat("W", 128), strings.Repeat("OutOfHours", 12), strings.Repeat("磁盘", 40)} {
		lines := titleFont.wrap(name)
		if got := joined(lines, strings.TrimSpace, ""); got != name || measure(lines).width > maxLineWidth {
			t.Errorf("%s became %v", name, lines)
		}
	}
}

func tangle(random *rand.Rand, stages int) string {
	var b strings.Builder
	for i := range stages {
		fmt.Fprintf(&b, "---\n{kind: escalation, name: S%d, address: %s@b.c, delay: 5m, nextExpression: '=Logic.if(key == \"\", \"S%d\", \"S%d\")'}\n",
			i, strings.Repeat("a", 1+random.IntN(60)), random.IntN(stages), random.IntN(stages))
	}
	return b.String()
}

func TestNothingOverlapsOrLeavesThePage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 40 {
		l := define(t, tangle(random, 1+round/2)).Draw(stageRef("S0")).layOut()
		cells := slices.Concat(l.layers...)
		for i, a := range cells {
			if inside := a.x >= a.width/2 && a.y >= a.height/2 && a.x+a.width/2+a.loopRoom <= l.width && a.y+a.height/2 <= l.height; !inside {
				t.Fatalf("round %d: %+v is off the page", round, a.size)
			}
			for _, b := range cells[:i] {
				if math.Abs(a.x-b.x) < (a.width+b.width)/2 && math.Abs(a.y-b.y) < (a.height+b.height)/2 {
					t.Fatalf("round %d: cells overlap in layer %d", round, a.layer)
				}
			}
		}
	}
}

func TestAHugeDrawingSaysThatItIsCut(t *testing.T) {
	g := define(t, tangle(rand.New(rand.NewPCG(1, 2)), 1000)).Draw(stageRef("S0"))
	if drawn := g.Render(Mermaid); len(g.nodes) > maxNodes+1 || !strings.Contains(drawn, "Not everything is drawn") {
		t.Errorf("%d nodes:\n%s", len(g.nodes), drawn)
	}
}

func BenchmarkTangleAtTheLimit(b *testing.B) {
	view := define(b, tangle(rand.New(rand.NewPCG(1, 2)), 150))
	for b.Loop() {
		view.Draw(stageRef("S0")).Render(SVG)
	}
}

func TestServerHasTheChecksOfItsSetsThatAreInView(t *testing.T) {
	view := define(t, `{kind: CheckSet, name: Linux, checks: [{name: sshd, process: sshd}, {name: disk, command: df}]}
---
{kind: ProcessServer, name: web1, checkSets: Linux, checks: {name: disk, command: du}}`)
	web1 := catalog.Ref{Kind: catalog.KindServer, Name: "web1"}
	if got := strings.Join(arrows(view.Draw(web1)), "\n"); !strings.Contains(got, "web1 > Linux\nLinux > sshd") || !strings.Contains(got, "web1 > disk") {
		t.Error(got)
	}
	view.MayView = func(h *catalog.Header) bool { return h.Kind != catalog.KindCheckSet }
	if got := view.Draw(web1).Render(Mermaid); strings.Contains(got, "sshd") || strings.Contains(got, "Linux") {
		t.Error(got)
	}
}
