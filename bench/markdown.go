//go:build linux

package main

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// markdown returns a table for each scenario, and one of the goals that they
// bear on.
func (rep *report) markdown() string {
	var out strings.Builder
	for _, scenario := range rep.scenarios() {
		fmt.Fprintf(&out, "### %s\n\n%s\n", rep.Options.title(scenario), rep.scenarioSection(scenario))
	}
	if verdicts := rep.verdicts(); len(verdicts) > 0 {
		fmt.Fprintf(&out, "### Targets\n\n%s\n", table([]string{"What", "Measured", "Target", "Ratio", "Met"}, verdicts))
	}
	if out.Len() > 0 {
		fmt.Fprintf(&out, "Median (least..most). Runs: %d. CPUs: %d.\n\n", rep.Options.Runs, rep.CPUs)
	}
	return out.String()
}

func (rep *report) scenarios() (names []string) {
	for _, r := range rep.Rows {
		names = append(names, r.Scenario)
	}
	return slices.Compact(names)
}

// scenarioSection is a scenario's table, after its method if it is a comparison.
func (rep *report) scenarioSection(scenario string) string {
	rows := slices.DeleteFunc(slices.Clone(rep.Rows), func(r *row) bool { return r.Scenario != scenario })
	subjects := slices.Sorted(maps.Keys(rows[0].Results))
	header := append([]string{"Metric"}, subjects...)
	compared := slices.Contains(subjects, rouseName) && slices.Contains(subjects, alertmanagerName)
	if compared {
		header = append(header, rouseName+" / "+alertmanagerName)
	}
	var lines [][]string
	for _, r := range rows {
		cells := []string{"`" + r.Metric + "`"}
		for _, subject := range subjects {
			cells = append(cells, rep.cell(r.Metric, r.Results[subject]))
		}
		if compared {
			cells = append(cells, formatRatio(r.Ratio))
		}
		lines = append(lines, cells)
	}
	if c, known := rep.Options.comparisons()[scenario]; known {
		return rep.Options.method(c, compared) + "\n\n" + table(header, lines)
	}
	return table(header, lines)
}

func table(header []string, lines [][]string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "| %s |\n|---%s|\n", strings.Join(header, " | "), strings.Repeat("|--:", len(header)-1))
	for _, cells := range lines {
		fmt.Fprintf(&out, "| %s |\n", strings.Join(cells, " | "))
	}
	return out.String()
}

func formatRatio(ratio *float64) string {
	if ratio == nil {
		return "-"
	}
	return strconv.FormatFloat(*ratio, 'f', 3, 64)
}

// cell shows the range beside the median, so that a loss in a single run stays
// visible.
func (rep *report) cell(metric string, s series) string {
	if len(s) == 0 {
		return "-"
	}
	text := rep.figure(metric, median(s))
	if lo, hi := slices.Min(s), slices.Max(s); lo != hi {
		text += fmt.Sprintf(" (%s..%s)", rep.figure(metric, lo), rep.figure(metric, hi))
	}
	return text
}

// figure shows seconds that outlasted the wait as over it.
func (rep *report) figure(metric string, v float64) string {
	if math.IsInf(v, 0) && strings.HasSuffix(metric, "_s") {
		return "over " + formatValue(rep.Options.Wait.Seconds())
	}
	return formatValue(v)
}

func formatValue(v float64) string {
	switch {
	case math.IsInf(v, 0):
		return "never"
	case v >= 100 || v == math.Trunc(v):
		return strconv.FormatFloat(v, 'f', 0, 64)
	default:
		return strconv.FormatFloat(v, 'f', 2, 64)
	}
}
