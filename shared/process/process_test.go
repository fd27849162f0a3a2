package process_test

import (
	"strings"
	"testing"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/process"
)

// origin is when the processes of these tests begin.
var origin = time.Date(2026, time.October, 1, 12, 0, 0, 0, time.UTC)

// defineJob returns the ProcessDefinition Job with the given YAML fields.
func defineJob(t *testing.T, fields string) *catalog.Process {
	t.Helper()
	const others = `
{kind: ProcessServer, name: db2}
---
{kind: Queue, name: Batch, servers: db2}
---
{kind: AlertEscalation, name: Duty, address: duty@example.com}
---
{kind: AlertSource, name: Ops, escalation: Duty}
---
`
	file := catalog.File{Name: "job.yaml", Content: others + "{kind: ProcessDefinition, name: Job, " + fields + "}"}
	definitions, _, err := catalog.Empty().Apply([]catalog.File{file}, catalog.Prune{})
	if err != nil {
		t.Fatal(err)
	}
	return definitions.Process("Job")
}

// beginWith returns the activity with the given YAML fields, as the first of a
// process for the server db1. The parameter Who is "ann@example.com", and Nobody is empty.
func beginWith(t *testing.T, fields string) *process.Activity {
	t.Helper()
	p := process.Process{ID: "P", Server: "db1", Parameters: map[string]string{"Who": "ann@example.com", "Nobody": ""}}
	return p.Begin(defineJob(t, "parameters: [{name: Who}, {name: Nobody}], activities: [{name: First, "+fields+"}]"), origin)
}

func TestWhatARouterLeadsTo(t *testing.T) {
	for _, c := range []struct{ gives, afterCompleting, afterAborting string }{
		{"Second", "next: Second", "next: Second"},
		{"First", "next: First", "next: First"},
		{" Second\n", "next: Second", "next: Second"},
		{"", "COMPLETED", "ABORTED: activity First failed: exit status 1"},
		{"abort", "ABORTED: activity First completed, and its onComplete led to abort", "ABORTED: activity First failed: exit status 1, and its onAbort led to abort"},
		{"Third", `ABORTED: the onComplete of activity First gave "Third", which is no activity`, `ABORTED: the onAbort of activity First gave "Third", which is no activity`},
	} {
		for state, want := range map[process.State]string{process.Completed: c.afterCompleting, process.Aborted: c.afterAborting} {
			got := followFirst(t, `onComplete: "${output}", onAbort: "${output}"`, process.Ending{State: state, Output: c.gives, Reason: "exit status 1"})
			if got != want {
				t.Errorf("%q after %s: got %q, want %q", c.gives, state, got, want)
			}
		}
	}
}

func TestWhichRouterIsFollowedAndWhatItReads(t *testing.T) {
	completed, aborted := process.Ending{State: process.Completed, Reply: "Approve", Output: "ok\r\n"}, process.Ending{State: process.Aborted}
	for _, c := range []struct {
		rule, routers string
		ending        process.Ending
		want          string
	}{
		{"completing ignores onAbort", "onAbort: Second", completed, "COMPLETED"},
		{"aborting ignores onComplete", "onComplete: Second", aborted, "ABORTED: activity First failed"},
		{"a router reads the reply", `onComplete: '=Logic.if(reply === "Approve", "Second", "abort")'`, completed, "next: Second"},
		{"output has no final line break", `onComplete: '=Logic.if(output === "ok", "Second", "abort")'`, completed, "next: Second"},
		{"an error aborts the process", `onComplete: '=Logic.if(int(reply) > 0, "Second", "")'`, completed, "ABORTED: the onComplete of activity First failed"},
	} {
		if got := followFirst(t, c.routers, c.ending); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %q", c.rule, got)
		}
	}
}

// followFirst ends the first of two activities, and says what comes of that.
func followFirst(t *testing.T, routers string, ending process.Ending) string {
	t.Helper()
	definition := defineJob(t, "activities: [{name: First, task: one, "+routers+"}, {name: Second, task: two}]")
	p := process.Process{ID: "P"}
	first := p.Begin(definition, origin)
	first.Activate(origin)
	first.End(ending, origin)
	next := p.Follow(definition, first, origin)
	if next != nil {
		return "next: " + next.Name
	}
	return strings.TrimSuffix(string(p.State)+": "+p.Reason, ": ")
}

func TestLoopAbortsAfterAThousandActivities(t *testing.T) {
	definition := defineJob(t, "activities: [{name: Again, task: again, onComplete: Again}]")
	p := process.Process{ID: "P"}
	activity := p.Begin(definition, origin)
	for activity != nil && p.Steps < 2000 {
		activity.End(process.Ending{State: process.Completed}, origin)
		activity = p.Follow(definition, activity, origin)
	}
	if p.State != process.Aborted || p.Current() != "P-1000" {
		t.Errorf("it is %s at %s", p.State, p.Current())
	}
}

func TestWhereAnActivityIsOffered(t *testing.T) {
	for _, c := range []struct{ rule, fields, server, queue string }{
		{"a script goes to its server", "script: run, server: db2", "db2", ""},
		{"or to its queue", "script: run, queue: Batch", "", "Batch"},
		{"or else to the server whose check failed", "script: run", "db1", ""},
		{"a task goes to its server", "task: look, server: db2", "db2", ""},
		{"or to its queue", "task: look, queue: Batch", "", "Batch"},
		{"or else to users", "task: look", "", ""},
		{"the engine sends an email itself", "email: {to: a@example.com, subject: Hello}", "", ""},
	} {
		if a := beginWith(t, c.fields); a.Server != c.server || a.Queue != c.queue || a.State != process.Ready {
			t.Errorf("%s: got %+v", c.rule, a)
		}
	}
}

func TestOnlyAScriptOfAReactionHasToStartInTime(t *testing.T) {
	for _, c := range []struct {
		fields      string
		startWithin time.Duration
		want        time.Time
	}{
		{"script: run", 10 * time.Minute, origin.Add(10 * time.Minute)},
		{"script: run", 0, time.Time{}},
		{"task: look", 10 * time.Minute, time.Time{}},
	} {
		p := process.Process{StartWithin: c.startWithin}
		a := p.Begin(defineJob(t, "activities: [{name: First, "+c.fields+"}]"), origin)
		if !a.WakeAt().Equal(c.want) {
			t.Errorf("%s, within %s: got %s", c.fields, c.startWithin, a.WakeAt())
		}
	}
}
