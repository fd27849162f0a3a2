package catalog

import (
	"maps"
	"slices"

	"rouse/shared/catalog/yamldoc"
	"rouse/shared/expression"
)

const (
	maxMappedLabels = 100
	maxMappedLinks  = 20
)

// A Mapping makes an alert of any JSON that is sent to `/v1/webhooks/json`.
type Mapping struct {
	// The alert's summary. If the body has none of the values that it names, the mapping cannot
	// read the body, which then pages as it is.
	Summary expression.BodyText `json:"summary,omitzero" required:"true"`
	// What the reports of one problem have in common. A body must have every value that it names.
	// Without it, only bodies that are the same are one alert.
	Key expression.BodyText `json:"key,omitzero"`
	// The sender's word for the severity. Without one, the alert is `critical`.
	Severity expression.BodyText `json:"severity,omitzero"`
	// The alert's details. By default they are the whole body.
	Details expression.BodyText `json:"details,omitzero"`
	// Up to 100 labels. One that comes out empty is left out.
	Labels map[string]expression.BodyText `json:"labels,omitempty"`
	// Up to 20 URLs, each under the text of its link. One that comes out empty is left out.
	Links map[string]expression.BodyText `json:"links,omitempty"`
	// True of a body which says that the problem is over. It needs a `key`.
	Resolved expression.BodyCondition `json:"resolved,omitzero"`
	// True of a body that reports no problem, and is dropped. `resolved` is tried first.
	Ignored expression.BodyCondition `json:"ignored,omitzero"`
}

func (s *Source) validateMapping(f yamldoc.Field) {
	m := s.Mapping
	if m == nil {
		return
	}
	if s.AlertType() != SourceAdhoc {
		f.Errorf("has no effect on a source of type %s, which has no senders; remove it", s.AlertType())
		return
	}
	if m.Summary.IsZero() && !f.At("summary").Refused() {
		f.At("summary").Errorf("is missing; say where the body has it, as in ${body.title}")
	}
	if !m.Resolved.IsZero() && m.Key.IsZero() && !f.At("key").Refused() {
		f.At("resolved").Errorf("needs a key, to say which alert is resolved; add one, as in key: ${body.id}")
	}
	validateCount(f.At("labels"), len(m.Labels), maxMappedLabels)
	validateCount(f.At("links"), len(m.Links), maxMappedLinks)
	for _, name := range slices.Sorted(maps.Keys(m.Labels)) {
		if !isLabelName(name) {
			f.At("labels").Entry(name).Errorf(`cannot be a label's name, which has no spaces, quotes, braces or =`)
		}
	}
}
