package output

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"rouse/importer/account"
	"rouse/shared/catalog"
)

// A Plan holds what is to come and is no definition.
type Plan struct {
	// Schedules are all that were imported, with or without overrides.
	Schedules []string `json:"schedules"`
	// Of Overrides that overlap, the later wins.
	Overrides []Override        `json:"overrides"`
	Silences  []account.Silence `json:"silences"`
}

// An Override is one of a Plan.
type Override struct {
	Schedule  string    `json:"schedule"`
	User      string    `json:"user"`
	InsteadOf string    `json:"insteadOf,omitempty"`
	From      time.Time `json:"from"`
	To        time.Time `json:"to"`
}

// PlanOf returns an account's.
func PlanOf(a *account.Account) Plan {
	plan := Plan{Schedules: []string{}, Overrides: []Override{}, Silences: append([]account.Silence{}, a.Silences...)}
	for _, s := range a.Schedules {
		plan.Schedules = append(plan.Schedules, s.Schedule.Name)
		for _, o := range s.Overrides {
			plan.Overrides = append(plan.Overrides, Override{o.Schedule, o.User, o.InsteadOf, o.From, o.To})
		}
	}
	return plan
}

// ReadPlan reads what WritePlan wrote, which a person may have edited.
func (f Folder) ReadPlan() (Plan, error) {
	content, err := os.ReadFile(f.Path(PlanFile))
	if errors.Is(err, fs.ErrNotExist) {
		return Plan{}, fmt.Errorf("%s has no %s; give the folder that was the --out of an import", f, PlanFile)
	}
	if err != nil {
		return Plan{}, err
	}
	plan, err := ParsePlan(content)
	if err != nil {
		return Plan{}, fmt.Errorf("%s: %w", f.Path(PlanFile), err)
	}
	return plan, nil
}

// ParsePlan refuses the whole of a plan that has any mistake.
func ParsePlan(content []byte) (plan Plan, err error) {
	content = bytes.TrimPrefix(content, []byte("\ufeff"))
	// Unlike a Decoder, Unmarshal also sees what follows the first value.
	if mistake, found := errors.AsType[*json.SyntaxError](json.Unmarshal(content, new(json.RawMessage))); found {
		return Plan{}, fmt.Errorf("line %d: %w", 1+bytes.Count(content[:mistake.Offset], []byte("\n")), mistake)
	}
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&plan); err != nil {
		return Plan{}, err
	}
	invalid := func(name string) bool { return catalog.CheckName(name) != nil }
	if i := slices.IndexFunc(plan.Schedules, invalid); i >= 0 {
		return Plan{}, fmt.Errorf("schedule %d is not a name", i+1)
	}
	for i, o := range plan.Overrides {
		if invalid(o.Schedule) || invalid(o.User) || o.From.IsZero() || !o.To.After(o.From) {
			return Plan{}, fmt.Errorf("override %d needs a schedule, a user, and a from that is before its to", i+1)
		}
	}
	for i, s := range plan.Silences {
		if len(s.Sources) == 0 || slices.ContainsFunc(s.Sources, invalid) || s.From.IsZero() || !s.To.After(s.From) {
			return Plan{}, fmt.Errorf("silence %d needs the names of sources, and a from that is before its to", i+1)
		}
	}
	return plan, nil
}
