package e2e

import (
	"strconv"
	"strings"
	"testing"

	"rouse/shared/protocol"
)

// A rollback reaches every definition, so this test does not run in parallel.
func TestDefinitionsChangeInRevisions(t *testing.T) {
	s := newFixture(t, shared)
	first := decode[protocol.Revised](t, s.apply(threeStages, "-o", "json"))
	original := s.run("get", "all", "-o", "yaml")
	s.wantText("applying what get printed", s.apply(original), "No changes")

	changed := strings.Replace(threeStages, "backup-{id}", "deputy-{id}", 1)
	s.wantText("the dry run", s.apply(changed, "--dry-run"), "update AlertEscalation Two-{id}", "backup-{id}", "deputy-{id}")
	_, err := s.try(s.on.AdminToken(), changed+"---\nkind: AlertSource\nname: Bad-{id}\nescalation: Tow-{id}\n", "apply", "-f", "-")
	s.wantRefusal(err, "<stdin>:26", "Two-{id}")
	_, err = s.try(s.on.AdminToken(), "", "delete", "escalation", "Two-{id}")
	s.wantRefusal(err, "One-{id}")
	if now := s.run("get", "all", "-o", "yaml"); now != original {
		t.Fatalf("a dry run or a refusal changed the definitions to:\n%s", now)
	}

	s.apply(changed)
	s.wantText("the changed stage", s.run("get", "escalation", "Two-{id}"), "deputy-{id}")
	s.run("delete", "source", "Ops-{id}")
	s.run("delete", "escalation", "One-{id}", "Two-{id}", "Three-{id}")
	_, err = s.try(s.on.AdminToken(), "", "get", "escalation", "Two-{id}")
	s.wantRefusal(err, "Two-{id}")

	s.run("rollback", strconv.Itoa(first.Revision))
	if now := s.run("get", "all", "-o", "yaml"); now != original {
		t.Errorf("the rollback gave:\n%s\nwant:\n%s", now, original)
	}
	await(t, "the rollback to head the history", func() bool {
		return decode[protocol.Page[protocol.Revision]](t, s.run("history", "-o", "json")).Items[0].Revision == first.Revision+4
	})
}
