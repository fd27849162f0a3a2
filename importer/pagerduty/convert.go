package pagerduty

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"rouse/importer/account"
	"rouse/shared/catalog"
)

// A converter adds one configuration to an account.
type converter struct {
	*account.Account
	configuration
	// chains has the first stage of each policy that pages anyone, and owners its team, by id.
	chains, owners map[string]string
	// sources has the names of each service's, by id.
	sources map[string][]string
}

func convert(config configuration, at time.Time) *account.Account {
	c := &converter{
		Account: account.New("PagerDuty", at, false), configuration: config,
		chains: map[string]string{}, owners: map[string]string{}, sources: map[string][]string{},
	}
	c.addUsers()
	c.NameAll(catalog.KindSchedule, account.Foreigns(c.schedules, schedule.foreign))
	c.NameAll(catalog.KindEscalation, account.Foreigns(c.policies, policy.foreign))
	teams := c.addTeams()
	for _, p := range c.policies {
		c.addPolicy(p)
	}
	c.giveChains(teams)
	for _, s := range c.schedules {
		c.addSchedule(s)
	}
	c.addServices()
	for _, w := range c.windows {
		var sources []string
		for _, s := range w.Services {
			sources = append(sources, c.sources[s.ID]...)
		}
		c.AddSilence(cmp.Or(w.Description, w.ID), sources, w.Start, w.End)
	}
	for _, o := range c.orchestrations {
		c.Note(account.MayPageFewer, account.Subject("Event orchestration", o.foreign().Name), "Its key and its rules are not imported, so events that are sent to it reach no source.", "Define a source with `routes` for it, and adopt its routing key.")
	}
	c.Note(account.MayPageFewer, "Rulesets and incident workflows", "They are not read. Events that are sent to a ruleset's key reach no source, and nobody whom a workflow adds is paged.", "If the account has any, write them as sources with `routes`.")
	c.Note(account.LeftOut, "The account", "Incidents and their history, extensions, webhooks, status pages, and overrides that begin more than 360 days ahead are not imported.", "Check whether any of them pages someone.")
	c.Finish()
	return c.Account
}

func (c *converter) addUsers() {
	known := map[string]bool{}
	for _, u := range c.users {
		known[u.ID] = true
	}
	// A policy can hold the whole of a user whom the list leaves out.
	for _, p := range c.policies {
		for _, rule := range p.Rules {
			for _, target := range rule.Targets {
				if target.Email != "" && !known[target.ID] {
					known[target.ID], target.Contacts, target.Rules = true, nil, nil
					c.users = append(c.users, target)
					c.Note(account.MayPageFewer, account.Subject("User", target.Email), "They are in a policy but not in PagerDuty's list of users, so only their mail address is known.", "Give them a `phone`, or remove them.")
				}
			}
		}
	}
	people := make([]account.Person, len(c.users))
	for i, u := range c.users {
		people[i] = u.person()
		if slices.ContainsFunc(people[i].Steps, func(s account.Step) bool {
			return s.Least == catalog.Info && (s.By == catalog.BySMS || s.By == catalog.ByCall)
		}) {
			c.Note(account.Approximated, account.Subject("User", u.Email), "A call or a text that was for low urgency is now also made for high urgency.", "Check the User's `notify`.")
		}
	}
	c.AddUsers(people)
}

func (u user) person() account.Person {
	p := account.Person{
		Foreign: u.foreign(), Email: u.Email, Timezone: u.TimeZone, Admin: u.Role == "admin" || u.Role == "owner",
		ReadOnly: strings.HasPrefix(u.Role, "read_only") || u.Role == "observer" || u.Role == "restricted_access",
	}
	for _, contact := range u.Contacts {
		if way := contact.way(); way == catalog.ByCall || way == catalog.BySMS {
			p.Phones = append(p.Phones, contact.address())
		}
	}
	for _, rule := range u.Rules {
		if i := slices.IndexFunc(u.Contacts, func(own contact) bool { return own.ID == rule.Contact.ID && own.ID != "" }); i >= 0 {
			rule.Contact = u.Contacts[i]
		}
		step := account.Step{By: rule.Contact.way(), To: rule.Contact.address(), After: minutes(rule.Delay), Least: catalog.Error}
		if rule.Urgency != "high" && rule.Urgency != "" {
			step.Least = catalog.Info
		}
		p.Steps = append(p.Steps, step)
	}
	return p
}

