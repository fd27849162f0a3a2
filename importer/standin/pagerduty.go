package standin

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// IntegrationKey is that of the source Checkout in the account that PagerDuty returns.
const IntegrationKey = "c0ffee00c0ffee00c0ffee00c0ffee00"

// NewPagerDuty returns an account with users of those ids, who are mailed and, if it is urgent, called.
func NewPagerDuty(users ...string) *Server {
	s := newServer(true)
	for i, id := range users {
		s.add("/users", `{"id": "id-%s", "name": %[1]q, "email": "%[1]s@example.com", "time_zone": "America/New_York", "role": "user",
			"contact_methods": [{"id": "m", "type": "email_contact_method", "address": "%[1]s@example.com"}, {"id": "p", "type": "phone_contact_method", "country_code": 1, "address": "202555%04[2]d"}],
			"notification_rules": [
				{"urgency": "low", "start_delay_in_minutes": 0, "contact_method": {"id": "m", "type": "email_contact_method_reference"}},
				{"urgency": "high", "start_delay_in_minutes": 3, "contact_method": {"id": "p", "type": "phone_contact_method_reference"}}]}`, id, 100+i)
	}
	return s
}

func pagerDutyUser(id string) string {
	return fmt.Sprintf(`{"id": "id-%s", "type": "user_reference", "summary": %[1]q}`, id)
}

func pagerDutyMember(id string) string {
	if id == "" {
		return `{"type": "empty_member"}`
	}
	return fmt.Sprintf(`{"type": "user_member", "user_id": "id-%s"}`, id)
}

// AddPagerDutySchedule adds a schedule of either shape, with its overrides and its final schedule from now.
func (s *Server) AddPagerDutySchedule(schedule Schedule, now time.Time) {
	head := fmt.Sprintf(`"id": %q, "name": %q, "time_zone": %q, "teams": [{"id": %q}]`, schedule.ID, schedule.Name, schedule.Zone, schedule.Team)
	path, final := "/schedules/"+schedule.ID, schedule.final(now, nil)
	if !schedule.ShiftBased {
		s.add("/schedules", "{%s}", head)
		topFirst := slices.Clone(schedule.Rotations)
		slices.Reverse(topFirst)
		s.Objects[path] = fmt.Sprintf(`{"schedule": {%s, "schedule_layers": [%s], "final_schedule": {"rendered_schedule_entries": [%s]}}}`,
			head, joined(topFirst, pagerDutyLayer), joined(final, func(p period) string {
				return fmt.Sprintf(`{"start": %s, "end": %s, "user": %s}`, stamp(p.from.In(schedule.Zone)), stamp(p.to.In(schedule.Zone)), pagerDutyUser(p.user))
			}))
		for i, o := range schedule.Overrides {
			s.add(path+"/overrides", `{"id": "o%d", "start": %s, "end": %s, "user": %s}`, i, stamp(o.From), stamp(o.To), pagerDutyUser(o.User))
		}
		return
	}
	s.add("/v3/schedules", `{"id": %q, "type": "schedule_v3_reference", "summary": %q}`, schedule.ID, schedule.Name)
	s.Objects["/v3"+path] = fmt.Sprintf(`{"schedule": {%s, "rotations": [%s], "final_schedule": {"computed_shift_assignments": [%s]}}}`,
		head, joined(schedule.Rotations, func(r Rotation) string { return pagerDutyEvent(r, schedule.Zone) }), joined(final, func(p period) string {
			return fmt.Sprintf(`{"start_time": %s, "end_time": %s, "member": %s}`, stamp(p.from), stamp(p.to), pagerDutyMember(p.user))
		}))
	for i, o := range schedule.Overrides {
		s.add("/v3"+path+"/overrides", `{"id": "o%d", "rotation_id": %q, "start_time": %s, "end_time": %s, "overridden_member": %s, "overriding_member": %s}`,
			i, o.Rotation, stamp(o.From), stamp(o.To), pagerDutyMember(o.InsteadOf), pagerDutyMember(o.User))
	}
}

func pagerDutyLayer(r Rotation) string {
	return fmt.Sprintf(`{"start": %s, "end": %s, "rotation_virtual_start": %s, "rotation_turn_length_seconds": %d, "users": [%s], "restrictions": [%s]}`,
		stamp(r.From), stamp(r.End), stamp(r.First), int(r.Every.Seconds()),
		joined(r.Users, func(id string) string { return `{"user": ` + pagerDutyUser(id) + "}" }),
		joined(r.Windows, func(w Window) string {
			kind := fmt.Sprintf(`"weekly_restriction", "start_day_of_week": %d`, (w.Day+6)%7+1)
			if w.Daily {
				kind = `"daily_restriction"`
			}
			return fmt.Sprintf(`{"type": %s, "start_time_of_day": %q, "duration_seconds": %d}`, kind, time.Time{}.Add(w.Opens).Format(time.TimeOnly), int(w.Length.Seconds()))
		}))
}

