package engine_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"rouse/shared/notify"
	"rouse/shared/protocol"
)

const twoOnDuty = "{kind: AlertEscalation, name: StageOne, address: [a@example.com, b@example.com], delay: 15m, next: StageTwo}"

func TestRefusedRecipientIsNotRetriedOnceAnotherIsReached(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Define(twoOnDuty)
		n.mailer.setFault(refusing("a@example.com"))
		id := n.Page("disk full")
		n.Pass(14 * time.Minute)
		n.ExpectMail("b@example.com")
		expect(n, "the attempts", n.mailer.tried(), 2)
		n.ExpectIn(n.Timeline(id), "refused a@example.com", "550 no such user")
		sure(n.Resolve(n.ctx, id))(n)
		n.ExpectMail("b@example.com")
		expect(n, "the attempts", n.mailer.tried(), 3)
	}, threeStages)
}

func TestStageThatReachesNobodyIsSkipped(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Define(twoOnDuty)
		n.mailer.setFault(refusing("a@example.com", "b@example.com"))
		id := n.Page("disk full")
		n.Pass(time.Second)
		n.ExpectMail(backupOperator)
		n.ExpectIn(n.Timeline(id), "StageOne reached nobody")
	}, threeStages)
}

func TestChainThatReachesNobodyGoesToTheFallbackOnce(t *testing.T) {
	for name, chain := range map[string]string{"straight": threeStages, "loop": threeStageLoop} {
		t.Run(name, func(t *testing.T) {
			withEngine(t, func(n *harness) {
				n.mailer.setFault(refusing(duty, backupOperator, manager))
				n.Page("disk full")
				n.ExpectMail(fallback)
				n.Pass(10 * time.Minute)
				n.ExpectNoMail()
				if n.mailer.tried() > 14 {
					n.Fatalf("the loop spun: %d attempts", n.mailer.tried())
				}
			}, chain)
		})
	}
}

func TestOutageIsRetriedAndSkipsNobody(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.mailer.setFault(down)
		id := n.Page("disk full")
		n.Pass(2 * time.Second)
		expect(n, "the attempts", n.mailer.tried(), 2)
		expect(n, "the stage", n.ExpectState(id, "OPEN").Escalation, "StageOne")
		n.Pass(2 * time.Hour)
		expect(n, "the stage", n.ExpectState(id, "OPEN").Escalation, "StageThree")
		if diagnosis := sure(n.Doctor(n.ctx, protocol.DoctorRequest{}))(n); diagnosis.OK {
			n.Errorf("the doctor missed the outage: %v", diagnosis)
		}
		n.Restart()
		n.mailer.setFault(nil)
		n.Pass(time.Minute)
		n.ExpectMail(duty, backupOperator, manager)
		expect(n, "the reports of one outage", strings.Count(n.Timeline(id), "Could not mail "+duty), 1)
	}, threeStageLoop)
}

func TestAcknowledgementStopsARetry(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.mailer.setFault(down)
		id := n.Page("disk full")
		n.Pass(10 * time.Second)
		n.Ack(id)
		n.mailer.setFault(nil)
		n.Pass(time.Hour)
		sure(n.Resolve(n.ctx, id))(n)
		n.ExpectNoMail()
		n.ExpectIn(n.Timeline(id), errOutage.Error(), "Withdrew the page to "+duty)
	}, threeStageLoop)
}

func TestHangingMailServerHoldsUpNoStage(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Define(noDigests)
		n.Define("{kind: AlertEscalation, name: StageOne, address: a@example.com, delay: 2s, next: StageTwo}")
		n.mailer.setFault(hanging)
		var last string
		for i := range 100 {
			last = n.Page(fmt.Sprint("disk ", i))
		}
		n.Pass(2 * time.Second)
		expect(n, "the stage", n.ExpectState(last, "OPEN").Escalation, "StageTwo")
		n.mailer.setFault(nil)
		n.Pass(time.Minute)
		n.ExpectMail(slices.Repeat([]string{"a@example.com", backupOperator}, 100)...)
	}, threeStages)
}

