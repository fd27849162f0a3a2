package scenarios

import (
	"fmt"
	"testing"

	"rouse/client"
	"rouse/shared/protocol"
	"rouse/shared/report"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

func TestTwoChecksShareOneRunOfTheirReaction(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Toy.Down.Store(true)
	f.RunChecks(`
kind: ProcessServer
name: web-{id}
checks:
  - {name: page, http: "{toy}/health", every: 1s, reaction: "Restart-{id}"}
  - {name: shop, command: "toy {toy}/health", every: 1s, reaction: "Restart-{id}"}
---
kind: ProcessDefinition
name: Restart-{id}
reactionType: Check
script: until test -e {dir}/both; do sleep 0.1; done; toy {toy}/restart`)
	if first, second := alertOfCheck(f, "page"), alertOfCheck(f, "shop"); first.Process != second.Process {
		t.Errorf("the checks started the processes %s and %s", first.Process, second.Process)
	}
	f.WriteFile("both", "")

	awaitReported(f, func(r report.Report) report.Section { return r.Healed }, "page", "shop")
	f.WantText("the report", f.Run("report"), "Healed by a reaction", "Restart-{id}")
	f.Toy.WantRestarts(t, 1)
	f.WantMails("duty", "", 0)
}

func TestObservedReactionPagesAndDoesNotRun(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Toy.Down.Store(true)
	f.RunChecks(`
{kind: ProcessServer, name: "web-{id}", checks: {name: page, http: "{toy}/health", every: 1s, reaction: "Restart-{id}"}}
---
{kind: ProcessDefinition, name: "Restart-{id}", reactionType: Check, script: "toy {toy}/restart", observe: true}`)

	f.WantText("the page", f.AwaitMail("duty", "").Text, "observe only", "would have run on web-{id}")
	awaitReported(f, func(r report.Report) report.Section { return r.Observed }, "page")
	f.Toy.AwaitChecks(t, 2)
	f.Toy.WantRestarts(t, 0)
}

func TestServerCallsAReactionOfTypeAny(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	_, token := f.RunChecks(`
{kind: ProcessServer, name: "web-{id}"}
---
{kind: ProcessServer, name: "db-{id}"}
---
{kind: ProcessDefinition, name: "Here-{id}", reactionType: Any, script: 'echo "$Message, says $SourceObjectType $SourceObject"'}
---
{kind: ProcessDefinition, name: "There-{id}", reactionType: Any, server: "db-{id}", script: "true"}`)
	server, err := client.New(f.Deployment.URL(), token)
	testutil.Must(t, err)

	started, err := server.React(t.Context(), f.Expand("Here-{id}"), protocol.ReactionRequest{Message: "Stuck"})
	testutil.Must(t, err)
	testutil.Await(t, "the process to complete", func() bool {
		process, err := f.API.Process(t.Context(), started.ID)
		return err == nil && process.State == protocol.Completed
	})
	f.WantText("the process", f.Run("process", "show", started.ID), "Stuck, says ProcessServer web-{id}")
	_, err = server.React(t.Context(), f.Expand("There-{id}"), protocol.ReactionRequest{})
	f.WantText("the refusal", fmt.Sprint(err), "only reactions that run on it")
}

func TestReactionThatOnlyNotifiesMakesOneAlert(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Toy.Down.Store(true)
	f.RunChecks(`
kind: ProcessServer
name: web-{id}
checks: {name: page, http: "{toy}/health", every: 1s, reaction: "Tell-{id}", address: "owner-{id}@example.com"}
---
kind: ProcessDefinition
name: Tell-{id}
reactionType: Check
activities:
  - {name: Mail, email: {to: "${Address}", subject: "${Check} failed", body: "${Output}"}, onComplete: Page}
  - {name: Page, operatorMessage: {source: "Ops-{id}", summary: "Look at ${SourceObject}"}}
---
{kind: AlertSource, name: "Ops-{id}", escalation: "Backup-{id}"}
---
{kind: AlertEscalation, name: "Backup-{id}", address: "backup-{id}@example.com"}`)

	f.WantText("the mail", f.AwaitMail("owner", "page failed").Text, "no workers are left")
	f.AwaitMail("backup", f.Expand("Look at web-{id}"))
	f.Toy.Down.Store(false)
	f.AwaitCheckAlert("RESOLVED")
	f.AwaitMail("backup", "RESOLVED")
	f.WantMails("backup", "", 2)
	f.WantMails("duty", "", 0)
}
