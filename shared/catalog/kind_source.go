package catalog

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"rouse/shared/catalog/yamldoc"
	"rouse/shared/expression"
	"rouse/shared/text"
)

// A SourceType says which alerts a Source takes.
type SourceType string

// The source types.
const (
	SourceAdhoc   SourceType = "adhoc"
	SourceCheck   SourceType = "check"
	SourceProcess SourceType = "process"
	SourceServer  SourceType = "server"
	SourceSystem  SourceType = "system"
)

// SourceTypes returns every one, in the order in which they are listed.
func SourceTypes() []SourceType {
	return []SourceType{SourceAdhoc, SourceCheck, SourceProcess, SourceServer, SourceSystem}
}

// A Source routes alerts to the first stage of an escalation chain.
type Source struct {
	Header
	// Which alerts the source takes. Alerts are raised on an `adhoc` source by its name. A
	// source of another type takes the alerts of that type that Rouse raises itself.
	Type SourceType `json:"type,omitempty" default:"adhoc"`
	// Selects the alerts that the source takes. Without it, the source takes every alert of
	// its type. If it cannot be evaluated for an alert, the source is skipped. An `adhoc`
	// source cannot have it.
	When expression.Condition `json:"when,omitzero"`
	// Sources are tried from the lowest priority to the highest, and then by name. The first
	// one that matches takes the alert.
	Priority *int `json:"priority,omitempty" default:"100"`
	// The subject of the mail. By default it is the alert's summary, followed by the labels that
	// identify the alert.
	Message expression.Text `json:"message,omitzero"`
	// The team that owns the source's alerts. They get its application, and its escalation
	// unless the source has one.
	Team string `json:"team,omitempty" names:"Team"`
	// The first stage. An alert that gets no stage is kept as UNROUTED, and nobody is paged.
	Escalation string `json:"escalation,omitempty" names:"AlertEscalation"`
	// Chooses the first stage by name. If it fails or names no stage, `escalation` is used.
	EscalationExpression expression.Text `json:"escalationExpression,omitzero"`
	// Up to 20 of the alert's variables, such as `[check, labels.team]`. Alerts that agree in
	// all of them share one escalation. A missing label counts as empty. A source of type
	// `server` has `[state]` by default, so that lost agents are one page. With an empty list,
	// they are not grouped.
	GroupBy []string `json:"groupBy,omitzero"`
	// What the senders' own words for severity mean, such as `{sev2: error, ticket: warning}`.
	// There can be up to 100. They match in any letter case, and come before the built-in words.
	// Only an `adhoc` source can have them.
	Severities map[string]Severity `json:"severities,omitempty"`
	// How long an acknowledgement stops the escalation of an unresolved alert. It is at least
	// `1s`. Without it, an acknowledgement does not expire.
	AckTimeout *Duration `json:"ackTimeout,omitempty"`
	// How long after its last report an alert is closed as expired, even if it is acknowledged.
	// It is at least `1s`, and should be well over the time between the sender's repeats. Without
	// it, no alert expires. Nor does one that is reported only when it changes, such as a
	// CloudWatch alarm. Only an `adhoc` source can have it.
	AutoResolve *Duration `json:"autoResolve,omitempty"`
	ReactionFields
	// Up to 500 routes, which give some of the source's alerts a team, a first stage, a severity,
	// a grouping or a reaction of their own. The first that matches takes the alert.
	Routes []Route `json:"routes,omitempty"`
	// How to read what is sent to `/v1/webhooks/json`. Only an `adhoc` source can have it.
	Mapping *Mapping `json:"mapping,omitempty"`
	// Up to 20 answers that a person can give to the source's alerts.
	Replies []Reply `json:"replies,omitempty"`
}

// AlertType is the type of alerts that the source takes.
func (s *Source) AlertType() SourceType { return cmp.Or(s.Type, SourceAdhoc) }

// Rank is the priority in force. Lower is tried first.
func (s *Source) Rank() int {
	if s.Priority == nil {
		return 100
	}
	return *s.Priority
}

// AckLasts is how long an acknowledgement stops the escalation, or 0 for ever.
func (s *Source) AckLasts() time.Duration { return s.AckTimeout.or(0) }

// ExpiresAfter is how long an alert lasts with no report, or 0 for ever.
func (s *Source) ExpiresAfter() time.Duration { return s.AutoResolve.or(0) }

