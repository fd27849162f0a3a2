package engine_test

import (
	"net/http"
	"testing"
	"time"

	"rouse/shared/protocol"
)

var asking = job(
	`{name: Ask, operatorMessage: {source: Ops, summary: "Go?", replies: [Go, Stop]}, timeout: 10m, onComplete: Then, onAbort: Else}`,
	`{name: Then, task: "They said ${reply}"}`, "{name: Else, task: Nobody said}")

func (n *harness) Ask() (process, question string) {
	n.Helper()
	process = n.Launch("Job")
	n.ExpectMail(duty)
	return process, n.ExpectProgress(process, "ACTIVE: Ask ACTIVE").Activities[0].Alert
}

func TestOnlyAReplyAnswersAnOperatorMessage(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		id, question := n.Ask()
		n.Ack(question)
		n.ExpectRefusal(failure(n.Reply(n.ctx, question, "Maybe")), http.StatusUnprocessableEntity, "it takes Go, Stop")
		ann := n.Worker("ann")
		n.ExpectRefusal(failure(ann.Try(id+"-1")), http.StatusForbidden, "not meant for")
		n.ExpectRefusal(ann.TryToComplete(id+"-1"), http.StatusForbidden, "not meant for")
		n.Restart()
		n.ExpectProgress(id, "ACTIVE: Ask ACTIVE")

		sure(n.Reply(n.ctx, question, "stop"))(n)
		n.ExpectState(question, "RESOLVED")
		n.ExpectRefusal(failure(ann.Reply(n.ctx, question, "Go")), http.StatusConflict, "already replied Stop")
		n.Pass(time.Hour)
		expect(n, "the task", n.ExpectProgress(id, "ACTIVE: Ask COMPLETED, Then READY").Activities[1].Task, "They said Stop")
	}, workshop, asking)
}

func TestOperatorMessageThatEndsUnanswered(t *testing.T) {
	for name, c := range map[string]struct {
		end            func(n *harness, process, question string)
		course, reason string
	}{
		"resolved": {
			func(n *harness, _, question string) { sure(n.Resolve(n.ctx, question))(n) },
			"ACTIVE: Ask ABORTED, Else READY", "resolved without a reply by admin",
		},
		"timed out": {
			func(n *harness, _, _ string) { n.Pass(10 * time.Minute) },
			"ACTIVE: Ask ABORTED, Else READY", "timed out after 10m",
		},
		"aborted": {
			func(n *harness, process, _ string) { sure(n.AbortProcess(n.ctx, process))(n) },
			"ABORTED: Ask ABORTED", "aborted by admin",
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBothRuntimes(t, func(n *harness) {
				id, question := n.Ask()
				c.end(n, id, question)
				n.ExpectIn(n.ExpectMail(duty)[0].Subject, "[RESOLVED]")
				n.ExpectRefusal(failure(n.Reply(n.ctx, question, "Go")), http.StatusConflict, "already resolved")
				n.ExpectIn(n.ExpectProgress(id, c.course).Activities[0].Reason, c.reason)
			}, workshop, asking)
		})
	}
}

func TestOperatorMessageWithoutRepliesPagesAndGoesOn(t *testing.T) {
	withEngine(t, func(n *harness) {
		p := n.ExpectProgress(n.Launch("Job"), "COMPLETED: Tell COMPLETED")
		n.ExpectIn(n.ExpectMail(duty)[0].Text, "Tapes are low", "Two are left")
		expect(n, "the severity", n.ExpectState(p.Activities[0].Alert, "OPEN").Severity, "warning")
	}, workshop, job("{name: Tell, operatorMessage: {source: Ops, summary: Tapes are low, details: Two are left, severity: warning}}"))
}

var mailing = job(`{name: Tell, email: {to: [a@example.com, b@example.com, A@example.com], subject: "Two\nlines", body: Done}, timeout: 30m}`)

func TestEmailRidesOutAnOutageAndARestart(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.mailer.setFault(down)
		id := n.Launch("Job")
		n.Pass(10 * time.Minute)
		n.ExpectIn(n.ExpectProgress(id, "ACTIVE: Tell ACTIVE").Activities[0].Output, "535 wrong password")
		n.Restart()
		n.mailer.setFault(nil)
		n.Pass(3 * time.Minute)
		expect(n, "the subject", n.ExpectMail("a@example.com", "b@example.com")[0].Subject, "Two lines")
		expect(n, "the output", n.ExpectProgress(id, "COMPLETED: Tell COMPLETED").Activities[0].Output, "Mailed a@example.com\nMailed b@example.com\n")
	}, workshop, mailing)
}

func TestEmailCompletesIfAnyoneIsReached(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.mailer.setFault(refusing("a@example.com"))
		n.ExpectIn(n.ExpectProgress(n.Launch("Job"), "COMPLETED: Tell COMPLETED").Activities[0].Output, "Could not mail a@example.com: 550")
		n.ExpectMail("b@example.com")
		n.mailer.setFault(refusing("a@example.com", "b@example.com"))
		n.ExpectIn(n.ExpectProgress(n.Launch("Job"), "ABORTED: Tell ABORTED").Reason, "every recipient was refused")
		n.Pass(10 * time.Minute)
		n.ExpectMail(manager)
		expect(n, "the attempts", n.mailer.tried(), 5)
	}, workshop, mailing)
}

func TestEmailThatHasEndedIsNotSentLater(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.mailer.setFault(down)
		late, aborted := n.Launch("Job"), n.Launch("Job")
		n.Pass(time.Minute)
		sure(n.AbortProcess(n.ctx, aborted))(n)
		n.Pass(30 * time.Minute)
		n.ExpectIn(n.ExpectProgress(late, "ABORTED: Tell ABORTED").Reason, "timed out after 30m")
		n.mailer.setFault(nil)
		n.Pass(5 * time.Minute)
		n.ExpectMail(manager)
		n.ExpectNothingDue()
	}, workshop, mailing)
}

func TestSweepSendsAnEmailWhoseTimerDidNotStart(t *testing.T) {
	c := &fakeServerless{}
	c.broken.Store(true)
	withEngineOn(t, c, func(n *harness) {
		id := n.Launch("Job")
		n.ExpectNoMail()
		n.Sweep()
		n.ExpectMail("a@example.com", "b@example.com")
		n.ExpectProgress(id, "COMPLETED: Tell COMPLETED")
	}, workshop, mailing)
}

func TestEmailToWhatIsNoAddressAborts(t *testing.T) {
	withEngine(t, func(n *harness) {
		for to, reason := range map[string]string{"": "its to is empty", "a@example.com\r\nBcc: b@example.com": "its to is wrong"} {
			p := sure(n.Client.Run(n.ctx, protocol.RunRequest{Definition: "Job", Parameters: map[string]string{"To": to}}))(n)
			n.ExpectIn(p.Reason, reason)
			n.ExpectMail(manager)
		}
	}, workshop, `{kind: ProcessDefinition, name: Job, parameters: {name: To}, activities: {name: Tell, email: {to: "${To}", subject: s}}}`)
}
