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

const eachToTheirOwn = `
{kind: AlertSource, name: Ops, escalation: Own}
---
{kind: AlertEscalation, name: Own, address: "${labels.to}"}`

// PageTo raises an alert that eachToTheirOwn routes to an address.
func (n *harness) PageTo(address, severity string) string {
	n.Helper()
	return sure(n.Raise(n.ctx, protocol.RaiseRequest{Source: "Ops", Summary: "for " + address, Severity: severity, Labels: map[string]string{"to": address}}))(n).ID
}

// PageEach raises one alert for each of so many people.
func (n *harness) PageEach(people int, severity string) {
	for i := range people {
		n.PageTo(fmt.Sprintf("%s%d@example.com", severity, i), severity)
	}
}

func TestThrottledServiceTakesAllAtItsPaceWorstFirst(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.mailer.setFault(throttling(time.Second / 14))
		n.PageEach(300, "info")
		n.Pass(5 * time.Second)
		early := len(n.mailer.take())
		n.PageTo(duty, "critical")
		n.Pass(time.Second / 2)
		soon := n.mailer.take()
		expect(n, "whether the critical has passed the backlog", slices.ContainsFunc(soon, func(m notify.Mail) bool { return m.To == duty }), true)
		n.Pass(19 * time.Second)
		expect(n, "the mails", early+len(soon)+len(n.mailer.take()), 301)
		if refusals := n.mailer.tried() - 301; refusals > 100 {
			n.Errorf("there were %d refusals", refusals)
		}
	}, eachToTheirOwn)
}

func TestBacklogShowsOnceAPageHasWaitedAMinute(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.mailer.setFault(throttling(time.Second))
		n.PageEach(100, "info")
		last := n.PageTo(duty, "info")
		n.Pass(30 * time.Second)
		expect(n, "the health", n.engine.Health.Check(n.ctx), nil)
		n.ExpectIn(fmt.Sprint(n.ExpectState(last, "OPEN").Waiting), "Not sent to "+duty+" yet")
		n.Pass(40 * time.Second)
		n.ExpectIn(fmt.Sprint(n.engine.Health.Check(n.ctx)), "mail is behind; its oldest unsent page has waited 1m10s")
		expect(n, "the verdict", sure(n.Doctor(n.ctx, protocol.DoctorRequest{}))(n).OK, false)
		n.ExpectMetrics("oldest_unsent_page_seconds 70")
		n.Pass(time.Minute)
		expect(n, "the health", n.engine.Health.Check(n.ctx), nil)
	}, eachToTheirOwn)
}

func TestLoopingPageKeepsItsPlaceInAStandingBacklog(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define("{kind: Settings, name: default, minResend: 2s}", "{kind: AlertSource, name: Loops, escalation: Loop}",
			"{kind: AlertEscalation, name: Loop, address: "+duty+", delay: 2s, next: Loop}")
		n.mailer.setFault(throttling(time.Second))
		n.PageEach(20, "critical")
		sure(n.Raise(n.ctx, protocol.RaiseRequest{Source: "Loops", Summary: "loops"}))(n)
		for i := range 25 {
			n.Pass(time.Second)
			n.PageTo(fmt.Sprintf("later%d@example.com", i), "critical")
		}
		expect(n, "its place", slices.IndexFunc(n.mailer.takeInOrder(), func(m notify.Mail) bool { return m.To == duty }), 20)
	}, eachToTheirOwn)
}

func TestRetryAfterHoldsAWholeChannelAcrossARestart(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.StageOnePages(`"channel:Room"`)
		n.mailer.setFault(func(context.Context, notify.Mail) error {
			return &notify.ThrottledError{Reply: "429", RetryAfter: 90 * time.Second}
		})
		n.Page("first")
		n.Pass(time.Second)
		n.mailer.setFault(nil)
		n.Restart()
		second := n.Page("second")
		n.Pass(88 * time.Second)
		expect(n, "the attempts", n.mailer.tried(), 1)
		n.ExpectIn(fmt.Sprint(n.ExpectState(second, "OPEN").Waiting), "has asked Rouse to wait another 1s: 429")
		n.Pass(2 * time.Second)
		n.Sweep() // The restart has ended the timer.
		n.ExpectMail(room, room)
	}, threeStages)
}

