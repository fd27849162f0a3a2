package standin

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// NewOpsgenie returns an account with users of those ids, who are mailed, and then called.
func NewOpsgenie(users ...string) *Server {
	s := newServer(false)
	for i, id := range users {
		s.add("/v2/users", `{"id": "id-%s", "username": "%[1]s@example.com", "fullName": %[1]q, "timeZone": "Europe/London", "role": {"id": "User"}}`, id)
		path := "/v2/users/id-" + id
		s.add(path+"/contacts", `{"id": "c", "method": "voice", "to": "44-770090%04d", "status": {"enabled": true}}`, i)
		s.add(path+"/notification-rules", `{"id": "new", "actionType": "create-alert", "order": 1, "enabled": true}`)
		s.add(path+"/notification-rules", `{"id": "closed", "actionType": "closed-alert", "enabled": true}`)
		s.Objects[path+"/notification-rules/new"] = `{"data": {"id": "new", "actionType": "create-alert", "criteria": {"type": "match-all"}}}`
		s.add(path+"/notification-rules/new/steps", `{"id": "1", "enabled": true, "contact": {"method": "email", "to": "%s@example.com"}}`, id)
		s.add(path+"/notification-rules/new/steps", `{"id": "2", "enabled": true, "sendAfter": {"timeAmount": 2, "timeUnit": "minutes"}, "contact": {"method": "voice", "to": "44-770090%04d"}}`, i)
	}
	return s
}

func opsgenieUser(id string) string {
	if id == "" {
		return `{"type": "none"}`
	}
	return fmt.Sprintf(`{"type": "user", "id": "id-%s", "username": "%[1]s@example.com"}`, id)
}

// AddOpsgenieTeam adds a team with routing rules. Its first member is its administrator.
func (s *Server) AddOpsgenieTeam(id, name string, members []string, rules ...string) {
	s.add("/v2/teams", `{"id": %q, "name": %q}`, id, name)
	s.Objects["/v2/teams/"+id] = fmt.Sprintf(`{"data": {"id": %q, "name": %q, "members": [%s]}}`, id, name, joined(members, func(user string) string {
		return fmt.Sprintf(`{"user": %s, "role": %q}`, opsgenieUser(user), map[bool]string{true: "admin", false: "user"}[user == members[0]])
	}))
	s.Lists["/v2/teams/"+id+"/routing-rules"] = rules
}

// AddOpsgenieIntegration adds an integration with more fields, and its actions.
func (s *Server) AddOpsgenieIntegration(id, name, kind, fields, actions string) {
	s.add("/v2/integrations", `{"id": %q, "name": %q, "type": %q, "enabled": true}`, id, name, kind)
	s.Objects["/v2/integrations/"+id] = fmt.Sprintf(`{"data": {"id": %q, %s}}`, id, fields)
	s.Objects["/v2/integrations/"+id+"/actions"] = `{"data": {` + actions + `}}`
}

func (s *Server) addOpsgeniePolicy(list, id, fields string) {
	s.add("/v2/policies/"+list, `{"id": %q, "name": %[1]q, "enabled": true, "order": %d}`, id, len(s.Lists["/v2/policies/"+list]))
	s.Objects["/v2/policies/"+id] = `{"data": {` + fields + `}}`
}

// AddForwarding adds a rule. Give it to each AddOpsgenieSchedule too.
func (s *Server) AddForwarding(f Override) {
	s.add("/v2/forwarding-rules", `{"fromUser": %s, "toUser": %s, "startDate": %s, "endDate": %s}`, opsgenieUser(f.InsteadOf), opsgenieUser(f.User), stamp(f.From), stamp(f.To))
}

// AddOpsgenieSchedule adds a schedule, with its overrides and its timeline from now.
func (s *Server) AddOpsgenieSchedule(schedule Schedule, now time.Time, forwards ...Override) {
	s.add("/v2/schedules", `{"id": %q, "name": %q, "enabled": true, "timezone": %q, "ownerTeam": {"id": %q}, "rotations": [%s]}`,
		schedule.ID, schedule.Name, schedule.Zone, schedule.Team, joined(schedule.Rotations, opsgenieRotation))
	path := "/v2/schedules/" + schedule.ID
	for i, o := range schedule.Overrides {
		rotations := ""
		if o.Rotation != "" {
			rotations = fmt.Sprintf(`{"id": %q}`, o.Rotation)
		}
		s.add(path+"/overrides", `{"alias": "o%d", "user": %s, "startDate": %s, "endDate": %s, "rotations": [%s]}`, i, opsgenieUser(o.User), stamp(o.From), stamp(o.To), rotations)
	}
	s.Objects[path+"/timeline"] = fmt.Sprintf(`{"data": {"finalTimeline": {"rotations": [{"periods": [%s]}]}}}`, joined(schedule.final(now, forwards), func(p period) string {
		return fmt.Sprintf(`{"startDate": %s, "endDate": %s, "type": "default", "recipient": %s}`, stamp(p.from), stamp(p.to), opsgenieUser(p.user))
	}))
}

