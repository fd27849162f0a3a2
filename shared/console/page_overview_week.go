package console

import (
	"strconv"
	"time"

	"rouse/shared/console/barchart"
	"rouse/shared/duration"
	"rouse/shared/engine/alerts"
	"rouse/shared/protocol"
	"rouse/shared/report"
)

const weekDays = 7

// A week sums up the last days, which are those of UTC.
type week struct {
	report.Report
	// CutAt is how far back it goes, if there were more alerts than Most.
	CutAt             time.Time
	Most              int
	Raised, TimeToAck barchart.Chart
}

func (w week) Median() string {
	if w.TimeToAcknowledge.Count == 0 {
		return "–"
	}
	return duration.Rounded(w.TimeToAcknowledge.Median.Duration())
}

func (w week) HealedRows() []report.Row { return w.Healed.Rows[:min(len(w.Healed.Rows), sideRows)] }

func (c *console) readWeek(req *request) (week, error) {
	start := time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, 1-weekDays)
	recent, cutAt, err := c.engine.Alerts.Recent(req.ctx, req.caller, &c.recent, start)
	if err != nil {
		return week{}, err
	}
	w := week{Report: reportOf(recent, start, start.AddDate(0, 0, weekDays+1)), CutAt: cutAt, Most: alerts.MaxRecent}
	for i := range weekDays {
		from, to := start.AddDate(0, 0, i), start.AddDate(0, 0, i+1)
		day, name := reportOf(recent, from, to), from.Format("Mon")
		raised, waited := barchart.Bar{Name: name}, barchart.Bar{Name: name}
		if to.After(cutAt) {
			paged := min(day.Paged.Count, day.Alerts-day.Healed.Count)
			raised.Value = strconv.Itoa(day.Alerts)
			raised.Parts = []barchart.Part{
				{Class: "paged", Amount: float64(paged)}, {Class: "healed", Amount: float64(day.Healed.Count)},
				{Class: "other", Amount: float64(day.Alerts - day.Healed.Count - paged)},
			}
		}
		if median := day.TimeToAcknowledge.Median.Duration(); day.TimeToAcknowledge.Count > 0 {
			waited.Value, waited.Parts = duration.Rounded(median), []barchart.Part{{Class: "waited", Amount: median.Seconds()}}
		}
		w.Raised, w.TimeToAck = append(w.Raised, raised), append(w.TimeToAck, waited)
	}
	w.Raised.LayOut()
	w.TimeToAck.LayOut()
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
