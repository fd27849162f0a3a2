package replay

import (
	"slices"
	"time"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/oncall"
	"rouse/shared/protocol"
	"rouse/shared/times"
)

// What a Step does, beside what can have happened to an alert.
const (
	// Raises is an alert's first report, and Repeats the last of those that changed nothing.
	Raises  = "raises"
	Repeats = "repeats"
	// Silences adds the Step's silence, which is of the Step's alert if it has one.
	Silences = "silences"
)

// silenceLead is how early a silence is added, so that it holds what is due at its first instant.
const silenceLead = time.Millisecond

// A Step is one thing that happened.
type Step struct {
	protocol.PastEvent
	Alert   *protocol.PastAlert
	Silence *alert.Silence
}

// A Script is what happened in a period. It is the same for any definitions, and playing it changes nothing in it.
type Script struct {
	From, To time.Time
	Fallback string
	// Alerts are those that are played, oldest first and without the groups. Steps are in order of time.
	Alerts    []*protocol.PastAlert
	Steps     []Step
	Overrides map[string][]oncall.Override
	// OutOfView counts the alerts that are left out, since the caller may not view how they are routed.
	OutOfView int
}

// NewScript puts a history in order. present is the definitions that came with it.
func NewScript(history protocol.ReplayHistory, present *catalog.Catalog) *Script {
	s := &Script{From: history.From, To: history.To, Fallback: history.Fallback, Overrides: map[string][]oncall.Override{}}
	for _, o := range history.Overrides {
		s.Overrides[o.Schedule] = append(s.Overrides[o.Schedule], oncall.Override{Schedule: o.Schedule, User: o.User, InsteadOf: o.InsteadOf, From: o.From, To: o.To})
	}
	for _, silence := range silencesOf(history.Alerts) {
		s.add(Step{PastEvent: protocol.PastEvent{At: silence.From.Add(-silenceLead), What: Silences}, Silence: silence})
	}
	for i := range history.Alerts {
		a := &history.Alerts[i]
		if history.Partial && !a.IsGroup && present.Get(routedBy(a)) == nil {
			s.OutOfView++
		} else {
			s.addAlert(a)
		}
	}
	slices.SortStableFunc(s.Steps, func(a, b Step) int { return a.At.Compare(b.At) })
	return s
}

// routedBy is the definition that decides whom an alert pages.
func routedBy(a *protocol.PastAlert) catalog.Ref {
	if a.PagedTo == "" {
		return catalog.Ref{Kind: catalog.KindSource, Name: a.Source}
	}
	return alert.AssigneeRef(a.PagedTo)
}

func (s *Script) add(step Step) {
	if !step.At.After(s.To) {
		s.Steps = append(s.Steps, step)
	}
}

func (s *Script) addAlert(a *protocol.PastAlert) {
	if !a.IsGroup {
		s.Alerts = append(s.Alerts, a)
		s.add(Step{PastEvent: protocol.PastEvent{At: a.RaisedAt, What: Raises, PastReport: a.PastReport}, Alert: a})
	}
	if a.RepeatedUntil.After(a.RaisedAt) {
		s.add(Step{PastEvent: protocol.PastEvent{At: a.RepeatedUntil, What: Repeats}, Alert: a})
	}
	for _, seen := range a.Silences {
		if seen.Terms == "" {
			s.add(Step{PastEvent: protocol.PastEvent{At: times.Later(seen.From.Add(-silenceLead), a.RaisedAt), What: Silences}, Alert: a, Silence: &alert.Silence{ID: seen.ID, From: seen.From, To: seen.To}})
		}
	}
	for _, event := range a.Events {
		// A clock that was set back must not put anything before the alert.
		if event.At.Before(a.RaisedAt) {
			event.At = a.RaisedAt
		}
		s.add(Step{PastEvent: event, Alert: a})
	}
}

// Start is when the first alert was raised, which may be long after From.
func (s *Script) Start() time.Time {
	if len(s.Alerts) == 0 {
		return s.To
	}
	return slices.MinFunc(s.Alerts, func(a, b *protocol.PastAlert) int { return a.RaisedAt.Compare(b.RaisedAt) }).RaisedAt
}
