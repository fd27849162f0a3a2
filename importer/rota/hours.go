package rota

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"rouse/shared/catalog/hours"
)

// Lengths of time, in minutes.
const (
	Day  = 24 * 60
	Week = 7 * Day
)

// A Stretch is part of every week, in minutes. It starts so long after Monday 00:00.
type Stretch struct{ Start, Length int }

// Daily returns a stretch for each day of the week.
func Daily(start, length int) (stretches []Stretch) {
	for day := range 7 {
		stretches = append(stretches, Stretch{day*Day + start, length})
	}
	return stretches
}

// Between is the length from one minute of a period to another. From a minute to itself, that is
// the whole period.
func Between(from, to, period int) int { return modulo(to-from-1, period) + 1 }

func modulo(n, m int) int { return (n%m + m) % m }

// Hours writes stretches as a person would. The result is zero if they cover the whole week, or
// if there are none.
func Hours(stretches []Stretch) (hours.Ranges, error) {
	if len(stretches) == 0 {
		return hours.Ranges{}, nil
	}
	covered := make([]bool, Week)
	for _, s := range stretches {
		for minute := range min(s.Length, Week) {
			covered[modulo(s.Start+minute, Week)] = true
		}
	}
	if !slices.Contains(covered, false) {
		return hours.Ranges{}, nil
	}
	var terms []string
	daysOf := map[string][]int{}
	for _, run := range runsOf(covered) {
		end := run.Start + run.Length
		if run.Length >= Day {
			terms = append(terms, fmt.Sprintf("%s %s-%s %s", dayName(run.Start/Day), clock(run.Start), dayName(end/Day), clock(end)))
			continue
		}
		term := clock(run.Start) + "-" + strings.Replace(clock(end), "00:00", "24:00", 1)
		if daysOf[term] == nil {
			terms = append(terms, term)
		}
		daysOf[term] = append(daysOf[term], run.Start/Day)
	}
	for i, term := range terms {
		if days := daysOf[term]; len(days) > 0 && len(days) < 7 {
			terms[i] = dayList(days) + " " + term
		}
	}
	return hours.Parse(strings.Join(terms, "; "))
}

// runsOf returns the unbroken stretches of a week that has a break.
func runsOf(covered []bool) (runs []Stretch) {
	for start := range Week {
		if !covered[start] || covered[modulo(start-1, Week)] {
			continue
		}
		run := Stretch{Start: start}
		for covered[(start+run.Length)%Week] {
			run.Length++
		}
		runs = append(runs, run)
	}
	return runs
}

func clock(minute int) string { return fmt.Sprintf("%02d:%02d", minute%Day/60, minute%60) }

func dayName(day int) string { return time.Weekday((day + 1) % 7).String()[:3] }

func dayList(days []int) string {
	if last := len(days) - 1; last > 1 && days[last]-days[0] == last {
		return dayName(days[0]) + "-" + dayName(days[last])
	}
	names := make([]string, len(days))
	for i, day := range days {
		names[i] = dayName(day)
	}
	return strings.Join(names, ",")
}
