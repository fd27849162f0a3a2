package policytest_test

import (
	"errors"
	"slices"
	"testing"

	"rouse/infra/simulator/policytest"
	"rouse/shared/catalog"
)

func FuzzRead(f *testing.F) {
	definitions, _, err := catalog.Empty().Apply([]catalog.File{{Name: "oncall.yaml", Content: `
{kind: AlertSource, name: Ops, escalation: One}
---
{kind: AlertEscalation, name: One, address: a@example.com}
---
{kind: ProcessServer, name: db1, checks: [{name: disk, command: df}]}`}}, catalog.Prune{})
	if err != nil {
		f.Fatal(err)
	}
	f.Add("kind: Test\nname: T\nstart: 2026-01-05 12:00\nfor: 2h\nevents: [{do: raise, source: Ops}, {at: 5m, do: fail, server: db1, check: disk}]\nexpect: [{told: a@example.com, by: 2m, times: 1}]")
	f.Fuzz(func(t *testing.T, content string) {
		_, err := policytest.Read([]catalog.File{{Name: "test.yaml", Content: content}}, definitions)
		problems, _ := errors.AsType[catalog.Problems](err)
		if err != nil && (len(problems) == 0 || slices.ContainsFunc(problems, func(p catalog.Problem) bool { return p.Line < 1 })) {
			t.Errorf("the error names no place: %v", err)
		}
	})
}
