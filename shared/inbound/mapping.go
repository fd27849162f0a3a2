package inbound

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rouse/shared/alert"
	"rouse/shared/alertevent"
	"rouse/shared/catalog"
	"rouse/shared/expression"
	"rouse/shared/text"
)

const (
	// mappingErrorLabel says why a body could not be read.
	mappingErrorLabel = "mapping_error"
	maxReasonChars    = 200
)

// Mapped reads a body by its source's mapping. It refuses nothing: a body that cannot be read in
// full is a trigger with what could be read of it, and with the body as its details. It gives
// one event, or none for a body that the mapping ignores.
func Mapped(source *catalog.Source, encoded []byte) []alertevent.Event {
	if source.Mapping == nil {
		return Unreadable(source, encoded, "the source has no mapping")
	}
	body, err := expression.ParseBody(encoded)
	if err != nil {
		return Unreadable(source, encoded, err.Error())
	}
	m, r := source.Mapping, bodyReader{body: body}
	content := alert.Content{Key: r.needed("key", m.Key, true), Labels: map[string]string{}}
	resolved, err := m.Resolved.Holds(body)
	r.note("resolved", err)
	if resolved && content.Key != "" {
		return []alertevent.Event{{Action: alertevent.Resolve, Content: content}}
	}
	ignored, err := m.Ignored.Holds(body)
	r.note("ignored", err)
	if ignored {
		return nil
	}
	content.Summary = r.needed("summary", m.Summary, false)
	content.SeverityWord, content.Details = r.optional("severity", m.Severity), r.optional("details", m.Details)
	for _, name := range slices.Sorted(maps.Keys(m.Labels)) {
		if value := r.optional("labels: "+name, m.Labels[name]); value != "" {
			content.Labels[name] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Links)) {
		content.Links = append(content.Links, alert.Link{Text: name, URL: r.optional("links: "+name, m.Links[name])})
	}
	if r.trouble != "" {
		return unreadable(content, source, encoded, r.trouble)
	}
	content.Key = cmp.Or(content.Key, keyOfBody(encoded))
	if m.Details.IsZero() {
		content.Details = asDetails(encoded)
	}
	return []alertevent.Event{{Content: content}}
}

// Unreadable is the trigger for a body of which nothing can be read.
func Unreadable(source *catalog.Source, encoded []byte, why string) []alertevent.Event {
	return unreadable(alert.Content{Labels: map[string]string{}}, source, encoded, why)
}

func unreadable(read alert.Content, source *catalog.Source, encoded []byte, why string) []alertevent.Event {
	read.Key = cmp.Or(read.Key, keyOfBody(encoded))
	read.Summary = cmp.Or(read.Summary, source.Name+" sent a body that Rouse cannot read")
	read.Details, read.Labels[mappingErrorLabel] = asDetails(encoded), text.CutChars(text.OneLine(why), maxReasonChars)
	return []alertevent.Event{{Content: read}}
}

// keyOfBody makes a retry a repeat.
func keyOfBody(encoded []byte) string {
	sum := sha256.Sum256(encoded)
	return fmt.Sprintf("%x", sum[:16])
}

func asDetails(encoded []byte) string { return strings.ToValidUTF8(string(encoded), "\uFFFD") }

// A bodyReader renders the fields of a mapping, and keeps the first trouble that it has.
type bodyReader struct {
	body    expression.Body
	trouble string
}

func (r *bodyReader) note(field string, err error) {
	if err != nil && r.trouble == "" {
		r.trouble = field + ": " + err.Error()
	}
}

func (r *bodyReader) optional(field string, t expression.BodyText) string {
	rendered, err := t.Render(r.body)
	r.note(field, err)
	return strings.TrimSpace(rendered.Text)
}

// needed does not take the words around a missing value for a result. A key is needed whole, or
// "${body.host}/${body.check}" would make one alert of all of a host's bodies that have no check.
func (r *bodyReader) needed(field string, t expression.BodyText, whole bool) string {
	rendered, err := t.Render(r.body)
	r.note(field, err)
	switch result := strings.TrimSpace(rendered.Text); {
	case t.IsZero():
	case result == "" || rendered.LacksAll:
		r.trouble = cmp.Or(r.trouble, "the body has nothing for the "+field)
	case whole && rendered.LacksSome:
		r.trouble = cmp.Or(r.trouble, "the body lacks a part of the "+field)
	default:
		return result
	}
	return ""
}
