package overview

import (
	"strconv"

	"rouse/shared/console/barchart"
	"rouse/shared/console/web"
	"rouse/shared/duration"
	"rouse/shared/engine/alerts"
)

// A week is the figures of the last days, with their charts.
type week struct {
	alerts.Week
	Raised, TimeToAck barchart.Chart
}

func (w week) Median() string {
	if w.TimeToAcknowledge.Count == 0 {
		return "–"
	}
	return duration.Rounded(w.TimeToAcknowledge.Median.Duration())
}

func (o *overview) readWeek(req *web.Request) (w week, err error) {
	if w.Week, err = req.Engine.Alerts.WeekIn(req.Ctx, req.Caller, &o.weeks, req.Zone); err != nil {
		return w, err
	}
	for i, day := range w.Days {
		name := w.Start.AddDate(0, 0, i).Format("Mon")
		raised, waited := barchart.Bar{Name: name}, barchart.Bar{Name: name}
		if w.Start.AddDate(0, 0, i+1).After(w.CutAt) {
			paged := min(day.Paged, day.Alerts-day.Healed)
			raised.Value = strconv.Itoa(day.Alerts)
			raised.Parts = []barchart.Part{
				{Class: "paged", Amount: float64(paged)}, {Class: "healed", Amount: float64(day.Healed)},
				{Class: "other", Amount: float64(day.Alerts - day.Healed - paged)},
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
