package scenarios

import (
	"strings"
	"testing"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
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
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(twoTeams)
	token := f.CreateToken("--user", "ed-{id}")

	_, err := f.Try(token, webStage("Mine-{id}", ""), "apply", "-f", "-")
	testutil.Must(t, err)
	_, err = f.Try(token, webStage("New-{id}", ""), "apply", "-f", "-")
	f.WantRefusal(err, "New-{id}", "AlertEscalation.Create")
	diff, err := f.Try(token, webStage("New-{id}", ""), "apply", "-f", "-", "--dry-run")
	testutil.Must(t, err)
	f.WantText("the dry run", diff, "New-{id}")

	for _, args := range [][]string{{"get", "escalation"}, {"history"}} {
		shown, err := f.Try(token, "", args...)
		testutil.Must(t, err)
		f.WantText("what is shown", shown, "Mine-{id}")
		if strings.Contains(shown, "Theirs") || strings.Contains(shown, "Pool") {
			t.Errorf("%s shows another application:\n%s", args[0], shown)
		}
	}
	testutil.Await(t, "the edit to be in the audit trail", func() bool {
		return strings.Contains(f.Run("audit", "--limit", "1000", "-o", "json"), f.Expand("update AlertEscalation Mine-{id}"))
	})
}

func TestEditorGainsNoPrivileges(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(twoTeams)
	token := f.CreateToken("--user", "ed-{id}")

	_, err := f.Try(token, webStage("Mine-{id}", "actionSubject: boss-{id}\npostAlert: jcsSession.getQueueByName(\"Pool-{id}\");\n"), "apply", "-f", "-")
	f.WantRefusal(err, "actionSubject", "Queue.Hold")
	_, err = f.Try(token, webStage("Theirs-{id}", ""), "apply", "-f", "-")
	f.WantRefusal(err, "Theirs-{id}", "AlertEscalation.Edit")
	_, err = f.Try(token, "", "token", "create", "--user", "boss-{id}")
	f.WantRefusal(err, "Process.Run")
}
