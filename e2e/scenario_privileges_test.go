package e2e

import (
	"strings"
	"testing"
)

const twoTeams = `
{kind: AlertEscalation, name: "Mine-{id}", application: "Web-{id}", address: web@example.com}
---
{kind: AlertEscalation, name: "Theirs-{id}", application: "Db-{id}", address: dba@example.com}
---
{kind: Queue, name: "Pool-{id}", application: "Db-{id}", users: admin}
---
kind: Role
name: Editor-{id}
privileges: [AlertEscalation.View, AlertEscalation.Edit, Token.Manage]
applications: Web-{id}
---
{kind: User, name: "ed-{id}", application: "Web-{id}", roles: "Editor-{id}"}
---
{kind: User, name: "boss-{id}", application: "Web-{id}", roles: operator}
`

func webStage(name, more string) string {
	return "kind: AlertEscalation\nname: " + name + "\napplication: Web-{id}\naddress: new@example.com\n" + more
}

func TestEditorWorksWithinOneApplication(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(twoTeams)
	token := s.token("--user", "ed-{id}")

	_, err := s.try(token, webStage("Mine-{id}", ""), "apply", "-f", "-")
	must(t, err)
	_, err = s.try(token, webStage("New-{id}", ""), "apply", "-f", "-")
	s.wantRefusal(err, "New-{id}", "AlertEscalation.Create")
	diff, err := s.try(token, webStage("New-{id}", ""), "apply", "-f", "-", "--dry-run")
	must(t, err)
	s.wantText("the dry run", diff, "New-{id}")

	for _, args := range [][]string{{"get", "escalation"}, {"history"}} {
		shown, err := s.try(token, "", args...)
		must(t, err)
		s.wantText("what is shown", shown, "Mine-{id}")
		if strings.Contains(shown, "Theirs") || strings.Contains(shown, "Pool") {
			t.Errorf("%s shows another application:\n%s", args[0], shown)
		}
	}
	await(t, "the edit to be in the audit trail", func() bool {
		return strings.Contains(s.run("audit", "--limit", "1000", "-o", "json"), s.expand("update AlertEscalation Mine-{id}"))
	})
}

func TestEditorGainsNoPrivileges(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(twoTeams)
	token := s.token("--user", "ed-{id}")

	_, err := s.try(token, webStage("Mine-{id}", "actionSubject: boss-{id}\npostAlert: jcsSession.getQueueByName(\"Pool-{id}\");\n"), "apply", "-f", "-")
	s.wantRefusal(err, "actionSubject", "Queue.Hold")
	_, err = s.try(token, webStage("Theirs-{id}", ""), "apply", "-f", "-")
	s.wantRefusal(err, "Theirs-{id}", "AlertEscalation.Edit")
	_, err = s.try(token, "", "token", "create", "--user", "boss-{id}")
	s.wantRefusal(err, "Process.Run")
}
