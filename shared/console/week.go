package console

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"rouse/shared/duration"
	"rouse/shared/engine/alerts"
	"rouse/shared/protocol"
	"rouse/shared/report"
)

const (
	weekDays = 7
	// The bars of a chart stand on chartFloor, and the tallest is chartHeight, in pixels.
	chartFloor  = 112
	chartHeight = 92
)

// A week sums up the last days, which are those of UTC.
type week struct {
	report.Report
	// CutAt is how far back it goes, if there were more alerts than Most.
	CutAt          time.Time
	Most           int
	Raised, Waited chart
}

func (w week) Median() string {
	if w.TimeToAcknowledge.Count == 0 {
		return "–"
	}
	return duration.Rounded(w.TimeToAcknowledge.Median.Duration())
}

func (w week) HealedRows() []report.Row { return w.Healed.Rows[:min(len(w.Healed.Rows), sideRows)] }

func (c *console) readWeek(v *visit) (week, error) {
	start := time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, 1-weekDays)
	recent, cutAt, err := c.engine.Alerts.Recent(v.ctx, v.caller, &c.recent, start)
	if err != nil {
		return week{}, err
	}
	w := week{Report: reportOf(recent, start, start.AddDate(0, 0, weekDays+1)), CutAt: cutAt, Most: alerts.MaxRecent}
	for i := range weekDays {
		from, to := start.AddDate(0, 0, i), start.AddDate(0, 0, i+1)
		day, name := reportOf(recent, from, to), from.Format("Mon")
		raised, waited := bar{Name: name}, bar{Name: name}
		if to.After(cutAt) {
			paged := min(day.Paged.Count, day.Alerts-day.Healed.Count)
			raised.Value = strconv.Itoa(day.Alerts)
			raised.Parts = []barPart{
				{Class: "paged", amount: float64(paged)}, {Class: "healed", amount: float64(day.Healed.Count)},
				{Class: "other", amount: float64(day.Alerts - day.Healed.Count - paged)},
			}
		}
		if median := day.TimeToAcknowledge.Median.Duration(); day.TimeToAcknowledge.Count > 0 {
			waited.Value, waited.Parts = duration.Rounded(median), []barPart{{Class: "waited", amount: median.Seconds()}}
		}
		w.Raised, w.Waited = append(w.Raised, raised), append(w.Waited, waited)
	}
	w.Raised.layOut()
	w.Waited.layOut()
	return w, nil
}

func reportOf(recent []protocol.Alert, from, to time.Time) report.Report {
	// It fails only if its source does.
	summary, _ := report.Of(func(yield func(protocol.Alert, error) bool) {
		for i := range recent {
			if at := recent[i].RaisedAt; !at.Before(from) && at.Before(to) && !yield(recent[i], nil) {
				return
			}
		}
	}, from)
	return summary
}

// A chart feeds the template "chart".
type chart []bar

// A bar's Left and Middle are percentages of the width. Its Value is empty if it is not known.
type bar struct {
	Name, Value       string
	Left, Middle, Top float64
	Parts             []barPart
}

type barPart struct {
	Class       string
	Top, Height float64
	amount      float64
}

func (c chart) layOut() {
	most := 1.0
	for _, b := range c {
		var sum float64
		for _, part := range b.Parts {
			sum += part.amount
		}
		most = max(most, sum)
	}
	for i := range c {
		b := &c[i]
		b.Middle, b.Top = (float64(i)+0.5)*100/weekDays, chartFloor
		b.Left = b.Middle - 4
		b.Parts = slices.DeleteFunc(b.Parts, func(part barPart) bool { return part.amount == 0 })
		for j := range b.Parts {
			part := &b.Parts[j]
			part.Height = max(1, part.amount/most*chartHeight)
			b.Top -= part.Height
			part.Top = b.Top
		}
	}
}

// Spoken is the chart for those who cannot see it.
func (c chart) Spoken() string {
	var told []string
	for _, b := range c {
		if b.Value != "" {
			told = append(told, fmt.Sprintf("%s %s", b.Name, b.Value))
		}
	}
	if len(told) == 0 {
		return "No data"
	}
	return strings.Join(told, ", ")
}
