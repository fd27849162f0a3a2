package policytest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rouse/infra/simulator"
	"rouse/infra/simulator/policytest"
	"rouse/shared/catalog"
)

func read(t *testing.T, paths ...string) (files []catalog.File) {
	t.Helper()
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, catalog.File{Name: path, Content: string(content)})
	}
	return files
}

func load(t *testing.T, files []catalog.File) (*simulator.Simulator, []*policytest.Test, error) {
	t.Helper()
	s, err := simulator.New(t.Context(), files)
	if err != nil {
		t.Fatal(err)
	}
	tests, err := policytest.Read(files, s.Catalog)
	return s, tests, err
}

func expectAllPass(t *testing.T, paths ...string) {
	t.Helper()
	s, tests, err := load(t, read(t, paths...))
	if len(tests) == 0 {
		t.Fatalf("%v hold no valid Test: %v", paths, err)
	}
	for _, test := range tests {
		if verdict := test.Run(t.Context(), s); !verdict.Passed {
			t.Errorf("%s: %+v\n%+v", verdict.Name, verdict.Failures, verdict.Result)
		}
	}
}

// An example is a folder, or the files whose names agree up to the first dot.
func TestEveryExampleHasTestsThatPass(t *testing.T) {
	const root = "../../../examples/"
	examples := map[string][]string{}
	err := filepath.WalkDir(root, func(path string, _ os.DirEntry, err error) error {
		if name := strings.TrimPrefix(filepath.ToSlash(path), root); strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml") {
			name = name[:strings.IndexAny(name, "./")]
			examples[name] = append(examples[name], path)
		}
		return err
	})
	if err != nil || len(examples) == 0 {
		t.Fatalf("found no examples: %v", err)
	}
	for name, paths := range examples {
		t.Run(name, func(t *testing.T) { expectAllPass(t, paths...) })
	}
}

func TestStories(t *testing.T) { expectAllPass(t, "testdata/site.yaml", "testdata/stories.yaml") }

func TestOnCallStories(t *testing.T) { expectAllPass(t, "testdata/oncall.yaml") }

func TestStormStories(t *testing.T) { expectAllPass(t, "testdata/storm.yaml") }

func TestStoriesOfPeopleAndTeams(t *testing.T) { expectAllPass(t, "testdata/people.yaml") }

const (
	page     = "{do: raise, source: Ops}"
	dutyTold = "{told: duty@example.com}"
)

func oneTest(t *testing.T, events, expect, more string) []catalog.File {
	t.Helper()
	content := fmt.Sprintf("kind: Test\nname: T\nfor: 1h\nevents: [%s]\nexpect: [%s]\n%s", events, expect, more)
	return append(read(t, "testdata/site.yaml"), catalog.File{Name: "t.yaml", Content: content})
}

func TestFailuresSayWhatHappenedInstead(t *testing.T) {
	for _, c := range []struct{ events, expect, want string }{
		{page, "{told: backup@example.com, before: 15m}", "t.yaml:5:10: backup@example.com is told before 15m / told only at 15m (Backup)"},
		{page, "{told: backup@example.com, after: 15m}", "told only at 15m"},
		{page, "{told: backup@example.com, stage: Duty}", "is told by stage Duty / told only at 15m (Backup)"},
		{page, "{told: [duty@example.com, cto@example.com]}", "cto@example.com is told / never told"},
		{page, "{told: duty@example.com, times: 2}", "is told 2 times / told once: at 0s (Duty)"},
		{page, "{notTold: manager@example.com, by: 15m}", "is not told by 15m / told at 15m (Backup)"},
		{page, "{notTold: anyone, from: 15m}", "nobody is told from 15m / told backup@example.com at 15m (Backup), manager@"},
		{page, "{timeline: Resolved}", `says "Resolved" / it never does`},
		{page + ", {at: 15m, do: ack}", "{notTold: backup@example.com}", "told at 15m"},
		{page + ", {do: ack, by: guest}", dutyTold, "lacks the privilege Alert.Acknowledge"},
		{page + ", {do: ack, key: other}", dutyTold, "no unresolved alert"},
		{page + ", {do: reply, reply: Maybe}", dutyTold, `alert 1 has no reply "Maybe"; it takes Drain it`},
		{page + ", {do: recover, server: db1, check: disk}", dutyTold, "is not failing"},
		{page + ", {do: endSilence}", dutyTold, "no such silence"},
		{page, "{told: user:guest}", "user:guest is told / never told"},
		{"{do: raise, source: Checks}", dutyTold, "would not reach AlertSource Checks"},
	} {
		s, tests, err := load(t, oneTest(t, c.events, c.expect, ""))
		if err != nil {
			t.Fatal(err)
		}
		verdict := tests[0].Run(t.Context(), s)
		if verdict.Passed || len(verdict.Failures) != 1 {
			t.Errorf("%s gave %+v", c.expect, verdict.Failures)
		} else if f := verdict.Failures[0]; !strings.Contains(f.Location+": "+f.Expected+" / "+f.Got, c.want) {
			t.Errorf("got %+v, want %s", f, c.want)
		}
	}
}

