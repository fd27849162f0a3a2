package engine_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"rouse/shared/alert"
	"rouse/shared/protocol"
)

const nightShift = `
{kind: User, name: ann, email: ann@example.com, roles: operator, timezone: Asia/Tokyo}
---
{kind: User, name: bob, email: bob@example.com, roles: Web}
---
{kind: Role, name: Web, privileges: [Alert.View, Alert.Raise, Alert.Acknowledge, Silence.View, Silence.Add], applications: Web}
---
{kind: User, name: cat, email: cat@example.com, roles: Raiser}
---
{kind: Role, name: Raiser, privileges: [Alert.View, Alert.Raise]}
---
{kind: Team, name: db, application: Db, members: [ann, bob]}
---
{kind: AlertSource, name: Night, escalation: Waits}
---
{kind: AlertEscalation, name: Waits, address: [user:ann, room@example.com], delay: 5m, next: Pause}
---
{kind: AlertEscalation, name: Pause, delay: 10m, next: Team}
---
{kind: AlertEscalation, name: Team, address: team:db}
`

func TestACheckThatIsResolvedByHandGivesNoAllClearAndGoesOnWithWhatWasTried(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		db1 := n.Host("db1")
		id, activity := db1.Begin()
		db1.Complete(activity, "port 5432 is in use")
		db1.Stay(time.Minute)
		db1.Report(protocol.Fail)
		n.ExpectMail(duty)
		for range 2 {
			sure(n.Resolve(n.ctx, id))(n)
			db1.Stay(time.Second)
			closed := n.ExpectMail(duty)[0]
			n.ExpectIn(closed.Subject+closed.Text, "[CLOSED] Still failing: ", "its check has not passed")

			next := db1.Report(protocol.Fail).Alert.ID
			db1.Stay(time.Second)
			n.ExpectIn(n.ExpectMail(duty)[0].Text, "Under the earlier alert: Reaction", "port 5432 is in use", publicURL+"/alerts/"+id)
			expect(n, "what follows", n.ExpectState(id, "RESOLVED").ContinuedBy, next)
			expect(n, "what went before", n.ExpectState(next, "OPEN").History[0].ID, id)
			id = next
		}
		n.ExpectProcesses(1)
		db1.Report(protocol.Pass)
		db1.Stay(time.Second)
		n.ExpectIn(n.ExpectMail(duty)[0].Subject, "[RESOLVED]")
		expect(n, "what a new failure continues", n.ExpectState(db1.Report(protocol.Fail).Alert.ID, "REPAIRING").Continues, "")
	}, fleet)
}

func TestAGroupOfFailingChecksThatIsResolvedByHandGivesNoAllClear(t *testing.T) {
	for _, byMember := range []bool{false, true} {
		t.Run("", func(t *testing.T) {
			withEngine(t, func(n *harness) {
				member := n.Host("web1").ReportAt("disk", protocol.Fail, time.Now()).Alert
				n.ExpectMail("ann@example.com", "room@example.com")
				sure(n.Resolve(n.ctx, map[bool]string{false: member.Group, true: member.ID}[byMember]))(n)
				n.Pass(time.Second)
				n.ExpectIn(n.ExpectMail("ann@example.com", "room@example.com")[0].Subject, "[CLOSED] Still failing")
				expect(n, "the member", n.ExpectState(member.ID, "RESOLVED").ClosedFailing, true)
			}, nightShift, `{kind: ProcessServer, name: web1, checks: {name: disk, command: df}}`, `{kind: AlertSource, name: Checks, type: check, escalation: Waits, groupBy: check}`)
		})
	}
}

func TestTimesAreInTheZoneOfWhoeverIsTold(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		id := sure(n.Raise(n.ctx, protocol.RaiseRequest{Source: "Night", Summary: "disk full"}))(n).ID
		mails := n.ExpectMail("ann@example.com", "room@example.com")
		n.ExpectIn(mails[0].Text, "09:05:00 JST on 1 Jan 2000")
		n.ExpectIn(mails[1].Text, "00:05:00 UTC on 1 Jan 2000")
		_, page := n.Send(http.MethodGet, linkIn(mails[0]), "", "")
		n.ExpectIn(page, "09:05:00 JST")

		a := n.ExpectState(id, "OPEN")
		expect(n, "who is next, past the stage that waits", strings.Join(a.PagesNext, " "), "ann bob")
		expect(n, "when", a.PagesNextAt.Sub(a.RaisedAt).Round(time.Second), 15*time.Minute)
	}, nightShift)
}

func TestAPersonWhoIsPagedByHandIsWokenThroughASilenceAndBackedUpByTheFallback(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		sure(n.AddSilence(n.ctx, protocol.SilenceRequest{Match: map[string]string{"severity": "*"}, For: protocol.InSeconds(2 * time.Hour)}))(n)
		paged := sure(n.PageSomeone(n.ctx, protocol.PageRequest{To: " bob ", Summary: "Join the call"}))(n)
		expect(n, "the warning", paged.Warning, "")
		n.ExpectIn(n.ExpectMail("bob@example.com")[0].Subject, "[CRITICAL] Join the call")
		n.Pass(time.Hour)
		n.ExpectMail(fallback)
		// It is in an application where he can answer it.
		sure(n.As(protocol.Subject{User: "bob"}).Acknowledge(n.ctx, alert.ShortID(paged.ID)))(n)
	}, nightShift)
}

