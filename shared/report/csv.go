package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"rouse/shared/protocol"
	"rouse/shared/text"
)

// FiguresCSV returns the rows of a report, after a row of headings.
func FiguresCSV(r protocol.Report) [][]string {
	if r.By == protocol.ByProblem {
		return problemsCSV("to_automate", r.ToAutomate, "keeps_healing", r.KeepsHealing)
	}
	if r.By == protocol.ByUser {
		rows := [][]string{{"user", "hours_on_call", "night_hours", "weekend_hours", "pages", "night_pages"}}
		for _, f := range r.Users {
			rows = append(rows, UserCells(f))
		}
		return rows
	}
	rows := [][]string{{
		r.By, "alerts", "healed", "observed", "paged",
		"acknowledged", "acknowledge_median_seconds", "acknowledge_p90_seconds", "resolved", "resolve_median_seconds", "resolve_p90_seconds",
	}}
	for _, f := range slices.Concat(r.Teams, r.Sources) {
		rows = append(rows, slices.Concat([]string{f.Name}, CountCells(f), timesCSV(f.TimeToAcknowledge), timesCSV(f.TimeToResolve)))
	}
	return rows
}

// OutcomesCSV returns the rows of each section, after a row of headings.
func OutcomesCSV(r Report) [][]string {
	rows := [][]string{{"outcome", "times", "source", "server", "check", "reaction", "last"}}
	add := func(outcome string, section Section) {
		for _, row := range section.Rows {
			rows = append(rows, []string{outcome, strconv.Itoa(row.Count), row.Source, row.Server, row.Check, row.Reaction, row.LastAt.UTC().Format(time.RFC3339)})
		}
	}
	add("healed", r.Healed)
	add("observed", r.Observed)
	add("paged", r.Paged)
	return rows
}

// UserCells are a person's name, their hours on call, at night and at weekends, their pages and those at night.
func UserCells(f protocol.UserFigures) []string {
	hours := func(length protocol.Seconds) string {
		return strconv.FormatFloat(length.Duration().Hours(), 'f', 2, 64)
	}
	return []string{f.User, hours(f.OnCall), hours(f.Night), hours(f.Weekend), strconv.Itoa(f.Pages), strconv.Itoa(f.NightPages)}
}

// CountCells are the numbers of alerts, and of those healed, observed and paged.
func CountCells(f protocol.AlertFigures) []string {
	return []string{strconv.Itoa(f.Alerts), strconv.Itoa(f.Healed), strconv.Itoa(f.Observed), strconv.Itoa(f.Paged)}
}

func timesCSV(times Times) []string {
	if times.Count == 0 {
		return []string{"0", "", ""}
	}
	seconds := func(length protocol.Seconds) string { return strconv.FormatFloat(float64(length), 'f', 0, 64) }
	return []string{strconv.Itoa(times.Count), seconds(times.Median), seconds(times.P90)}
}

func problemsCSV(pagedList string, paged []protocol.PagingProblem, healedList string, healed []protocol.RepeatedRepair) [][]string {
	rows := [][]string{{"list", "times", "alerts", "source", "problem", "place", "places", "reaction", "resolve_median_seconds", "last", "last_alert"}}
	for _, row := range paged {
		rows = append(rows, []string{
			pagedList, strconv.Itoa(row.Pages), strconv.Itoa(row.Alerts), row.Source, row.Problem, "", strconv.Itoa(row.Places), "",
			timesCSV(row.TimeToResolve)[1], row.LastAt.UTC().Format(time.RFC3339), row.LastAlert,
		})
	}
	for _, row := range healed {
		rows = append(rows, []string{
			healedList, strconv.Itoa(row.Times), strconv.Itoa(row.Times), row.Source, row.Problem, row.Place, "", row.Reaction,
			"", row.LastAt.UTC().Format(time.RFC3339), row.LastAlert,
		})
	}
	return rows
}

// WriteCSV puts an apostrophe before a cell that a spreadsheet would take for a formula.
func WriteCSV(w io.Writer, rows [][]string) error {
	table := make([][]string, len(rows))
	for i, row := range rows {
		for _, cell := range row {
			cell = strings.TrimSpace(text.OneLine(cell))
			if strings.IndexAny(cell, "=+-@＝＋－＠") == 0 {
				cell = "'" + cell
			}
			table[i] = append(table[i], cell)
		}
	}
	return csv.NewWriter(w).WriteAll(table)
}