func TestPageInFlightIsFollowedByItsResolution(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.mailer.setFault(func(context.Context, notify.Mail) error {
			time.Sleep(time.Second)
			return nil
		})
		id := n.Page("disk full")
		n.Pass(time.Millisecond)
		sure(n.Resolve(n.ctx, id))(n)
		n.Pass(time.Minute)
		n.ExpectIn(n.ExpectMail(duty, duty)[1].Subject, "[RESOLVED]")
	}, threeStages)
}

func TestFullDiskRefusesAlertsAndRepeatsNoMail(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.mailer.setFault(func(context.Context, notify.Mail) error {
			n.store.full.Store(true)
			return nil
		})
		id := n.Page("disk full")
		n.Pass(time.Minute)
		n.ExpectMail(duty)
		n.ExpectRefusal(failure(n.Raise(n.ctx, protocol.RaiseRequest{Source: "Ops", Summary: "more"})), http.StatusServiceUnavailable)
		n.mailer.setFault(nil)
		n.store.full.Store(false)
		n.Pass(14 * time.Minute)
		n.ExpectMail(backupOperator)
		n.ExpectIn(n.Timeline(id), "Mailed "+duty)
	}, threeStages)
}

func TestStormBehindAHangingServerIsAllMailedOnce(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Define(noDigests)
		const storm = 1200
		n.mailer.setFault(hanging)
		for i := range storm {
			n.Page(fmt.Sprint("disk ", i))
		}
		n.mailer.setFault(nil)
		n.Pass(time.Minute)
		n.ExpectMail(slices.Repeat([]string{duty}, storm)...)
	}, threeStages)
}

func TestLargestAlertFitsInOneItem(t *testing.T) {
	withEngine(t, func(n *harness) {
		var everyone []string
		for stage, next := range map[string]string{"StageOne": ", delay: 1s, next: StageTwo", "StageTwo": ""} {
			var addresses []string
			for i := range 200 {
				addresses = append(addresses, fmt.Sprintf("%s%056d@%s.example.com", stage, i, strings.Repeat(strings.Repeat("d", 57)+".", 3)[:173]))
			}
			n.Define(fmt.Sprintf("{kind: AlertEscalation, name: %s, address: [%s]%s}", stage, strings.Join(addresses, ","), next))
			everyone = append(everyone, addresses...)
		}
		n.mailer.setFault(hanging)
		long := strings.Repeat("😀", 20_000)
		id := sure(n.Raise(n.ctx, protocol.RaiseRequest{
			Source: "Ops", Summary: long, Details: long, Data: long, Key: long[:1024], Labels: map[string]string{"a": long[:16_000]},
		}))(n).ID
		n.Pass(time.Second)
		expect(n, "the stage", n.ExpectState(id, "OPEN").Escalation, "StageTwo")
		n.ExpectIn(n.Timeline(id), everyone...)
		n.Ack(id)
	}, threeStages)
}

func TestBounceEndsTheWaitOnlyIfNobodyElseWasReached(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Define(twoOnDuty)
		id := n.Page("disk full")
		mails := n.ExpectMail("a@example.com", "b@example.com")
		bounce := func(mail notify.Mail) {
			if err := n.engine.Delivery.Bounce(n.ctx, mail.Alert, mail.Delivery, "550 gone"); err != nil {
				n.Fatal(err)
			}
		}
		bounce(mails[0])
		n.ExpectNoMail()
		bounce(mails[1])
		n.ExpectMail(backupOperator)
		bounce(mails[1])
		n.ExpectNoMail()
		n.ExpectIn(n.Timeline(id), "a@example.com bounced: 550 gone")
	}, threeStages)
}

func TestPageOfACommitWhoseAnswerIsLostGoesAtOnce(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Pass(time.Second)
		n.store.losesAnswer.Store(true)
		n.ExpectRefusal(failure(n.Raise(n.ctx, protocol.RaiseRequest{Source: "Ops", Summary: "disk full"})), http.StatusServiceUnavailable)
		n.ExpectMail(duty)
	}, threeStages)
}
