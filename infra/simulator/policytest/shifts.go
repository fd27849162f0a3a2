package policytest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"rouse/infra/simulator"
	"rouse/shared/catalog"
	"rouse/shared/catalog/yamldoc"
	"rouse/shared/oncall"
)

func (r *reader) onCall(t *Test, e *expectation, f yamldoc.Field) {
	required(f, "schedule")
	r.defined(f.At("schedule"), catalog.KindSchedule, e.Schedule)
	if len(e.OnCall) == 1 && catalog.IsNobody(e.OnCall[0]) && r.definitions.User(e.OnCall[0]) == nil {
		e.OnCall = nil
	}
	for i, user := range e.OnCall {
		r.defined(f.At("onCall").Value(i), catalog.KindUser, user)
	}
	e.OnCall = slices.Compact(slices.Sorted(slices.Values(e.OnCall)))
	e.window.last = min(e.window.last, simulator.Offset(t.scenario.For))
}

// asksOnlySchedules reports a Test that needs no engine, so that it can cover months of shifts.
func (t *Test) asksOnlySchedules() bool {
	return !slices.ContainsFunc(t.Expect, func(e expectation) bool { return e.Schedule == "" }) &&
		!slices.ContainsFunc(t.scenario.Events, func(e simulator.Event) bool {
			override, ok := e.Action.(simulator.Override)
			return !ok || override.By != ""
		})
}

func (t *Test) overrides() (overrides []oncall.Override) {
	for _, e := range t.scenario.Events {
		if o, ok := e.Action.(simulator.Override); ok {
			from := t.scenario.Start.Add(e.After)
			overrides = append(overrides, oncall.Override{Schedule: o.Schedule, User: o.User, InsteadOf: o.InsteadOf, From: from, To: from.Add(o.For)})
		}
	}
	return overrides
}

// evaluateOnCall checks the expectations about schedules, and finds the first difference of each.
func (t *Test) evaluateOnCall(definitions *catalog.Catalog) (failures []Failure) {
	overrides := oncall.Effective(t.overrides(), definitions)
	for _, e := range t.Expect {
		if e.Schedule == "" {
			continue
		}
		from := t.scenario.Start.Add(time.Duration(e.window.first))
		to := t.scenario.Start.Add(time.Duration(e.window.last) + time.Nanosecond)
		for shift := range oncall.Walk(definitions.Schedule(e.Schedule), overrides, from, to) {
			if !slices.Equal(shift.Users, e.OnCall) {
				failures = append(failures, Failure{
					Location: e.location,
					Expected: fmt.Sprintf("%s on call in %s%s", orNobody(e.OnCall), e.Schedule, e.window.words),
					Got:      fmt.Sprintf("%s at %s", orNobody(shift.Users), shift.From.Format("Mon 2006-01-02 15:04 MST")),
				})
				break
			}
		}
	}
	return failures
}

func orNobody(users []string) string { return cmp.Or(strings.Join(users, ", "), catalog.Nobody) }
