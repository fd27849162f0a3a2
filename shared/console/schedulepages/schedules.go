// Package schedulepages shows who is on call when, and adds overrides.
package schedulepages

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/console/editing"
	"rouse/shared/console/web"
	"rouse/shared/engine/definitions"
	"rouse/shared/engine/records"
	"rouse/shared/fault"
	"rouse/shared/oncall"
)

const (
	// localTimeLayout is that of an input of type datetime-local.
	localTimeLayout = "2006-01-02T15:04"
	// allOverrides is more than a schedule can have.
	allOverrides = 1000
)

// Routes adds the pages.
func Routes(site *web.Site) {
	site.Page("GET /schedules", listSchedules)
	editing.Page(site, "GET /schedules/{name}", func(req *web.Request, s *editing.Subject) error {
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
	calendar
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
	schedule := s.Definition.(*catalog.Schedule)
	now := time.Now().In(schedule.Zone())
	page := calendarPage{Subject: s, Feedback: fb, Form: form, MayOverride: req.Caller.Has(catalog.ScheduleOverride, s.Application)}
	var err error
	if page.calendar, err = newCalendar(req.Field("week"), now); err != nil {
		return err
	}
	shifts, err := req.Engine.Schedules.ShiftsBetween(req.Ctx, req.Caller, s.Name, page.from(), page.until())
	if err != nil {
		return err
	}
	overrides, err := req.Engine.Schedules.Overrides(req.Ctx, req.Caller, s.Name, records.Paging{Limit: allOverrides})
	if err != nil {
		return err
	}
	page.Overrides = overrides.Items
	members := membersOf(schedule, shifts, page.Overrides)
	page.fill(shifts, page.Overrides, members)
	page.Users = web.OptionsOf(slices.Compact(slices.Sorted(slices.Values(slices.Concat(members, reachableUsers(s.View)))))...)
	page.Users = slices.Insert(page.Users, 0, web.Option{Value: "", Label: "Choose…"})
	whoever := "Whoever is on call"
	if schedule.Overlap == catalog.OverlapAll {
		whoever = "Everyone who is on call"
	}
	page.Relieved = slices.Insert(web.OptionsOf(members...), 0, web.Option{Value: "", Label: whoever})
	if !form.Values.Has("from") {
		form.Values.Set("from", now.Format(localTimeLayout))
	}
	return req.ShowAs(page.Status(), s.Name, "schedule", page)
}

// membersOf returns the users in the rotations, in order, and then those who only have
// overrides. The shifts show whether nobody is a User.
func membersOf(schedule *catalog.Schedule, shifts []oncall.Shift, overrides []oncall.Override) (members []string) {
	seen := map[string]bool{}
	add := func(users ...string) {
		for _, user := range users {
			emptyTurn := catalog.IsNobody(user) && len(oncall.SpansOf(user, shifts)) == 0
			if !seen[user] && !emptyTurn {
				seen[user], members = true, append(members, user)
			}
		}
	}
	for _, rotation := range schedule.Rotations {
		add(rotation.Users...)
	}
	for _, override := range overrides {
		add(override.User)
	}
	return members
}

func reachableUsers(view definitions.View) []string {
	hasNoAddress := func(d catalog.Definition) bool {
		u := d.(*catalog.User)
		return u.Email == "" && u.Phone == "" && len(u.Channels) == 0 && len(u.Notify) == 0
	}
	return editing.NamesOf(slices.DeleteFunc(view.OfKind(catalog.KindUser), hasNoAddress))
}

func addOverride(req *web.Request, s *editing.Subject) error {
	override := oncall.OverrideRequest{Schedule: s.Name, User: req.Field("user"), InsteadOf: req.Field("insteadOf"), From: req.Field("from"), To: req.Field("to")}
	added, err := req.Engine.Schedules.AddOverride(req.Ctx, req.Caller, override)
	if err != nil {
		fb, form := editing.FeedbackOf(req, err), web.FillForm(req.HTTP.PostForm)
		if field := overrideField(err, override); field != "" {
			form.Errors[field], fb.Refusal.Lines = fb.Refusal.Lines, []string{"No override was added. Correct what is marked below."}
		}
		return showCalendar(req, s, fb, form)
	}
	const layout = "Mon 2 Jan 15:04"
	back := s.Home + "?" + url.Values{"week": {req.Field("week")}}.Encode()
	if len(added.Changes) == 0 {
		req.SetFlash(web.Flash{Tone: "warn", Text: "The override was added, but it changes nobody's shift."})
		return req.Redirect(back)
	}
	covers := fmt.Sprintf("%s covers from %s to %s.", added.User, added.From.Format(layout), added.To.Format(layout))
	if len(added.Warnings) > 0 {
		req.SetFlash(web.Flash{Tone: "warn", Text: covers + " Note that " + strings.Join(added.Warnings, "; ") + "."})
		return req.Redirect(back)
	}
	return req.Done(back, "%s", covers)
}

// overrideField returns the field that a refusal is about, or "".
func overrideField(err error, override oncall.OverrideRequest) string {
	refused, ok := errors.AsType[*fault.Error](err)
	switch {
	case !ok || refused.Code != fault.Invalid && refused.Code != fault.NotFound:
		return ""
	case strings.HasPrefix(refused.Message, "from "):
		return "from"
	case strings.HasPrefix(refused.Message, "to "), strings.Contains(refused.Message, " override "):
		return "to"
	case override.InsteadOf != "" && strings.HasPrefix(refused.Message, "User "+override.InsteadOf+" "):
		return "insteadOf"
	}
	return "user"
}

func removeOverride(req *web.Request, s *editing.Subject) error {
	back := s.Home + "?" + url.Values{"week": {req.Field("week")}}.Encode()
	removed, err := req.Engine.Schedules.RemoveOverride(req.Ctx, req.Caller, s.Name, req.HTTP.PathValue("id"))
	if err != nil {
		return req.Failed(back, err)
	}
	return req.Done(back, "Removed the override for %s.", removed.User)
}
