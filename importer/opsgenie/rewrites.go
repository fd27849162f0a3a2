package opsgenie

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"rouse/importer/account"
	"rouse/shared/catalog"
	"rouse/shared/expression"
)

// A rewrite is what an alert policy or an integration's action does to whom an alert pages.
type rewrite struct {
	subject, when string
	severity      catalog.Severity
	responders    []reference
	// replaces says that the responders are the only ones.
	replaces bool
}

// A shadow keeps a rewrite from the alerts that an earlier one, which changes nothing, has taken.
type shadow []string

// add returns the rewrite with its whole condition, if it does anything.
func (s *shadow) add(r rewrite, continues bool) []rewrite {
	if r.severity != "" || len(r.responders) > 0 {
		r.when = allOf(append(slices.Clone(*s), r.when)...)
		return []rewrite{r}
	}
	if !continues {
		*s = append(*s, not(cmp.Or(r.when, "true")))
	}
	return nil
}

// customises reports a field that is more than the sender's own.
func customises(template, field string) bool {
	return template != "" && template != "{{"+field+"}}"
}

func (c *converter) readActions(i integration, in *intake) {
	creates := slices.SortedStableFunc(slices.Values(i.actions.Create), func(a, b action) int { return cmp.Compare(a.Order, b.Order) })
	if len(i.actions.Ignore) > 0 || !slices.ContainsFunc(creates, func(a action) bool { return a.Filter.always() }) && len(creates) > 0 {
		c.Note(account.LeftOut, in.subject, "Its actions may have dropped some alerts. Now every alert pages.", "Stop them at the sender, or give them a route with `severity: info`. The filters are in `raw/`.")
	}
	if !slices.Contains(alertAPITypes, strings.ToLower(i.Type)) {
		// Their filters are about the vendor's own fields.
		creates = slices.DeleteFunc(creates, func(a action) bool { return !a.Filter.always() && a.Responders == nil && severityOf(a.Priority) == "" })
	}
	var earlier shadow
	for _, a := range creates {
		r := rewrite{subject: in.subject, severity: severityOf(a.Priority), replaces: a.IgnoresResponders}
		if in.owner == "" {
			r.responders = a.Responders
		}
		if customises(a.Message, "message") || customises(a.Alias, "alias") || len(a.Tags) > 0 {
			c.noteFields(in.subject)
		}
		var ok bool
		if r.when, ok = a.Filter.expression(); !ok {
			c.noteCondition(in.subject)
			continue
		}
		if r.when == "" && len(creates) == 1 {
			// The only action is the integration's own setting.
			in.responders, in.pinned = append(slices.Clone(in.responders), r.responders...), in.pinned || r.replaces
			r.responders = nil
		}
		in.own = append(in.own, earlier.add(r, false)...)
	}
}

func (c *converter) noteFields(subject string) {
	c.Note(account.MayPageFewer, subject, "It rewrote the message, the alias or the tags of alerts. That is left out, so a rule that looks for what it wrote does not match.", "Change the sender, or those rules.")
}

func (c *converter) noteCondition(subject string) {
	c.Note(account.MayPageFewer, subject, "Rouse cannot say one of its conditions, so the priority or the responders that it set are left out.", "Add a route by hand. The condition is in `raw/`.")
}

func (c *converter) rewritesOf(policies []policy, zone, only string) (rewrites []rewrite) {
	var earlier shadow
	for i, p := range policies {
		r := rewrite{subject: account.Subject("Alert policy", p.Name), severity: severityOf(p.Priority), responders: p.Responders, replaces: p.Replaces}
		if customises(p.Message, "message") || customises(p.Alias, "alias") || len(p.Tags) > 0 {
			c.noteFields(r.subject)
		}
		if len(p.TimeRestrictions.stretches()) > 0 {
			c.Note(account.MayPageFewer, r.subject, "Opsgenie does not say in which zone its hours are. They are taken to be in that of the team's routing rules, or else in UTC.", "Check the zone in the routes.")
		}
		when, ok := c.when(p.Filter, p.TimeRestrictions, zone, r.subject)
		if !ok {
			c.noteCondition(r.subject)
			continue
		}
		r.when = allOf(only, when)
		added := earlier.add(r, p.Continue)
		if len(added) > 0 && p.Continue && i < len(policies)-1 {
			c.Note(account.MayPageFewer, r.subject, "Later policies also applied to its alerts. Only the first route that matches does.", "Add a route for the alerts that match both.")
		}
		rewrites = append(rewrites, added...)
	}
	return rewrites
}

// routes returns those for the policies and actions that can apply to a source's alerts, in the
// order in which the last word comes first. Own is what every route has unless it says otherwise.
func (c *converter) routes(in intake, own catalog.Route) (routes []catalog.Route) {
	var layers [][]rewrite
	for _, name := range slices.Sorted(maps.Keys(c.teamNamed)) {
		t := c.teamNamed[name]
		switch isOwn := slices.ContainsFunc(in.responders, func(r reference) bool { return r.Type == "team" && c.teamName(r) == name }); {
		case isOwn && in.pinned:
			layers = append(layers, c.rewritesOf(t.alertPolicies, c.zoneOf(t), ""))
		case isOwn:
			layers = append(layers, c.rewritesOf(t.alertPolicies, c.zoneOf(t), `labels.responder in ["", `+strconv.Quote(catalog.TeamAddress+name)+"]"))
		case !in.pinned:
			layers = append(layers, c.rewritesOf(t.alertPolicies, c.zoneOf(t), "labels.responder == "+strconv.Quote(catalog.TeamAddress+name)))
		}
	}
	ofTeams, global := slices.Concat(layers...), c.rewritesOf(c.policies, "", "")
	if min(1, len(ofTeams))+min(1, len(global))+min(1, len(in.own)) > 1 {
		c.Note(account.MayPageFewer, in.subject, "An action, a global policy and a team's policy could each change one of its alerts. Only the first route that matches does.", "Check the source's `routes`.")
	}
	for _, r := range slices.Concat(ofTeams, global, in.own) {
		route := own
		route.When, route.Severity = conditionOf(r.when), r.severity
		if len(r.when) > expression.MaxBytes || route.When.Err() != nil {
			c.noteCondition(r.subject)
			continue
		}
		if responders := r.responders; len(responders) > 0 {
			if !r.replaces {
				responders = slices.Concat(in.responders, responders)
			}
			if !r.replaces && !in.pinned {
				c.Note(account.MayPageFewer, r.subject, "It added responders to those that the sender named. Its route comes before the sender's choice.", "Check the route, if senders name responders for these alerts.")
			}
			if team, stage := c.destination(in.owner, responders, r.subject); team+stage != "" {
				route.Team, route.Escalation = team, stage
			}
		}
		if routes = append(routes, route); r.when == "" {
			break
		}
	}
	return routes
}
