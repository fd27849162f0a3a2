package pagerduty

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rouse/importer/account"
	"rouse/importer/rota"
	"rouse/shared/catalog"
)

// sourcesOf names a source for each integration. PagerDuty calls most integrations by their type,
// so the service's name leads.
func sourcesOf(s service) []account.Foreign {
	if len(s.Integrations) < 2 {
		return []account.Foreign{s.foreign()}
	}
	sources := make([]account.Foreign, len(s.Integrations))
	for n, i := range s.Integrations {
		sources[n] = account.Foreign{ID: s.Key() + "/" + cmp.Or(i.ID, strconv.Itoa(n)), Name: s.foreign().Name + "-" + i.foreign().Name}
	}
	return sources
}

func (c *converter) addServices() {
	var all []account.Foreign
	for _, s := range c.services {
		all = append(all, sourcesOf(s)...)
	}
	c.NameAll(catalog.KindSource, all)
	for _, s := range c.services {
		subject := account.Subject("Service", s.foreign().Name)
		team := cmp.Or(c.teamOf(s.Teams), c.owners[s.Policy.ID])
		shared := c.settingsOf(s, team, subject)
		c.noteService(s, subject)
		for n, f := range sourcesOf(s) {
			source := shared
			source.Header = c.Header(catalog.KindSource, f, s.Description)
			c.Add(team, &source)
			c.sources[s.ID] = append(c.sources[s.ID], source.Name)
			if n < len(s.Integrations) && s.Status != "disabled" {
				c.addIntegration(source.Name, s.Integrations[n])
			}
		}
	}
}

func (c *converter) addIntegration(source string, i integration) {
	c.AddKey(source, i.RoutingKey)
	switch subject := "AlertSource " + source; {
	case i.Email != "" || strings.Contains(i.Type, "email"):
		c.Note(account.MayPageFewer, subject, "Its alerts came by mail, which Rouse does not receive.", "Have the sender use the Events API or a webhook.")
	case i.RoutingKey == "":
		c.Note(account.MayPageFewer, subject, "PagerDuty did not show its integration key.", "Copy the key from PagerDuty, and adopt it.")
	case i.Vendor.ID != "":
		c.Note(account.MayPageFewer, account.Subject(subject, "("+i.Vendor.foreign().Name+")"), "It is a vendor's integration. If that sends to `/integration/KEY/enqueue` in a format of its own, or its URL is fixed, a new URL is not enough.",
			"If it can use the Events API, change its URL. Otherwise use a webhook of Rouse's, or give the source a `mapping` for `/v1/webhooks/json`.")
	}
}

// settingsOf returns what all the sources of a service have.
func (c *converter) settingsOf(s service, team, subject string) catalog.Source {
	source := catalog.Source{Escalation: c.chains[s.Policy.ID], Routes: c.urgencyRoutes(s, subject)}
	if source.Escalation != "" || c.TeamPages(team) {
		source.Team = team
	}
	if source.Escalation == "" {
		c.Note(account.MayPageFewer, subject, "Its escalation policy was not found, or pages nobody. Only its team is paged, if it has one.", "Give its sources an `escalation`.")
	}
	if s.AckTimeout > 0 {
		source.AckTimeout = new(catalog.Duration(seconds(s.AckTimeout)))
	}
	if s.AutoResolve > 0 {
		source.AutoResolve = new(catalog.Duration(seconds(s.AutoResolve)))
		c.Note(account.Approximated, subject, "Its auto-resolution now counts from an alert's last report, and not from its first.", "Nothing.")
	}
	return source
}

func (c *converter) noteService(s service, subject string) {
	if s.Status == "disabled" {
		c.Note(account.Changed, subject, "It is disabled in PagerDuty. Its sources take alerts only if you give them a token.", "Delete them if they are not needed.")
	}
	if len(s.Integrations) > 1 {
		c.Note(account.Approximated, subject, "Each of its integrations is a source of its own. An event of one neither repeats nor resolves an alert of another, whatever its dedup key.", "If they share alerts, adopt all their keys for one of the sources.")
	}
	if len(s.ScheduledActions) > 0 {
		c.Note(account.MayPageFewer, subject, "It raised the urgency of waiting incidents when support hours began. That is left out.", "Route those alerts to a stage with `during`, in place of lowering their severity.")
	}
	if s.Grouping.Type != "" || s.AutoPause.Enabled {
		c.Note(account.LeftOut, subject, "It grouped alerts, or paused those that often clear by themselves. Now each pages.", "Give its sources a `groupBy`, or a first stage that only waits.")
	}
	for _, set := range s.orchestration.Sets {
		if len(set.Rules) > 0 {
			c.Note(account.MayPageFewer, subject, "Its event rules are left out. They may have changed severities, chosen another policy, or suppressed alerts.", "Write them as `routes`. They are in `raw/`.")
		}
	}
}

// urgencyRoutes keep who is woken the same. Users' steps for high urgency start at error, so high
// urgency raises an alert to that, and low urgency lowers it to a warning.
func (c *converter) urgencyRoutes(s service, subject string) (routes []catalog.Route) {
	add := func(urgency, hours string) {
		var route catalog.Route
		when := `severity in ["warning", "info"]`
		switch urgency {
		case "high", "":
			route.Severity = catalog.Error
		case "low":
			when, route.Severity = `severity in ["critical", "error"]`, catalog.Warning
		}
		if urgency != "high" && urgency != "" {
			c.Note(account.Approximated, subject, "Incidents of low urgency did not escalate. Warnings do, though by default they wake nobody.", "To stop that, route them to a stage with no `next`.")
		}
		if route.Severity != "" {
			_ = route.When.UnmarshalText([]byte(hours + when)) // Apply finds any mistake.
			routes = append(routes, route)
		}
	}
	if s.Urgency.Type != "use_support_hours" {
		add(s.Urgency.Urgency, "")
		return routes
	}
	support := s.SupportHours
	var stretches []rota.Stretch
	start, end := secondOfDay(support.Start)/60, (secondOfDay(support.End)+59)/60
	for _, day := range slices.Sorted(slices.Values(support.Days)) {
		stretches = append(stretches, rota.Stretch{Start: (day-1)*rota.Day + start, Length: rota.Between(start, end, rota.Day)})
	}
	during := c.Hours(stretches, subject)
	if during.IsZero() {
		add(s.Urgency.During.Urgency, "")
		return routes
	}
	inside := fmt.Sprintf("Time.during(%q, %q) && ", during, c.Zone(support.TimeZone, subject))
	add(s.Urgency.During.Urgency, inside)
	add(s.Urgency.Outside.Urgency, "!"+inside)
	return routes
}

// secondOfDay reads 17:00:00. What is missing counts as zero.
func secondOfDay(clock string) int {
	var hour, minute, second int
	_, _ = fmt.Sscanf(clock, "%d:%d:%d", &hour, &minute, &second)
	return hour*3600 + minute*60 + second
}
