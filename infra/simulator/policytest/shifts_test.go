package policytest_test

import (
	"fmt"
	"strings"
	"testing"

	"rouse/infra/simulator"
	"rouse/infra/simulator/policytest"
	"rouse/shared/catalog"
)

func TestWhoIsOnCall(t *testing.T) {
	const definitions = `{kind: User, name: ann, email: ann@example.com}
---
{kind: User, name: bob, email: bob@example.com}
---
{kind: Schedule, name: Primary, rotations: [{users: [ann, bob, nobody], start: 2026-01-05 12:00, every: 1w}]}
---
`
	for test, want := range map[string]string{
		"expect: [{onCall: ann, schedule: Primary, before: 7d}, {onCall: nobody, schedule: Primary, at: 15d}]":                 "[]",
		"expect: {onCall: ann, schedule: Primary, by: 7d}":                                                                     "bob at Mon 2026-01-12 12:00 UTC",
		"expect: {onCall: [ann, bob], schedule: Primary, at: 0s}":                                                              "ann at Mon 2026-01-05 12:00 UTC",
		"events: {do: override, schedule: Primary, user: bob, for: 1w}, expect: {onCall: bob, schedule: Primary, before: 14d}": "[]",
		"expect: {onCall: ann}":                   "schedule is missing",
		"expect: {onCall: cy, schedule: Primary}": `"cy"`,
	} {
		files := []catalog.File{{Name: "t.yaml", Content: definitions + "{kind: Test, name: T, for: 90d, " + test + "}"}}
		defined, _, err := catalog.Empty().Apply(files, catalog.Prune{})
		if err != nil {
			t.Fatal(err)
		}
		tests, err := policytest.Read(files, defined)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(tests[0].Run(t.Context(), &simulator.Simulator{Catalog: defined}).Failures)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", test, got, want)
		}
	}
}
