// Package policytest reads the documents of kind Test, and checks simulations against them.
package policytest

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"rouse/infra/simulator"
	"rouse/shared/catalog"
	"rouse/shared/catalog/spelling"
	"rouse/shared/catalog/yamldoc"
	"rouse/shared/timeparse"
)

// A Test is a sequence of events, and what must come of them. `rouse test` simulates it,
// and `rouse apply` skips it.
type Test struct {
	catalog.Header
	// When the simulation starts, such as `Saturday 02:00 Europe/London`. The time is in UTC
	// unless it names a zone. By default it is Monday 5 January 2026 at 12:00, and a weekday
	// counts from there.
	Start string `json:"start"`
	// How much time to simulate.
	For *catalog.Duration `json:"for" required:"true"`
	// What happens, in order. It is required unless every expectation is an `onCall`.
	Events []event `json:"events"`
	// How scripts, tasks and calls turn out. An entry here takes precedence over an event's `repair`.
	Activities []activity `json:"activities"`
	// What comes of calls and texts. By default a call goes to voicemail, and a text arrives.
	Phones []phone `json:"phones"`
	// Whether the timeline also shows the notices that people get of their shifts.
	Shifts bool `json:"shifts" default:"false"`
	// What must and must not happen.
	Expect []expectation `json:"expect" required:"true"`

	location string
	scenario simulator.Scenario
}

// defaultStart is a Monday noon. It is fixed, so that a Test gives the same
// result on any day.
var defaultStart = time.Date(2026, time.January, 5, 12, 0, 0, 0, time.UTC)

// Read returns the Tests in the files, which may be none. What they name must be
// among the definitions. An error is always catalog.Problems.
func Read(files []catalog.File, definitions *catalog.Catalog) ([]*Test, error) {
	r := &reader{definitions: definitions, locations: map[string]string{}}
	r.book = sync.OnceValue(func() *addressBook { return newAddressBook(definitions) })
	return catalog.ReadTests(files, r.test)
}

// A reader checks Tests against the definitions.
type reader struct {
	definitions *catalog.Catalog
	locations   map[string]string // by name
	book        func() *addressBook
}

func (r *reader) test(t *Test, f yamldoc.Field) {
	t.location = f.Place().Location()
	if first, taken := r.locations[t.Name]; taken && t.Name != "" {
		f.At("name").Errorf("is already that of the Test at %s", first)
	}
	r.locations[t.Name] = t.location
	t.scenario = simulator.Scenario{Start: start(f.At("start"), t.Start), For: length(t.For), Shifts: t.Shifts}
	if t.scenario.For == 0 {
		f.At("for").Errorf("is missing; say how long to watch, such as for: 2h")
	}
	if len(t.Events) == 0 && (len(t.Expect) == 0 || !t.asksOnlySchedules()) {
		f.At("events").Errorf("is missing; say what happens, such as events: [{do: raise, source: Ops}]")
	}
	if len(t.Expect) == 0 {
		f.At("expect").Errorf("is missing, so the Test could never fail; add one such as expect: [{told: duty@example.com, by: 1m}]")
	}
	for i := range t.Events {
		r.event(t, &t.Events[i], f.At("events").Item(i, ""))
	}
	for i, a := range t.Activities {
		t.scenario.Work = append(t.scenario.Work, r.activity(a, f.At("activities").Item(i, a.Name)))
	}
	for i, p := range t.Phones {
		t.scenario.Phones = append(t.scenario.Phones, r.phone(p, f.At("phones").Item(i, p.User)))
	}
	for i := range t.Expect {
		r.expectation(t, &t.Expect[i], f.At("expect").Item(i, ""))
	}
	t.scenario.Inspect = slices.Compact(slices.Sorted(slices.Values(t.scenario.Inspect)))
}

func start(f yamldoc.Field, written string) time.Time {
	if !f.Given() {
		return defaultStart
	}
	if slices.ContainsFunc([]string{"now", "yesterday", "today", "tomorrow", "+", "in "}, func(word string) bool { return strings.HasPrefix(strings.ToLower(written), word) }) {
		f.Errorf("must not depend on when the Test is run; write a date or a weekday, such as Saturday 02:00")
	}
	at, err := timeparse.Parse(written, defaultStart)
	if err != nil {
		f.Errorf("%v", err)
	}
	return at
}

func length(d *catalog.Duration) time.Duration {
	if d == nil {
		return 0
	}
	return time.Duration(*d)
}

func (t *Test) withinLength(f yamldoc.Field, d *catalog.Duration) {
	if t.scenario.For > 0 && length(d) > t.scenario.For {
		f.Errorf("%s is past the end of the %s; make for at least that", d, cmp.Or(string(t.Kind), "simulation"))
	}
}

// An activity says how a script, a task or a call turns out.
type activity struct {
	// The process that the entry is about.
	Process string `json:"process" required:"true" names:"ProcessDefinition"`
	// The name of one script, task or call of the process. Without it, the entry is about all
	// of them.
	Name string `json:"name"`
	// Whether the activity completes, aborts, or runs until its timeout. With `unknown`, the
	// answer to a call is lost.
	Outcome simulator.Outcome `json:"outcome" default:"works" is:"outcome"`
	// How long the activity takes.
	Takes *catalog.Duration `json:"takes" default:"0s"`
	// The activity's output.
	Output string `json:"output"`
}

func (r *reader) activity(a activity, f yamldoc.Field) simulator.Work {
	required(f, "process")
	r.defined(f.At("process"), catalog.KindProcess, a.Process)
	outcome := oneOf(f.At("outcome"), a.Outcome, Outcomes...)
	if process := r.definitions.Process(a.Process); process != nil {
		var names, calls []string
		for _, step := range process.Steps() {
			if step.Type() == catalog.ScriptActivity || step.Type() == catalog.TaskActivity || step.Type().IsCall() {
				names = append(names, step.Name)
			}
			if step.Type().IsCall() {
				calls = append(calls, step.Name)
			}
		}
		if len(names) == 0 {
			f.At("process").Errorf("%s has no script, no task and no call", a.Process)
		} else {
			a.Name = oneOf(f.At("name"), a.Name, names...)
		}
		if outcome == simulator.Unknown && (len(calls) == 0 || a.Name != "" && !slices.Contains(calls, a.Name)) {
			f.At("outcome").Errorf("can be unknown only for an http, lambda or automation activity; use hangs")
		}
	}
	return simulator.Work{Process: a.Process, Activity: a.Name, Outcome: outcome, Takes: length(a.Takes), Output: a.Output}
}

func required(f yamldoc.Field, keys ...string) {
	for _, key := range keys {
		if !f.At(key).Given() {
			f.At(key).Errorf("is missing")
		}
	}
}

// defined checks a name, if it was given.
func (r *reader) defined(f yamldoc.Field, kind catalog.Kind, name string) {
	if ref := (catalog.Ref{Kind: kind, Name: name}); f.Given() && r.definitions.Get(ref) == nil {
		f.Errorf("%.80q does not exist%s", name, cmp.Or(r.definitions.Suggest(ref), "; give -f the file with that "+string(kind)+" too"))
	}
}

// oneOf returns the choice that a value names in any letter case, or else none.
func oneOf[T ~string](f yamldoc.Field, value T, choices ...T) T {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
		if strings.EqualFold(strings.TrimSpace(string(value)), names[i]) {
			return choice
		}
	}
	if f.Given() {
		f.Errorf("%.80q is unknown%s", value, spelling.HintOrList(string(value), names))
	}
	return ""
}
