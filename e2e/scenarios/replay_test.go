package scenarios

import (
	"slices"
	"strings"
	"testing"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

func TestReplayShowsWhoAChangeWouldHavePaged(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(fixture.OneStage)
	f.Raise("Replayed")
	f.AwaitMail("duty", "Replayed")

	type person struct {
		Address       string
		Before, After int
	}
	duty := f.MailsTo("duty", "Replayed")[0].To
	moved := f.WriteFile("moved.yaml", "{kind: AlertEscalation, name: 'One-{id}', address: 'other-{id}@example.com'}")
	want := []person{{duty, 1, 0}, {strings.Replace(duty, "duty", "other", 1), 0, 1}}
	// A list may lag.
	f.AwaitRow([]string{"replay", "-f", moved, "--since", "10m"}, duty, "-1")
	people := testutil.Decode[struct{ People []person }](t, f.Run("replay", "-f", moved, "--since", "10m", "-o", "json")).People
	if len(people) < 2 || !slices.Equal(people[:2], []person{want[1], want[0]}) {
		t.Errorf("got %v, want %v first", people, want)
	}

	quiet := f.WriteFile("quiet.yaml", "{kind: AlertSource, name: 'Ops-{id}'}")
	f.WantText("the replay", f.Run("replay", "-f", quiet, "--since", "10m"), "of which 1 reached someone before", "has no escalation", "Assumptions")
	f.WantMails("other", "Replayed", 0)
}
