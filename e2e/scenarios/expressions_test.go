package scenarios

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"rouse/shared/protocol"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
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
---` + fixture.OneStage

func TestNextExpressionChoosesTheStage(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(forked + `delay: 1s
next: One-{id}
nextExpression: '=Logic.if(severity === "critical", "Manager-{id}", "Two-{id}")'
`)
	f.Raise("fire")
	f.Raise("smoke", "--severity", "warning")

	f.AwaitMail("manager", "fire")
	f.AwaitMail("backup", "smoke")
	f.WantMails("manager", "", 1)
	f.WantMails("backup", "", 1)
	f.WantMails("duty", "", 2)
}

func TestFaultyNextExpressionRaisesASystemAlert(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(forked + `delay: 1s
nextExpression: "${labels.team}-{id}"
---
kind: AlertSource
name: System-{id}
type: system
when: summary contains "One-{id}"
escalation: Manager-{id}
`)
	id := f.Raise("fire", "--label", "team=Nobody").ID

	f.WantText("the system alert", f.AwaitMail("manager", "").Text, "One-{id}", "Nobody-{id}")
	f.WantText("the alert", f.Run("alert", "show", id), "OPEN", "nextExpression", "Nobody-{id}")
	f.WantMails("backup", "", 0)
}

func TestPostAlertScriptRunsEachTimeItsStagePages(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(fixture.OneStage + `delay: 1s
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
	id := f.Raise("fire").ID
	f.AwaitRow([]string{"alert", "show", id}, "warn: sent again")
	f.Run("alert", "resolve", id)

	shown := f.Run("alert", "show", id)
	f.WantText("the alert", shown, "info: This is an informational message")
	if sent := regexp.MustCompile(`sent (first|again)`).FindAllString(shown, -1); sent[0] != "sent first" || slices.Contains(sent[1:], "sent first") {
		t.Errorf("isResend gave %q", sent)
	}
	f.AwaitRow([]string{"queue", "list"}, "PRD_Queue-{id}", "HELD")
	f.AwaitRow([]string{"audit"}, "automation-{id}", "Queue.Hold", "PRD_Queue-{id}")
}

func TestSourcesReplyRunsItsReactionOnce(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(strings.Replace(fixture.WorkerQueue, "name: Ops-{id}\n", "name: Ops-{id}\nreplies: [{name: Fail over, run: \"Failover-{id}\"}, {name: Ignore}]\n", 1) + `---
kind: ProcessDefinition
name: Failover-{id}
reactionType: Any
server: web-{id}
script: toy {toy}/restart; echo "because of $Message"
`)
	f.StartAgent(f.CreateToken("--server", "web-{id}"))
	id := f.Raise("primary is down").ID
	f.WantText("the alert", f.Run("alert", "show", id), "Fail over, Ignore")
	_, err := f.Try(f.Deployment.AdminToken(), "", "alert", "reply", id, "Panic")
	f.WantRefusal(err, "Fail over, Ignore")

	f.WantText("the answer", f.Run("alert", "reply", id, "Fail over"), "ACKNOWLEDGED")
	f.Run("alert", "reply", id, "Fail over")
	_, err = f.Try(f.Deployment.AdminToken(), "", "alert", "reply", id, "Ignore")
	f.WantRefusal(err, "only the first reply counts")

	shown := f.Run("alert", "show", id)
	f.WantText("the alert", shown, "Fail over, by admin")
	started := regexp.MustCompile(`\(process (\w+)\)`).FindAllStringSubmatch(shown, -1)
	if len(started) != 1 {
		t.Fatalf("the reply started %d processes:\n%s", len(started), shown)
	}
	f.WantText("the output", f.AwaitProcess(started[0][1], protocol.Completed).Activities[0].Output, "because of primary is down")
	f.Toy.WantRestarts(t, 1)
}

func TestEscalateEntersTheNextStageNow(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(forked + "delay: 1h\nnext: Two-{id}\n")
	id := f.Raise("fire").ID
	f.AwaitMail("duty", "fire")

	f.WantText("the answer", f.Run("alert", "escalate", id), "OPEN", "Two-{id}")
	f.AwaitMail("backup", "fire")
	f.WantText("the alert", f.Run("alert", "show", id), "Escalated by admin")
	_, err := f.Try(f.Deployment.AdminToken(), "", "alert", "escalate", id)
	f.WantRefusal(err, "last stage")
	f.WantMails("backup", "", 1)
}