func (s *Source) namesStage() bool { return s.Escalation != "" || !s.EscalationExpression.IsZero() }

// HasOwnChain reports whether the source can give a stage to an alert that no route takes.
func (s *Source) HasOwnChain() bool { return s.namesStage() || s.Team != "" }

// Pages reports whether the source can give any alert a stage.
func (s *Source) Pages() bool { return s.HasOwnChain() || slices.ContainsFunc(s.Routes, Route.leads) }

func (s *Source) validate(f yamldoc.Field) {
	oneOf(f.At("type"), &s.Type, SourceTypes()...)
	if s.AlertType() == SourceAdhoc && !s.When.IsZero() && !f.At("type").Refused() {
		f.At("when").Errorf("has no effect on an adhoc source, which is raised by name; remove it, or add a type such as check")
	}
	validateStageExpression(f.At("escalationExpression"), s.EscalationExpression)
	switch _, open := s.EscalationExpression.Candidates(); {
	case !s.Pages():
		f.At("escalation").Warn("is missing, so this source's alerts stay UNROUTED and nobody is told")
	case !s.HasOwnChain() && s.catchAll() < 0:
		f.At("escalation").Warn("is missing, so an alert that matches no route stays UNROUTED")
	case s.Escalation == "" && s.Team == "" && open:
		f.At("escalation").Warn("is missing, so an alert stays UNROUTED if the escalationExpression names nothing for it")
	}
	if groupBy := f.At("groupBy"); groupBy.Given() {
		// An empty list is not the same as none.
		s.GroupBy = append([]string{}, normalizeGroupBy(groupBy, s.GroupBy)...)
	}
	s.validateRoutes(f.At("routes"))
	s.validateReactions(f)
	s.validateSeverities(f.At("severities"))
	s.validateMapping(f.At("mapping"))
	atLeastASecond(f.At("ackTimeout"), s.AckTimeout)
	if s.AutoResolve != nil && s.AlertType() != SourceAdhoc && !f.At("type").Refused() {
		f.At("autoResolve").Errorf("has no effect on a source of type %s, whose alerts no sender repeats; remove it", s.AlertType())
	}
	atLeastASecond(f.At("autoResolve"), s.AutoResolve)
	replies, names := f.At("replies"), uniqueNames{}
	validateCount(replies, len(s.Replies), maxReplies)
	for i := range s.Replies {
		validateReplyName(replies.Item(i, s.Replies[i].Name).At("name"), &s.Replies[i].Name, names)
	}
}

func (s *Source) references(f yamldoc.Field) []reference {
	references := []reference{{from: f.At("escalation"), to: Ref{KindEscalation, s.Escalation}}}
	for i, reply := range s.Replies {
		references = append(references, reference{
			from:    f.At("replies").Item(i, reply.Name).At("run"),
			to:      Ref{KindProcess, reply.Run},
			errorOf: replyReactionError,
		})
	}
	return slices.Concat(references, stageReferences(f.At("escalationExpression"), s.EscalationExpression), s.routeReferences(f), s.reactionReferences(f))
}

// A Reply is an answer that a source's alerts offer. It can be written as just its name.
type Reply struct {
	// What people type, or read on a button. It is one line of up to 64 characters. The names
	// of two replies must differ by more than letter case.
	Name string `json:"name" short:"true" required:"true"`
	// The reaction that the reply starts. Its `reactionType` must be `Any`, its scripts need a
	// server or a queue, and its required parameters need defaults.
	Run string `json:"run,omitempty" names:"ProcessDefinition"`
}

func replyReactionError(target Definition) string {
	process := target.(*Process)
	switch {
	case process.ReactionType != ReactionAny:
		return "cannot be run by a reply; give it reactionType: Any"
	case process.HasPlacelessScript():
		return "has a script with nowhere to run; give it a server or a queue"
	}
	return process.needsInput("a reply")
}

const (
	maxReplies    = 20
	maxReplyChars = 64
)

// validateReplyName checks the name of a reply, which people type and read on a button.
func validateReplyName(f yamldoc.Field, name *string, others uniqueNames) {
	*name = strings.TrimSpace(*name)
	switch {
	case *name == "":
		f.Errorf("cannot be empty")
	case utf8.RuneCountInString(*name) > maxReplyChars || text.OneLine(*name) != *name:
		f.Errorf("%s must be one line of at most %d characters, with single spaces", yamldoc.Quote(*name), maxReplyChars)
	}
	others.add(f, *name)
}