func TestNewURLEndsAChannelsPause(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.StageOnePages(`"channel:DutyPhone"`)
		n.mailer.setFault(func(_ context.Context, mail notify.Mail) error {
			if strings.Contains(mail.HTML, "hunter2") {
				return &notify.ThrottledError{Reply: "429", RetryAfter: 100 * time.Second}
			}
			return nil
		})
		n.Page("disk full")
		n.Pass(time.Second)
		sure(n.SetSecret(n.ctx, "phone", "ntfy://ntfy.example.com/other"))(n)
		n.Pass(time.Minute)
		n.ExpectMail(phone)
	}, threeStages)
}

func TestRefusalOfEveryoneIsDoubted(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.mailer.setFault(refusing(duty, fallback))
		id := n.PageTo(duty, "critical")
		n.Pass(time.Hour)
		n.ExpectIn(n.Timeline(id), "Nobody has been reached, so it keeps trying "+duty+", "+fallback)
		expect(n, "the refusals on the timeline", strings.Count(n.Timeline(id), "refused"), 2)
		if tried := n.mailer.tried(); tried > 150 {
			n.Errorf("there were %d attempts in an hour", tried)
		}
		n.mailer.setFault(refusing(duty))
		n.Pass(3 * time.Minute)
		n.ExpectMail(fallback)
		n.ExpectIn(n.Timeline(id), "refused "+duty+" again, so it is tried no more")
		expect(n, "the health", n.engine.Health.Check(n.ctx), nil)
	}, eachToTheirOwn)
}

func TestDeferredAddressHoldsUpNoOther(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.mailer.setFault(deferring(duty))
		for range 5 {
			n.PageTo(duty, "critical")
		}
		n.Pass(5 * time.Minute)
		n.PageTo(manager, "info")
		n.Pass(time.Second)
		n.ExpectMail(manager)
		if tried := n.mailer.tried(); tried > 20 {
			n.Errorf("there were %d attempts", tried)
		}
		n.mailer.setFault(nil)
		n.Pass(time.Minute)
		n.ExpectMail(slices.Repeat([]string{duty}, 5)...)
	}, eachToTheirOwn)
}

func TestSlowServerMakesOneCopyAndHeedsAnAcknowledgement(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.mailer.setFault(func(ctx context.Context, mail notify.Mail) error {
			mail.Handover.Prepare()
			greeted := sleep(ctx, 20*time.Second)
			if !greeted {
				return ctx.Err()
			}
			if err := mail.Handover.Begin(); err != nil {
				return err
			}
			time.Sleep(30 * time.Second)
			return nil
		})
		n.PageTo(duty, "critical")
		answered := n.PageTo(manager, "critical")
		n.Pass(10 * time.Second)
		n.Ack(answered)
		n.Pass(10 * time.Minute)
		n.ExpectMail(duty)
	}, eachToTheirOwn)
}

func TestRetriesAndResolutionsKeepTheirThread(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		failed := make(chan string, 1)
		n.mailer.setFault(func(_ context.Context, mail notify.Mail) error {
			n.mailer.setFault(nil)
			failed <- mail.ID
			return errOutage
		})
		id := n.PageTo(duty, "critical")
		n.Pass(2 * time.Second)
		page := n.ExpectMail(duty)[0]
		expect(n, "the id of the retry", page.ID, <-failed)
		sure(n.Resolve(n.ctx, id))(n)
		resolution := n.ExpectMail(duty)[0]
		expect(n, "what the resolution replies to", resolution.InReplyTo, page.ID)
		expect(n, "whether they have one id", resolution.ID == page.ID, false)
	}, eachToTheirOwn)
}

