package inbound

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"time"

	"rouse/shared/alert"
	"rouse/shared/alertevent"
	"rouse/shared/catalog"
)

// maxReceiptAliasBytes keeps a request's id short enough for a URL and a header.
const maxReceiptAliasBytes = 1024

// An OpsgenieReceipt is the outcome of a request. It travels as the request's id, so that
// Rouse stores nothing for the senders that poll. Forging one only fools the forger.
type OpsgenieReceipt struct {
	Source  string    `json:"i"`
	Action  string    `json:"a"`
	Success bool      `json:"k,omitzero"`
	Status  string    `json:"s"`
	AlertID string    `json:"d,omitzero"`
	Alias   string    `json:"l,omitzero"`
	At      time.Time `json:"t"`
}

// OpsgenieCreation is the action of OpsgenieCreate.
var OpsgenieCreation = OpsgenieAction{Name: "Create", Done: "Created alert", Pages: true}

// Receipt counts the closing of nothing as a success, since the sender has what it wanted.
func (a OpsgenieAction) Receipt(source string, outcome alertevent.Outcome) OpsgenieReceipt {
	r := OpsgenieReceipt{Source: source, Action: a.Name, Success: true, Status: a.Done, AlertID: outcome.AlertID, At: outcome.At}
	if len(outcome.Key) <= maxReceiptAliasBytes {
		r.Alias = outcome.Key
	}
	switch outcome.Result {
	case alertevent.NoAlert:
		r.Success, r.Status = a.verb == alertevent.Close, "Alert does not exist"
	case alertevent.Refused:
		r.Success, r.Status = false, "Alert is closed, or cannot take this action"
	}
	return r
}

// ID has only characters that need no escape in a URL.
func (r OpsgenieReceipt) ID() string {
	encoded, _ := json.Marshal(r) // It has only texts and a time of Rouse's own.
	return base64.RawURLEncoding.EncodeToString(encoded)
}

// ParseOpsgenieReceipt reads what ID wrote.
func ParseOpsgenieReceipt(id string) (r OpsgenieReceipt, ok bool) {
	encoded, err := base64.RawURLEncoding.DecodeString(id)
	ok = err == nil && json.Unmarshal(encoded, &r) == nil && r.Action != ""
	return r, ok
}

// An OpsgenieAlert is an alert as Opsgenie's API shows it.
type OpsgenieAlert struct {
	ID             string            `json:"id"`
	TinyID         string            `json:"tinyId"`
	Alias          string            `json:"alias"`
	Message        string            `json:"message"`
	Description    string            `json:"description"`
	Status         string            `json:"status"`
	Acknowledged   bool              `json:"acknowledged"`
	Snoozed        bool              `json:"snoozed"`
	SnoozedUntil   time.Time         `json:"snoozedUntil,omitzero"`
	Priority       string            `json:"priority"`
	Source         string            `json:"source"`
	Entity         string            `json:"entity"`
	Tags           []string          `json:"tags"`
	Details        map[string]string `json:"details"`
	CreatedAt      time.Time         `json:"createdAt"`
	LastOccurredAt time.Time         `json:"lastOccurredAt"`
}

var priorities = map[catalog.Severity]string{catalog.Critical: "P1", catalog.Error: "P3", catalog.Warning: "P4", catalog.Info: "P5"}

// OpsgenieAlertOf gives the labels as details, but for those that hold Opsgenie's own fields.
func OpsgenieAlertOf(a *alert.Alert) OpsgenieAlert {
	shown := OpsgenieAlert{
		ID: a.ID, TinyID: alert.ShortID(a.ID), Alias: a.Key, Message: a.Summary, Description: a.Details, Status: "open",
		Acknowledged: a.State == alert.Acknowledged, Snoozed: !a.SnoozedUntil.IsZero(), SnoozedUntil: a.SnoozedUntil,
		Priority: cmp.Or(a.Labels[priorityLabel], priorities[a.Severity]), Source: a.Labels[sourceLabel], Entity: a.Labels[entityLabel],
		Tags: append([]string{}, commaList(a.Labels[tagsLabel])...), Details: map[string]string{},
		CreatedAt: a.RaisedAt, LastOccurredAt: a.LastSeenAt,
	}
	if a.State == alert.Resolved {
		shown.Status, shown.Acknowledged = "closed", !a.AcknowledgedAt.IsZero()
	}
	maps.Copy(shown.Details, a.Labels)
	maps.DeleteFunc(shown.Details, func(name, _ string) bool { return isOwnLabel(name) || name == sourceLabel || name == entityLabel })
	return shown
}