func pagerDutyEvent(r Rotation, zone *time.Location) string {
	rule := fmt.Sprintf("FREQ=HOURLY;INTERVAL=%d", int(r.Every.Hours()))
	switch ordinal := map[bool]string{true: "1"}[r.FirstOfMonth]; {
	case len(r.Days) > 0:
		rule = map[bool]string{true: "FREQ=MONTHLY", false: "FREQ=WEEKLY"}[r.FirstOfMonth] + ";BYDAY=" +
			joined(r.Days, func(d time.Weekday) string { return ordinal + strings.ToUpper(d.String()[:2]) })
	case r.Every%day == 0:
		rule = fmt.Sprintf("FREQ=DAILY;INTERVAL=%d", int(r.Every/day))
	}
	strategy := map[bool]string{true: "every", false: "rotating"}[r.Together]
	ends := shown(r.First.In(zone)).Add(r.Lasts)
	end := time.Date(ends.Year(), ends.Month(), ends.Day(), ends.Hour(), ends.Minute(), 0, 0, zone)
	return fmt.Sprintf(`{"id": %q, "events": [{"start_time": {"date_time": %s, "time_zone": %q}, "end_time": {"date_time": %s, "time_zone": %[3]q},
		"effective_since": %[5]s, "effective_until": %s, "recurrence": ["RRULE:%s"],
		"assignment_strategy": {"type": "%s_member_assignment_strategy", "shifts_per_member": %d, "members": [%s]}}]}`,
		r.ID, stamp(r.First), zone, stamp(end), stamp(r.From), stamp(r.End), rule, strategy, r.ShiftsPerMember, joined(r.Users, pagerDutyMember))
}

// AddPagerDutyService adds a service with more fields.
func (s *Server) AddPagerDutyService(id, name, policy, fields string) {
	s.add("/services", `{"id": %q, "name": %q, "escalation_policy": {"id": %q}, %s}`, id, name, policy, fields)
	s.Objects["/event_orchestrations/services/"+id] = `{"orchestration_path": {"sets": [{"id": "start", "rules": []}]}}`
}

// PagerDuty returns an account that uses most of what the service has.
func PagerDuty(now time.Time) *Server {
	s := NewPagerDuty("ann", "bob", "cy")
	s.add("/users", `{"id": "id-ann2", "name": "Ann O", "email": "ann.other@example.com", "role": "observer", "teams": [{"id": "T1"}]}`)
	s.add("/users/id-ann2/contact_methods", `{"id": "s", "type": "sms_contact_method", "country_code": 44, "address": "7700900123"}`)
	s.add("/users/id-ann2/notification_rules", `{"urgency": "high", "start_delay_in_minutes": 0, "contact_method": {"id": "s"}}`)
	s.add("/teams", `{"id": "T1", "name": "Payments & billing"}`)
	for _, user := range []string{"ann", "bob", "cy"} {
		s.add("/teams/T1/members", `{"user": %s}`, pagerDutyUser(user))
	}
	york, monday := mustZone("America/New_York"), time.Date(2026, 1, 5, 14, 0, 0, 0, time.UTC)
	noon := now.Truncate(day).Add(12 * time.Hour)
	s.AddPagerDutySchedule(Schedule{ID: "S1", Name: "Primary", Team: "T1", Zone: york, Layered: true, Rotations: []Rotation{
		{ID: "old", Users: []string{"cy"}, First: monday, From: monday, End: monday.Add(day), Every: day},
		{ID: "weeks", Users: []string{"ann", "bob"}, First: monday, From: monday.Add(50 * time.Hour), Every: 7 * day},
		{ID: "nights", Users: []string{"cy"}, First: monday, From: noon.Add(80 * day), Every: day, Windows: []Window{{Daily: true, Opens: 22 * time.Hour, Length: 8 * time.Hour}}},
	}, Overrides: []Override{{User: "cy", From: noon.Add(-day), To: noon.Add(2 * day)}}}, now)
	s.AddPagerDutySchedule(Schedule{ID: "S2", Name: "Weekends", Team: "T1", Zone: york, ShiftBased: true, Rotations: []Rotation{{
		ID: "R1", Users: []string{"bob", "cy"}, First: monday, From: monday, Days: []time.Weekday{time.Saturday}, FirstOfMonth: true, Lasts: 2 * day, ShiftsPerMember: 1,
	}}}, now)
	s.add("/escalation_policies", `{"id": "E1", "name": "Payments", "teams": [{"id": "T1"}], "num_loops": 1, "escalation_rules": [
		{"escalation_delay_in_minutes": 10, "targets": [{"id": "S1", "type": "schedule_reference"}]},
		{"escalation_delay_in_minutes": 30, "escalation_rule_assignment_strategy": {"type": "round_robin"}, "targets": [{"id": "S2", "type": "schedule_v3_reference"}, %s]}]}`, pagerDutyUser("ann2"))
	s.AddPagerDutyService("V1", "Checkout", "E1", `"description": "Send to `+IntegrationKey+`", "acknowledgement_timeout": 1800, "auto_resolve_timeout": null,
		"incident_urgency_rule": {"type": "constant", "urgency": "high"}, "integrations": [{"id": "I1", "name": "Events API V2", "integration_key": "`+IntegrationKey+`"}]`)
	s.AddPagerDutyService("V2", "Invoices", "E1", `"auto_resolve_timeout": 14400,
		"incident_urgency_rule": {"type": "use_support_hours", "during_support_hours": {"urgency": "severity_based"}, "outside_support_hours": {"urgency": "low"}},
		"support_hours": {"time_zone": "America/New_York", "start_time": "09:00:00", "end_time": "17:00:00", "days_of_week": [1, 2, 3, 4, 5]},
		"integrations": [{"id": "I2", "name": "Nagios", "integration_key": "0123456789abcdef0123456789abcdef"}, {"id": "I3", "name": "Mail", "integration_email": "x@example.com"}]`)
	s.add("/maintenance_windows", `{"id": "W1", "description": "Migration", "start_time": %s, "end_time": %s, "services": [{"id": "V2"}]}`, stamp(noon.Add(-day)), stamp(noon.Add(3*day)))
	return s
}
