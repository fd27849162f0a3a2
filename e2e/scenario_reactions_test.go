package e2e

import (
	"fmt"
	"testing"

	"rouse/client"
	"rouse/shared/protocol"
	"rouse/shared/report"
)

func TestTwoChecksShareOneRunOfTheirReaction(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.toy.down.Store(true)
	s.runChecks(`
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
	if first, second := s.alertOfCheck("page"), s.alertOfCheck("shop"); first.Process != second.Process {
		t.Errorf("the checks started the processes %s and %s", first.Process, second.Process)
	}
	s.writeFile("both", "")

	s.awaitReported(func(r report.Report) report.Section { return r.Healed }, "page", "shop")
	s.wantText("the report", s.run("report"), "Healed by a reaction", "Restart-{id}")
	s.toy.wantRestarts(t, 1)
	s.wantMails("duty", "", 0)
}

func TestObservedReactionPagesAndDoesNotRun(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.toy.down.Store(true)
	s.runChecks(`
{kind: ProcessServer, name: "web-{id}", checks: {name: page, http: "{toy}/health", every: 1s, reaction: "Restart-{id}"}}
---
{kind: ProcessDefinition, name: "Restart-{id}", reactionType: Check, script: "toy {toy}/restart", observe: true}`)

	s.wantText("the page", s.awaitMail("duty", "").Text, "observe only", "would have run on web-{id}")
	s.awaitReported(func(r report.Report) report.Section { return r.Observed }, "page")
	s.toy.awaitChecks(t, 2)
	s.toy.wantRestarts(t, 0)
}

func TestServerCallsAReactionOfTypeAny(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	_, token := s.runChecks(`
{kind: ProcessServer, name: "web-{id}"}
---
{kind: ProcessServer, name: "db-{id}"}
---
{kind: ProcessDefinition, name: "Here-{id}", reactionType: Any, script: 'echo "$Message, says $SourceObjectType $SourceObject"'}
---
{kind: ProcessDefinition, name: "There-{id}", reactionType: Any, server: "db-{id}", script: "true"}`)
	server, err := client.New(s.on.URL(), token)
	must(t, err)

	started, err := server.React(t.Context(), s.expand("Here-{id}"), protocol.ReactionRequest{Message: "Stuck"})
	must(t, err)
	await(t, "the process to complete", func() bool {
		process, err := s.api.Process(t.Context(), started.ID)
		return err == nil && process.State == protocol.Completed
	})
	s.wantText("the process", s.run("process", "show", started.ID), "Stuck, says ProcessServer web-{id}")
	_, err = server.React(t.Context(), s.expand("There-{id}"), protocol.ReactionRequest{})
	s.wantText("the refusal", fmt.Sprint(err), "only reactions that run on it")
}

func TestReactionThatOnlyNotifiesMakesOneAlert(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.toy.down.Store(true)
	s.runChecks(`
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

	s.wantText("the mail", s.awaitMail("owner", "page failed").Text, "no workers are left")
	s.awaitMail("backup", s.expand("Look at web-{id}"))
	s.toy.down.Store(false)
	s.awaitCheckAlert("RESOLVED")
	s.awaitMail("backup", "RESOLVED")
	s.wantMails("backup", "", 2)
	s.wantMails("duty", "", 0)
}
