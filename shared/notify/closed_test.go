package notify_test

import (
	"strings"
	"testing"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/notify"
)

func TestADigestWithACheckThatStillFailsIsNoAllClear(t *testing.T) {
	for closedFailing, want := range map[bool]string{false: "[RESOLVED] ", true: "[CLOSED] "} {
		digest := notify.Digest{Resolves: true}
		for _, a := range []*alert.Alert{{Content: alert.Content{Summary: "fan"}}, {Content: alert.Content{Summary: "disk"}, ClosedFailing: closedFailing}} {
			digest.Alerts = append(digest.Alerts, notify.DigestedAlert{Severity: catalog.Critical, Line: notify.DigestLine(a, 0)})
		}
		if title := digest.Post().Title; !strings.HasPrefix(title, want) {
			t.Errorf("the title is %q, want it to start with %q", title, want)
		}
	}
}
