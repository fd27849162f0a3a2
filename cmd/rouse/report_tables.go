package main

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"rouse/cmd/rouse/internal/screen"
	"rouse/shared/duration"
	"rouse/shared/protocol"
	reports "rouse/shared/report"
)

const formatCSV = "csv"

func drawFigures(s *screen.Screen, r protocol.Report) {
	const layout = "2006-01-02 15:04 MST"
	s.Line("From %s to %s.", r.From.Format(layout), r.To.Format(layout))
	switch alerts := slices.Concat(r.Teams, r.Sources); {
	case len(r.ToAutomate)+len(r.KeepsHealing) > 0:
		drawProblems(s, r.Problems, math.MaxInt)
	case r.By == protocol.ByProblem:
		s.Line("Nothing paged without a reaction, and nothing was healed twice.")
	case len(r.Users) > 0:
		s.Line("Night is %s and the weekend is %s, in each person's zone.", r.Night, r.Weekend)
		s.Gap()
		screen.Table(s, screen.Row{"USER", "HOURS ON CALL", "AT NIGHT", "AT WEEKENDS", "PAGES", "NIGHT PAGES"}, r.Users, func(f protocol.UserFigures) screen.Row {
			return reports.UserCells(f)
		})
	case len(alerts) > 0:
		s.Gap()
		header := screen.Row{strings.ToUpper(r.By), "ALERTS", "HEALED", "OBSERVED", "PAGED", "TO ACKNOWLEDGE", "90TH", "TO RESOLVE", "90TH"}
		screen.Table(s, header, alerts, func(f protocol.AlertFigures) screen.Row {
			return slices.Concat(screen.Row{cmp.Or(f.Name, "(none)")}, reports.CountCells(f), timesRow("", f.TimeToAcknowledge)[2:], timesRow("", f.TimeToResolve)[2:])
		})
	case r.By == protocol.ByUser:
		s.Line("No time on call and no pages are recorded.")
	default:
		s.Line("No alerts were raised.")
	}
}

func timesRow(name string, times reports.Times) screen.Row {
	if times.Count == 0 {
		return screen.Row{name, "0", "", ""}
	}
	return screen.Row{name, strconv.Itoa(times.Count), duration.Rounded(times.Median.Duration()), duration.Rounded(times.P90.Duration())}
}
