package engine_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"rouse/shared/engine"
	"rouse/shared/protocol"
)

const (
	shopChecks = `
{kind: AlertEscalation, name: Duty, address: duty-operator@example.com}
---
{kind: AlertSource, name: Checks, type: check, escalation: Duty}
---
{kind: AlertSource, name: Agents, type: server, escalation: Duty}
---
{kind: AlertSource, name: Ops, escalation: Duty}`
	// Its script runs on db1, whose agent the tests play.
	shopRestart = `
{kind: ProcessServer, name: db1}
---
{kind: ProcessDefinition, name: Restart, reactionType: Check, server: db1, script: x}`
)

func agentlessShop(fields string) string {
	return "{kind: ProcessServer, name: shop, agentless: true, checks: [{name: front, http: 'https://shop.example.com/', " + fields + "}]}"
}

// A fakeTarget stands for the network, which the fake clock cannot wait for. A check whose
// name starts with "hangs" times out, and the others give the status.
type fakeTarget struct {
	mu     sync.Mutex
	status protocol.CheckStatus
	runs   int
	// stopRounds ends the rounds of the serverless runtime, and waits for them.
	stopRounds func()
}

func (f *fakeTarget) Probe(ctx context.Context, c protocol.Check) (protocol.CheckStatus, string) {
	if strings.HasPrefix(c.Name, "hangs") {
		sleep(ctx, c.Timeout.Duration())
		return protocol.Fail, "timed out"
	}
	sleep(ctx, 10*time.Millisecond)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.runs++
	if c.Broken != "" {
		return protocol.Unknown, c.Broken
	}
	return f.status, fmt.Sprint("the shop says ", f.status, " to ", c.Secrets["Authorization"])
}

func (f *fakeTarget) set(status protocol.CheckStatus) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.status = status
}

func (f *fakeTarget) takeRuns() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	runs := f.runs
	f.runs = 0
	return runs
}

// Probe gives the engine a target that passes.
func (n *harness) Probe() *fakeTarget {
	f := &fakeTarget{status: protocol.Pass, stopRounds: func() {}}
	n.Reconfigure(func(c *engine.Config) { c.Prober = f })
	if n.serverless != nil {
		f.stopRounds = n.playRounds(n.engine)
	}
	return f
}

// playRounds starts a round now and each minute, as the schedule of the probe function does.
func (n *harness) playRounds(e *engine.Engine) (stop func()) {
	ctx, cancel := context.WithCancel(n.ctx)
	var rounds sync.WaitGroup
	rounds.Go(func() {
		for running := sleep(ctx, time.Millisecond); running; running = sleep(ctx, time.Minute) {
			rounds.Go(func() {
				round, cancel := context.WithTimeout(ctx, 148*time.Second)
				defer cancel()
				if _, err := e.Checks.RunRound(round); err != nil && ctx.Err() == nil {
					n.Error(err)
				}
			})
		}
	})
	stop = func() {
		cancel()
		rounds.Wait()
	}
	stopEngine := n.stop
	n.stop = func() {
		stop()
		stopEngine()
	}
	return stop
}

func (n *harness) Front() protocol.CheckState {
	n.Helper()
	return sure(n.CheckStates(n.ctx, "shop", firstPage))(n).Items[0]
}

func TestEngineConfirmsAFailureAndThenPages(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		shop := n.Probe()
		n.Pass(10*time.Minute - time.Second)
		expect(n, "the runs", shop.takeRuns(), 10)
		expect(n, "the status", n.Front().Status, protocol.Pass)
		n.ExpectNoMail()

		shop.set(protocol.Fail)
		n.Pass(6 * time.Second)
		shop.set(protocol.Pass)
		n.Pass(114 * time.Second)
		n.ExpectNoMail()

		shop.set(protocol.Fail)
		n.Pass(time.Minute + 10*time.Second)
		n.ExpectIn(n.ExpectMail(duty)[0].Text, "the shop says fail")
		id := n.Front().Alert
		shop.set(protocol.Pass)
		n.Pass(time.Minute)
		n.ExpectState(id, "RESOLVED")
	}, shopChecks, agentlessShop("every: 1m, failures: 3"))
}

