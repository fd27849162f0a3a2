package inbound

import (
	"cmp"

	"rouse/shared/alert"
	"rouse/shared/alertevent"
)

// A PagerDutyV1Body is an event of PagerDuty's Events API v1, which has no severity.
type PagerDutyV1Body struct {
	ServiceKey                   looseText `json:"service_key"`
	Type                         looseText `json:"event_type"`
	IncidentKey                  looseText `json:"incident_key"`
	ClientURL                    looseText `json:"client_url"`
	Description, Details, Client looseText
	Contexts                     boundedList[struct{ Href, Text, Src, Alt looseText }]
}

// PagerDutyV1 reads a body, which holds the token as well as the event.
func PagerDutyV1(body []byte) (PagerDutyV1Body, error) {
	var b PagerDutyV1Body
	err := decode(body, &b)
	return b, err
}

// Token returns the service key.
func (b PagerDutyV1Body) Token() string { return b.ServiceKey.trimmed() }

// Event makes up a key for a trigger that has none.
func (b PagerDutyV1Body) Event() (alertevent.Event, error) {
	content := alert.Content{Key: string(b.IncidentKey), Summary: b.Description.trimmed(), Details: customDetails(b.Details)}
	for _, c := range b.Contexts {
		content.Links = append(content.Links,
			alert.Link{Text: cmp.Or(c.Alt.trimmed(), "Image"), URL: string(c.Src)},
			alert.Link{Text: cmp.Or(c.Text.trimmed(), c.Alt.trimmed()), URL: string(c.Href)})
	}
	content.Links = append(content.Links, alert.Link{Text: cmp.Or(b.Client.trimmed(), "Sender"), URL: string(b.ClientURL)})
	return pagerDutyEvent(content, b.Type, "event_type", "incident_key")
}
