package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/text"
)

func about(definition catalog.Definition) string {
	if description := definition.Head().Description; description != "" {
		return fmt.Sprintf("%s (%s)", outline(definition), description)
	}
	return outline(definition)
}

// outline says in a few words what a definition does.
func outline(definition catalog.Definition) string {
	switch d := definition.(type) {
	case *catalog.Escalation:
		pages := outlinePages(d)
		if !d.Leads() {
			return pages
		}
		return fmt.Sprintf("%s; %s after %s", pages, cmp.Or(d.NextExpression.String(), d.Next), catalog.Duration(d.Wait()))
	case *catalog.Source:
		return fmt.Sprintf("sends %s alerts to %s", d.AlertType(), outlineRoute(d))
	case *catalog.Server:
		return outlineChecks(d.CheckSets, d.Checks)
	case *catalog.CheckSet:
		return outlineChecks(nil, d.Checks)
	case *catalog.RemoteSystem:
		return outlineRemote(d)
	case *catalog.Schedule:
		return outlineSchedule(d)
	case *catalog.MaintenanceWindow:
		return fmt.Sprintf("silences %s during %s in %s", alert.WindowSilence(d, time.Now()).Terms(), d.During, d.Zone())
	case *catalog.InhibitRule:
		return fmt.Sprintf("holds back %s while %s", text.OneLine(d.Effect.String()), text.OneLine(d.Cause.String()))
	case *catalog.Channel:
		if d.Slack != "" {
			return "posts to " + d.Slack + " in Slack"
		}
		return "posts to " + cmp.Or(d.URL, d.Webhook, "the URL in secret "+d.Secret)
	case *catalog.SlackApp:
		return "posts with the token in secret " + d.Secret
	case *catalog.Heartbeat:
		return outlineHeartbeat(d)
	case *catalog.Process:
		return "runs " + listOr(firstLine(d.Script), d.Activities, func(activity catalog.Activity) string { return activity.Name })
	case *catalog.Queue:
		return "offers work to " + cmp.Or(strings.Join(append(prefixed("server ", d.Servers), prefixed("user ", d.Users)...), ", "), "nobody")
	case *catalog.User:
		return fmt.Sprintf("%s %s", cmp.Or(strings.Join(d.Roles, ", "), "no role"), outlineContacts(d))
	case *catalog.Team:
		return fmt.Sprintf("has %s; pages %s", cmp.Or(strings.Join(d.Members, ", "), "no members"), cmp.Or(d.FirstStage(), "nobody"))
	case *catalog.PhoneProvider:
		return "calls and texts from " + d.From
	case *catalog.IdentityProvider:
		return "signs people in at " + d.Issuer
	case *catalog.Role:
		return fmt.Sprintf("in %s, grants %s", cmp.Or(strings.Join(d.Applications, ", "), "all applications"),
			listOr("nothing", d.Privileges, func(privilege catalog.Privilege) string { return string(privilege) }))
	case *catalog.Settings:
		return fmt.Sprintf("minResend %s, sessionLease %s, retention %s",
			catalog.Duration(d.ResendPause()), catalog.Duration(d.Lease()), catalog.Duration(d.KeepFor()))
	}
	return ""
}

func outlinePages(stage *catalog.Escalation) string {
	pages := "pages " + strings.Join(stage.Address, ", ")
	if stage.OnlyWaits() {
		pages = "only waits"
	}
	if !stage.During.IsZero() {
		pages += " during " + stage.During.String()
	}
	return pages
}

func outlineContacts(user *catalog.User) string {
	contacts := append(strings.Fields(user.Email+" "+user.Phone), prefixed("channel:", user.Channels)...)
	return strings.Join(contacts, " ")
}

func outlineChecks(sets []string, checks []catalog.Check) string {
	names := prefixed("set ", sets)
	for _, check := range checks {
		names = append(names, check.Name)
	}
	return "checks " + cmp.Or(strings.Join(names, ", "), "nothing")
}

func outlineRemote(remote *catalog.RemoteSystem) string {
	var ways []string
	if remote.URL != "" {
		ways = append(ways, "is at "+remote.URL)
	}
	if remote.User != "" {
		ways = append(ways, "calls as user "+remote.User)
	}
	return cmp.Or(strings.Join(ways, "; "), "has no url and no user")
}

func outlineSchedule(schedule *catalog.Schedule) string {
	where := "in " + schedule.Zone().String()
	if schedule.Overlap == catalog.OverlapAll {
		where += ", all at once"
	}
	return where + ": " + listOr("nobody", schedule.Rotations, outlineRotation)
}

func outlineRotation(rotation catalog.Rotation) string {
	words := strings.Join(rotation.Users, "/")
	if !rotation.Recurrence.IsZero() {
		words += " for " + rotation.Lasts.String() + " on " + rotation.Recurrence.String()
	} else if len(rotation.Users) > 1 {
		words += " every " + rotation.Every.String()
	}
	if !rotation.During.IsZero() {
		words += " during " + rotation.During.String()
	}
	if !rotation.End.IsZero() {
		words += " until " + rotation.End.String()
	}
	return words
}

func outlineHeartbeat(heartbeat *catalog.Heartbeat) string {
	when := fmt.Sprintf("at %q in %s", heartbeat.Cron, cmp.Or(heartbeat.Timezone, "UTC"))
	if heartbeat.Every != nil {
		when = "every " + heartbeat.Every.String()
	}
	return fmt.Sprintf("expects a ping %s, with %s of grace; alerts %s", when, catalog.Duration(heartbeat.GraceTime()), heartbeat.Source)
}

func outlineRoute(source *catalog.Source) string {
	if len(source.Routes) > 0 {
		return text.Count(len(source.Routes), "route") + ", or else " + outlineOwnRoute(source)
	}
	return outlineOwnRoute(source)
}

func outlineOwnRoute(source *catalog.Source) string {
	expression := source.EscalationExpression.String()
	if expression != "" && source.Escalation != "" {
		return expression + ", or else " + source.Escalation
	}
	if expression == "" && source.Escalation == "" && source.Team != "" {
		return "team " + source.Team
	}
	return cmp.Or(expression, source.Escalation, "nobody")
}

func firstLine(script string) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(script), "\n")
	if rest != "" {
		return first + " …"
	}
	return first
}

// listOr joins the names of the items, or returns none.
func listOr[Item any](none string, items []Item, name func(Item) string) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return cmp.Or(strings.Join(names, ", "), none)
}

func prefixed(prefix string, names []string) (all []string) {
	for _, name := range names {
		all = append(all, prefix+name)
	}
	return all
}
