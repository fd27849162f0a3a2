package catalog

import (
	"cmp"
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

// A Source routes alerts to their first stage.
type Source struct {
	Header
	Type                 SourceType           `json:"type,omitempty"`
	When                 expression.Condition `json:"when,omitzero"`
	Priority             *int                 `json:"priority,omitempty"`
	Message              expression.Text      `json:"message,omitzero"`
	Escalation           string               `json:"escalation,omitempty"`
	EscalationExpression expression.Text      `json:"escalationExpression,omitzero"`
	GroupBy              []string             `json:"groupBy,omitempty"`
	AckTimeout           *Duration            `json:"ackTimeout,omitempty"`
	Replies              []Reply              `json:"replies,omitempty"`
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

// routes reports whether the source can give an alert a stage.
func (s *Source) routes() bool { return s.Escalation != "" || !s.EscalationExpression.IsZero() }

func (s *Source) validate(f yamldoc.Field) {
	oneOf(f.At("type"), &s.Type, SourceAdhoc, SourceCheck, SourceProcess, SourceServer, SourceSystem)
	if s.AlertType() == SourceAdhoc && !s.When.IsZero() && !f.At("type").Refused() {
		f.At("when").Errorf("has no effect on an adhoc source, which is raised by name; remove it, or add a type such as check")
	}
	validateStageExpression(f.At("escalationExpression"), s.EscalationExpression)
	switch _, open := s.EscalationExpression.Candidates(); {
	case !s.routes():
		f.At("escalation").Warn("is missing, so this source's alerts stay UNROUTED and nobody is told")
	case s.Escalation == "" && open:
		f.At("escalation").Warn("is missing, so an alert stays UNROUTED if the escalationExpression names nothing for it")
	}
	s.validateGroupBy(f.At("groupBy"))
	atLeastASecond(f.At("ackTimeout"), s.AckTimeout)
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
	stages, _ := s.EscalationExpression.CandidateNames()
	return append(references, candidateReferences(f.At("escalationExpression"), KindEscalation, stages)...)
}

// A Reply is an answer that a source's alerts offer. Run names the reaction
// that it starts, if any.
type Reply struct {
	Name string `json:"name" short:"true"`
	Run  string `json:"run,omitempty"`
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
