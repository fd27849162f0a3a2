package alert

import (
	"cmp"
	"fmt"
	"strings"

	"rouse/shared/text"
)

// An Action is an answer that can be given to many alerts at once.
type Action string

// The actions.
const (
	AcknowledgeAction Action = "acknowledge"
	ResolveAction     Action = "resolve"
)

// Verb is the action at the start of a sentence.
func (a Action) Verb() string {
	if a == ResolveAction {
		return "Resolve"
	}
	return "Acknowledge"
}

// A Tally says what an Action did to many alerts.
type Tally struct {
	// Alerts were changed. InGroups of them were changed with their whole group, of which there were Groups.
	Alerts, InGroups, Groups int
	// Already needed nothing. Later were left, because there was news of them that the person had not seen.
	Already, Later int
	// Reason is why the first of the Refused was.
	Refused int
	Reason  string
}

// Add counts a further part of the work.
func (t *Tally) Add(more Tally) {
	t.Alerts, t.InGroups, t.Groups = t.Alerts+more.Alerts, t.InGroups+more.InGroups, t.Groups+more.Groups
	t.Already, t.Later, t.Refused = t.Already+more.Already, t.Later+more.Later, t.Refused+more.Refused
	t.Reason = cmp.Or(t.Reason, more.Reason)
}

func countWithGroups(alerts, inGroups, groups int) string {
	all := text.Count(alerts, "alert")
	switch {
	case groups == 0:
		return all
	case inGroups == alerts:
		return all + " in " + text.Count(groups, "group")
	}
	return fmt.Sprintf("%s, %d of them in %s", all, inGroups, text.Count(groups, "group"))
}

// Describe reports it in sentences.
func (t Tally) Describe(action Action) string {
	sentences := []string{action.Verb() + "d " + countWithGroups(t.Alerts, t.InGroups, t.Groups) + "."}
	if t.Already > 0 {
		sentences = append(sentences, fmt.Sprintf("%d had been answered already.", t.Already))
	}
	if t.Later > 0 {
		sentences = append(sentences, fmt.Sprintf("Left %s that began to page, were taken, or whose group grew, after you looked.", text.Count(t.Later, "alert")))
	}
	if t.Refused > 0 {
		sentences = append(sentences, fmt.Sprintf("Could not %s %d: %s.", action, t.Refused, strings.TrimSuffix(t.Reason, ".")))
	}
	return strings.Join(sentences, " ")
}

// A Reach says what an Action would take.
type Reach struct {
	// Alerts are taken one by one, and Members of them are in groups. Groups are taken whole, and have InGroups more.
	Alerts, Members, Groups, InGroups int
	// Barred are the alerts and groups that match too, and that the person may not answer.
	Barred int
	// AtLeast says that the count stopped at its bounds.
	AtLeast bool
}

// IsEmpty reports that the action is sure to take nothing.
func (r Reach) IsEmpty() bool { return r.Alerts == 0 && r.Groups == 0 && !r.AtLeast }

// Question asks whether to go ahead.
func (r Reach) Question(action Action) string {
	what := countWithGroups(r.Alerts+r.InGroups, r.InGroups, r.Groups)
	if r.AtLeast {
		what += ", and any more that match"
	}
	return action.Verb() + " " + what + "?"
}

// Notes are what else a person should know before they answer the Question.
func (r Reach) Notes(action Action) (notes []string) {
	if action == AcknowledgeAction && r.Members > 0 {
		notes = append(notes, fmt.Sprintf("An alert in a group is acknowledged with its whole group, which applies to %d of these.", r.Members))
	}
	if r.Barred > 0 {
		notes = append(notes, fmt.Sprintf("You may not %s another %d that match.", action, r.Barred))
	}
	return notes
}
