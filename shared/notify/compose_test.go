package notify_test

import (
	"testing"

	"rouse/shared/alert"
	"rouse/shared/notify"
)

func TestSubjectHasTheLabelsThatIdentifyItsAlert(t *testing.T) {
	for _, tt := range []struct {
		name, summary, message string
		group                  bool
		members                int
		want                   string
	}{
		{name: "a summary", summary: "Host is down", want: "Host is down (instance=db7:9100)"},
		{name: "a summary that names the host", summary: "db7:9100 is down", want: "db7:9100 is down"},
		{name: "a source's message", summary: "Host is down", message: "Call Ops", want: "Call Ops"},
		{name: "a group of one", summary: "Host is down", group: true, members: 1, want: "Host is down (instance=db7:9100)"},
		{name: "a group of several", summary: "Host is down", group: true, members: 3, want: "Host is down (and 2 more)"},
		{name: "a group with no member left", summary: "Host is down", group: true, want: "Host is down"},
	} {
		var a alert.Alert
		a.Summary, a.Message, a.Group.Leads = tt.summary, tt.message, tt.group
		a.Labels = map[string]string{"instance": "db7:9100", "team": "ops"}
		notice := notify.Notice{Tag: "critical", Headline: a.Headline()}
		notice.AddMembers(nil, tt.members, "")
		mail, err := notify.Compose(notice, &a, alert.Recipient{})
		if want := "[CRITICAL] " + tt.want; err != nil || mail.Subject != want {
			t.Errorf("%s: got %q and %v, want %q", tt.name, mail.Subject, err, want)
		}
	}
}
