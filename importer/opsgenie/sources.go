package opsgenie

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	"rouse/importer/account"
	"rouse/shared/catalog"
)

const (
	// maxRoutes leaves room for the one that pins a source.
	maxRoutes  = 499
	maxPingers = 500
)

// alertAPITypes are the integrations whose senders use the Alert API, in lower case.
var alertAPITypes = []string{"api", "prometheus", "grafana", "grafanav2", "zabbix", "heartbeat"}

// An intake is what decides where a source's alerts go.
type intake struct {
	subject, owner string
	responders     []reference
	// pinned says that the responders which a sender names do not count.
	pinned bool
	own    []rewrite
}

func (c *converter) addSource(i integration) {
	in := intake{subject: account.Subject("Integration", i.Name), responders: i.Responders, pinned: i.IgnoresResponders}
	if owner := cmp.Or(i.OwnerTeam, i.AssignedTeam, reference{ID: i.TeamID}); owner != (reference{}) {
		in.owner = c.resolve(catalog.KindTeam, owner, in.subject)
		if owner.Type = "team"; in.owner != "" {
			in.responders, in.pinned = []reference{owner}, true
		}
	}
	c.readActions(i, &in)
	source := &catalog.Source{Header: c.Header(catalog.KindSource, i.foreign(), "")}
	if i.SuppressNotifications {
		// A route with no condition says that this is meant.
		source.Routes = []catalog.Route{{}}
		c.Note(account.Changed, in.subject, "Its notifications were suppressed, so its source pages nobody.", "To page, give the source a `team` and remove its route.")
	} else {
		c.route(source, in)
	}
	c.Add(cmp.Or(in.owner, source.Team), source)
	switch {
	case i.off():
		c.Note(account.Changed, in.subject, "It is disabled in Opsgenie. Its source takes alerts only if you give it a token.", "Delete the source if it is not needed.")
		return
	case slices.Contains(alertAPITypes, strings.ToLower(i.Type)):
		c.pingers[in.owner] = append(c.pingers[in.owner], source.Name)
	default:
		c.Note(account.MayPageFewer, account.Subject("Integration", i.Name+" ("+i.Type+")"), "It does not use the Alert API, so a new URL is not enough. It sends in a format of its own, sends mail, or only receives from Opsgenie.",
			"For a sender, use a webhook of Rouse's or give the source a `mapping` for `/v1/webhooks/json`. For a chat or a webhook that was told of alerts, add a Channel to the stages, and delete the source.")
	}
	c.AddKey(source.Name, i.APIKey)
}

// route gives a source its team, its chain and its routes.
func (c *converter) route(source *catalog.Source, in intake) {
	source.Team, source.Escalation = c.destination(in.owner, in.responders, in.subject)
	switch {
	case !source.HasOwnChain():
		c.Note(account.MayPageFewer, in.subject, "It has no team and no responders that page anyone. Its alerts page only the responders that their sender names.", "Give the source a `team` for the others.")
	case !in.pinned:
		c.Note(account.MayPageFewer, in.subject, "If a sender names responders, they replace the source's own. Opsgenie paged both.", "If both must be paged, have the sender name both.")
	}
	if !in.pinned {
		c.Note(account.MayPageFewer, in.subject, "If a sender names several responders, only the first team's chain escalates, and only its alert policies apply. The others are paged once.", "Where several chains must run, raise an alert for each team, or write one chain for them all.")
	}
	own := catalog.Route{}
	if in.pinned {
		own = catalog.Route{Team: source.Team, Escalation: source.Escalation}
	}
	source.Routes = c.routes(in, own)
	if len(source.Routes) > maxRoutes {
		source.Routes = source.Routes[:maxRoutes]
		c.Note(account.MayPageFewer, in.subject, "More policies apply to it than a source has routes. The last are left out.", "Split the source by team.")
	}
	if last := len(source.Routes) - 1; in.pinned && source.HasOwnChain() && (last < 0 || !source.Routes[last].When.IsZero()) {
		source.Routes = append(source.Routes, own)
	}
}

