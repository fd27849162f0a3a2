package engine_test

import (
	"testing"
	"time"

	"rouse/shared/protocol"
)

func TestGroupNeverKeepsAPageFromAnotherTeam(t *testing.T) {
	for name, routing := range map[string][]string{
		"by escalation": {`{kind: AlertSource, name: Ops, escalationExpression: "Stage${labels.stage}", groupBy: summary}`},
		"by address": {
			"{kind: AlertSource, name: Ops, escalation: StageOne, groupBy: summary}",
			`{kind: AlertEscalation, name: StageOne, address: "${labels.owner}"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			withEngine(t, func(n *harness) {
				n.Define(routing...)
				for range 2 {
					n.PageWith(map[string]string{"stage": "One", "owner": duty}, "")
					n.PageWith(map[string]string{"stage": "Two", "owner": backupOperator}, "")
				}
				n.ExpectMail(duty, backupOperator)
			}, threeStages)
		})
	}
}

const groupedChecks = `
{kind: AlertSource, name: Checks, type: check, escalation: StageOne, groupBy: check, replies: {name: Reboot, run: Reboot}}
---
{kind: ProcessDefinition, name: Reboot, reactionType: Any, server: db1, script: "true"}
---
{kind: ProcessServer, name: db1, application: Db, checks: {name: postgres, command: "true"}}
---
{kind: ProcessServer, name: db2, application: Db, checks: {name: postgres, command: "true"}}
---
{kind: ProcessServer, name: web1, application: Web, checks: {name: postgres, command: "true"}}
`

func TestAnswerInOneApplicationHidesNothingInAnother(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Define(groupedChecks)
		db, web := n.Host("db1").Report(protocol.Fail).Alert.ID, n.Host("web1").Report(protocol.Fail).Alert.ID
		n.Ack(web)
		n.ExpectState(db, "OPEN")
	}, threeStages)
}

func TestReplyToAMemberRunsWithItsMessage(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Define(groupedChecks)
		db1, db2 := n.Host("db1"), n.Host("db2")
		first := db1.Report(protocol.Fail).Alert.ID
		sure(n.Reply(n.ctx, db2.Report(protocol.Fail).Alert.ID, "Reboot"))(n)
		n.ExpectIn(n.ExpectProcesses(1)[0].Parameters["Message"], "db2")
		n.ExpectState(first, "ACKNOWLEDGED")
	}, threeStages)
}

func TestGroupIsRoutedByItsFirstMembersKey(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Define(`{kind: AlertSource, name: Ops, escalationExpression: "Stage${key}", groupBy: labels.team}`)
		id := n.Member("Two", "").ID
		n.ExpectState(id, "OPEN")
		n.ExpectMail(backupOperator)
	}, threeStages)
}

func TestGroupThatLosesItsRouteResolvesNoMember(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Define("{kind: AlertSource, name: Ops, escalation: Gone, groupBy: labels.team, ackTimeout: 1h}",
			"{kind: AlertEscalation, name: Gone, address: "+duty+"}")
		id := n.Member("a", "").ID
		n.ExpectMail(duty)
		n.Ack(id)
		n.Define("{kind: AlertSource, name: Ops, groupBy: labels.team, ackTimeout: 1h}")
		sure(n.Delete(n.ctx, protocol.DeleteRequest{Kind: "AlertEscalation", Names: []string{"Gone"}}))(n)
		n.Pass(time.Hour)
		n.ExpectState(id, "UNROUTED")
		n.ExpectNoMail()
	}, threeStages)
}

func TestGroupPagesAboutAMemberThatIsStillDown(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define(grouping)
		a := n.Member("a", "")
		n.ExpectMail(duty)
		b, c := n.Member("b", ""), n.Member("c", "")
		n.Pass(time.Minute)
		n.ExpectMail(duty)
		sure(n.Resolve(n.ctx, a.ID))(n)
		n.Pass(14 * time.Minute)
		expect(n, "the subject", n.ExpectMail(backupOperator)[0].Subject, "[CRITICAL] b is down (and 1 more)")
		sure(n.Resolve(n.ctx, b.ID))(n)
		sure(n.Escalate(n.ctx, c.ID))(n)
		expect(n, "the subject", n.ExpectMail(manager)[0].Subject, "[CRITICAL] c is down (host=c)")
	}, threeStages)
}

func TestGroupGivesNoAllClearForWhatIsStillDown(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define(grouping)
		n.Member("a", "")
		b := n.Member("b", "")
		n.ExpectMail(duty)
		n.Silence(time.Hour, "host", "a")
		sure(n.Resolve(n.ctx, b.ID))(n)
		n.ExpectState(b.Group, "RESOLVED")
		n.ExpectNoMail()
	}, threeStages)
}

func TestSilenceHoldsWhenAGroupsAcknowledgementRunsOut(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define(grouping)
		a, b := n.Member("a", ""), n.Member("b", "")
		n.ExpectMail(duty)
		n.Ack(a.ID)
		n.Silence(9*time.Hour, "host", "a")
		n.Pass(4 * time.Hour)
		n.ExpectIn(n.ExpectMail(duty)[0].Subject, "b is down")
		n.ExpectState(a.ID, "SILENCED")

		n.Ack(b.ID)
		n.Silence(5*time.Hour, "host", "b")
		n.Pass(5*time.Hour - time.Second)
		n.ExpectNoMail()
		n.ExpectState(b.ID, "SILENCED")
		n.Pass(time.Second)
		n.ExpectMail(duty)
	}, threeStages)
}

func TestGroupHeedsASilenceThatHasJustBegun(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define(grouping)
		n.Pass(30 * time.Second) // Between two sweeps.
		sure(n.AddSilence(n.ctx, protocol.SilenceRequest{Match: map[string]string{"team": "db"}, For: 600, From: time.Now().Add(15 * time.Minute)}))(n)
		n.Storm(30)
		n.Pass(time.Minute)
		n.ExpectMail(duty, duty)
		n.Pass(23 * time.Minute)
		n.ExpectNoMail()
		expect(n, "the silenced", n.Count("SILENCED"), 30)
	}, threeStages)
}
