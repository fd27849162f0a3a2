package ses_test

import (
	"testing"

	"rouse/infra/ses"
)

func FuzzBounce(f *testing.F) {
	f.Add(`{"eventType": "Bounce", "bounce": {"bounceType": "Permanent", "bouncedRecipients": [{}]}, "mail": {"tags": {"rouse-alert": ["A"], "rouse-delivery": ["1"]}}}`)
	f.Fuzz(func(t *testing.T, message string) {
		bounce, permanent := ses.ParseBounce(message)
		if permanent && (bounce.Alert+bounce.Digest == "" || bounce.Reason == "") || !permanent && bounce != (ses.Bounce{}) {
			t.Errorf("gave %+v, %v", bounce, permanent)
		}
	})
}
