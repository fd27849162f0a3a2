package faults

import (
	"fmt"
	"strings"
	"testing"

	"rouse/shared/protocol"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

func tryRaise(f *fixture.Fixture, summary string) (protocol.Alert, error) {
	return f.API.Raise(f.T.Context(), protocol.RaiseRequest{Source: f.Expand("Ops-{id}"), Summary: summary})
}

func TestFaultMailServerGetsEverythingWhenItIsBack(t *testing.T) {
	t.Parallel()
	b := deploy.StartBinary(t)
	f := fixture.New(t, b)
	f.Apply(twoStages)
	// This leaves the engine with a connection for the outage to cut.
	f.AwaitTimeline(f.Raise("before").ID, "Mailed backup")
	testutil.Must(t, b.MailServer.Close())

	var waiting []protocol.Alert
	for i := range 50 {
		raised, err := tryRaise(f, fmt.Sprintf("fire %02d", i))
		testutil.Must(t, err)
		waiting = append(waiting, raised)
	}
	answered := f.Raise("answered")
	f.Run("alert", "ack", answered.ID)
	for _, a := range waiting {
		testutil.Await(t, "the alert to say why it waits", func() bool {
			return strings.Contains(strings.Join(f.Alert(a.ID).Waiting, "\n"), f.Expand("backup-{id}@example.com yet: mail has been down for"))
		})
	}
	f.WantText("doctor", f.Doctor(), "mail is failing and being retried")

	testutil.Must(t, b.MailServer.Reopen())
	for _, a := range waiting {
		for _, person := range []string{"duty", "backup"} {
			f.AwaitTimeline(a.ID, "Mailed "+person)
			f.WantToldOnce(person, a.Summary)
		}
	}
	if times := f.TimesTold("duty", "answered"); times > 0 {
		t.Errorf("the acknowledged alert was told %d times", times)
	}
	f.AwaitDoctor("no page is waiting")
}
