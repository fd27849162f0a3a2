package inbound

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
)

// severityLabels are the labels that give a severity, and no others.
type severityLabels struct{ Severity, Priority looseText }

func (l severityLabels) word() string { return cmp.Or(l.Severity.trimmed(), l.Priority.trimmed()) }

// SeverityWords returns the distinct words for severity that the triggers of a refused body
// have, whichever format it is in. The empty word, which means critical, stands for a trigger
// that has none and for a body that cannot be read.
func SeverityWords(body []byte) []string {
	var b struct {
		Alerts                            json.RawMessage
		Status, State, Severity, Priority looseText
		Action                            looseText `json:"event_action"`
		Type                              looseText `json:"event_type"`
		Payload, Tags                     severityLabels
	}
	err := decode(body, &b)
	switch action := cmp.Or(b.Action, b.Type).word(); {
	case err != nil:
		return []string{""}
	case action == "resolve", action == "acknowledge", b.Alerts == nil && b.State.word() == "ok":
		return nil
	case len(b.Alerts) == 0 || b.Alerts[0] != '[':
		return []string{cmp.Or(b.Severity.trimmed(), b.Payload.Severity.trimmed(), b.Priority.trimmed(), b.Tags.word())}
	}
	words := map[string]bool{}
	for a := range elements[struct {
		Status looseText
		Labels severityLabels
	}](b.Alerts) {
		if cmp.Or(a.Status, b.Status).word() != "resolved" {
			words[a.Labels.word()] = true
		}
		if len(words) > maxListed {
			return []string{""}
		}
	}
	return slices.Sorted(maps.Keys(words))
}
