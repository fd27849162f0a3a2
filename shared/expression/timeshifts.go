package expression

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A timeUnit of a day or more goes by the calendar, and so keeps the time of
// day across a change of the clocks.
type timeUnit struct {
	add      func(t time.Time, count int) time.Time
	truncate func(time.Time) time.Time
}

var timeUnits = map[string]timeUnit{
	"second": fixedUnit(time.Second),
	"minute": fixedUnit(time.Minute),
	"hour":   fixedUnit(time.Hour),
	"day": {
		func(t time.Time, count int) time.Time { return t.AddDate(0, 0, count) },
		func(t time.Time) time.Time { return midnight(t, t.Month(), t.Day()) },
	},
	"week": {
		func(t time.Time, count int) time.Time { return t.AddDate(0, 0, 7*count) },
		func(t time.Time) time.Time { return midnight(t, t.Month(), t.Day()-isoWeekday(t)+1) },
	},
	"month": {addMonths, func(t time.Time) time.Time { return midnight(t, t.Month(), 1) }},
	"year": {
		func(t time.Time, count int) time.Time { return addMonths(t, 12*count) },
		func(t time.Time) time.Time { return midnight(t, time.January, 1) },
	},
}

func fixedUnit(length time.Duration) timeUnit {
	return timeUnit{
		func(t time.Time, count int) time.Time { return t.Add(time.Duration(count) * length) },
		func(t time.Time) time.Time {
			// Truncate counts from UTC, which is half an hour off in some zones.
			_, seconds := t.Zone()
			offset := time.Duration(seconds) * time.Second
			return t.Add(offset).Truncate(length).Add(-offset)
		},
	}
}

func midnight(t time.Time, month time.Month, day int) time.Time {
	start := time.Date(t.Year(), month, day, 0, 0, 0, 0, t.Location())
	if start.Hour() == 23 { // the clocks skipped midnight
		return start.Add(time.Hour)
	}
	return start
}

// addMonths stops at the end of a shorter month, where AddDate would run on.
func addMonths(t time.Time, count int) time.Time {
	last := time.Date(t.Year(), t.Month()+time.Month(count)+1, 0, 0, 0, 0, 0, time.UTC).Day()
	return t.AddDate(0, count, min(0, last-t.Day()))
}

// isoWeekday counts from 1, for Monday.
func isoWeekday(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 }

const maxCount = 1_000_000

func checkCount(count int) error {
	if count < -maxCount || count > maxCount {
		return fmt.Errorf("cannot move a time by more than %d of a unit", maxCount)
	}
	return nil
}

// shifts are steps such as "truncate month subtract 1 day".
type shifts []func(time.Time) time.Time

func (s shifts) from(t time.Time) time.Time {
	for _, shift := range s {
		t = shift(t)
	}
	return t
}

var shiftTerm = regexp.MustCompile(`^(?:truncate|(add|subtract)\s+(\d{1,6}))\s+(second|minute|hour|day|week|month|year)s?\b\s*`)

func parseShifts(written string) (shifts, error) {
	var all shifts
	for rest := strings.ToLower(strings.TrimSpace(written)); rest != ""; {
		term := shiftTerm.FindStringSubmatch(rest)
		if term == nil {
			return nil, fmt.Errorf("%.40q is not a step; write ones such as add 1 day, subtract 2 hours or truncate month", rest)
		}
		unit := timeUnits[term[3]]
		count, _ := strconv.Atoi(term[2])
		switch term[1] {
		case "add":
			all = append(all, func(t time.Time) time.Time { return unit.add(t, count) })
		case "subtract":
			all = append(all, func(t time.Time) time.Time { return unit.add(t, -count) })
		default:
			all = append(all, unit.truncate)
		}
		rest = rest[len(term[0]):]
	}
	return all, nil
}
