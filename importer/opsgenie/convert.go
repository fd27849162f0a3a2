package opsgenie

import (
	"time"

	"rouse/importer/account"
	"rouse/shared/catalog"
)

// A converter adds one configuration to an account.
type converter struct {
	*account.Account
	configuration
	// These are by the name in Rouse.
	teamNamed       map[string]*team
	escalationNamed map[string]*escalation
	// stages has the first stage for each list of responders, or "" if they page nobody.
	stages map[string]string
	// pingers are the sources whose keys can ping heartbeats, by team.
	pingers map[string][]string
	// off has the blocked users and the disabled schedules, by id.
	off map[string]bool

	setsMiddlePriority bool
}

func convert(config configuration, at time.Time) *account.Account {
	c := &converter{
		Account: account.New("Opsgenie", at, true), configuration: config, setsMiddlePriority: config.anySetsMiddlePriority(),
		teamNamed: map[string]*team{}, escalationNamed: map[string]*escalation{},
		stages: map[string]string{}, pingers: map[string][]string{}, off: map[string]bool{},
	}
	c.addUsers()
	c.nameAll()
	defined := make([]*catalog.Team, len(c.teams))
	for i, t := range c.teams {
		defined[i] = c.AddTeam(t.foreign(), t.Description, c.membersOf(&t, func(string) bool { return true }))
	}
	for _, e := range c.escalations {
		c.addEscalation(&e)
	}
	for i := range c.teams {
		defined[i].Escalation = c.routing(&c.teams[i])
	}
	for _, s := range c.schedules {
		c.addSchedule(s)
	}
	c.noteForwardings()
	for _, i := range c.integrations {
		c.addSource(i)
	}
	c.addHeartbeats()
	for _, m := range c.maintenances {
		c.addMaintenance(m)
	}
	c.Note(account.LeftOut, "The account", "Alerts and their history, incidents, services, call routing, and rules that notify people of anything but a new alert are not imported.", "Export what you need from Opsgenie before it closes.")
	c.Finish()
	return c.Account
}

func (c *converter) nameAll() {
	c.NameAll(catalog.KindTeam, account.Foreigns(c.teams, team.foreign))
	c.NameAll(catalog.KindEscalation, account.Foreigns(c.escalations, escalation.foreign))
	c.NameAll(catalog.KindSource, account.Foreigns(c.integrations, integration.foreign))
	c.NameAll(catalog.KindHeartbeat, account.Foreigns(c.heartbeats, heartbeat.foreign))
	var enabled []account.Foreign
	for _, s := range c.schedules {
		if s.off() {
			c.off[s.ID] = true
		} else {
			enabled = append(enabled, s.foreign())
		}
	}
	c.NameAll(catalog.KindSchedule, enabled)
	for i, t := range c.teams {
		c.teamNamed[c.teamName(t.reference)] = &c.teams[i]
	}
	for i, e := range c.escalations {
		c.escalationNamed[c.Name(catalog.KindEscalation, e.foreign())] = &c.escalations[i]
	}
}

func (c *converter) teamName(r reference) string { return c.Name(catalog.KindTeam, r.foreign()) }

// resolve is Name, with a note if the reference leads nowhere.
func (c *converter) resolve(kind catalog.Kind, r reference, subject string) string {
	name := c.Name(kind, r.foreign())
	switch {
	case name != "":
	case r.ID != "" && c.off[r.ID]:
		c.Note(account.LeftOut, subject, "It names a blocked user or a disabled schedule, which Opsgenie does not page either. A turn of such a user is empty.", "Name someone else.")
	default:
		c.Note(account.MayPageFewer, subject+" names "+account.Subject(string(kind), r.foreign().Name+" "+r.ID), "Opsgenie's lists have no such thing, so it is left out.", "Name someone else.")
	}
	return name
}
