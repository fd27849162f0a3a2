package catalog_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/expression"
)

// manualAlert is the one that docs/reference/expressions.md describes.
var manualAlert = expression.Alert{
	Summary: "Disk full", Severity: "critical", Server: "db-1", Labels: map[string]string{"team": "db", "tier": "2"},
	Now: time.Date(2026, time.October, 2, 17, 30, 0, 0, time.UTC),
}

func manual(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/reference/expressions.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func TestManualExamplesGiveTheirResults(t *testing.T) {
	tables := regexp.MustCompile(`(?m)^\| Example \| Result \|.*\n.*\n((?:\|.*\n)+)`).FindAllStringSubmatch(manual(t), -1)
	if len(tables) < 5 {
		t.Fatalf("found %d tables", len(tables))
	}
	row := regexp.MustCompile("^\\| `(.+?)` \\| (?:`(.+?)`|empty) \\|")
	for _, table := range tables {
		for line := range strings.Lines(table[1]) {
			cells := row.FindStringSubmatch(line)
			if cells == nil {
				t.Fatalf("cannot read %s", line)
			}
			example := strings.ReplaceAll(cells[1], `\|`, "|")
			if got, err := expression.NewText(example).Render(manualAlert); got != cells[2] || err != nil {
				t.Errorf("%s gives %q, %v", example, got, err)
			}
		}
	}
}

func TestManualDefinitionsWork(t *testing.T) {
	var blocks []string
	for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(manual(t), -1) {
		blocks = append(blocks, block[1])
	}
	c, warnings := apply(t, catalog.Empty(), documents(blocks...))
	expectProblems(t, warnings)

	matched, errs := c.MatchSource(catalog.SourceCheck, manualAlert)
	if matched == nil {
		t.Fatalf("no source matches: %v", errs)
	}
	first, note := c.FirstStage(matched, manualAlert)
	recipients, failures := first.Recipients(manualAlert)
	next, err := first.Follow(manualAlert)
	if got := fmt.Sprintln(first.Name, note, recipients, failures, next, err); got != "dbChain <nil> [db@example.com night@example.com] [] Manager <nil>\n" {
		t.Errorf("got %s", got)
	}
	for resend, want := range map[bool]string{
		false: "[{info Paged the manager about Disk full}]",
		true:  "[{warn Still no answer} {Batch} {Collect map[Reason:Disk full]}]",
	} {
		actions, err := c.Escalation(next).PostAlert.Run(expression.ScriptScope{
			Alert: manualAlert, Resend: resend, Queue: func(string) (bool, error) { return false, nil },
		})
		if fmt.Sprint(actions) != want || err != nil {
			t.Errorf("got %v, %v", actions, err)
		}
	}
	route, err := c.Process("Collect").First().OnComplete.RenderIn(expression.Process{Reply: "Collect"})
	if route != "Gather" || err != nil {
		t.Errorf("got %q, %v", route, err)
	}
}
