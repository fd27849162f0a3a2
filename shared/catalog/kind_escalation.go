package catalog

import (
	"fmt"
	"strings"
	"time"

	"rouse/shared/catalog/hours"
	"rouse/shared/catalog/yamldoc"
	"rouse/shared/expression"
)

// An Escalation is one stage of an escalation chain. It pages its addresses, waits for an
// answer, and then passes the alert to the next stage.
type Escalation struct {
	Header
	Aliased
	// Whom the stage pages: up to 200 of `a@b`, `Name <a@b>`, `user:NAME`, `team:NAME`,
	// `schedule:NAME`, `next:NAME`, `previous:NAME` and `channel:NAME`. An entry may depend on the
	// alert. A stage with no address only waits.
	//
	// Recipients works them out.
	Address []string `json:"address,omitempty" is:"template"`
	// The hours of the week in which the stage pages. An alert that enters it at another time
	// waits for them. Without it, the stage pages at any time.
	During hours.Ranges `json:"during,omitzero"`
	// The time zone of `during`.
	Timezone string `json:"timezone,omitempty" default:"UTC"`
	// How long the stage waits for an answer before the alert enters the next stage.
	Delay *Duration `json:"delay,omitempty" default:"0s"`
	// The next stage, which may be this one or an earlier one. If there is none, the chain
	// ends and the alert stays OPEN.
	Next string `json:"next,omitempty" names:"AlertEscalation"`
	// Chooses the next stage by name when the delay ends, in which case `next` is ignored. An
	// empty result ends the chain.
	NextExpression expression.Text `json:"nextExpression,omitzero"`
	// A script that runs each time an alert enters the stage.
	PostAlert expression.Script `json:"postAlert,omitzero"`
	// The user whose privileges the script's `jcsSession` has, which may be `admin`. It is
	// required if the script uses `jcsSession`.
	ActionSubject string `json:"actionSubject,omitempty" names:"User"`
}

// Wait is how long the stage waits for an answer.
func (e *Escalation) Wait() time.Duration { return e.Delay.or(0) }

// OnlyWaits reports a stage that pages nobody on purpose.
func (e *Escalation) OnlyWaits() bool { return len(e.Address) == 0 }

// OpensAt returns the first time, from t, that is within the stage's hours.
func (e *Escalation) OpensAt(t time.Time) time.Time {
	if e.During.IsZero() {
		return t
	}
	at := t.In(zoneNamed(e.Timezone))
	for !e.During.Contains(at) {
		at = e.During.NextEdge(at)
	}
	return at
}

// Leads reports whether another stage may follow.
func (e *Escalation) Leads() bool { return e.Next != "" || !e.NextExpression.IsZero() }

// Follow returns the name of the next stage, which need not exist, or "" if the chain ends.
func (e *Escalation) Follow(alert expression.Alert) (name string, err error) {
	if e.NextExpression.IsZero() {
		return e.Next, nil
	}
	name, err = stageName(e.NextExpression, alert)
	if err != nil {
		return "", fmt.Errorf("nextExpression: %w", err)
	}
	return name, nil
}

// stageName returns a valid name or "", whatever the alert holds.
func stageName(t expression.Text, alert expression.Alert) (string, error) {
	name, err := t.RenderName(alert)
	name = strings.TrimSpace(name)
	if err != nil || name == "" {
		return "", err
	}
	return name, CheckName(name)
}

// successors are the stages that are known to be able to follow.
func (e *Escalation) successors() []string {
	if e.NextExpression.IsZero() {
		return []string{e.Next}
	}
	names, _ := e.NextExpression.CandidateNames()
	return names
}

// nextField is the field that says what follows.
func (e *Escalation) nextField(f yamldoc.Field) yamldoc.Field {
	if e.NextExpression.IsZero() {
		return f.At("next")
	}
	return f.At("nextExpression")
}

func (e *Escalation) validate(f yamldoc.Field) {
	e.validateAddresses(f.At("address"))
	validateStageExpression(f.At("nextExpression"), e.NextExpression)
	if e.Next != "" && !e.NextExpression.IsZero() {
		f.At("next").Warn("is ignored, because there is a nextExpression")
	}
	validateZone(f.At("timezone"), e.Timezone)
	if e.Timezone != "" && !f.At("during").Given() {
		f.At("timezone").Warn("has no effect without during")
	}
	if e.Leads() && !e.OnlyWaits() && !f.At("delay").Given() {
		e.nextField(f).Warn("has no delay, so nobody here has time to answer; add one, such as delay: 15m")
	}
	if strings.EqualFold(e.ActionSubject, Administrator) {
		e.ActionSubject = Administrator
	}
	if e.PostAlert.UsesSession() && e.ActionSubject == "" && !f.At("actionSubject").Refused() {
		f.At("postAlert").Errorf("uses jcsSession, which needs an actionSubject; name the User whose privileges it has")
	}
}

// validateStageExpression catches an expression that lacks its "=", and so is plain text.
func validateStageExpression(f yamldoc.Field, t expression.Text) {
	if result := t.NonText(); result != "" {
		f.Warn("gives " + result + `, and not the name of a stage; write one such as =Logic.if(severity === "critical", "Manager", "")`)
	}
	literal, ok := t.Literal()
	literal = strings.TrimSpace(literal)
	if ok && !t.IsZero() && CheckName(literal) != nil {
		f.Errorf("%s is not a name; start an expression with =", yamldoc.Quote(literal))
	}
}

func (e *Escalation) references(f yamldoc.Field) []reference {
	references := append(addressReferences(f.At("address"), e.Address), reference{from: f.At("next"), to: Ref{KindEscalation, e.Next}})
	if e.ActionSubject != Administrator {
		references = append(references, reference{
			from: f.At("actionSubject"), to: Ref{KindUser, e.ActionSubject}, builtIn: []string{Administrator},
		})
	}
	processes, _ := e.PostAlert.Processes()
	queues, _ := e.PostAlert.Queues()
	references = append(references, stageReferences(f.At("nextExpression"), e.NextExpression)...)
	references = append(references, candidateReferences(f.At("postAlert"), KindProcess, processes)...)
	return append(references, candidateReferences(f.At("postAlert"), KindQueue, queues)...)
}
