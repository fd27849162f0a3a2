package engine_test

import (
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"testing"

	"github.com/fxamacker/cbor/v2"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/alertevent"
	"rouse/shared/check"
	"rouse/shared/dispatch"
	"rouse/shared/engine/audit"
	"rouse/shared/engine/auth"
	"rouse/shared/engine/definitions"
	"rouse/shared/engine/delivery"
	"rouse/shared/engine/intake"
	"rouse/shared/engine/lifecycle"
	"rouse/shared/engine/links"
	"rouse/shared/engine/migration"
	"rouse/shared/engine/outbox"
	"rouse/shared/engine/phones"
	"rouse/shared/engine/records"
	"rouse/shared/engine/rerouting"
	"rouse/shared/engine/schedules"
	"rouse/shared/engine/secrets"
	"rouse/shared/engine/silences"
	"rouse/shared/engine/slackapp"
	"rouse/shared/heartbeat"
	"rouse/shared/oncall"
	"rouse/shared/process"
	"rouse/shared/profile"
	"rouse/shared/promotion"
	"rouse/shared/report"
	"rouse/shared/session"
	"rouse/shared/shift"
	"rouse/shared/store"
)

var strictDecoding = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid, ExtraReturnErrors: cbor.ExtraDecErrorUnknownField}

func strictly[Record any](value []byte) error {
	decoder, err := strictDecoding.DecMode()
	if err != nil {
		return err
	}
	return decoder.Unmarshal(value, new(Record))
}

// A storedActivity may have a field of format 1 that nothing needs any more.
type storedActivity struct {
	process.Activity
	Generation int `json:"generation"`
}

// RecordKinds has a decoder that refuses unknown fields for each kind of key,
// named by its pattern.
var RecordKinds = map[string]func([]byte) error{
	"alert/* alert":          strictly[alert.Alert],
	"alert/* note/*":         strictly[lifecycle.Note],
	"alert/* timeline/*":     strictly[[]alert.Entry],
	"audit/* entry":          strictly[audit.Entry],
	"browser/* browser":      strictly[auth.Proof],
	"browser/* form":         strictly[auth.Submission],
	"problem/* alert/*":      strictly[records.Pointer],
	"budget/* fleet":         strictly[check.Budget],
	"budget/* route":         strictly[check.Budget],
	"budget/* run/*":         strictly[check.SharedRun],
	"budget/* server/*":      strictly[check.Budget],
	"calendar/* feed":        strictly[schedules.Feed],
	"call/* id":              strictly[records.Pointer],
	"catalog head":           strictly[records.Head],
	"catalog revision/*":     strictly[definitions.HistoryEntry],
	"cause/* */*":            strictly[alert.Part],
	"causes changed/*":       strictly[struct{}],
	"checks/* check/*":       strictly[check.State],
	"checks/* retired/*/*":   strictly[check.State],
	"digest/* chunk/*":       strictly[[]byte],
	"digest/* digest":        strictly[links.Digest],
	"duty */*":               strictly[shift.Duty],
	"effect/* *":             strictly[alert.Part],
	"engine calls":           strictly[process.Slots],
	"engine drills":          strictly[records.Uses],
	"engine encryption":      strictly[secrets.Encryption],
	"engine migration":       strictly[migration.Progress],
	"engine probe":           strictly[records.Pulse],
	"engine rerouting":       strictly[rerouting.Progress],
	"engine signing":         strictly[secrets.SigningRoot],
	"engine silences":        strictly[silences.Record],
	"engine sweep/*":         strictly[records.SweepRecord],
	"group/* departure/*":    strictly[lifecycle.Departure],
	"group/* former/*":       strictly[lifecycle.Member],
	"group/* member/*":       strictly[lifecycle.Member],
	"group/* tidings/*":      strictly[struct{}],
	"groupkey/* id":          strictly[records.Pointer],
	"heartbeat/* *":          strictly[heartbeat.State],
	"identities subject/*":   strictly[auth.Binding],
	"identities user/*/*":    strictly[auth.Binding],
	"key/* id":               strictly[alertevent.Identity],
	"missed *":               strictly[alert.MissReport],
	"notice/* notice":        strictly[shift.Notice],
	"outbox/* */*/*/*/*":     strictly[dispatch.Notification],
	"pages/* */*/*":          strictly[report.Page],
	"phone/* done/*/*":       strictly[phones.Applied],
	"phone/* phone":          strictly[phones.Message],
	"output/* output":        strictly[session.LiveOutput],
	"process/* activity/*":   strictly[storedActivity],
	"process/* process":      strictly[process.Process],
	"profile/* profile":      strictly[profile.Profile],
	"profile/* ration":       strictly[records.Uses],
	"promotion/* chunk/*":    strictly[[]byte],
	"promotion/* promotion":  strictly[promotion.Promotion],
	"refusals *":             strictly[intake.Refusals],
	"revision/* *":           strictly[[]byte],
	"schedule/* overrides":   strictly[oncall.OverrideList],
	"schedule/* shifts":      strictly[shift.Watch],
	"secrets secret/*":       strictly[secrets.Record],
	"server/* enrolment":     strictly[auth.Enrolment],
	"server/* presence":      strictly[session.Presence],
	"service/* state":        strictly[outbox.State],
	"service/* timer":        strictly[delivery.Timer],
	"service/call callbacks": strictly[phones.Callbacks],
	"service/call line/*":    strictly[dispatch.Line],
	"session/* session":      strictly[session.Session],
	"signin/* link":          strictly[auth.SignInLink],
	"signin/* ration":        strictly[records.Uses],
	"slackpress/* pace":      strictly[records.Uses],
	"slackpress/* press":     strictly[slackapp.Press],
	"token/* token":          strictly[access.Token],
	"zones/* *":              strictly[report.ZoneChange],
}

// RecordKind returns the pattern in RecordKinds that a key has, or "".
func RecordKind(key store.Key) string {
	for pattern := range RecordKinds {
		if matches, _ := path.Match(pattern, key.String()); matches {
			return pattern
		}
	}
	return ""
}

func TestManualListsEveryKindOfRecord(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/reference/storage.md")
	if err != nil {
		t.Fatal(err)
	}
	var listed []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([^`]+)` \\|").FindAllSubmatch(page, -1) {
		listed = append(listed, string(row[1]))
	}
	slices.Sort(listed)
	if stored := slices.Sorted(maps.Keys(RecordKinds)); !slices.Equal(listed, stored) {
		t.Errorf("storage.md lists\n%q, and the engine stores\n%q", listed, stored)
	}
}
