// Package schedulepages shows who is on call when, edits schedules, and adds overrides.
package schedulepages

import (
	"slices"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/oncall"
)

// localTimeLayout is that of an input of type datetime-local.
const localTimeLayout = "2006-01-02T15:04"

// Routes adds the pages.
func Routes(site *web.Site) {
	site.LivePage("GET /schedules", listSchedules)
	site.Page("GET /schedules"+editing.NewPage, newSchedule)
	site.Page("POST /schedules"+editing.NewPage, saveSchedule)
	editing.Page(site, "GET /schedules/{name}/edit", func(req *web.Request, s *editing.Subject) error { return showEditor(req, editing.FormOf(req, s)) })
	site.Page("POST /schedules/{name}/edit", saveSchedule)
	editing.LivePage(site, "GET /schedules/{name}", func(req *web.Request, s *editing.Subject) error {
		return showCalendar(req, s, editing.Feedback{}, web.FillForm(req.HTTP.URL.Query()))
	})
	editing.Page(site, "POST /schedules/{name}", addOverride)
	editing.Page(site, "POST /schedules/{name}/overrides/{id}/remove", removeOverride)
}

type scheduleRow struct {
	*catalog.Schedule
	Now oncall.Shift
	// Next is nil if no handoff is in sight.
	Next *oncall.Shift
}

func listSchedules(req *web.Request) error {
	l, schedules, err := editing.ListKind[*catalog.Schedule](req, catalog.KindSchedule)
	if err != nil {
		return err
	}
	rows := make([]scheduleRow, len(schedules))
	for i, schedule := range schedules {
		roster, err := req.Engine.Schedules.OnCall(req.Ctx, req.Caller, schedule.Name, "")
		if err != nil {
			return err
		}
		rows[i] = scheduleRow{Schedule: schedule, Now: roster.Shifts[0]}
		if len(roster.Shifts) > 1 {
			rows[i].Next = &roster.Shifts[1]
		}
	}
	return req.Show(l.Title, "schedules", editing.ListPage[scheduleRow]{Listing: l, Rows: rows})
}

type calendarPage struct {
	Subject *editing.Subject
	editing.Feedback
	Calendar        calendar
	Overrides       []oncall.Override
	MayOverride     bool
	Form            web.FilledForm
	Users, Relieved []web.Option
}

// Time is a field for a time. One that was refused takes any text, so that an offset can be given.
func (p calendarPage) Time(name, label string) web.Control {
	c := p.Form.Field(name, label, "")
	if _, err := time.Parse(localTimeLayout, c.Value); (err == nil || c.Value == "") && len(c.Errors) == 0 {
		c.Type = "datetime-local"
	}
	return c
}

func showCalendar(req *web.Request, s *editing.Subject, fb editing.Feedback, form web.FilledForm) error {
	page := calendarPage{Subject: s, Feedback: fb, Form: form, MayOverride: req.Caller.Has(catalog.ScheduleOverride, s.Application)}
	rota, err := req.Engine.Schedules.Rota(req.Ctx, req.Caller, s.Name)
	if err != nil {
		return err
	}
	if page.Calendar, err = newCalendar(req.Field("week"), req.Now()); err != nil {
		return err
	}
	page.Calendar.fill(rota)
	if page.MayOverride {
		page.Calendar.Home = s.Home
	}
	page.Overrides = slices.DeleteFunc(slices.Clone(rota.Overrides), func(o oncall.Override) bool { return !o.To.After(req.Now()) })
	members := page.Calendar.members
	page.Users = web.OptionsOf(slices.Compact(slices.Sorted(slices.Values(slices.Concat(members, editing.NamesOf(s.View.OfKind(catalog.KindUser))))))...)
	page.Users = slices.Insert(page.Users, 0, web.Option{Value: "", Label: "Choose…"})
	whoever := "Whoever is on call"
	if rota.Schedule.Overlap == catalog.OverlapAll {
		whoever = "Everyone who is on call"
	}
	page.Relieved = slices.Insert(web.OptionsOf(members...), 0, web.Option{Value: "", Label: whoever})
	if !form.Values.Has("from") {
		form.Values.Set("from", req.Now().Format(localTimeLayout))
	}
	return req.ShowAs(page.Status(), s.Name, "schedule", page)
}