func opsgenieRotation(r Rotation) string {
	kind, length := "hourly", r.Every/time.Hour
	if r.Every%(7*day) == 0 {
		kind, length = "weekly", r.Every/(7*day)
	} else if r.Every%day == 0 {
		kind, length = "daily", r.Every/day
	}
	spans := joined(r.Windows, func(w Window) string {
		// 4 January 1970 was a Sunday.
		opens := time.Date(1970, 1, 4+int(w.Day), 0, 0, 0, 0, time.UTC).Add(w.Opens)
		closes := opens.Add(w.Length)
		hours := fmt.Sprintf(`"startHour": %d, "startMin": %d, "endHour": %d, "endMin": %d`, opens.Hour(), opens.Minute(), closes.Hour(), closes.Minute())
		if w.Daily {
			return "{" + hours + "}"
		}
		return fmt.Sprintf(`{"startDay": %q, "endDay": %q, %s}`, strings.ToLower(opens.Weekday().String()), strings.ToLower(closes.Weekday().String()), hours)
	})
	var restriction string
	if len(r.Windows) > 0 && r.Windows[0].Daily {
		restriction = `{"type": "time-of-day", "restriction": ` + spans + "}"
	} else if len(r.Windows) > 0 {
		restriction = `{"type": "weekday-and-time-of-day", "restrictions": [` + spans + "]}"
	}
	return fmt.Sprintf(`{"id": %q, "startDate": %s, "endDate": %s, "type": %q, "length": %d, "participants": [%s], "timeRestriction": %s}`,
		r.ID, stamp(r.First), stamp(r.End), kind, int(length), joined(r.Users, opsgenieUser), cmp.Or(restriction, "null"))
}

