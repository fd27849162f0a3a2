package opsgenie

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"rouse/importer/account"
	"rouse/shared/catalog"
)

// loops is how often a rule that repeats for ever is written out.
const loops = 3

func (u *user) isStakeholder() bool {
	return strings.EqualFold(cmp.Or(u.Role.ID, u.Role.Name), "stakeholder")
}

func (c *converter) addUsers() {
	var people []account.Person
	known := map[string]bool{}
	for _, u := range c.users {
		known[u.ID], known[strings.ToLower(u.Username)] = true, true
		if u.Blocked {
			c.off[u.ID] = true
			c.Note(account.LeftOut, account.Subject("User", u.Username), "They are blocked in Opsgenie.", "Nothing.")
			continue
		}
		people = append(people, c.person(u))
	}
	// The list leaves out users whom the key may not see.
	for _, r := range c.namedUsers() {
		if strings.Contains(r.Username, "@") && !known[cmp.Or(r.ID, strings.ToLower(r.Username))] {
			known[r.ID], known[strings.ToLower(r.Username)] = true, true
			people = append(people, account.Person{Foreign: account.Foreign{ID: r.ID}, Email: r.Username})
			c.Note(account.MayPageFewer, account.Subject("User", r.Username), "They are named in the configuration but are not in Opsgenie's list of users, so only their mail address is known.", "Give them a `phone`, or remove them.")
		}
	}
	c.AddUsers(people)
}

// namedUsers returns the references that may be to users.
func (c *configuration) namedUsers() (named []reference) {
	for _, t := range c.teams {
		for _, member := range t.Members {
			named = append(named, member.User)
		}
	}
	for _, e := range c.escalations {
		for _, rule := range e.Rules {
			named = append(named, rule.Recipient)
		}
	}
	for _, s := range c.schedules {
		for _, r := range s.Rotations {
			named = append(named, r.Participants...)
		}
		for _, o := range s.overrides {
			named = append(named, o.User)
		}
	}
	return named
}

func (c *converter) person(u user) account.Person {
	role := strings.ToLower(cmp.Or(u.Role.ID, u.Role.Name))
	p := account.Person{
		Foreign: account.Foreign{ID: u.ID, Name: u.FullName}, Email: u.Username, Timezone: u.TimeZone,
		Admin: role == "admin" || role == "owner", ReadOnly: u.isStakeholder(),
	}
	for _, contact := range u.contacts {
		if (contact.Method == "voice" || contact.Method == "sms") && !contact.Status.off() {
			p.Phones = append(p.Phones, contact.address())
		}
	}
	subject, reached := account.Subject("User", u.Username), 0
	// A step has only a least severity, so it is taken from the lowest at which any rule has it.
	for _, severity := range slices.Backward(catalog.Severities()) {
		steps := c.stepsAt(u, severity, subject)
		if len(steps) < reached {
			c.Note(account.Approximated, subject, "A lower priority had steps that a higher one lacked. Now the higher one has them too.", "Check the User's `notify`.")
		}
		p.Steps, reached = append(p.Steps, steps...), len(steps)
	}
	return p
}

// address puts a plus before a number, which Opsgenie writes as 1-5550100.
func (c contact) address() string {
	if (c.Method == "voice" || c.Method == "sms") && c.To != "" {
		return "+" + strings.TrimPrefix(strings.TrimSpace(c.To), "+")
	}
	return c.To
}

// stepsAt joins the steps of every rule that can be the first to match an alert of a severity.
func (c *converter) stepsAt(u user, severity catalog.Severity, subject string) (steps []account.Step) {
	for _, rule := range u.rules {
		may, must := rule.Criteria.matches(severity)
		if !may {
			continue
		}
		steps = append(steps, c.stepsOf(u, rule, severity, subject)...)
		if must && len(rule.TimeRestriction.stretches()) == 0 {
			break
		}
		c.Note(account.Approximated, subject, "A notification rule depends on the time, or on more than the alert's severity. Its steps are always taken, beside those of the rules after it.", "Check the User's `notify`. To spare people at some hours, use a route or a stage with `during`.")
	}
	return steps
}

func (c *converter) stepsOf(u user, rule notificationRule, severity catalog.Severity, subject string) (steps []account.Step) {
	ways := map[string]catalog.Way{"email": catalog.ByEmail, "sms": catalog.BySMS, "voice": catalog.ByCall, "mobile": account.Push}
	var last time.Duration
	for _, s := range rule.Steps {
		disabled := slices.ContainsFunc(u.contacts, func(own contact) bool {
			return own.Method == s.Contact.Method && own.To == s.Contact.To && own.Status.off()
		})
		if !s.off() && !disabled {
			last = max(last, s.SendAfter.duration())
			steps = append(steps, account.Step{By: ways[s.Contact.Method], To: s.Contact.address(), After: s.SendAfter.duration(), Least: severity})
		}
	}
	if rule.Repeat.off() || rule.Repeat.LoopAfter <= 0 {
		return steps
	}
	c.Note(account.MayPageFewer, subject, "Their steps repeated until someone answered. Now they are taken three times.", "To page for longer, let the last stage of the chain lead back to the first.")
	once, period := steps, last+length{Amount: rule.Repeat.LoopAfter}.duration()
	for round := 1; round < loops; round++ {
		for _, s := range once {
			s.After += time.Duration(round) * period
			steps = append(steps, s)
		}
	}
	return steps
}
