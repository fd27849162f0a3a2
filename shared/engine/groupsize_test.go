package engine_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"rouse/shared/notify"
	"rouse/shared/protocol"
	"rouse/shared/store"
)

func bodyOf(size int) []string {
	return stormOf(size, func(host string) string { return firingOn(host, stampAt(-time.Minute)) })
}

func TestBodyIsCountedWholeBeforeItsGroupPages(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		// Each commit takes time, in which the page could go.
		n.store.committing.Store(new(func([]store.Write) { time.Sleep(10 * time.Millisecond) }))
		n.Monitor().Webhook(bodyOf(300)...)
		n.Pass(time.Second)
		n.ExpectIn(n.ExpectMail(duty)[0].Text, "Unresolved in this group: 300", "host=web")
		n.Pass(10 * time.Minute)
		n.ExpectNoMail()
	}, groupedBy("summary"))
}

func TestGroupPagesEvenIfItsBodyIsNeverFinished(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		m := n.Monitor()
		n.store.committing.Store(new(func([]store.Write) { n.store.full.Store(true) }))
		status, _ := n.Send(http.MethodPost, alertmanagerRoute, m.key, webhookOf(bodyOf(100)...))
		expect(n, "the status", status, http.StatusServiceUnavailable)
		n.store.committing.Store(nil)
		n.store.full.Store(false)
		n.Pass(31 * time.Second)
		n.ExpectIn(n.ExpectMail(duty)[0].Text, "Unresolved in this group: 16")
	}, groupedBy("summary"))
}

func TestGroupIsUpdatedOnceAndThenWhenTenTimesAsLarge(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define(grouping)
		size := 0
		for _, c := range []struct {
			size int
			says string
		}{{1, "[ERROR] h0 is down"}, {3, "Update: h0 is down (and 2 more)"}, {29, ""}, {30, "Update: h0 is down (and 29 more)"}, {100, ""}} {
			for ; size < c.size; size++ {
				n.Member(fmt.Sprint("h", size), "error")
			}
			n.Pass(30 * time.Second)
			if c.says == "" {
				n.ExpectNoMail()
			} else {
				n.ExpectIn(n.ExpectMail(duty)[0].Subject, c.says)
			}
		}
	}, threeStages)
}

func TestGroupThatGrowsWhileItsPageIsOnItsWayIsUpdated(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define(grouping)
		n.mailer.setFault(func(context.Context, notify.Mail) error {
			n.mailer.setFault(nil)
			time.Sleep(25 * time.Second)
			return nil
		})
		n.Member("a", "")
		n.Pass(time.Second)
		n.Member("b", "")
		n.Pass(time.Minute)
		n.ExpectIn(n.ExpectMail(duty, duty)[1].Subject, "Update: a is down (and 1 more)")
	}, threeStages)
}

func TestAcknowledgedGroupSendsNoUpdate(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define(grouping)
		n.Member("a", "")
		n.ExpectMail(duty)
		n.Ack(n.Member("b", "").ID)
		n.Pass(time.Hour)
		n.ExpectNoMail()
	}, threeStages)
}

func TestProgramGetsAnUpdateOnlyIfItAsks(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define("{kind: Channel, name: Asks, webhook: 'https://example.com/hook', events: [Update]}")
		n.StageOnePages(`"channel:Room", "channel:Asks", "channel:DutyPhone"`)
		n.Define(grouping)
		n.Member("a", "")
		n.ExpectMail(room, "channel:Asks", phone)
		n.Member("b", "")
		n.Pass(time.Minute)
		n.ExpectMail("channel:Asks", phone)
	}, threeStages)
}

func TestUpdateInAStormComesWithin30Seconds(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define(grouping)
		n.Define("{kind: AlertSource, name: Plain, escalation: StageOne}")
		for i := range 11 {
			sure(n.Raise(n.ctx, protocol.RaiseRequest{Source: "Plain", Summary: fmt.Sprint("disk ", i), Severity: "error"}))(n)
		}
		n.Member("a", "error")
		n.Pass(21 * time.Second)
		n.ExpectMail(slices.Repeat([]string{duty}, 11)...)
		n.Member("b", "error")
		n.Pass(30 * time.Second)
		n.ExpectIn(n.ExpectMail(duty)[0].Subject, "Update: a is down (and 1 more)")
	}, threeStages)
}
