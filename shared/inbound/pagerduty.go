package inbound

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"strings"

	"rouse/shared/alert"
	"rouse/shared/alertevent"
	"rouse/shared/fault"
	"rouse/shared/text"
)

// A PagerDutyBody is an event of PagerDuty's Events API v2.
type PagerDutyBody struct {
	RoutingKey looseText `json:"routing_key"`
	Action     looseText `json:"event_action"`
	DedupKey   looseText `json:"dedup_key"`
	Payload    struct {
		Summary, Source, Severity, Timestamp, Component, Group, Class looseText

		CustomDetails looseText `json:"custom_details"`
	}
	Client    looseText
	ClientURL looseText `json:"client_url"`
	Links     boundedList[struct{ Href, Text looseText }]
	Images    boundedList[struct{ Src, Href, Alt looseText }]
}

// PagerDuty reads a body, which holds the token as well as the event.
func PagerDuty(body []byte) (PagerDutyBody, error) {
	var b PagerDutyBody
	err := decode(body, &b)
	return b, err
}

// Token returns the routing key.
func (b PagerDutyBody) Token() string { return b.RoutingKey.trimmed() }

// Event makes up a key for a trigger that has none.
func (b PagerDutyBody) Event() (alertevent.Event, error) {
	return pagerDutyEvent(b.content(), b.Action, "event_action", "dedup_key")
}

// pagerDutyEvent takes the names that the action and the key have in its version.
func pagerDutyEvent(content alert.Content, action looseText, actionField, keyField string) (alertevent.Event, error) {
	event := alertevent.Event{Content: content}
	switch action.word() {
	case "trigger":
		event.Key = cmp.Or(event.Key, strings.ToLower(rand.Text()))
	case "acknowledge":
		event.Action = alertevent.Acknowledge
	case "resolve":
		event.Action = alertevent.Resolve
	default:
		return event, fault.New(fault.Invalid, "'%s' must be trigger, acknowledge or resolve, not %.40q", actionField, action)
	}
	if event.Key == "" {
		return event, fault.New(fault.Invalid, "'%s' is needed to %s an alert", keyField, action.word())
	}
	return event, nil
}

func (b PagerDutyBody) content() alert.Content {
	p := b.Payload
	content := alert.Content{
		Key: string(b.DedupKey), Summary: p.Summary.trimmed(), Details: customDetails(p.CustomDetails),
		SeverityWord: p.Severity.trimmed(), Stamp: p.Timestamp.timestamp(),
		Labels: fields{"source": p.Source, "component": p.Component, "group": p.Group, "class": p.Class}.labels(),
	}
	for _, link := range b.Links {
		content.Links = append(content.Links, alert.Link{Text: string(link.Text), URL: string(link.Href)})
	}
	content.Links = append(content.Links, alert.Link{Text: cmp.Or(b.Client.trimmed(), "Sender"), URL: string(b.ClientURL)})
	for _, image := range b.Images {
		name := cmp.Or(image.Alt.trimmed(), "Image")
		content.Links = append(content.Links, alert.Link{Text: name, URL: string(image.Src)}, alert.Link{Text: name + " (link)", URL: string(image.Href)})
	}
	return content
}

// customDetails writes an object as lines, with what is nested in it indented.
func customDetails(given looseText) string {
	var details fields
	if decode([]byte(given), &details) != nil {
		return given.trimmed()
	}
	remaining := text.MaxDetailsBytes
	for _, name := range details.names() {
		remaining -= len(details[name])
		if remaining > 0 {
			details[name] = indented(details[name])
		}
	}
	return details.lines()
}

// indented encodes a list or an object again, since senders escape the & of a URL.
func indented(value looseText) looseText {
	var nested any
	decoder := json.NewDecoder(strings.NewReader(string(value)))
	decoder.UseNumber()
	if strings.IndexAny(string(value), "[{") != 0 || !json.Valid([]byte(value)) || decoder.Decode(&nested) != nil {
		return value
	}
	var written strings.Builder
	encoder := json.NewEncoder(&written)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(nested) // It has just been read from JSON.
	return looseText(written.String())
}
