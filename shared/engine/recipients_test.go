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

// The fake clock starts at midnight UTC on a Saturday.
const people = `
kind: User
name: duty
email: duty-operator@example.com
channels: DutyPhone
---
kind: Channel
name: DutyPhone
secret: phone
---
kind: Channel
name: Room
webhook: https://chat.example.com/hook
---
kind: Schedule
name: Weekdays
timezone: Europe/London
rotations: {users: duty, during: "Mon-Fri 00:00-18:00"}
`

const (
	phone = "channel:DutyPhone"
	room  = "channel:Room"
)

func (n *harness) StageOnePages(addresses string) {
	n.Helper()
	n.Define(people, "{kind: AlertEscalation, name: StageOne, delay: 30m, next: StageTwo, address: ["+addresses+"]}")
	sure(n.SetSecret(n.ctx, "phone", "ntfy://:hunter2@ntfy.example.com/duty"))(n)
}

func TestPersonsPhoneRingsOnlyForErrorAndCritical(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.StageOnePages(`"user:duty", "channel:Room", ` + duty)
		n.PageWith(nil, "warning")
		n.ExpectMail(duty, room)
		id := n.PageWith(nil, "error")
		post := n.ExpectMail(duty, phone, room)[0]
		expect(n, "the URL", post.HTML, "ntfy://:hunter2@ntfy.example.com/duty")
		n.Send(http.MethodPost, linkIn(post), "", "")
		expect(n, "who acknowledged", n.ExpectState(id, "ACKNOWLEDGED").AcknowledgedBy, "duty (channel:DutyPhone)")
		sure(n.Resolve(n.ctx, id))(n)
		n.ExpectIn(n.ExpectMail(duty, phone, room)[0].Subject, "[RESOLVED]")
	}, threeStages)
}

func TestScheduleWithNobodyOnCallIsSkipped(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.StageOnePages(`"schedule:Weekdays"`)
		id := n.Page("on Saturday")
		n.ExpectMail(backupOperator)
		n.ExpectIn(n.Timeline(id), "Schedule Weekdays has nobody on call")
		n.Ack(id)

		n.Define(`{kind: AlertEscalation, name: StageTwo, address: "schedule:Weekdays", delay: 1h, next: StageOne}`)
		n.Stop()
		n.Pass(47 * time.Hour)
		n.Start()
		n.Page("on Sunday night")
		n.ExpectMail(fallback)
		n.Pass(89 * time.Minute)
		n.ExpectNoMail()
		n.Pass(time.Minute)
		n.ExpectMail(duty, phone)
	}, threeStages)
}

func TestDeadServiceDelaysNoOther(t *testing.T) {
	for dead, alive := range map[string]string{room: duty, duty: room} {
		t.Run(dead, func(t *testing.T) {
			withEngine(t, func(n *harness) {
				n.Define(noDigests)
				n.StageOnePages(`"channel:Room", ` + duty)
				n.mailer.setFault(func(ctx context.Context, mail notify.Mail) error {
					if mail.To == dead {
						return hanging(ctx, mail)
					}
					return nil
				})
				n.Page("first")
				n.ExpectMail(alive)
				for i := range 200 {
					n.Page(fmt.Sprint("storm ", i))
				}
				n.Pass(5 * time.Second)
				n.ExpectMail(slices.Repeat([]string{alive}, 200)...)
				n.mailer.setFault(nil)
				n.Pass(50 * time.Second)
				n.ExpectMail(slices.Repeat([]string{dead}, 201)...)
			}, threeStages)
		})
	}
}

func TestAcknowledgementStopsAMailThatWaitsItsTurn(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Define(noDigests)
		n.mailer.setFault(func(context.Context, notify.Mail) error {
			time.Sleep(time.Second)
			return nil
		})
		for i := range 16 {
			n.Page(fmt.Sprint("storm ", i))
		}
		n.Pass(time.Millisecond)
		id := n.Page("last")
		n.Pass(time.Millisecond)
		n.Ack(id)
		n.Pass(time.Minute)
		n.ExpectMail(slices.Repeat([]string{duty}, 16)...)
	}, threeStages)
}

