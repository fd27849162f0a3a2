package oncall

import (
	"slices"

	"rouse/shared/catalog"
	"rouse/shared/times"
)

// RotationShifts returns what one of a schedule's rotations would give by itself, for a span of
// less than the Horizon. With more shifts than most, the last ends early.
func RotationShifts(s *catalog.Schedule, rotation int, span Span, most int) []Shift {
	alone := *s
	alone.Rotations = s.Rotations[rotation : rotation+1]
	return new(budget(comingBudget)).first(most, &alone, nil, span)
}

// Whole returns the span of a shift that Shifts may have cut, as far as it lies within a wider one.
func Whole(s *catalog.Schedule, overrides []Override, shift Shift, within Span) Span {
	whole := Span{shift.From, shift.To}
	before := Shifts(s, overrides, times.Earlier(within.From, shift.From), shift.From)
	if last := len(before) - 1; last >= 0 && before[last].To.Equal(shift.From) && slices.Equal(before[last].Users, shift.Users) {
		whole.From = before[last].From
	}
	after := new(budget(scheduleBudget)).first(2, s, overrides, Span{shift.To, within.To})
	if len(after) > 0 && slices.Equal(after[0].Users, shift.Users) {
		whole.To = after[0].To
	}
	return whole
}
