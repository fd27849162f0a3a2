package engine_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"rouse/shared/protocol"
)

const renamable = `
{kind: User, name: ann, email: ann@example.com, roles: operator}
---
{kind: User, name: bob, email: bob@example.com}
---
{kind: Schedule, name: Primary, rotations: {users: bob}, shiftNotices: false}
---
{kind: AlertEscalation, name: One, address: one@example.com, delay: 10m, nextExpression: '=Logic.if(summary === "Two", "One", "Two")'}
---
{kind: AlertEscalation, name: Two, address: "schedule:Primary"}
---
{kind: AlertSource, name: Ops, escalation: One}
---
{kind: Heartbeat, name: backup, every: 1d, source: Ops}`

func (n *harness) rename(kind, name, to string) protocol.Revised {
	n.Helper()
	return sure(n.Rename(n.ctx, protocol.RenameRequest{Kind: kind, Name: name, NewName: to}))(n)
}

func TestAnOpenAlertOutlivesTheRenamingOfAllThatItUses(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		sender := n.As(protocol.Subject{Source: "Ops"})
		id := sure(sender.Raise(n.ctx, protocol.RaiseRequest{Source: "Ops", Summary: "Disk full", Key: "disk"}))(n).ID
		n.Pass(time.Second)
		n.ExpectMail("one@example.com")
		sure(n.AddOverride(n.ctx, "Primary", protocol.OverrideRequest{User: "ann", To: "+8h"}))(n)

		n.rename("escalation", "One", "First")
		revised := n.rename("escalation", "Two", "Second")
		n.ExpectIn(string(sure(n.Definition(n.ctx, "escalation", "First"))(n)), `summary === \"Two\", \"First\", \"Second\"`)
		n.ExpectIn(fmt.Sprint(revised.Warnings), "AlertEscalation First: still has the word Two")
		n.rename("schedule", "Primary", "Rota")
		n.rename("user", "ann", "anna")
		n.rename("source", "Ops", "Prometheus")
		// Whatever takes an old name does not get the alert.
		n.Define("{kind: AlertEscalation, name: One, address: other@example.com}", "{kind: AlertEscalation, name: Two, address: other@example.com}")
		n.Restart()

		repeat := sure(sender.Raise(n.ctx, protocol.RaiseRequest{Source: "Ops", Summary: "Disk full", Key: "disk"}))(n)
		expect(n, "the repeat's alert", repeat.ID, id)
		n.Pass(11 * time.Minute)
		n.ExpectMail("ann@example.com")
	}, renamable)
}

func TestWhatAUserHoldsFollowsARenameAndItsRollback(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define("{kind: User, name: anna, roles: admin}")
		deleted := n.As(protocol.Subject{User: "anna"})
		n.Remove("user", "anna")
		ann := n.As(protocol.Subject{User: "ann"})
		sure(ann.SetProfile(n.ctx, protocol.ProfileRequest{Timezone: new("Asia/Tokyo")}))(n)
		calendar := sure(ann.Calendar(n.ctx, "ann", protocol.CalendarRequest{}))(n).URL
		expectHeld := func(name string) {
			n.Helper()
			n.Pass(time.Minute)
			n.ExpectIn(fmt.Sprint(sure(ann.Profile(n.ctx, name))(n)), "Asia/Tokyo")
			status, _ := n.Send(http.MethodGet, calendar, "", "")
			expect(n, "the calendar's status", status, http.StatusOK)
			n.ExpectRefusal(failure(deleted.Profile(n.ctx, name)), http.StatusUnauthorized)
		}
		renamed := n.rename("user", "ann", "anna")
		expectHeld("anna")
		sure(n.Rollback(n.ctx, protocol.RollbackRequest{Revision: renamed.Revision - 1}))(n)
		expectHeld("ann")
	}, renamable)
}

func TestAHeartbeatKeepsItsURLThroughARenameAndADeletion(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		url := sure(n.Heartbeats(n.ctx, firstPage))(n).Items[0].PingURL
		expectPing := func(want int) {
			n.Helper()
			n.Pass(time.Minute)
			status, _ := n.Send(http.MethodGet, url, "", "")
			expect(n, "the ping's status", status, want)
		}
		n.rename("heartbeat", "backup", "nightly")
		expectPing(http.StatusOK)
		n.ExpectRefusal(failure(n.Undelete(n.ctx, protocol.UndeleteRequest{Kind: "heartbeat", Name: "backup"})), http.StatusConflict, "renamed")
		n.Define("{kind: Heartbeat, name: backup, every: 1d, source: Ops}")
		expectPing(http.StatusOK)
		n.Remove("heartbeat", "nightly")
		expectPing(http.StatusNotFound)
		sure(n.Undelete(n.ctx, protocol.UndeleteRequest{Kind: "heartbeat", Name: "nightly"}))(n)
		expectPing(http.StatusOK)
	}, renamable)
}

func TestARenameThatCannotCarryEverythingIsRefusedWhole(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		for i := range 50 {
			sure(n.Raise(n.ctx, protocol.RaiseRequest{Source: "Ops", Summary: "Down", Key: fmt.Sprint(i)}))(n)
		}
		for _, dryRun := range []bool{true, false} {
			request := protocol.RenameRequest{Kind: "source", Name: "Ops", NewName: "Other", DryRun: dryRun}
			n.ExpectRefusal(failure(n.Rename(n.ctx, request)), http.StatusConflict, "more unresolved alerts")
		}
		request := protocol.RenameRequest{Kind: "user", Name: "ann", NewName: "anna"}
		n.ExpectRefusal(failure(n.As(protocol.Subject{User: "ann"}).Rename(n.ctx, request)), http.StatusForbidden)
		expect(n, "the revision", sure(n.History(n.ctx, firstPage))(n).Items[0].Revision, 1)
	}, renamable)
}

func TestAnAssignedAlertStaysWithARenamedUserAndItsChain(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		id := sure(n.Raise(n.ctx, protocol.RaiseRequest{Source: "Ops", Summary: "Disk full"}))(n).ID
		sure(n.Assign(n.ctx, id, "Two"))(n)
		sure(n.Assign(n.ctx, id, "user:ann"))(n)
		n.Pass(time.Minute)
		n.mailer.take()
		n.rename("user", "ann", "anna")
		n.rename("escalation", "Two", "Second")
		n.Define("{kind: User, name: ann, email: other@example.com}")
		expect(n, "the assignee", n.ExpectState(id, "OPEN").Assignee, "user:anna")
		n.Pass(15 * time.Minute)
		n.ExpectMail("bob@example.com")
	}, renamable)
}

func TestAServerIsRenamedOnlyWhileItsChecksPass(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		host, request := n.Host("db1"), protocol.RenameRequest{Kind: "server", Name: "db1", NewName: "db2"}
		agent := n.As(protocol.Subject{Server: "db1"})
		host.Report(protocol.Fail)
		n.ExpectRefusal(failure(n.Rename(n.ctx, request)), http.StatusConflict, "postgres is failing")
		n.Pass(time.Second)
		host.Report(protocol.Pass)
		n.Pass(time.Minute)
		sure(n.Rename(n.ctx, request))(n)
		n.ExpectIn(fmt.Sprint(sure(agent.Whoami(n.ctx))(n)), "db2")
	}, renamable, "{kind: AlertSource, name: Checks, type: check, escalation: One}", "{kind: ProcessServer, name: db1, checks: {name: postgres, process: postgres, failures: 1}}")
}
