package opsgenie

import (
	"cmp"
	"fmt"
	"strconv"

	"rouse/importer/account"
	"rouse/shared/catalog"
	"rouse/shared/expression"
)

// A choice sends the alerts for which a condition holds to a stage, or with none keeps them quiet.
type choice struct{ when, stage string }

// routing returns the team's first stage. Its rules are in the team and not in each source's
// routes, so that they also apply when a sender or a person names the team.
func (c *converter) routing(t *team) string {
	name := c.teamName(t.reference)
	choices := c.suppressions(t, name)
	for _, rule := range t.rules {
		subject := account.Subject("Routing rule", cmp.Or(rule.Name, "default")+" of "+t.Name)
		when, ok := c.when(rule.Criteria, rule.TimeRestriction, rule.Timezone, subject)
		if !ok {
			c.Note(account.MayPageFewer, subject, "Rouse cannot say one of its conditions, so the rule is left out. Its alerts go on to the team's later rules.", "Add it by hand to the team's first stage. The rule is in `raw/`.")
			continue
		}
		choices = append(choices, choice{when, c.targetOf(name, rule, subject)})
		if when == "" {
			return c.choose(name, choices)
		}
	}
	c.Note(account.Changed, account.Subject("Team", t.Name), "It has no routing rule for all alerts. Those that no rule takes page all its members.", "Give the Team a chain.")
	if len(choices) == 0 {
		return ""
	}
	return c.choose(name, append(choices, choice{stage: c.everyoneIn(name)}))
}

func (c *converter) targetOf(team string, rule routingRule, subject string) string {
	if rule.Notify.Type == "none" {
		return ""
	}
	if stage := c.stageFor(team, []reference{rule.Notify}, subject); stage != "" {
		return stage
	}
	c.Note(account.Changed, subject, "What it notified pages nobody. Its alerts now page all the team's members.", "Give it a chain.")
	return c.everyoneIn(team)
}

func (c *converter) everyoneIn(team string) string {
	key := "everyone:" + team
	if _, made := c.stages[key]; !made {
		header := catalog.Header{Kind: catalog.KindEscalation, Name: c.Fresh(catalog.KindEscalation, team+"-everyone")}
		c.stages[key] = c.AddChain(team, header, catalog.Aliased{}, []account.Page{{To: c.WholeTeam(team)}})
	}
	return c.stages[key]
}

// choose returns a stage that passes an alert on by the first choice that holds. The last always does.
func (c *converter) choose(team string, choices []choice) string {
	if len(choices) == 1 && choices[0].stage != "" {
		return choices[0].stage
	}
	name := c.Fresh(catalog.KindEscalation, team+"-routing")
	stage := &catalog.Escalation{Header: catalog.Header{
		Kind: catalog.KindEscalation, Name: name, Description: "The team's routing rules. The first that holds names the next stage, and an empty name pages nobody.",
	}}
	c.Add(team, stage)
	written := "="
	for i, next := range choices {
		if i == len(choices)-1 {
			written += strconv.Quote(next.stage)
			break
		}
		line := fmt.Sprintf("%s ? %q :\n", next.when, next.stage)
		if i > 0 && (i == 10 || len(written)+len(line) > expression.MaxBytes*3/4) {
			written += strconv.Quote(c.choose(team, choices[i:]))
			break
		}
		written += line
	}
	stage.NextExpression = expression.NewText(written)
	return name
}

// suppressions converts the notification policies that keep alerts quiet. Only the first policy
// that matches applies, so an earlier one of another kind spares its alerts.
func (c *converter) suppressions(t *team, name string) (choices []choice) {
	var unless []string
	certain := true
	for _, p := range t.notificationPolicies {
		subject := account.Subject("Notification policy", p.Name+" of "+t.Name)
		zone := c.zoneOf(t)
		when, ok := c.when(p.Filter, p.TimeRestrictions, zone, subject)
		during := c.Hours(p.TimeRestrictions.stretches(), subject)
		switch whole := allOf(append(unless[:len(unless):len(unless)], when)...); {
		case p.AutoRestart != nil:
			c.Note(account.MayPageFewer, subject, "It restarted the notifications of alerts that stayed open, and is left out.", "Give the team's sources an `ackTimeout`, or let its last stage lead back to the first.")
		case !p.Suppress:
			c.Note(account.LeftOut, subject, "It delayed, deduplicated or closed alerts. They now page at once, and stay open.", "Use a stage that only waits, a stage with `during`, or a source's `autoResolve`.")
		case !ok || !certain || len(whole) > expression.MaxBytes/2:
			c.Note(account.LeftOut, subject, "It suppressed alerts by a condition that Rouse cannot say, or after such a policy. They now page.", "Add a route or a MaintenanceWindow by hand.")
		case p.Filter.always() && !during.IsZero() && len(unless) == 0:
			c.Add(name, &catalog.MaintenanceWindow{
				Header: catalog.Header{Kind: catalog.KindMaintenanceWindow, Name: c.Fresh(catalog.KindMaintenanceWindow, p.Name)},
				Match:  map[string]string{"team": name}, During: during, Timezone: c.Zone(zone, subject).String(),
			})
			c.Note(account.Approximated, subject, "It is now a MaintenanceWindow, in the zone of the team's routing rules. What is still unresolved pages when the window closes.", "Check its `timezone`.")
		default:
			choices = append(choices, choice{when: cmp.Or(whole, "true")})
			c.Note(account.Changed, subject, "It suppresses alerts, and is now a line of the team's first stage that pages nobody. Any hours are in the zone of the team's routing rules.", "Check that those alerts should still be quiet.")
		}
		if !p.Suppress {
			unless, certain = append(unless, not(cmp.Or(when, "true"))), certain && ok
		}
	}
	return choices
}

// zoneOf guesses the zone of a team's policies, which their answers do not have.
func (c *converter) zoneOf(t *team) (zone string) {
	for _, rule := range t.rules {
		zone = cmp.Or(zone, rule.Timezone)
	}
	return zone
}
