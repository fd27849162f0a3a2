package scenarios

import (
	"strconv"
	"strings"
	"testing"

	"rouse/shared/protocol"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

// A rollback reaches every definition, so this test does not run in parallel.
func TestDefinitionsChangeInRevisions(t *testing.T) {
	f := fixture.New(t, deploy.Shared(t))
	first := testutil.Decode[protocol.Revised](t, f.Apply(fixture.ThreeStages, "-o", "json"))
	original := f.Run("get", "all", "-o", "yaml")
	f.WantText("applying what get printed", f.Apply(original), "No changes")

	changed := strings.Replace(fixture.ThreeStages, "backup-{id}", "deputy-{id}", 1)
	f.WantText("the dry run", f.Apply(changed, "--dry-run"), "update AlertEscalation Two-{id}", "backup-{id}", "deputy-{id}")
	_, err := f.Try(f.Deployment.AdminToken(), changed+"---\nkind: AlertSource\nname: Bad-{id}\nescalation: Tow-{id}\n", "apply", "-f", "-")
	f.WantRefusal(err, "<stdin>:26", "Two-{id}")
	_, err = f.Try(f.Deployment.AdminToken(), "", "delete", "escalation", "Two-{id}")
	f.WantRefusal(err, "One-{id}")
	if now := f.Run("get", "all", "-o", "yaml"); now != original {
		t.Fatalf("a dry run or a refusal changed the definitions to:\n%s", now)
	}

	f.Apply(changed)
	f.WantText("the changed stage", f.Run("get", "escalation", "Two-{id}"), "deputy-{id}")
	f.Run("delete", "source", "Ops-{id}")
	f.Run("delete", "escalation", "One-{id}", "Two-{id}", "Three-{id}")
	_, err = f.Try(f.Deployment.AdminToken(), "", "get", "escalation", "Two-{id}")
	f.WantRefusal(err, "Two-{id}")

	f.Run("rollback", strconv.Itoa(first.Revision))
	if now := f.Run("get", "all", "-o", "yaml"); now != original {
		t.Errorf("the rollback gave:\n%s\nwant:\n%s", now, original)
	}
	testutil.Await(t, "the rollback to head the history", func() bool {
		return testutil.Decode[protocol.Page[protocol.Revision]](t, f.Run("history", "-o", "json")).Items[0].Revision == first.Revision+4
	})
}
