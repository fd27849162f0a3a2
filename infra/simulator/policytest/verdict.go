package policytest

import (
	"context"
	"fmt"
	"strings"

	"rouse/infra/simulator"
	"rouse/shared/catalog"
	"rouse/shared/text"
)

// A Verdict is how a Test went.
type Verdict struct {
	Name     string    `json:"name"`
	Location string    `json:"location"`
	Passed   bool      `json:"passed"`
	Failures []Failure `json:"failures"`
	// Result is nil if the Test passed, or could not be simulated to its end.
	Result *simulator.Result `json:"simulation,omitempty"`
}

// A Failure is a difference between what a Test says and what happened.
type Failure struct {
	Location string `json:"location"`
	Expected string `json:"expected"`
	Got      string `json:"got"`
}

// Run simulates the Test, and checks its expectations.
func (t *Test) Run(ctx context.Context, s *simulator.Simulator) Verdict {
	verdict := Verdict{Name: t.Name, Location: t.location, Failures: []Failure{}}
	verdict.Failures = append(verdict.Failures, t.evaluateOnCall(s.Catalog)...)
	if t.asksOnlySchedules() {
		verdict.Passed = len(verdict.Failures) == 0
		return verdict
	}
	result, err := s.Run(ctx, t.scenario)
	if err != nil {
		verdict.Failures = append(verdict.Failures, Failure{t.location, "the Test is played to its end", err.Error()})
		return verdict
	}
	for _, warning := range result.Warnings {
		verdict.Failures = append(verdict.Failures, Failure{t.location, "each event happens as it is written", warning})
	}
	for _, e := range t.Expect {
		verdict.Failures = append(verdict.Failures, e.evaluate(result, s.Catalog)...)
	}
	verdict.Passed = len(verdict.Failures) == 0
	if !verdict.Passed {
		verdict.Result = result
	}
	return verdict
}

// An occurrence is a notification or an entry that an expectation is about.
type occurrence struct {
	// matches says that it is in the window and of the stage.
	matches bool
	words   string
}

func (e *expectation) evaluate(result *simulator.Result, definitions *catalog.Catalog) (failures []Failure) {
	if e.Team != "" || e.State != "" {
		return e.evaluateAlerts(result)
	}
	if e.Request != "" || e.NoRequest {
		return e.evaluateRequests(result)
	}
	conditions := e.window.words
	if e.Via != "" {
		conditions = " via " + string(e.Via) + conditions
	}
	if e.Stage != "" {
		conditions += " by stage " + e.Stage
	}
	if e.Times > 0 {
		conditions = " " + times(e.Times) + conditions
	}
	for _, address := range e.Told {
		if seen := e.notifications(result, address, definitions); !e.isMet(seen) {
			failures = append(failures, Failure{e.location, address + " is told" + conditions, instead(seen, "never told", "told")})
		}
	}
	for _, address := range e.NotTold {
		if met := matching(e.notifications(result, address, definitions)); len(met) > 0 {
			expected := address + " is not told"
			if address == anyone {
				expected = "nobody is told"
			}
			failures = append(failures, Failure{e.location, expected + conditions, "told " + list(met)})
		}
	}
	if e.Timeline == "" {
		return failures
	}
	if seen := e.entries(result); !e.isMet(seen) {
		expected := fmt.Sprintf("the timeline says %q%s", e.Timeline, conditions)
		failures = append(failures, Failure{e.location, expected, instead(seen, "it never does", "it does so")})
	}
	return failures
}

func (e *expectation) entries(result *simulator.Result) (seen []occurrence) {
	wanted := strings.ToLower(text.OneLine(e.Timeline))
	for _, entry := range result.Timeline {
		if strings.Contains(strings.ToLower(text.OneLine(entry.Text)), wanted) {
			seen = append(seen, occurrence{matches: e.window.holds(entry.After), words: "at " + entry.After.String()})
		}
	}
	return seen
}

func matching(seen []occurrence) (met []occurrence) {
	for _, s := range seen {
		if s.matches {
			met = append(met, s)
		}
	}
	return met
}

func (e *expectation) isMet(seen []occurrence) bool {
	met := len(matching(seen))
	return met > 0 && (e.Times == 0 || e.Times == met)
}

// instead says what happened in place of what was expected.
func instead(seen []occurrence, never, did string) string {
	switch met := matching(seen); {
	case len(seen) == 0:
		return never
	case len(met) == 0:
		return did + " only " + list(seen)
	default:
		return did + " " + times(len(met)) + ": " + list(met)
	}
}

func list(seen []occurrence) string {
	const shown = 5
	var parts []string
	for _, s := range seen[:min(len(seen), shown)] {
		parts = append(parts, s.words)
	}
	if len(seen) > shown {
		parts = append(parts, fmt.Sprintf("and %d more", len(seen)-shown))
	}
	return strings.Join(parts, ", ")
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", n)
}
