package main

import (
	"strconv"

	"rouse/cmd/rouse/internal/screen"
	"rouse/shared/duration"
	"rouse/shared/protocol"
)

// summaryProblems is how many rows of each list the plain report draws.
const summaryProblems = 10

// drawProblems draws up to limit rows of each list.
func drawProblems(s *screen.Screen, p protocol.Problems, limit int) {
	drawFirst(s, "To automate: these paged, and had no reaction", p.ToAutomate, limit,
		screen.Row{"PAGES", "ALERTS", "PLACES", "TO RESOLVE", "LAST", "SOURCE", "PROBLEM"}, func(row protocol.PagingProblem) screen.Row {
			places, toResolve := "", ""
			if row.Places > 0 {
				places = strconv.Itoa(row.Places)
			}
			if row.TimeToResolve.Count > 0 {
				toResolve = duration.Rounded(row.TimeToResolve.Median.Duration())
			}
			return screen.Row{strconv.Itoa(row.Pages), strconv.Itoa(row.Alerts), places, toResolve, screen.Relative(row.LastAt), row.Source, row.Problem}
		})
	drawFirst(s, "To fix for good: a reaction keeps healing these", p.KeepsHealing, limit,
		screen.Row{"TIMES", "REACTION", "LAST", "SOURCE", "PROBLEM", "PLACE"}, func(row protocol.RepeatedRepair) screen.Row {
			return screen.Row{strconv.Itoa(row.Times), row.Reaction, screen.Relative(row.LastAt), row.Source, row.Problem, row.Place}
		})
}

func drawFirst[Item any](s *screen.Screen, title string, items []Item, limit int, header screen.Row, row func(Item) screen.Row) {
	if len(items) == 0 {
		return
	}
	s.Gap()
	s.Heading("%s", title)
	screen.Table(s, header, items[:min(len(items), limit)], row)
	if len(items) > limit {
		s.Line("… and more, which --by problem shows")
	}
}
