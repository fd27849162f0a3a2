package alert

import (
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/timeparse"
)

// Problem is what the alert has in common with earlier ones of its kind: its check, its key or its
// lost server. It is nil if it has none of those.
func (a *Alert) Problem() []string {
	switch {
	case a.Group.Leads:
		return nil
	case a.Check != "":
		return []string{"check", a.Server, a.Check}
	case a.Key != "" && a.Type == catalog.SourceAdhoc:
		return []string{"key", a.Source, a.Key}
	case a.Key != "" || a.Type == catalog.SourceServer:
		return []string{string(a.Type), a.Server, a.Key}
	}
	return nil
}

// DetailsIn returns the details for a reader in a zone. Only those of a missed ping are Rouse's own words.
func (a *Alert) DetailsIn(zone *time.Location) string {
	if a.Preliminary && strings.HasPrefix(a.Key, "heartbeat/") {
		return timeparse.Localize(a.Details, zone)
	}
	return a.Details
}

// TextIn returns the entry's text for a reader in a zone. What people and senders wrote stays as it is.
func (e Entry) TextIn(zone *time.Location) string {
	if e.Type == EntrySilenced || e.Type == EntrySnoozed || e.Type == EntryCheck {
		return timeparse.Localize(e.Text, zone)
	}
	return e.Text
}
