package console

import (
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"rouse/shared/engine/definitions"
	"rouse/shared/engine/records"
	"rouse/shared/engine/schedules"

	"rouse/shared/catalog"
	"rouse/shared/fault"
	"rouse/shared/oncall"
)

const (
	schedulesPath = "/schedules"
	// localTimeLayout is that of an input of type datetime-local.
	localTimeLayout = "2006-01-02T15:04"
	// allOverrides is more than a schedule can have.
	allOverrides = 1000
)

func (c *console) scheduleRoutes() {
	c.page("GET /schedules", c.listSchedules)
	c.about("GET /schedules/{name}", func(v *visit, s *subject) error { return c.showCalendar(v, s, setback{}, fillForm(v.r.URL.Query())) })
	c.about("POST /schedules/{name}", c.addOverride)
	c.about("POST /schedules/{name}/overrides/{id}/remove", c.removeOverride)
}

type scheduleRow struct {
	*catalog.Schedule
	Now oncall.Shift
	// Next is nil if no handoff is in sight.
	Next *oncall.Shift
}

func (c *console) listSchedules(v *visit) error {
	l, schedules, err := listKind[*catalog.Schedule](v, catalog.KindSchedule)
	if err != nil {
		return err
	}
	rows := make([]scheduleRow, len(schedules))
	for i, schedule := range schedules {
		roster, err := c.engine.Schedules.OnCall(v.ctx, v.caller, schedule.Name, "")
		if err != nil {
			return err
		}
		rows[i] = scheduleRow{Schedule: schedule, Now: roster.Shifts[0]}
		if len(roster.Shifts) > 1 {
			rows[i].Next = &roster.Shifts[1]
		}
	}
	return v.show(l.Title, "schedules", listPage[scheduleRow]{l, rows})
}

type calendarPage struct {
	Subject *subject
	setback
	calendar
	Overrides       []oncall.Override
	MayOverride     bool
	Form            filledForm
	Users, Relieved []option
}

// Time is a field for a time. One that was refused takes any text, so that an offset can be given.
func (p calendarPage) Time(name, label string) control {
	c := p.Form.Field(name, label, "")
	if _, err := time.Parse(localTimeLayout, c.Value); (err == nil || c.Value == "") && len(c.Errors) == 0 {
		c.Type = "datetime-local"
	}
	return c
}

func (c *console) showCalendar(v *visit, s *subject, met setback, form filledForm) error {
	schedule := s.definition.(*catalog.Schedule)
	now := time.Now().In(schedule.Zone())
	page := calendarPage{Subject: s, setback: met, Form: form, MayOverride: v.caller.Has(catalog.ScheduleOverride, s.Application)}
	var err error
	if page.calendar, err = newCalendar(v.field("week"), now); err != nil {
		return err
	}
	shifts, err := c.engine.Schedules.ShiftsBetween(v.ctx, v.caller, s.Name, page.from(), page.until())
	if err != nil {
		return err
	}
	overrides, err := c.engine.Schedules.Overrides(v.ctx, v.caller, s.Name, records.Paging{Limit: allOverrides})
	if err != nil {
		return err
	}
	page.Overrides = overrides.Items
	members := membersOf(schedule, page.Overrides)
	page.fill(shifts, page.Overrides, members)
	page.Users = optionsOf(slices.Compact(slices.Sorted(slices.Values(slices.Concat(members, reachableUsers(s.edition)))))...)
	page.Users = slices.Insert(page.Users, 0, option{"", "Choose…"})
	page.Relieved = slices.Insert(optionsOf(members...), 0, option{"", "Whoever is on call"})
	if !form.values.Has("from") {
		form.values.Set("from", now.Format(localTimeLayout))
	}
	return v.showAs(page.status(), s.Name, "schedule", page)
}

// membersOf returns those who have turns, in order, and then those who only stand in.
func membersOf(schedule *catalog.Schedule, overrides []oncall.Override) (members []string) {
	seen := map[string]bool{}
	add := func(users ...string) {
		for _, user := range users {
			if !seen[user] {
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

func reachableUsers(edition definitions.View) []string {
	return namesOf(slices.DeleteFunc(edition.OfKind(catalog.KindUser), func(d catalog.Definition) bool { return !oncall.Reachable(d.(*catalog.User)) }))
}

func (c *console) addOverride(v *visit, s *subject) error {
	cover := schedules.OverrideRequest{Schedule: s.Name, User: v.field("user"), InsteadOf: v.field("insteadOf"), From: v.field("from"), To: v.field("to")}
	covered, err := c.engine.Schedules.AddOverride(v.ctx, v.caller, cover)
	if err != nil {
		met, form := v.setback(err), fillForm(v.r.PostForm)
		if field := overrideField(err, cover); field != "" {
			form.errors[field], met.Refusal.Lines = met.Refusal.Lines, []string{"No override was added. Mend what is marked below."}
		}
		return c.showCalendar(v, s, met, form)
	}
	const layout = "Mon 2 Jan 15:04"
	back := s.Home + "?" + url.Values{"week": {v.field("week")}}.Encode()
	if len(covered.Changes) == 0 {
		v.leaveFlash(flash{Tone: "warn", Text: "The override was added, but it changes nobody's shift."})
		return v.redirect(back)
	}
	return v.done(back, "%s covers from %s to %s.", covered.User, covered.From.Format(layout), covered.To.Format(layout))
}

// overrideField returns the field that a refusal is about, or "".
func overrideField(err error, cover schedules.OverrideRequest) string {
	refused, ok := errors.AsType[*fault.Error](err)
	switch {
	case !ok || refused.Code != fault.Invalid && refused.Code != fault.NotFound:
		return ""
	case strings.HasPrefix(refused.Message, "from "):
		return "from"
	case strings.HasPrefix(refused.Message, "to "), strings.Contains(refused.Message, " override "):
		return "to"
	case cover.InsteadOf != "" && strings.HasPrefix(refused.Message, "User "+cover.InsteadOf+" "):
		return "insteadOf"
	}
	return "user"
}

func (c *console) removeOverride(v *visit, s *subject) error {
	back := s.Home + "?" + url.Values{"week": {v.field("week")}}.Encode()
	removed, err := c.engine.Schedules.RemoveOverride(v.ctx, v.caller, s.Name, v.r.PathValue("id"))
	if err != nil {
		return v.failed(back, err)
	}
	return v.done(back, "Removed the override for %s.", removed.User)
}
