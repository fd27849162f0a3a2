package opsgenie

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"rouse/importer/account"
	"rouse/shared/catalog"
)

// deepest is how many teams an escalation is followed through.
const deepest = 3

func (c *converter) membersOf(t *team, chosen func(role string) bool) (users []string) {
	for _, member := range t.Members {
		if name := c.resolve(catalog.KindUser, member.User, account.Subject("Team", t.Name)); name != "" && chosen(member.Role) {
			users = append(users, name)
		}
	}
	return users
}

func (c *converter) addEscalation(e *escalation) {
	header := c.Header(catalog.KindEscalation, e.foreign(), e.Description)
	first := c.AddChain(c.teamName(e.OwnerTeam), header, c.Aliased(catalog.KindEscalation, e.foreign()), c.pagesOf(e, nil))
	if c.stages["escalation:"+header.Name] = first; first == "" {
		c.Note(account.LeftOut, account.Subject("Escalation", e.Name), "It pages nobody.", "Write a chain if anything still needs it.")
	}
}

// pagesOf returns an escalation's pages, with their delays from its start. Within are the teams
// whose routing led to it.
func (c *converter) pagesOf(e *escalation, within []string) (pages []account.Page) {
	subject := account.Subject("Escalation", e.Name)
	var last time.Duration
	for _, rule := range e.Rules {
		if rule.Condition == "if-not-closed" {
			c.Note(account.MayPageFewer, subject, "A rule fired even if the alert was acknowledged. Rouse stops at an acknowledgement.", "To page again about alerts that stay unresolved, give their source an `ackTimeout`.")
		}
		last = max(last, rule.Delay.duration())
		pages = append(pages, account.Later(c.pagesTo(rule.Recipient, rule.NotifyType, subject, within), rule.Delay.duration())...)
	}
	if e.Repeat.Count > 0 && e.Repeat.ResetRecipientStates {
		c.Note(account.MayPageFewer, subject, "Each repeat took back the acknowledgement. Rouse stops at an acknowledgement.", "To page again about alerts that stay unresolved, give their source an `ackTimeout`.")
	}
	if e.Repeat.CloseAlertAfterAll {
		c.Note(account.LeftOut, subject, "It closed the alert after its last repeat. In Rouse the alert stays open.", "Give the source an `autoResolve` if old alerts should close.")
	}
	if len(within) > 1 {
		return pages // Repeats within repeats would multiply.
	}
	return account.Repeat(pages, e.Repeat.Count, max(time.Minute, last+length{Amount: e.Repeat.WaitInterval}.duration()))
}

// pagesTo returns what notifying a recipient or a responder comes to.
func (c *converter) pagesTo(to reference, how, subject string, within []string) []account.Page {
	var addresses []string
	switch to.Type {
	case "none":
	case "user":
		if name := c.resolve(catalog.KindUser, to, subject); name != "" {
			addresses = []string{catalog.UserAddress + name}
		}
	case "schedule":
		prefix := map[string]string{"next": catalog.NextAddress, "previous": catalog.PreviousAddress}[how]
		if name := c.resolve(catalog.KindSchedule, to, subject); name != "" {
			addresses = []string{cmp.Or(prefix, catalog.ScheduleAddress) + name}
		}
	case "escalation":
		if e := c.escalationNamed[c.resolve(catalog.KindEscalation, to, subject)]; e != nil && !slices.Contains(within, "escalation:"+e.ID) {
			return c.nested(e, within)
		}
	case "team":
		if name := c.resolve(catalog.KindTeam, to, subject); name != "" {
			return c.pagesToTeam(name, how, subject, within)
		}
	default:
		c.Note(account.MayPageFewer, subject, "It notifies something that is no user, team, schedule or escalation.", "Add those people by hand.")
	}
	return []account.Page{{To: addresses}}
}

func (c *converter) nested(e *escalation, within []string) []account.Page {
	if len(within) >= deepest {
		c.Note(account.MayPageFewer, account.Subject("Escalation", e.Name), "It is reached through more than three other escalations, and is left out of those.", "Add its stages to them by hand.")
		return nil
	}
	return c.pagesOf(e, append(slices.Clone(within), "escalation:"+e.ID))
}

func (c *converter) pagesToTeam(name, how, subject string, within []string) []account.Page {
	t := c.teamNamed[name]
	switch how {
	case "users", "admins":
		chosen := func(role string) bool { return strings.EqualFold(role, "admin") == (how == "admins") }
		c.Note(account.Approximated, subject, "It paged a team's administrators, or its other members. The stage lists those of today.", "Edit the stage when they change.")
		return []account.Page{{To: account.UserAddresses(c.membersOf(t, chosen))}}
	case "random":
		c.Note(account.Approximated, subject, "It paged one member of a team at random. Now it pages them all.", "Name a schedule instead, if one person is enough.")
	case "default", "":
		if len(t.rules) == 0 {
			break
		}
		if len(t.rules) > 1 {
			c.Note(account.MayPageFewer, subject, "It handed the alert to a team with several routing rules. The stages of that team's last rule are copied in, whatever the alert.", "Check whether the team's other rules matter here.")
		} else {
			c.Note(account.Changed, subject, "It handed the alert to a team's routing. That team's stages are copied in.", "When that team changes its chain, change this one too.")
		}
		if target := t.rules[len(t.rules)-1].Notify; target.Type != "team" {
			return c.pagesTo(target, "", subject, within)
		}
	}
	return []account.Page{{To: c.WholeTeam(name)}}
}

// stageFor returns the first stage of a chain that notifies all the responders at once, or "".
func (c *converter) stageFor(team string, responders []reference, subject string) string {
	kinds := map[string]catalog.Kind{"user": catalog.KindUser, "team": catalog.KindTeam, "schedule": catalog.KindSchedule, "escalation": catalog.KindEscalation}
	var keys, names []string
	for _, r := range responders {
		name := c.resolve(kinds[r.Type], r, subject)
		if key := r.Type + ":" + name; name != "" && !slices.Contains(keys, key) {
			keys, names = append(keys, key), append(names, name)
		}
	}
	key := strings.Join(keys, " ")
	if stage, made := c.stages[key]; made || key == "" {
		return stage
	}
	var pages []account.Page
	for _, r := range responders {
		pages = append(pages, c.pagesTo(r, "", subject, nil)...)
	}
	header := catalog.Header{Kind: catalog.KindEscalation, Name: c.Fresh(catalog.KindEscalation, "page-"+strings.Join(names, "-and-"))}
	c.stages[key] = c.AddChain(team, header, catalog.Aliased{}, pages)
	return c.stages[key]
}
