package e2e

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"rouse/shared/protocol"
)

// forked has two stages that could follow the first, which it leaves open.
const forked = `
kind: AlertEscalation
name: Two-{id}
address: backup-{id}@example.com
---
kind: AlertEscalation
name: Manager-{id}
address: manager-{id}@example.com
---` + oneStage

func TestNextExpressionChoosesTheStage(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(forked + `delay: 1s
next: One-{id}
nextExpression: '=Logic.if(severity === "critical", "Manager-{id}", "Two-{id}")'
`)
	s.raise("fire")
	s.raise("smoke", "--severity", "warning")

	s.awaitMail("manager", "fire")
	s.awaitMail("backup", "smoke")
	s.wantMails("manager", "", 1)
	s.wantMails("backup", "", 1)
	s.wantMails("duty", "", 2)
}

func TestFaultyNextExpressionRaisesASystemAlert(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(forked + `delay: 1s
nextExpression: "${labels.team}-{id}"
---
kind: AlertSource
name: System-{id}
type: system
when: summary contains "One-{id}"
escalation: Manager-{id}
`)
	id := s.raise("fire", "--label", "team=Nobody").ID

	s.wantText("the system alert", s.awaitMail("manager", "").Text, "One-{id}", "Nobody-{id}")
	s.wantText("the alert", s.run("alert", "show", id), "OPEN", "nextExpression", "Nobody-{id}")
	s.wantMails("backup", "", 0)
}

func TestPostAlertScriptRunsAfterEachRaising(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(oneStage + `delay: 1s
next: One-{id}
actionSubject: automation-{id}
postAlert: |
  jcsOutLog.info("This is an informational message");
  jcsOutLog.warn(Logic.if(jcsAlertEscalationPostAlertContext.isResend(), "sent again", "sent first"));
  jcsSession.getQueueByName("PRD_Queue-{id}");
  jcsSession.getQueueByName("PRD_Queue-{id}").hold();
---
kind: User
name: automation-{id}
roles: [operator]
---
kind: Queue
name: PRD_Queue-{id}
users: [automation-{id}]
`)
	id := s.raise("fire").ID
	s.awaitRow([]string{"alert", "show", id}, "warn: sent again")
	s.run("alert", "resolve", id)

	shown := s.run("alert", "show", id)
	s.wantText("the alert", shown, "info: This is an informational message")
	if sent := regexp.MustCompile(`sent (first|again)`).FindAllString(shown, -1); sent[0] != "sent first" || slices.Contains(sent[1:], "sent first") {
		t.Errorf("isResend gave %q", sent)
	}
	s.awaitRow([]string{"queue", "list"}, "PRD_Queue-{id}", "HELD")
	s.awaitRow([]string{"audit"}, "automation-{id}", "Queue.Hold", "PRD_Queue-{id}")
}

func TestSourcesReplyRunsItsReactionOnce(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(strings.Replace(workerQueue, "name: Ops-{id}\n", "name: Ops-{id}\nreplies: [{name: Fail over, run: \"Failover-{id}\"}, {name: Ignore}]\n", 1) + `---
kind: ProcessDefinition
name: Failover-{id}
reactionType: Any
server: web-{id}
script: toy {toy}/restart; echo "because of $Message"
`)
	s.startAgent(s.token("--server", "web-{id}"))
	id := s.raise("primary is down").ID
	s.wantText("the alert", s.run("alert", "show", id), "Fail over, Ignore")
	_, err := s.try(s.on.AdminToken(), "", "alert", "reply", id, "Panic")
	s.wantRefusal(err, "Fail over, Ignore")

	s.wantText("the answer", s.run("alert", "reply", id, "Fail over"), "ACKNOWLEDGED")
	s.run("alert", "reply", id, "Fail over")
	_, err = s.try(s.on.AdminToken(), "", "alert", "reply", id, "Ignore")
	s.wantRefusal(err, "only the first reply counts")

	shown := s.run("alert", "show", id)
	s.wantText("the alert", shown, "Fail over, by admin")
	started := regexp.MustCompile(`\(process (\w+)\)`).FindAllStringSubmatch(shown, -1)
	if len(started) != 1 {
		t.Fatalf("the reply started %d processes:\n%s", len(started), shown)
	}
	s.wantText("the output", s.awaitProcess(started[0][1], protocol.Completed).Activities[0].Output, "because of primary is down")
	s.toy.wantRestarts(t, 1)
}

func TestEscalateRaisesTheNextStageNow(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	s.apply(forked + "delay: 1h\nnext: Two-{id}\n")
	id := s.raise("fire").ID
	s.awaitMail("duty", "fire")

	s.wantText("the answer", s.run("alert", "escalate", id), "OPEN", "Two-{id}")
	s.awaitMail("backup", "fire")
	s.wantText("the alert", s.run("alert", "show", id), "Escalated by admin")
	_, err := s.try(s.on.AdminToken(), "", "alert", "escalate", id)
	s.wantRefusal(err, "last stage")
	s.wantMails("backup", "", 1)
}