func TestATeamThatIsPagedByHandIsBackedUpByTheFallback(t *testing.T) {
	withEngine(t, func(n *harness) {
		sure(n.PageSomeone(n.ctx, protocol.PageRequest{To: "db", Summary: "Join the call"}))(n)
		n.ExpectMail("ann@example.com", "bob@example.com")
		n.Pass(time.Hour)
		n.ExpectMail(fallback)
	}, nightShift)
}

func TestPagingByHandGivesNoPrivilegeAndRefusesWhatReachesNobody(t *testing.T) {
	withEngine(t, func(n *harness) {
		page := func(user, to, summary string) (protocol.Alert, error) {
			return n.As(protocol.Subject{User: user}).PageSomeone(n.ctx, protocol.PageRequest{To: to, Summary: summary})
		}
		n.ExpectRefusal(failure(page("cat", "user:ann", "help")), http.StatusForbidden, "Alert.Acknowledge")
		n.ExpectRefusal(failure(page("ann", "user:Bob", "help")), http.StatusUnprocessableEntity, "does not exist")
		n.ExpectRefusal(failure(page("admin", "user:admin", "help")), http.StatusUnprocessableEntity, "cannot page")
		n.ExpectRefusal(failure(page("ann", "user:bob", " ")), http.StatusUnprocessableEntity, "summary is empty")
		n.ExpectRefusal(failure(page("ann", "user:mute", "help")), http.StatusConflict, "would reach nobody")
		n.ExpectNoMail()

		// Bob may not raise alerts in Db, so the alert stays in his own application.
		byBob := sure(page("bob", "team:db", "help"))(n)
		n.ExpectMail("ann@example.com", "bob@example.com")
		sure(n.As(protocol.Subject{User: "bob"}).Alert(n.ctx, byBob.ID, ""))(n)
		n.ExpectIn(sure(page("bob", "user:cat", "help"))(n).Warning, "the roles of cat do not let them acknowledge")
	}, nightShift, "{kind: User, name: mute}")
}

func TestAnExtendedSilenceHoldsItsAlertsUntilItsNewEnd(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		silence := sure(n.AddSilence(n.ctx, protocol.SilenceRequest{Match: map[string]string{"source": "Night"}, For: protocol.InSeconds(time.Hour)}))(n)
		id := sure(n.Raise(n.ctx, protocol.RaiseRequest{Source: "Night", Summary: "disk full"}))(n).ID
		n.ExpectRefusal(failure(n.As(protocol.Subject{User: "bob"}).ExtendSilence(n.ctx, silence.ID, time.Hour)), http.StatusForbidden, "Silence.Add")
		n.ExpectRefusal(failure(n.ExtendSilence(n.ctx, "window:Patching", time.Hour)), http.StatusConflict, "maintenance window")
		n.ExpectRefusal(failure(n.ExtendSilence(n.ctx, silence.ID, 366*24*time.Hour)), http.StatusUnprocessableEntity, "366d")

		longer := sure(n.ExtendSilence(n.ctx, strings.ToLower(silence.ID), 2*time.Hour))(n)
		expect(n, "the new end", longer.To.Sub(silence.To), 2*time.Hour)
		expect(n, "what it holds", sure(n.Client.Silence(n.ctx, silence.ID))(n).Held[0].ID, id)
		expect(n, "the alert's end", n.ExpectState(id, "SILENCED").ResumeAt.Sub(longer.To), 0)
		n.Pass(3*time.Hour - time.Minute)
		n.ExpectNoMail()
		n.Pass(2 * time.Minute)
		n.ExpectMail("ann@example.com", "room@example.com")
		n.ExpectRefusal(failure(n.ExtendSilence(n.ctx, silence.ID, time.Hour)), http.StatusNotFound, "must be added again")
	}, nightShift)
}

func TestASendersFailureThatIsResolvedByHandGoesOnWithWhatWasTried(t *testing.T) {
	withEngine(t, func(n *harness) {
		web1, sender := n.Host("web1"), n.As(protocol.Subject{Source: "Pods"})
		report := protocol.RaiseRequest{Source: "Pods", Summary: "pod crashes", Key: "pod"}
		first := sure(sender.Raise(n.ctx, report))(n).ID
		activity := web1.News().Activities[0].ID
		sure(web1.Try(activity))(n)
		web1.Complete(activity, "image not found")
		web1.Stay(time.Second)
		sure(n.Resolve(n.ctx, first))(n)
		web1.Stay(time.Second)

		next := n.ExpectState(sure(sender.Raise(n.ctx, report))(n).ID, "OPEN")
		expect(n, "what it continues", next.Continues, first)
		n.ExpectIn(n.ExpectMail("ann@example.com", "room@example.com")[0].Text, "image not found", "/alerts/"+first)
	}, nightShift, `{kind: ProcessServer, name: web1}`, `{kind: ProcessDefinition, name: Restart, reactionType: Any, server: web1, script: restart}`,
		`{kind: AlertSource, name: Pods, escalation: Waits, reaction: Restart, settle: 5m}`)
}