func TestMistakesHaveTheirPlace(t *testing.T) {
	for _, c := range []struct{ events, expect, more, want string }{
		{"", dutyTold, "", "events is missing"},
		{page, "", "", "t.yaml:5:9: Test T: expect is missing, so the Test could never fail"},
		{"{do: rase, source: Ops}", dutyTold, "", `t.yaml:4:15: Test T: event #1: do "rase" is unknown; did you mean raise?`},
		{"{do: raise, source: Opps}", dutyTold, "", "did you mean Ops?"},
		{"{do: raise, sorce: Ops}", dutyTold, "", "did you mean source?"},
		{"{do: raise, source: Ops, severity: critcal}", dutyTold, "", "did you mean critical?"},
		{"{do: raise, source: Ops, status: warn}", dutyTold, "", "status has no effect on raise"},
		{"{do: fail, server: db1}", dutyTold, "", "check is missing"},
		{"{do: fail, server: db1, check: postgers}", dutyTold, "", "did you mean postgres?"},
		{"{do: fail, server: db1, check: disk, repair: works}", dutyTold, "", "has no reaction"},
		{page + ", {at: 15, do: ack}", dutyTold, "", "write 15m or 15s"},
		{page + ", {at: 2h, do: ack}", dutyTold, "", "past the end of the Test"},
		{page + ", {at: 9m, do: ack}, {at: 5m, do: resolve}", dutyTold, "", "earlier than the event before"},
		{"{do: fail, server: dbb, check: disk}", dutyTold, "", "did you mean db1?"},
		{`{do: fail, server: "web*", check: disk}`, dutyTold, "", "fits no ProcessServer"},
		{"{do: ack, server: [a, b]}", dutyTold, "", "must be one name"},
		{"{do: silence, match: {severity: grave}, for: 1h}", dutyTold, "", "fits none of"},
		{"{do: override, schedule: Rota, user: guest, for: 1h}", dutyTold, "", `"Rota" does not exist`},
		{page, "{notTold: user:gust}", "", "did you mean guest?"},
		{page, "{told: schedule:Rota}", "", "name the person"},
		{page, "{by: 5m}", "", "needs one of told, notTold, timeline, team, state, request, noRequest and onCall"},
		{page, "{told: []}", "", "expects nothing"},
		{page, "{told: duty}", "", "is not a mail address"},
		{page, "{notTold: manger@example.com}", "", "did you mean manager@example.com?"},
		{page, "{notTold: anyone, by: 2h}", "", "past the end of the Test"},
		{page, "{notTold: anyone, after: 1h}", "", "leaves no time"},
		{page, "{notTold: anyone, from: 9m, by: 5m}", "", "leaves no time"},
		{page, "{told: anyone, at: 5m, by: 9m}", "", "by cannot be given with at"},
		{page, dutyTold, "start: 01/02/2026", "day or the month first"},
		{page, dutyTold, "start: now", "must not depend on when"},
		{page, dutyTold, "activities: {process: Drain, outcome: fail}", "did you mean fails?"},
		{page, dutyTold, "---\n{kind: Test, name: T, for: 1m, events: " + page + ", expect: " + dutyTold + "}", "already that of the Test at t.yaml:1:1"},
	} {
		if _, _, err := load(t, oneTest(t, c.events, c.expect, c.more)); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v\nwant only %s", err, c.want)
		}
	}
}