func TestChannelWithoutItsSecretIsAnOutage(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.StageOnePages(`"channel:DutyPhone"`)
		expect(n, "the test", sure(n.TestChannel(n.ctx, "DutyPhone"))(n).OK, true)
		n.ExpectIn(n.ExpectMail(phone)[0].Subject, "[TEST]")
		sure(n.DeleteSecret(n.ctx, "phone"))(n)
		n.ExpectIn(fmt.Sprint(sure(n.Doctor(n.ctx, protocol.DoctorRequest{}))(n)), "Channel DutyPhone FAIL the secret phone is not set")
		id := n.Page("disk full")
		n.ExpectIn(n.Timeline(id), "Could not post to channel:DutyPhone", "secret phone")
		sure(n.SetSecret(n.ctx, "phone", "ntfy://ntfy.example.com/duty"))(n)
		n.Pass(time.Second)
		n.ExpectMail(phone)

		key := sure(n.ChannelKey(n.ctx, "Room"))(n).Key
		n.Restart()
		if key != sure(n.ChannelKey(n.ctx, "Room"))(n).Key || key == sure(n.ChannelKey(n.ctx, "DutyPhone"))(n).Key || !strings.HasPrefix(key, "whsec_") {
			n.Errorf("the key %s must last, and be one channel's alone", key)
		}
	}, threeStages)
}

func TestAckTimeoutResumesAtTheStageReached(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define("{kind: AlertSource, name: Ops, escalation: StageOne, ackTimeout: 1h}")
		id := n.Page("disk full")
		n.Pass(20 * time.Minute)
		n.ExpectMail(duty, backupOperator)
		n.Ack(id)
		n.Pass(time.Hour - time.Second)
		expect(n, "a repeat", n.Page("disk full"), id)
		n.ExpectNoMail()
		n.Pass(time.Second)
		n.ExpectMail(backupOperator)
		n.Pass(15 * time.Minute)
		n.ExpectMail(manager)

		n.Ack(id)
		n.Define(opsSource)
		n.Pass(2 * time.Hour)
		n.ExpectNoMail()
		n.ExpectState(id, "ACKNOWLEDGED")
	}, threeStages)
}

func TestFallbackIsPagedWhenAnAlertComesBackToNobody(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Define(people, "{kind: AlertSource, name: Ops, escalation: StageOne, ackTimeout: 20h}",
			`{kind: AlertEscalation, name: StageOne, address: "schedule:Weekdays"}`)
		raise := func(severity string) string {
			return sure(n.Raise(n.ctx, protocol.RaiseRequest{Source: "Ops", Key: "k", Summary: "disk", Severity: severity}))(n).ID
		}
		n.Stop()
		n.Pass(48 * time.Hour)
		n.Start()
		id := raise("warning")
		n.ExpectMail(duty)
		n.Ack(id)
		n.Pass(20 * time.Hour)
		n.ExpectMail(fallback)
		n.Ack(id)
		raise("critical")
		n.ExpectIn(n.ExpectMail(fallback)[0].Subject, "[CRITICAL]")
	}, threeStages)
}

func TestSlowChannelDelaysNoOtherAndIsKeptBusy(t *testing.T) {
	for _, takes := range []time.Duration{time.Second, 3 * time.Second} {
		t.Run(takes.String(), func(t *testing.T) {
			withEngine(t, func(n *harness) {
				n.Define(noDigests)
				n.StageOnePages(`"channel:Room", ` + duty)
				n.mailer.setFault(func(ctx context.Context, mail notify.Mail) error {
					if mail.To == room && !sleep(ctx, takes) {
						return ctx.Err()
					}
					return nil
				})
				for i := range 200 {
					n.Page(fmt.Sprint("storm ", i))
				}
				sent := map[string]int{}
				countAfter := func(d time.Duration) {
					n.Pass(d)
					for _, mail := range n.mailer.take() {
						sent[mail.To]++
					}
				}
				countAfter(3 * time.Second)
				expect(n, "the mails", sent[duty], 200)
				countAfter(200 / 4 * takes)
				expect(n, "the posts", sent[room], 200)
			}, threeStages)
		})
	}
}

func TestWebhookThatMayBeTeamsGetsAWarning(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.StageOnePages(`"channel:DutyPhone"`)
		sure(n.SetSecret(n.ctx, "phone", "https://prod-1.westus.logic.azure.com:443/workflows/abc?sig=s3cr3t"))(n)
		for _, diagnosis := range []protocol.Diagnosis{sure(n.TestChannel(n.ctx, "DutyPhone"))(n), sure(n.Doctor(n.ctx, protocol.DoctorRequest{}))(n)} {
			n.ExpectIn(fmt.Sprint(diagnosis), "WARN its URL looks like a Teams workflow's")
			expect(n, "the verdict", diagnosis.OK, true)
		}
		n.ExpectMail(phone)
	}, threeStages)
}
