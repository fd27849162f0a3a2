package catalog

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rouse/shared/expression"
)

const (
	// RespondersLabel lists whom a sender wants paged, as in "team:db,user:ann@example.com".
	RespondersLabel = "responders"
	// chosenLabel shows a route's when the responder who gets the alert, in Rouse's spelling.
	chosenLabel = "responder"
	// maxResponders is Opsgenie's limit.
	maxResponders = 50
)

var responderKinds = map[string]Kind{"team": KindTeam, "user": KindUser, "escalation": KindEscalation, "schedule": KindSchedule}

// ResponderEntry writes one entry of the label RespondersLabel.
func ResponderEntry(kind, name string) string {
	return strings.ReplaceAll(kind+":"+name, ",", " ")
}

// A responder is a definition that a sender has named.
type responder struct {
	// entry is as in "team:db".
	entry string
	// team is nil for any other kind. stage is a name that Stage knows, or empty for a team that pages nobody.
	team  *Team
	stage string
}

// An UnknownResponderError names the responders who are not paged. It does not say which
// of them exist, since the sender can read it.
type UnknownResponderError struct {
	Source  Ref
	Entries []string
}

func (e *UnknownResponderError) Error() string {
	return fmt.Sprintf("responders that are not defined, or that %s may not page, are left out: %.400q", e.Source, strings.Join(e.Entries, ", "))
}

// respondersOf returns those whom an alert names and its source may page. The first gets the
// alert, and is a team if there is one.
func (c *Catalog) respondersOf(source *Source, alert expression.Alert) (found []responder, err error) {
	if source.AlertType() != SourceAdhoc {
		return nil, nil
	}
	var unknown []string
	for entry := range strings.SplitSeq(alert.Labels[RespondersLabel], ",") {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		switch r, ok := c.responder(source, entry); {
		case !ok || len(found) == maxResponders:
			unknown = append(unknown, entry)
		case !slices.Contains(found, r):
			found = append(found, r)
		}
	}
	if i := slices.IndexFunc(found, func(r responder) bool { return r.team != nil }); i > 0 {
		found = slices.Concat(found[i:i+1], found[:i], found[i+1:])
	}
	if len(unknown) > 0 {
		err = &UnknownResponderError{source.Ref(), unknown}
	}
	return found, err
}

// responder takes an entry with no kind for a team.
func (c *Catalog) responder(source *Source, entry string) (responder, bool) {
	word, name, _ := strings.Cut(entry, ":")
	word = strings.ToLower(strings.TrimSpace(word))
	if responderKinds[word] == "" {
		word, name = "team", entry
	}
	definition := c.Called(responderKinds[word], name)
	if definition == nil || !source.mayPage(definition.Head()) {
		return responder{}, false
	}
	r := responder{entry: word + ":" + definition.Head().Name}
	switch d := definition.(type) {
	case *Team:
		r.team, r.stage = d, d.FirstStage()
	case *Escalation:
		r.stage = d.Name
	default:
		r.stage = r.entry
	}
	return r, true
}

// mayPage holds a sender to what those who made its source and its token could do. For a source
// with no application, they needed Alert.Raise in all. For a team that it names, they needed it there.
func (s *Source) mayPage(named *Header) bool {
	switch {
	case s.Application == "" || named.Application == s.Application:
		return true
	case named.Kind == KindTeam:
		return s.Team == named.Name || slices.ContainsFunc(s.Routes, func(r Route) bool { return r.Team == named.Name })
	}
	return named.Application == "" && named.Kind != KindEscalation
}

// withResponders puts the first responder in the place of the source's own team and stage.
func (p Path) withResponders(responders []responder) Path {
	if len(responders) == 0 {
		return p
	}
	first := responders[0]
	if first.team != nil {
		p.Team = first.team
	}
	if first.stage != "" {
		p.Escalation, p.EscalationExpression, p.BySender = first.stage, expression.Text{}, true
	}
	for _, other := range responders[1:] {
		if other.stage != "" && other.stage != p.Escalation && !slices.Contains(p.AlsoPaged, other.stage) {
			p.AlsoPaged = append(p.AlsoPaged, other.stage)
		}
	}
	return p
}

// seenByRoutes adds the label that says which responder was chosen.
func seenByRoutes(alert expression.Alert, responders []responder) expression.Alert {
	if len(responders) > 0 {
		alert.Labels = maps.Clone(alert.Labels)
		alert.Labels[chosenLabel] = responders[0].entry
	}
	return alert
}

// IsSendersChoice reports whether a path starts at a stage to which only a responder leads, and
// none of the source's own fields and routes.
func (c *Catalog) IsSendersChoice(path Path) bool {
	return path.BySender && !slices.ContainsFunc(c.Paths(path.Source), func(p Path) bool { return p.Escalation == path.Escalation })
}
