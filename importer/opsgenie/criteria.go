package opsgenie

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"rouse/importer/account"
	"rouse/importer/rota"
	"rouse/shared/catalog"
	"rouse/shared/expression"
)

var (
	priorities = []string{"P1", "P2", "P3", "P4", "P5"}
	variables  = map[string]string{
		"message": "summary", "alias": "key", "description": "details", "source": "labels.source", "entity": "labels.entity",
	}
)

// severityOf returns "" for what is no priority, such as {{priority}}.
func severityOf(priority string) catalog.Severity {
	if !slices.Contains(priorities, strings.ToUpper(priority)) {
		return ""
	}
	severity, _ := (*catalog.Source)(nil).SeverityOf(priority)
	return severity
}

func (c criteria) kind() string { return cmp.Or(c.Type, c.MatchType) }

func (c criteria) always() bool { return c.kind() == "match-all" || len(c.Conditions) == 0 }

// expression returns the criteria as a condition, which is empty if they always hold. It reports
// false if Rouse cannot say them.
func (c criteria) expression() (string, bool) {
	if c.always() {
		return "", true
	}
	terms := make([]string, len(c.Conditions))
	for i, condition := range c.Conditions {
		if terms[i] = condition.expression(); terms[i] == "" {
			return "", false
		}
	}
	written := strings.Join(terms, " && ")
	if c.kind() == "match-any-condition" && len(terms) > 1 {
		written = "(" + strings.Join(terms, " || ") + ")"
	}
	// Half the limit leaves room for what is joined to it.
	return written, len(written) < expression.MaxBytes/2 && conditionOf(written).Err() == nil
}

func conditionOf(written string) (c expression.Condition) {
	if written != "" {
		_ = c.UnmarshalText([]byte(written)) // Only Err finds mistakes.
	}
	return c
}

func allOf(terms ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return term == "" }), " && ")
}

func not(term string) string { return "!(" + term + ")" }

func (c condition) expression() (term string) {
	switch {
	case c.Field == "priority":
		return c.priorityTerm()
	case c.Field == "tags":
		term = c.tagsTerm()
	case c.Field != "details" && c.Field != "extra-properties":
		term = c.textTerm(variables[c.Field])
	case c.Operation == "contains-key":
		term = strconv.Quote(cmp.Or(c.Expected, c.Key)) + " in labels"
	case c.Key != "":
		term = c.textTerm("labels[" + strconv.Quote(c.Key) + "]")
	}
	if c.Not && term != "" {
		return not(term)
	}
	return term
}

func (c condition) textTerm(variable string) string {
	if variable == "" {
		return ""
	}
	operator := map[string]string{"equals": "==", "contains": "contains", "starts-with": "startsWith", "ends-with": "endsWith"}[c.Operation]
	switch {
	case operator != "":
		return fmt.Sprintf("%s %s %q", variable, operator, c.Expected)
	case c.Operation == "is-empty":
		return variable + ` == ""`
	case c.Operation == "matches":
		// Java's patterns match the whole text.
		return fmt.Sprintf("%s matches %q", variable, "^(?:"+c.Expected+")$")
	case c.Operation == "equals-ignore-whitespace":
		parts := []string{"^"}
		for _, r := range strings.Join(strings.Fields(c.Expected), "") {
			parts = append(parts, regexp.QuoteMeta(string(r)))
		}
		return fmt.Sprintf("%s matches %q", variable, strings.Join(append(parts, "$"), `\s*`))
	}
	return ""
}

func (c condition) tagsTerm() string {
	switch c.Operation {
	case "contains", "equals":
		return strconv.Quote(c.Expected) + ` in String.split(labels.tags, ",")`
	case "is-empty":
		return `labels.tags == ""`
	case "matches":
		return fmt.Sprintf("labels.tags matches %q", "(?:^|,)(?:"+strings.TrimSuffix(strings.TrimPrefix(c.Expected, "^"), "$")+")(?:,|$)")
	}
	return ""
}

// holdsFor says whether a condition on the priority holds for one, and whether that is known. P1
// is the greatest.
func (c condition) holdsFor(priority string) (holds, known bool) {
	wanted := strings.ToUpper(strings.TrimSpace(c.Expected))
	holds, known = map[string]bool{"equals": priority == wanted, "greater-than": priority < wanted, "less-than": priority > wanted}[c.Operation]
	return holds != c.Not, known && c.Field == "priority" && slices.Contains(priorities, wanted)
}