func (c contact) way() catalog.Way {
	kind, _, _ := strings.Cut(c.Type, "_")
	return map[string]catalog.Way{"email": catalog.ByEmail, "sms": catalog.BySMS, "phone": catalog.ByCall, "push": account.Push}[kind]
}

func (c contact) address() string {
	if way := c.way(); way != catalog.ByCall && way != catalog.BySMS || c.Address == "" || strings.HasPrefix(c.Address, "+") {
		return c.Address
	}
	return "+" + strconv.Itoa(cmp.Or(c.CountryCode, 1)) + "-" + c.Address
}

func minutes(n int) time.Duration { return seconds(min(n, 1<<24) * 60) }

// seconds is at most ten years, as a duration in a definition is.
func seconds(n int) time.Duration { return time.Duration(min(max(n, 0), 3650*24*60*60)) * time.Second }

func (c *converter) addTeams() (defined []*catalog.Team) {
	members := map[string][]string{}
	for _, u := range c.users {
		for _, t := range u.Teams {
			members[t.ID] = append(members[t.ID], c.Name(catalog.KindUser, u.foreign()))
		}
	}
	c.NameAll(catalog.KindTeam, account.Foreigns(c.teams, team.foreign))
	for _, t := range c.teams {
		for _, m := range t.members {
			members[t.ID] = append(members[t.ID], c.Name(catalog.KindUser, m.User.foreign()))
		}
		defined = append(defined, c.AddTeam(t.foreign(), t.Description, slices.DeleteFunc(members[t.ID], func(name string) bool { return name == "" })))
	}
	return defined
}

// teamOf returns the first of the teams that is known, or "".
func (c *converter) teamOf(teams []reference) (name string) {
	for _, t := range teams {
		name = cmp.Or(name, c.Name(catalog.KindTeam, t.foreign()))
	}
	return name
}

// giveChains lets an alert that is assigned to a team start that team's policy, if it has just one.
func (c *converter) giveChains(teams []*catalog.Team) {
	chains := map[string][]string{}
	for id, chain := range c.chains {
		chains[c.owners[id]] = append(chains[c.owners[id]], chain)
	}
	for _, t := range teams {
		if own := chains[t.Name]; len(own) == 1 {
			t.Escalation = own[0]
		}
	}
}

// resolve is Name, with a note if the reference leads nowhere.
func (c *converter) resolve(kind catalog.Kind, r reference, subject string) string {
	name := c.Name(kind, r.foreign())
	if name == "" {
		c.Note(account.MayPageFewer, subject+" names "+account.Subject(string(kind), r.foreign().Name+" "+r.ID), "PagerDuty's lists have no such thing, so it is left out.", "Name someone else.")
	}
	return name
}

func (c *converter) addPolicy(p policy) {
	subject := account.Subject("Escalation policy", p.foreign().Name)
	var (
		pages []account.Page
		after time.Duration
	)
	for _, rule := range p.Rules {
		page := account.Page{After: after}
		for _, target := range rule.Targets {
			kind, prefix := catalog.KindUser, catalog.UserAddress
			if strings.HasPrefix(target.Type, "schedule") {
				kind, prefix = catalog.KindSchedule, catalog.ScheduleAddress
			}
			if name := c.resolve(kind, target.reference, subject); name != "" {
				page.To = append(page.To, prefix+name)
			}
		}
		if rule.Strategy.Type == "round_robin" {
			c.Note(account.Approximated, subject, "A rule paged its targets in turn, by round robin. Now it pages them all.", "Put them in a schedule, if one person is enough.")
		}
		// PagerDuty does not wait at a rule that reaches nobody.
		if len(page.To) > 0 {
			pages, after = append(pages, page), after+min(minutes(rule.Delay), 366*24*time.Hour)
		}
	}
	c.owners[p.ID] = c.teamOf(p.Teams)
	first := c.AddChain(c.owners[p.ID], c.Header(catalog.KindEscalation, p.foreign(), p.Description), catalog.Aliased{}, account.Repeat(pages, p.Loops, after))
	if first == "" {
		c.Note(account.LeftOut, subject, "It pages nobody.", "Write a chain if anything still needs it.")
		return
	}
	c.chains[p.ID] = first
}
