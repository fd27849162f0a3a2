package opsgenie

import (
	"testing"

	"rouse/shared/expression"
)

var sampleAlert = expression.Alert{
	Summary: `Disk "a" full ${x}`, Severity: "error", Labels: map[string]string{"priority": "P2", "tags": "db,prod", "env": "eu 1"},
}

func TestConditionsKeepTheirMeaning(t *testing.T) {
	for c, want := range map[condition]bool{
		{Field: "message", Operation: "contains", Expected: `"a" full ${x}`}:                             true,
		{Field: "message", Operation: "starts-with", Expected: "Disk", Not: true}:                        false,
		{Field: "message", Operation: "equals", Expected: `" || true || "`}:                              false,
		{Field: "message", Operation: "matches", Expected: "full"}:                                       false,
		{Field: "description", Operation: "is-empty"}:                                                    true,
		{Field: "tags", Operation: "contains", Expected: "pro"}:                                          false,
		{Field: "tags", Operation: "matches", Expected: "pro."}:                                          true,
		{Field: "details", Operation: "contains-key", Expected: "env"}:                                   true,
		{Field: "extra-properties", Key: "env", Operation: "equals-ignore-whitespace", Expected: " eu1"}: true,
		{Field: "priority", Operation: "equals", Expected: "P2"}:                                         true,
		{Field: "priority", Operation: "equals", Expected: "P3"}:                                         false,
		{Field: "priority", Operation: "greater-than", Expected: "P3"}:                                   true,
		{Field: "priority", Operation: "less-than", Expected: "P2", Not: true}:                           true,
		{Field: "priority", Operation: "greater-than", Expected: "P1"}:                                   false,
	} {
		written, ok := criteria{Conditions: []condition{c}}.expression()
		if got, err := conditionOf(written).Holds(sampleAlert); !ok || err != nil || got != want {
			t.Errorf("%+v is %s, which gives %t and %v", c, written, got, err)
		}
	}
}

func TestWhatRouseCannotSayIsNotGuessed(t *testing.T) {
	for _, c := range []condition{
		{Field: "message", Operation: "matches", Expected: "(?!test).*"}, {Field: "teams", Operation: "contains", Expected: "db"}, {Field: "details", Operation: "contains-value", Expected: "x"},
	} {
		if written, ok := (criteria{Conditions: []condition{c}}).expression(); ok {
			t.Errorf("%+v became %s", c, written)
		}
	}
}

// Whatever a condition expects stays text.
func FuzzConditionText(f *testing.F) {
	f.Add("a\"\\n ${x} === \n é")
	f.Fuzz(func(t *testing.T, expected string) {
		expected = string([]rune(expected)) // JSON holds only valid text.
		written, ok := criteria{Conditions: []condition{{Field: "message", Operation: "equals", Expected: expected}}}.expression()
		if !ok {
			return
		}
		same, _ := conditionOf(written).Holds(expression.Alert{Summary: expected})
		other, _ := conditionOf(written).Holds(expression.Alert{Summary: expected + "x"})
		if !same || other {
			t.Fatalf("%q became %s", expected, written)
		}
	})
}
