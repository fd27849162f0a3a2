package engine

import (
	"path"

	"github.com/fxamacker/cbor/v2"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/alertevent"
	"rouse/shared/check"
	"rouse/shared/heartbeat"
	"rouse/shared/process"
	"rouse/shared/promotion"
	"rouse/shared/session"
	"rouse/shared/store"
)

var strictDecoder = must(cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid, ExtraReturnErrors: cbor.ExtraDecErrorUnknownField}.DecMode())

func strictly[Record any](value []byte) error { return strictDecoder.Unmarshal(value, new(Record)) }

// RecordKinds has a decoder that refuses unknown fields for each kind of key,
// named by its pattern.
var RecordKinds = map[string]func([]byte) error{
	"alert/* alert":        strictly[alert.Alert],
	"alert/* timeline/*":   strictly[[]alert.Entry],
	"audit/* entry":        strictly[AuditEntry],
	"browser/* browser":    strictly[proof],
	"budget/* fleet":       strictly[check.Budget],
	"budget/* run/*":       strictly[check.SharedRun],
	"budget/* server/*":    strictly[check.Budget],
	"calendar/* feed":      strictly[feed],
	"call/* id":            strictly[pointer],
	"catalog head":         strictly[head],
	"catalog revision/*":   strictly[historyEntry],
	"checks/* check/*":     strictly[check.State],
	"engine probe":         strictly[pulse],
	"engine signing":       strictly[signing],
	"engine silences":      strictly[silenceBook],
	"engine sweep/*":       strictly[sweepRecord],
	"group/* departure/*":  strictly[departure],
	"group/* member/*":     strictly[Member],
	"group/* tidings/*":    strictly[struct{}],
	"groupkey/* id":        strictly[pointer],
	"heartbeat/* *":        strictly[heartbeat.State],
	"key/* id":             strictly[alertevent.Identity],
	"process/* activity/*": strictly[process.Activity],
	"process/* process":    strictly[process.Process],
	"promotion/* chunk/*":  strictly[[]byte],
	"promotion/* *":        strictly[promotion.Promotion],
	"refusals *":           strictly[Refusals],
	"revision/* *":         strictly[[]byte],
	"schedule/* overrides": strictly[overrideBook],
	"secrets secret/*":     strictly[secretRecord],
	"server/* enrolment":   strictly[enrolment],
	"server/* presence":    strictly[session.Presence],
	"session/* session":    strictly[session.Session],
	"signin/* link":        strictly[signInLink],
	"signin/* ration":      strictly[mailed],
	"token/* token":        strictly[access.Token],
}

// RecordKind returns the pattern in RecordKinds that a key has, or "".
func RecordKind(key store.Key) string {
	for pattern := range RecordKinds {
		if must(path.Match(pattern, key.String())) {
			return pattern
		}
	}
	return ""
}