func TestRetryOfAPostPassesOverTheTargetsThatHaveIt(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.StageOnePages(`"channel:DutyPhone"`)
		n.mailer.setFault(func(_ context.Context, post notify.Mail) error {
			if post.ID == "" {
				return &notify.PartialError{Done: []string{"a"}, Err: errOutage}
			}
			expect(n, "the targets that are done", post.ID, "a")
			return &notify.PartialError{Done: []string{"a", "c"}, Err: &notify.RefusedError{Reply: "b has blocked the bot"}}
		})
		id := n.Page("disk full")
		n.Pass(10 * time.Minute)
		expect(n, "the attempts", n.mailer.tried(), 2)
		n.ExpectIn(n.Timeline(id), "Could not post to every target", "Posted to "+phone, "b has blocked the bot")
		expect(n, "the stage", n.ExpectState(id, "OPEN").Escalation, "StageOne")
	}, threeStages)
}

func TestMoreRecipientsThanACommitHoldsAreAllPagedAndWithdrawn(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		var everyone []string
		for i := range 200 {
			everyone = append(everyone, fmt.Sprintf("p%d@example.com", i))
		}
		n.Define("{kind: AlertEscalation, name: Own, address: [" + strings.Join(everyone, ",") + "]}")
		n.Page("first")
		n.Pass(time.Second)
		mail := n.ExpectMail(everyone...)[0]
		n.Send(http.MethodPost, linkIn(mail), "", "")

		n.mailer.setFault(down)
		second := n.Page("second")
		n.Pass(10 * time.Second)
		n.Ack(second)
		n.mailer.setFault(nil)
		n.Pass(time.Minute)
		n.ExpectNoMail()
		n.ExpectMetrics("notifications_pending 0")
	}, eachToTheirOwn)
}

// greetingAfter is a mail server that takes a while to get ready for each message.
func greetingAfter(wait time.Duration) func(context.Context, notify.Mail) error {
	return func(ctx context.Context, mail notify.Mail) error {
		mail.Handover.Prepare()
		sleep(ctx, wait)
		if err := ctx.Err(); err != nil {
			return err
		}
		return mail.Handover.Begin()
	}
}

func TestSlowServerGetsNoPageOfAnAlertThatIsResolvedMeanwhile(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define("{kind: AlertEscalation, name: StageTwo, address: " + duty + "}")
		id := n.Page("disk full")
		n.ExpectMail(duty)
		n.mailer.setFault(greetingAfter(10 * time.Second))
		sure(n.Escalate(n.ctx, id))(n)
		n.Pass(2 * time.Second)
		sure(n.Resolve(n.ctx, id))(n)
		n.Pass(time.Minute)
		n.ExpectIn(n.ExpectMail(duty)[0].Subject, "[RESOLVED]")
	}, threeStages)
}

func TestSlowServerGetsNoDigestOfAlertsThatAreAcknowledgedMeanwhile(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		ids := n.Flood(15, "critical")
		n.mailer.setFault(greetingAfter(10 * time.Second))
		n.Pass(21 * time.Second)
		for _, id := range ids {
			n.Ack(id)
		}
		n.Pass(time.Minute)
		n.ExpectNoMail()
	}, threeStages)
}

func TestAddressThatIsAlwaysThrottledHoldsUpNoOther(t *testing.T) {
	for _, severity := range []string{"critical", "error"} {
		t.Run(severity, func(t *testing.T) {
			inBothRuntimes(t, func(n *harness) {
				n.mailer.setFault(throttlingFor(duty))
				n.PageTo(duty, "critical")
				n.Pass(time.Second)
				n.PageTo(manager, severity)
				n.Pass(30 * time.Second)
				n.ExpectMail(manager)
			}, eachToTheirOwn)
		})
	}
}