func TestEngineChecksAgainAfterAReaction(t *testing.T) {
	for name, heals := range map[string]bool{"heals late": true, "does not help": false} {
		t.Run(name, func(t *testing.T) {
			inBothRuntimes(t, func(n *harness) {
				shop := n.Probe()
				db1 := n.Host("db1")
				shop.set(protocol.Fail)
				n.Pass(6 * time.Second)
				id, activity := n.Front().Alert, db1.News().Activities[0].ID
				sure(db1.Try(activity))(n)
				db1.Stay(40 * time.Second)
				db1.Complete(activity, "restarted")
				shop.takeRuns()
				n.Pass(1100 * time.Millisecond)
				expect(n, "the runs straight after the reaction", shop.takeRuns(), 1)

				// This is after the first round has ended, and before the third.
				db1.Stay(50 * time.Second)
				n.ExpectState(id, "REPAIRING")
				if heals {
					shop.set(protocol.Pass)
				}
				db1.Stay(10 * time.Second)
				if heals {
					n.ExpectState(id, "RESOLVED")
					n.ExpectNoMail()
				} else {
					n.ExpectIn(n.ExpectMail(duty)[0].Text, "restarted", "still fails after 1m")
				}
				db1.Stay(3 * time.Minute)
				n.ExpectProcesses(1)
			}, shopChecks, shopRestart, agentlessShop("every: 1h, reaction: Restart"))
		})
	}
}

func TestHangingTargetsHoldUpNothing(t *testing.T) {
	var hanging strings.Builder
	for i := range 200 {
		fmt.Fprintf(&hanging, "{name: hangs%d, socket: 'void:1', timeout: 1m},", i)
	}
	inBothRuntimes(t, func(n *harness) {
		shop := n.Probe()
		shop.set(protocol.Fail)
		n.Pass(5 * time.Second)
		n.Page("disk full")
		n.ExpectMail(duty, duty)
		n.Pass(time.Minute)
		if n.serverless != nil {
			expect(n, "whether the sweep is well", n.serverless.lastSweep().Well, true)
		}
		n.Pass(time.Minute)
		for _, state := range sure(n.CheckStates(n.ctx, "void", firstPage))(n).Items {
			expect(n, state.Check, state.Status, protocol.Fail)
		}
	}, shopChecks, agentlessShop("every: 1h"), "{kind: ProcessServer, name: void, agentless: true, checks: ["+hanging.String()+"]}")
}

func TestAgentlessServerIsNeverLost(t *testing.T) {
	const withAgent = "{kind: ProcessServer, name: shop, checks: [{name: front, http: 'https://shop.example.com/'}]}"
	inBothRuntimes(t, func(n *harness) {
		shop := n.Probe()
		agent := n.Host("shop")
		expect(n, "the checks of an agent", len(agent.News().Checks.Items), 0)
		n.Pass(20 * time.Minute)
		n.ExpectNoMail()

		n.Define(withAgent)
		n.Sweep()
		shop.takeRuns()
		n.Pass(10 * time.Minute)
		n.ExpectIn(n.ExpectMail(duty)[0].Text, "The agent of shop is lost")
		expect(n, "the engine's runs", shop.takeRuns(), 0)

		n.Define(agentlessShop(""))
		n.Pass(2 * time.Minute)
		n.ExpectIn(n.ExpectMail(duty)[0].Text, "Resolved by")
		expect(n, "the status", n.Front().Status, protocol.Pass)
	}, shopChecks, agentlessShop(""))
}

func TestCheckThatTheEngineStopsRunningGoesStale(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Probe()
		n.Pass(time.Second)
		n.Reconfigure(nil)
		n.Pass(3 * time.Minute)
		expect(n, "the status", n.Front().Status, protocol.Pass)
		n.Pass(2 * time.Minute)
		expect(n, "the reason", n.Front().StaleReason, "the engine has stopped running it")
	}, shopChecks, agentlessShop(""))
}

func TestTwoUnitsCountARunOnce(t *testing.T) {
	withEngineOn(t, &fakeServerless{}, func(n *harness) {
		shop := n.Probe()
		n.Sweep()
		shop.takeRuns()
		partner := n.Partner("second")
		partner.engine.Checks.Prober = shop
		n.playRounds(partner.engine)
		n.Pass(5*time.Minute - time.Second)
		expect(n, "the runs while one unit is ONLINE", shop.takeRuns(), 5)

		// With none ONLINE, both run the check at the same moments.
		sure(n.Standby(n.ctx, ""))(n)
		shop.set(protocol.Fail)
		n.Pass(6 * time.Second)
		n.ExpectNoMail()
		n.Pass(4 * time.Second)
		n.ExpectMail(duty)

		sure(n.Online(n.ctx, ""))(n)
		shop.stopRounds()
		shop.set(protocol.Pass)
		n.Pass(4 * time.Minute)
		expect(n, "the status once the ONLINE unit has stopped checking", n.Front().Status, protocol.Pass)
	}, shopChecks, agentlessShop("failures: 3"))
}