// Opsgenie returns an account that uses most of what the service has.
func Opsgenie(now time.Time) *Server {
	s := NewOpsgenie("ann", "bob", "cy", "dee")
	s.add("/v2/users", `{"id": "id-eve", "username": "eve@example.com", "fullName": "Ève", "role": {"id": "Stakeholder"}}`)
	s.add("/v2/users", `{"id": "id-gone", "username": "gone@example.com", "fullName": "Gone", "blocked": true}`)
	s.add("/v2/users", `{"id": "id-root", "username": "root@example.com", "fullName": "Admin", "role": {"id": "Owner"}}`)
	s.add("/v2/users/id-bob/notification-rules", `{"id": "quiet", "actionType": "create-alert", "order": 0, "enabled": true}`)
	s.Objects["/v2/users/id-bob/notification-rules/quiet"] = `{"data": {"id": "quiet",
		"criteria": {"type": "match-all-conditions", "conditions": [{"field": "priority", "operation": "less-than", "expectedValue": "P3"}]},
		"steps": [{"contact": {"method": "email", "to": "bob@example.com"}, "enabled": true}]}}`
	s.Lists["/v2/users/id-cy/notification-rules/new/steps"] = []string{`{"contact": {"method": "mobile", "to": "a phone"}, "enabled": true}`}
	s.AddOpsgenieTeam("t-db", "DB team", []string{"ann", "bob", "cy"},
		`{"id": "r0", "isDefault": true, "order": 0, "timezone": "Europe/London", "criteria": {"type": "match-all"}, "notify": {"type": "escalation", "id": "e-db"}}`,
		`{"id": "r1", "name": "Staging", "order": 1, "notify": {"type": "none"},
			"criteria": {"type": "match-any-condition", "conditions": [{"field": "tags", "operation": "contains", "expectedValue": "staging"}, {"field": "extra-properties", "key": "env", "operation": "equals", "expectedValue": "test"}]}}`,
		`{"id": "r2", "name": "Minor", "order": 2, "timezone": "Europe/London", "notify": {"type": "schedule", "id": "s-web"},
			"timeRestriction": {"type": "time-of-day", "restriction": {"startHour": 9, "startMin": 0, "endHour": 17, "endMin": 30}},
			"criteria": {"type": "match-all-conditions", "conditions": [{"field": "priority", "operation": "less-than", "expectedValue": "P2"}]}}`)
	s.AddOpsgenieTeam("t-web", "DB-team", []string{"dee", "gone"}, `{"id": "r0", "isDefault": true, "notify": {"type": "escalation", "id": "e-web"}}`)
	s.add("/v2/escalations", `{"id": "e-db", "name": "DB team_escalation", "ownerTeam": {"id": "t-db"}, "rules": [
		{"condition": "if-not-acked", "notifyType": "all", "delay": {"timeAmount": 1, "timeUnit": "hours"}, "recipient": {"type": "team", "id": "t-db"}},
		{"condition": "if-not-acked", "notifyType": "default", "delay": {"timeAmount": 0}, "recipient": {"type": "schedule", "id": "s-db"}},
		{"condition": "if-not-acked", "notifyType": "next", "delay": {"timeAmount": 5}, "recipient": {"type": "schedule", "id": "s-db"}},
		{"condition": "if-not-closed", "notifyType": "default", "delay": {"timeAmount": 5}, "recipient": %s}]}`, opsgenieUser("dee"))
	s.add("/v2/escalations", `{"id": "e-web", "name": "Web", "ownerTeam": {"id": "t-web"}, "repeat": {"waitInterval": 10, "count": 1}, "rules": [
		{"condition": "if-not-acked", "notifyType": "admins", "delay": {"timeAmount": 2}, "recipient": {"type": "team", "id": "t-web"}}]}`)
	london, monday := mustZone("Europe/London"), time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)
	noon := now.Truncate(day).Add(12 * time.Hour)
	forward := Override{InsteadOf: "ann", User: "cy", From: noon.Add(30 * day), To: noon.Add(45 * day)}
	s.AddForwarding(forward)
	s.AddOpsgenieSchedule(Schedule{
		ID: "s-db", Name: "DB team_schedule", Team: "t-db", Zone: london,
		Rotations: []Rotation{{ID: "weeks", Users: []string{"ann", "bob"}, First: monday, From: monday, Every: 7 * day}},
		Overrides: []Override{{User: "dee", From: noon.Add(-day), To: noon.Add(2 * day)}},
	}, now, forward)
	s.AddOpsgenieSchedule(Schedule{ID: "s-web", Name: "Web", Team: "t-web", Zone: london, Rotations: []Rotation{
		{ID: "all", Users: []string{"dee"}, First: monday, From: monday, Every: 7 * day},
		{ID: "ends", Users: []string{"cy", "", "bob"}, First: monday, From: monday, Every: 14 * day, Windows: []Window{{Day: time.Friday, Opens: 18 * time.Hour, Length: 62*time.Hour + step}}},
	}}, now, forward)
	s.AddOpsgenieIntegration("i-prom", "Prometheus", "Prometheus", `"ownerTeam": {"id": "t-db"}`, "")
	s.AddOpsgenieIntegration("i-api", "Default API", "API", `"responders": []`, `"create": [{"filter": {"conditionMatchType": "match-all"}, "priority": "{{priority}}", "message": "{{message}}"}]`)
	s.AddOpsgenieIntegration("i-dog", "Datadog *EU*", "Datadog", `"ignoreRespondersFromPayload": true, "responders": [{"type": "team", "id": "t-web"}, `+opsgenieUser("cy")+`]`, "")
	s.AddOpsgenieIntegration("i-quiet", "Trial", "API", `"ownerTeam": {"id": "t-web"}, "suppressNotifications": true`, "")
	s.addOpsgeniePolicy("alert?teamId=t-db", "data-loss", `"priority": "P1", "filter": {"type": "match-all-conditions", "conditions": [{"field": "message", "operation": "matches", "expectedValue": ".*corrupt\\w+"}]}`)
	s.addOpsgeniePolicy("notification?teamId=t-db", "patching", `"suppress": true, "filter": {"type": "match-all"},
		"timeRestrictions": {"type": "weekday-and-time-of-day", "restrictions": [{"startDay": "sunday", "startHour": 2, "endDay": "sunday", "endHour": 4}]}`)
	s.add("/v2/heartbeats", `{"name": "Nightly backup", "interval": 1, "intervalUnit": "days", "enabled": true, "ownerTeam": {"id": "t-db"}, "alertPriority": "P2"}`)
	s.add("/v2/heartbeats", `{"name": "Old", "interval": 5, "intervalUnit": "minutes", "enabled": false}`)
	s.add("/v1/maintenance", `{"id": "m1", "status": "planned", "description": "Upgrade", "time": {"type": "schedule", "startDate": %s, "endDate": %s}}`, stamp(noon.Add(5*day)), stamp(noon.Add(6*day)))
	s.Objects["/v1/maintenance/m1"] = `{"data": {"rules": [{"state": "disabled", "entity": {"id": "i-prom", "type": "integration"}}]}}`
	return s
}

func mustZone(name string) *time.Location {
	zone, err := time.LoadLocation(name)
	if err != nil {
		panic(err)
	}
	return zone
}
