package faults

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rouse/shared/protocol"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

func awaitTimeline(f *fixture.Fixture, id, text string) {
	f.T.Helper()
	testutil.Await(f.T, "the timeline to say "+text, func() bool {
		return slices.ContainsFunc(f.Alert(id).Timeline, func(e protocol.TimelineEntry) bool { return strings.Contains(e.Text, text) })
	})
}

func tryRaise(f *fixture.Fixture, summary string) (protocol.Alert, error) {
	return f.API.Raise(f.T.Context(), protocol.RaiseRequest{Source: f.Expand("Ops-{id}"), Summary: summary})
}

// doctorOutput is what doctor prints, whatever its verdict.
func doctorOutput(f *fixture.Fixture) string {
	out, _ := f.Try(f.Deployment.AdminToken(), "", "doctor")
	return out
}

func TestFaultMailServerGetsEverythingWhenItIsBack(t *testing.T) {
	t.Parallel()
	b := deploy.StartBinary(t)
	f := fixture.New(t, b)
	f.Apply(twoStages)
	// This leaves the engine with a connection for the outage to cut.
	awaitTimeline(f, f.Raise("before").ID, "Mailed backup")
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
		awaitTimeline(f, a.ID, "Could not mail backup")
	}
	f.WantText("doctor", doctorOutput(f), "a notification is failing")

	testutil.Must(t, b.MailServer.Reopen())
	for _, a := range waiting {
		for _, person := range []string{"duty", "backup"} {
			awaitTimeline(f, a.ID, "Mailed "+person)
			f.WantMails(person, a.Summary, 1)
		}
	}
	f.WantMails("duty", "answered", 0)
	f.WantText("doctor", doctorOutput(f), "none is failing")
}
