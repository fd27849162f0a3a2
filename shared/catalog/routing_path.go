package catalog

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"rouse/shared/expression"
	"rouse/shared/text"
)

const maxCaptionChars = 100 // of each value

// A Path is one way through a source: a route with what it leaves out filled in, or the source's
// own fields.
type Path struct {
	Source *Source
	// Route counts from 1. It is 0 for the alerts that no route takes.
	Route int
	When  expression.Condition
	// Team may be nil, and Severity empty.
	Team     *Team
	Severity Severity
	GroupBy  []string
	// Escalation is a name that Stage knows, or empty. EscalationExpression goes before it.
	Escalation           string
	EscalationExpression expression.Text
	// Asked says that the alert names responders, so that someone must be paged. BySender says
	// that Escalation is the first one's. AlsoPaged are the first stages of the others.
	Asked, BySender bool
	AlsoPaged       []string
	// ReactionFields are zero if the path has no reaction.
	ReactionFields
}

func (p Path) String() string {
	if p.Route == 0 {
		return p.Source.Ref().String()
	}
	return fmt.Sprintf("route #%d of %s", p.Route, p.Source.Ref())
}

// Leads reports whether the path can give an alert a stage.
func (p Path) Leads() bool { return p.Escalation != "" || !p.EscalationExpression.IsZero() }

// TeamName is empty if there is no team.
func (p Path) TeamName() string {
	if p.Team == nil {
		return ""
	}
	return p.Team.Name
}

// Application is the one that the path gives its alerts, if any.
func (p Path) Application() string {
	if p.Team == nil {
		return p.Source.Application
	}
	return cmp.Or(p.Team.Application, p.Source.Application)
}

// OwnPath is that of the alerts which no route takes.
func (c *Catalog) OwnPath(source *Source) Path {
	p := Path{
		Source: source, Team: c.Team(source.Team), GroupBy: source.Grouping(),
		Escalation: source.Escalation, EscalationExpression: source.EscalationExpression,
		ReactionFields: c.inForce(source.ReactionFields),
	}
	if p.Team != nil {
		p.Escalation = cmp.Or(p.Escalation, p.Team.FirstStage())
	}
	return p
}

// routePath fills in what a route leaves out from p.
func (c *Catalog) routePath(p Path, index int) Path {
	source := p.Source
	route := &source.Routes[index]
	if route.leads() && (p.Team == nil || route.Team != p.Team.Name) {
		p.AlsoPaged = nil // The route has overruled the sender.
	}
	p.Route, p.When, p.Severity = index+1, route.When, route.Severity
	p.ReactionFields = c.inForce(route.over(source.ReactionFields))
	if route.GroupBy != nil {
		p.GroupBy = route.GroupBy
	}
	stage := route.Escalation
	if team := c.Team(route.Team); team != nil {
		p.Team, stage = team, cmp.Or(stage, team.FirstStage())
	}
	if stage != "" {
		p.Escalation, p.EscalationExpression, p.BySender = stage, expression.Text{}, false
	}
	return p
}

// Paths returns those that a source's alerts can take, in the order in which they are tried.
// The last one has no When.
func (c *Catalog) Paths(source *Source) (paths []Path) {
	for i, route := range source.Routes {
		paths = append(paths, c.routePath(c.OwnPath(source), i))
		if route.When.IsZero() {
			return paths
		}
	}
	return append(paths, c.OwnPath(source))
}

// PathOf returns the path of an alert, and the errors of the routes that were skipped because
// their when fails. An *UnknownResponderError comes before those.
func (c *Catalog) PathOf(source *Source, alert expression.Alert) (path Path, failures []error) {
	alert.Source = source.Name
	responders, err := c.respondersOf(source, alert)
	if err != nil {
		failures = append(failures, err)
	}
	own := c.OwnPath(source).withResponders(responders)
	own.Asked = len(responders) > 0 || err != nil
	alert = seenByRoutes(alert, responders)
	for i := range source.Routes {
		holds, err := source.Routes[i].When.Holds(alert)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: route #%d is skipped, because its when fails: %w", source.Ref(), i+1, err))
			continue
		}
		switch {
		case holds && source.Routes[i].hasOnlyWhen() && !source.HasOwnChain():
			// It is quiet on purpose, whomever the sender names.
			return c.routePath(c.OwnPath(source), i), failures
		case holds:
			return c.routePath(own, i), failures
		}
	}
	return own, failures
}

// StageOf returns the stage that the path's escalationExpression names, or
// else its escalation, or else nil. The note says why the expression was passed
// over; there is none if its result was empty.
func (c *Catalog) StageOf(path Path, alert expression.Alert) (stage *Escalation, note error) {
	name, err := stageName(path.EscalationExpression, alert)
	stage = c.Escalation(name)
	switch {
	case err != nil:
		note = fmt.Errorf("escalationExpression: %w", err)
	case stage != nil:
		return stage, nil
	case name != "":
		note = fmt.Errorf("escalationExpression: %s does not exist", Ref{KindEscalation, name})
	}
	return c.Stage(path.Escalation), note
}

// Group returns the key that the path's alerts share if they belong together,
// as 64 hex digits, and a line that says what they have in common. A missing
// label counts as empty. Both are "" if there is no groupBy.
func (p Path) Group(alert expression.Alert) (key, caption string) {
	if len(p.GroupBy) == 0 {
		return "", ""
	}
	parts := []string{p.Source.Name}
	if p.Team != nil {
		parts = append(parts, p.Team.Name)
	}
	parts = append(parts, p.AlsoPaged...)
	var pairs []string
	for _, name := range p.GroupBy {
		value := alert.Value(name)
		parts = append(parts, name, value)
		pairs = append(pairs, name+"="+text.CutChars(text.OneLine(value), maxCaptionChars))
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%+q", parts))
	return hex.EncodeToString(sum[:]), strings.Join(pairs, ", ")
}

func (r Route) hasOnlyWhen() bool {
	return !r.leads() && r.Severity == "" && r.GroupBy == nil && r.Reaction == "" && len(r.otherKeys()) == 0
}