func TestSecretOfAnEngineCheckNeverShows(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		shop := n.Probe()
		n.Pass(time.Second)
		n.ExpectIn(n.ExpectMail(duty)[0].Text, "is broken", "shop-token")
		sure(n.SetSecret(n.ctx, "shop-token", "hunter2"))(n)
		shop.set(protocol.Fail)
		n.Pass(time.Minute)
		if shown := n.Front().Output + n.Timeline(n.Front().Alert); strings.Contains(shown, "hunter2") || !strings.Contains(shown, "says fail to [") {
			n.Fatal(shown)
		}
		expect(n, "the secrets that its token gets", len(sure(n.As(protocol.Subject{Server: "shop"}).Checks(n.ctx, "shop"))(n).Items[0].Secrets), 0)
	}, shopChecks, agentlessShop("bearerSecret: shop-token"))
}

func TestEngineRunsACheckOnRequest(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		shop := n.Probe()
		now := func() protocol.CheckRun {
			sure(n.RunCheck(n.ctx, "shop", "front"))(n)
			n.Pass(20 * time.Millisecond)
			return sure(n.CheckRun(n.ctx, "shop", "front"))(n)
		}
		n.Pass(time.Second)
		n.ExpectRefusal(failure(n.CheckRun(n.ctx, "shop", "front")), http.StatusNotFound, "rouse check now")
		shop.set(protocol.Fail)
		run := now()
		expect(n, "the first failure", fmt.Sprint(run.Status, " ", run.Unconfirmed, run.Alert), "fail true")
		n.Pass(time.Minute)
		n.ExpectMail(duty)

		id := n.Front().Alert
		shop.set(protocol.Pass)
		n.ExpectIn(now().Output, "the shop says pass")
		n.ExpectState(id, "RESOLVED")
		n.ExpectRefusal(failure(n.RunCheck(n.ctx, "shop", "back")), http.StatusNotFound, "has no check")
	}, shopChecks, agentlessShop("every: 1h"))
}

func TestAgentIsAskedToRunACheck(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.ExpectRefusal(failure(n.RunCheck(n.ctx, "db1", "postgres")), http.StatusConflict, "no agent of db1 has connected")
		agent := n.Claimant("a", "here")
		agent.Ask()
		before := time.Now()
		n.Pass(time.Second)
		expect(n, "whether it is awaited", sure(n.RunCheck(n.ctx, "db1", "postgres"))(n).WaitFor > 0, true)
		expect(n, "the event", agent.News().Events[0], protocol.Event{ID: 1, Type: protocol.CheckRequested, Check: "postgres"})
		agent.ReportAt("postgres", protocol.Pass, before)
		expect(n, "the answer of an earlier run", sure(n.CheckRun(n.ctx, "db1", "postgres"))(n).Status, "")
		agent.Stay(90 * time.Second)
		expect(n, "the wait that is left", sure(n.CheckRun(n.ctx, "db1", "postgres"))(n).WaitFor, 0)

		sure(agent.ReportCheck(n.ctx, protocol.CheckResult{Server: "db1", Check: "postgres", Status: protocol.Fail, Output: "no", Unconfirmed: true}))(n)
		expect(n, "the output", sure(n.CheckRun(n.ctx, "db1", "postgres"))(n).Output, "no")
		expect(n, "the status", n.StateOfCheck("postgres").Status, protocol.Pass)
		n.ExpectProcesses(0)

		n.Define(userWith("reporter", "", "Check.Report"), userWith("viewer", "", "ProcessServer.View"))
		for user, lacks := range map[string]string{"reporter": "ProcessServer.View", "viewer": "Check.Report"} {
			n.ExpectRefusal(failure(n.As(protocol.Subject{User: user}).RunCheck(n.ctx, "db1", "postgres")), http.StatusForbidden, lacks)
		}
		n.Pass(10 * time.Minute)
		n.ExpectRefusal(failure(n.RunCheck(n.ctx, "db1", "postgres")), http.StatusConflict, "the agent of db1 has been away for")
	}, watchedServer)
}