// priorityTerm asks about the severity, which every alert has. Only P2 and P3 share one.
func (c condition) priorityTerm() string {
	var severities, terms []string
	holds := map[string]bool{}
	for _, priority := range priorities {
		var known bool
		if holds[priority], known = c.holdsFor(priority); !known {
			return ""
		}
	}
	for _, priority := range priorities {
		if severity := severityOf(priority); holds[priority] && (severity != catalog.Error || priority == "P2" && holds["P3"]) {
			severities = append(severities, strconv.Quote(string(severity)))
		}
	}
	switch len(severities) {
	case 0:
	case 1:
		terms = append(terms, "severity == "+severities[0])
	default:
		terms = append(terms, "severity in ["+strings.Join(severities, ", ")+"]")
	}
	switch {
	case holds["P2"] && !holds["P3"]:
		terms = append(terms, `severity == "error" && labels.priority != "P3"`)
	case holds["P3"] && !holds["P2"]:
		terms = append(terms, `severity == "error" && labels.priority == "P3"`)
	}
	if len(terms) > 1 {
		return "(" + strings.Join(terms, " || ") + ")"
	}
	return cmp.Or(strings.Join(terms, ""), "false")
}

// matches says whether the criteria may hold for an alert of a severity, and whether they must.
func (c criteria) matches(severity catalog.Severity) (may, must bool) {
	if c.always() {
		return true, true
	}
	must = true
	for _, priority := range priorities {
		if severityOf(priority) != severity {
			continue
		}
		var holding, unknown int
		for _, condition := range c.Conditions {
			if holds, known := condition.holdsFor(priority); !known {
				unknown++
			} else if holds {
				holding++
			}
		}
		needed := len(c.Conditions)
		if c.kind() == "match-any-condition" {
			needed = 1
		}
		may, must = may || holding+unknown >= needed, must && holding >= needed
	}
	return may, must
}

// stretches returns none if there is no restriction.
func (r *restriction) stretches() (stretches []rota.Stretch) {
	if r == nil {
		return nil
	}
	spans := r.Weekly
	if r.Daily != nil && (r.Type == "time-of-day" || len(spans) == 0) {
		spans = []span{*r.Daily}
	}
	for _, s := range spans {
		start, end := s.StartHour*60+s.StartMin, s.EndHour*60+s.EndMin
		if r.Type == "time-of-day" || s.StartDay == "" {
			stretches = append(stretches, rota.Daily(start, rota.Between(start, end, rota.Day))...)
			continue
		}
		start, end = start+daysAfterMonday(s.StartDay)*rota.Day, end+daysAfterMonday(s.EndDay)*rota.Day
		stretches = append(stretches, rota.Stretch{Start: start, Length: rota.Between(start, end, rota.Week)})
	}
	return stretches
}

func daysAfterMonday(name string) int {
	for days := range 7 {
		if strings.EqualFold(name, time.Weekday((days+1)%7).String()) {
			return days
		}
	}
	return 0
}

// anySetsMiddlePriority reports whether anything but a sender gives alerts P2 or P3.
func (c *configuration) anySetsMiddlePriority() bool {
	var set []string
	policies := slices.Clone(c.policies)
	for _, t := range c.teams {
		policies = append(policies, t.alertPolicies...)
	}
	for _, p := range policies {
		set = append(set, p.Priority)
	}
	for _, i := range c.integrations {
		for _, a := range i.actions.Create {
			set = append(set, a.Priority)
		}
	}
	for _, h := range c.heartbeats {
		set = append(set, cmp.Or(h.AlertPriority, "P3"))
	}
	return slices.ContainsFunc(set, func(priority string) bool { return severityOf(priority) == catalog.Error })
}

// when joins criteria and hours in one condition. It reports false if Rouse cannot say it.
func (c *converter) when(criteria criteria, r *restriction, zone, subject string) (string, bool) {
	term, ok := criteria.expression()
	if c.setsMiddlePriority && strings.Contains(term, "labels.priority") {
		c.Note(account.MayPageFewer, subject, "It tells P2 from P3, which are both errors, by the priority that the sender gave. It does not see a P2 or a P3 that a policy, an action or a heartbeat sets, and takes an error with no priority for a P2.",
			"Add the condition of that policy to it, or let the policy's route name the chain.")
	}
	if during := c.Hours(r.stretches(), subject); !during.IsZero() {
		term = allOf(term, fmt.Sprintf("Time.during(%q, %q)", during, c.Zone(zone, subject)))
	}
	return term, ok
}
