package engine_test

import (
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"rouse/shared/protocol"
)

// An engineRun is one run of the engine, on a clock that starts ahead by the given time.
type engineRun struct {
	ahead time.Duration
	story func(*harness)
}

// runInTurn plays them on one store. Each bubble's clock begins at one time.
func runInTurn(t *testing.T, definitions []string, spells ...engineRun) {
	t.Helper()
	n := &harness{path: filepath.Join(t.TempDir(), "rouse.db"), mailer: &fakeMailer{}}
	for i, s := range spells {
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(s.ahead)
			n.T, n.ctx = t, t.Context()
			n.Start()
			defer n.Stop()
			if i == 0 {
				n.token = sure(n.engine.Auth.CreateAdministratorToken(n.ctx))(n)
				n.Client = n.With(n.token)
				n.Define(definitions...)
			}
			s.story(n)
		})
	}
}

// withClockSetBack plays before on a clock that is ahead, and after on an engine
// that starts with the clock put right.
func withClockSetBack(t *testing.T, before, after func(*harness), definitions ...string) {
	t.Helper()
	t.Parallel()
	for _, ahead := range []time.Duration{3 * time.Hour, 365 * 24 * time.Hour} {
		t.Run(ahead.String(), func(t *testing.T) { runInTurn(t, definitions, engineRun{ahead, before}, engineRun{0, after}) })
	}
}

const clockTrustedAfter = 10 * time.Minute

const rewoundStages = `
{kind: AlertSource, name: Ops, escalation: One, ackTimeout: 1h}
---
{kind: AlertEscalation, name: One, address: ` + duty + `, delay: 15m, next: Two}
---
{kind: AlertEscalation, name: Two, address: ` + backupOperator + `}`

func (n *harness) raiseOps() string {
	n.Helper()
	return sure(n.Raise(n.ctx, protocol.RaiseRequest{Source: "Ops", Summary: "fire", Key: "fire"}))(n).ID
}

func TestStageAndRetryGoOnAfterTheClockIsSetBack(t *testing.T) {
	withClockSetBack(t, func(n *harness) {
		n.mailer.setFault(down)
		n.raiseOps()
		n.Pass(5 * time.Minute)
	}, func(n *harness) {
		n.mailer.setFault(nil)
		n.Pass(time.Minute)
		n.ExpectMail(duty)
		n.Pass(8 * time.Minute)
		n.ExpectNoMail()
		n.Pass(2 * time.Minute)
		n.ExpectMail(backupOperator)
	}, rewoundStages)
}

func TestAcknowledgementRunsOutAfterTheClockIsSetBack(t *testing.T) {
	withClockSetBack(t, func(n *harness) {
		id := n.raiseOps()
		n.ExpectMail(duty)
		n.Ack(id)
	}, func(n *harness) {
		n.Pass(clockTrustedAfter + 59*time.Minute)
		n.ExpectNoMail()
		n.Pass(time.Minute)
		n.ExpectMail(duty)
	}, rewoundStages)
}

func TestHeartbeatIsMissedAfterTheClockIsSetBack(t *testing.T) {
	withClockSetBack(t, func(*harness) {}, func(n *harness) {
		n.Pass(clockTrustedAfter + 19*time.Minute)
		n.ExpectNoMail()
		n.Pass(2 * time.Minute)
		n.ExpectMail(duty)
	}, rewoundStages, "kind: Heartbeat\nname: Job\nsource: Ops\nevery: 10m\ngrace: 10m")
}

func TestClockThatIsBehindForAMomentEndsNoAcknowledgementAndMissesNoHeartbeat(t *testing.T) {
	t.Parallel()
	const right = 30 * 24 * time.Hour
	runInTurn(t, []string{rewoundStages, "kind: Heartbeat\nname: Job\nsource: Ops\nevery: 24h\ngrace: 1h"},
		engineRun{right, func(n *harness) {
			id := n.raiseOps()
			n.ExpectMail(duty)
			n.Ack(id)
		}},
		engineRun{0, func(n *harness) { n.Pass(time.Minute) }},
		engineRun{right + time.Minute, func(n *harness) {
			n.Pass(58 * time.Minute)
			n.ExpectNoMail()
			n.Pass(2 * time.Minute)
			n.ExpectMail(duty)
		}})
}

func TestAbsentAgentsAreMissedAfterTheClockIsSetBack(t *testing.T) {
	withClockSetBack(t, func(n *harness) {
		sure(n.As(protocol.Subject{Server: "gone"}).OpenSession(n.ctx, protocol.OpenRequest{Name: "gone"}))(n)
	}, func(n *harness) {
		n.Pass(time.Minute)
		n.ExpectNoMail()
		n.Pass(3 * time.Minute)
		n.ExpectMail(fallback, fallback)
	}, "kind: ProcessServer\nname: gone\n---\nkind: ProcessServer\nname: never")
}

func TestTaskTimesOutAndLogClearsAfterTheClockIsSetBack(t *testing.T) {
	var process, alert string
	withClockSetBack(t, func(n *harness) {
		process = sure(n.Client.Run(n.ctx, protocol.RunRequest{Definition: "Chore"}))(n).ID
		session := sure(n.OpenSession(n.ctx, protocol.OpenRequest{Name: "desk"}))(n)
		sure(n.StartActivity(n.ctx, process+"-1", protocol.StartRequest{Session: session.ID}))(n)
		alert = sure(n.ReportCheck(n.ctx, protocol.CheckResult{Server: "db1", Check: "log", Status: protocol.Fail}))(n).Alert.ID
	}, func(n *harness) {
		n.Pass(9 * time.Minute)
		expect(n, "the process", sure(n.Process(n.ctx, process))(n).State, protocol.Active)
		n.ExpectState(alert, "UNROUTED")
		n.Pass(2 * time.Minute)
		expect(n, "the process", sure(n.Process(n.ctx, process))(n).State, protocol.Aborted)
		n.ExpectState(alert, "RESOLVED")
	}, `
kind: ProcessDefinition
name: Chore
activities: [{name: Do, task: Do it, timeout: 10m}]
---
kind: ProcessServer
name: db1
checks: [{name: log, logfile: /var/log/db.log, pattern: PANIC, clearAfter: 10m}]`)
}

func TestReactionHasItsBudgetAfterTheClockIsSetBack(t *testing.T) {
	react := func(n *harness) { sure(n.React(n.ctx, "Tell", protocol.ReactionRequest{}))(n) }
	withClockSetBack(t, react, react, `
kind: ProcessDefinition
name: Tell
reactionType: Any
limit: 1/1h
activities: [{name: Do, task: Do it}]`)
}
