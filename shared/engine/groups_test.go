package engine_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"rouse/client"
	"rouse/shared/protocol"
)

const grouping = "{kind: AlertSource, name: Ops, escalation: StageOne, groupBy: labels.team, ackTimeout: 4h}"

func (n *harness) Member(host, severity string) protocol.Alert {
	n.Helper()
	return sure(n.Raise(n.ctx, protocol.RaiseRequest{
		Source: "Ops", Key: host, Summary: host + " is down", Severity: severity, Labels: map[string]string{"team": "db", "host": host},
	}))(n)
}

// Storm raises a member, and once that has paged the rest, from several senders at once.
func (n *harness) Storm(members int) []string {
	ids := make([]string, members)
	n.Member("host0", "error")
	n.Pass(0)
	var senders sync.WaitGroup
	for sender := range 10 {
		senders.Go(func() {
			for i := sender; i < members; i += 10 {
				ids[i] = n.Member(fmt.Sprint("host", i), "error").ID
			}
		})
	}
	senders.Wait()
	return ids
}

func (n *harness) Count(state string) (count int) {
	n.Helper()
	n.Pass(0)
	for _, err := range client.All(n.ctx, func(ctx context.Context, paging client.Paging) (protocol.Page[protocol.Alert], error) {
		return n.Alerts(ctx, state, paging)
	}) {
		count++
		if err != nil {
			n.Fatal(err)
		}
	}
	return count
}

func TestStormMakesOnePageOneUpdateAndOneRecovery(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define(grouping)
		ids := n.Storm(50)
		n.ExpectMail(duty)
		expect(n, "the groups", len(sure(n.GroupedAlerts(n.ctx, "", firstPage))(n).Items), 1)
		sure(n.Resolve(n.ctx, ids[0]))(n)
		n.Pass(30 * time.Second)
		update := n.ExpectMail(duty)[0]
		n.ExpectIn(update.Subject+update.Text, "[ERROR] Update: ", "(and 48 more)", "has 49 unresolved where it had 1")
		expect(n, "whether it names the host that is well", strings.Contains(update.Subject+update.Text, "host0 "), false)
		n.Pass(15*time.Minute - 30*time.Second)
		later := n.ExpectMail(backupOperator)[0]
		n.ExpectIn(later.Subject+later.Text, "(and 48 more)", "host1 is down", "host49 is down")
		expect(n, "a member's stage", n.ExpectState(ids[1], "OPEN").Escalation, "StageTwo")

		n.Send(http.MethodPost, linkIn(later), "", "")
		expect(n, "the acknowledged", n.Count("ACKNOWLEDGED"), 49)
		n.Pass(4 * time.Hour)
		n.ExpectMail(backupOperator)
		expect(n, "the open once the acknowledgement has run out", n.Count("OPEN"), 49)

		for _, id := range ids[1:] {
			n.ExpectNoMail()
			sure(n.Resolve(n.ctx, id))(n)
		}
		n.ExpectIn(n.ExpectMail(duty, backupOperator)[0].Subject, "[RESOLVED]")
	}, threeStages)
}

func TestOldAnswerNeverHidesANewOutage(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define(grouping)
		first := n.Member("a", "error")
		n.PageWith(map[string]string{"team": "web"}, "")
		n.ExpectMail(duty, duty)
		n.Ack(first.ID)
		n.ExpectState(first.Group, "ACKNOWLEDGED")

		second := n.Member("b", "error")
		n.ExpectMail(duty)
		n.Pass(10*time.Minute - time.Second)
		expect(n, "the group", n.Member("c", "error").Group, second.Group)
		n.ExpectNoMail()
		n.Pass(time.Second)
		third := n.Member("d", "error")
		n.ExpectMail(duty)

		// The first member gets worse: that is news, whatever was acknowledged.
		expect(n, "the group", n.Member("a", "critical").Group, third.Group)
		n.ExpectIn(n.ExpectMail(duty)[0].Subject, "[CRITICAL] a is down")
		n.ExpectState(first.Group, "RESOLVED")
	}, threeStages)
}

func TestSilencedMembersLeaveTheirGroupQuietly(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define(grouping)
		n.Member("a", "")
		n.ExpectMail(duty)
		n.Member("b", "")
		n.Silence(time.Hour, "host", "a")
		n.Pass(15 * time.Minute)
		n.ExpectIn(n.ExpectMail(duty, backupOperator)[0].Text, "Unresolved in this group: 1")
		n.Silence(45*time.Minute, "host", "b")
		n.Pass(44 * time.Minute)
		n.ExpectNoMail()
		n.Pass(time.Minute)
		n.ExpectMail(duty)
	}, threeStages)
}

func TestGroupHoldsFiveThousandMembers(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Define(grouping)
		ids := n.Storm(5000)
		n.Pass(15 * time.Minute)
		n.ExpectIn(n.ExpectMail(duty, duty, backupOperator)[0].Text, "Unresolved in this group: 5000", "and 4950 more")
		sure(n.Resolve(n.ctx, n.ExpectState(ids[0], "OPEN").Group))(n)
		expect(n, "the open", n.Count("OPEN"), 0)
		n.ExpectMail(duty, backupOperator)
	}, threeStages)
}
