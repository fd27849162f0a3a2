package reportpages

import (
	"cmp"
	"net/url"
	"time"

	"rouse/shared/console/web"
	"rouse/shared/report"
)

const (
	usualPeriod = "7d"
	firstYear   = 2000
)

// A preset is a period that one press chooses.
type preset struct {
	Name, Title string
	Current     bool
	period      report.Period
}

// presets returns them in the zone of now.
func presets(now time.Time) []preset {
	end := now.Add(time.Millisecond) // What has just happened is in it.
	month := time.Date(now.Year(), now.Month(), 1, 0, 0, 0, 0, now.Location())
	return []preset{
		{Name: "24h", Title: "24 hours", period: report.Period{From: now.Add(-24 * time.Hour), To: end}},
		{Name: usualPeriod, Title: "7 days", period: report.Period{From: now.AddDate(0, 0, -7), To: end}},
		{Name: "30d", Title: "30 days", period: report.Period{From: now.AddDate(0, 0, -30), To: end}},
		{Name: "month", Title: "This month", period: report.Period{From: month, To: end}},
		{Name: "last-month", Title: "Last month", period: report.Period{From: month.AddDate(0, -1, 0), To: month}},
	}
}

// A periodForm chooses a preset, or a first and a last day.
type periodForm struct {
	web.FilledForm
	Presets []preset
	period  report.Period
}

// readPeriod leaves its errors beside the fields.
func readPeriod(req *web.Request) periodForm {
	f := periodForm{FilledForm: web.FillForm(url.Values{"from": {req.Field("from")}, "to": {req.Field("to")}}), Presets: presets(req.Now())}
	if req.Field("from")+req.Field("to") != "" {
		f.readDays(req.Now())
		return f
	}
	for i, p := range f.Presets {
		if p.Name == cmp.Or(req.Field("period"), usualPeriod) {
			f.Presets[i].Current, f.period = true, p.period
			f.Values.Set("from", p.period.From.Format(time.DateOnly))
			f.Values.Set("to", lastDay(p.period))
			return f
		}
	}
	f.Refuse("from", "Choose one of the periods above, or a first day.")
	return f
}

func (f *periodForm) readDays(now time.Time) {
	day := func(name, typed string) time.Time {
		t, err := time.ParseInLocation(time.DateOnly, typed, now.Location())
		if err != nil || t.Year() < firstYear {
			f.Refuse(name, "Give a day of this century, such as "+now.Format(time.DateOnly)+".")
		}
		return t
	}
	first, last := day("from", f.Values.Get("from")), day("to", cmp.Or(f.Values.Get("to"), now.Format(time.DateOnly)))
	switch {
	case len(f.Errors) > 0:
	case first.After(now):
		f.Refuse("from", "That day has not begun yet.")
	case last.Before(first):
		f.Refuse("to", "The last day is before the first.")
	}
	f.period = report.Period{From: first, To: last.AddDate(0, 0, 1)}
	if f.period.To.After(now) {
		f.period.To = now.Add(time.Millisecond)
	}
}

func lastDay(p report.Period) string { return p.To.Add(-time.Nanosecond).Format(time.DateOnly) }

// Day is the control of the first or the last day.
func (f periodForm) Day(name, label string) web.Control {
	control := f.Field(name, label, "")
	control.Type = "date"
	return control
}