// destination returns the team and the first stage that notify the responders.
func (c *converter) destination(file string, responders []reference, subject string) (team, stage string) {
	for _, r := range responders {
		if r.Type == "team" && team == "" {
			team = c.resolve(catalog.KindTeam, r, subject)
		}
	}
	others := slices.ContainsFunc(responders, func(r reference) bool { return r.Type != "team" || c.teamName(r) != team })
	if others {
		stage = c.stageFor(cmp.Or(file, team), responders, subject)
	}
	if stage == "" && !c.TeamPages(team) {
		return "", ""
	}
	return team, stage
}

func (c *converter) addHeartbeats() {
	sources := map[string]string{}
	for _, h := range c.heartbeats {
		subject, team := account.Subject("Heartbeat", h.Name), c.teamName(h.OwnerTeam)
		every := length{h.Interval, h.IntervalUnit}.duration()
		if h.off() {
			c.Note(account.LeftOut, subject, "It is disabled in Opsgenie.", "Define it when its job runs again.")
			continue
		}
		if every < time.Second {
			c.Note(account.MayPageFewer, subject, "It has no interval, and is left out.", "Define it by hand.")
			continue
		}
		if sources[team] == "" {
			sources[team] = c.addHeartbeatSource(team, h.OwnerTeam)
		}
		pingers := slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.pingers[""], c.pingers[team]))))
		c.Add(team, &catalog.Heartbeat{
			Header: c.Header(catalog.KindHeartbeat, h.foreign(), cmp.Or(h.Description, h.AlertMessage)), Aliased: c.Aliased(catalog.KindHeartbeat, h.foreign()),
			Every: new(catalog.Duration(every)), Grace: new(catalog.Duration(time.Minute)),
			Source: sources[team], Severity: cmp.Or(severityOf(h.AlertPriority), catalog.Error), PingedBy: pingers[:min(len(pingers), maxPingers)],
		})
		c.Note(account.Changed, subject, "A ping may be a minute late. Rouse waits for pings from the moment that you apply it, and words the alert itself.", "Point its job at Rouse when you apply it, or it will page.")
		if len(pingers) == 0 {
			c.Note(account.Changed, subject, "Neither its team nor the account has an API integration, so no imported key can ping it.", "Adopt its job's key for the Heartbeat's `source`, or give the job the URL from `rouse heartbeat list`.")
		}
		if len(h.AlertTags) > 0 {
			c.Note(account.MayPageFewer, subject, "Its alert had tags, and no longer does. A rule that looks for them does not match.", "Let such rules test `labels.heartbeat`.")
		}
	}
}

func (c *converter) addHeartbeatSource(team string, owner reference) string {
	source := &catalog.Source{Header: catalog.Header{Kind: catalog.KindSource, Name: c.Fresh(catalog.KindSource, team+"-heartbeats")}}
	in := intake{subject: source.Ref().String(), owner: team, pinned: true}
	if owner.Type = "team"; team != "" {
		in.responders = []reference{owner}
	}
	c.route(source, in)
	// No sender names responders here, so a route that only pins the team says nothing.
	if last := len(source.Routes) - 1; last >= 0 && reflect.DeepEqual(source.Routes[last], catalog.Route{Team: source.Team}) {
		source.Routes = append([]catalog.Route(nil), source.Routes[:last]...)
	}
	c.Add(team, source)
	return source.Name
}

func (c *converter) addMaintenance(m maintenance) {
	if m.over() {
		return
	}
	description := cmp.Or(m.Description, m.ID)
	subject := account.Subject("Maintenance", description)
	var sources []string
	for _, rule := range m.Rules {
		if rule.Entity.Type != "integration" || rule.State == "enabled" {
			c.Note(account.MayPageFewer, subject, "It switches a policy on or off, or an integration on, and that part is left out.", "Add a silence, or change the definitions for that time.")
		} else if source := c.resolve(catalog.KindSource, rule.Entity, subject); source != "" {
			sources = append(sources, source)
		}
	}
	c.AddSilence(description, sources, m.Time.StartDate, m.Time.EndDate)
}
