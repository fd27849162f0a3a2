package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"rouse/shared/protocol"
	"rouse/shared/store"
)

// webFleet has a reaction for the queue of web1 and web2, of which db1 is no member.
const webFleet = onlyDuty + `
---
{kind: AlertSource, name: Agents, type: server}
---
{kind: ProcessServer, name: web1}
---
{kind: ProcessServer, name: web2}
---
{kind: ProcessServer, name: db1}
---
{kind: Queue, name: Web, servers: [web1, web2]}`

func cleanUp(more string) string {
	return "{kind: ProcessDefinition, name: CleanUp, reactionType: Any, queue: Web, script: clean, timeout: 2m, parameters: [{name: Host}], " + more + "}"
}

func opsWith(fields string) string {
	return "{kind: AlertSource, name: Ops, escalation: StageOne, " + fields + "}"
}

const cleansHost = `reaction: CleanUp, parameters: {Host: "${labels.host}"}, server: "${labels.host}"`

// withReaction runs a story in which Alertmanager's alerts are cleaned up on the host that they name.
func withReaction(t *testing.T, story func(m monitor, web1 *host)) {
	t.Helper()
	inBothRuntimes(t, func(n *harness) { story(n.Monitor(), n.Host("web1")) }, webFleet, cleanUp(""), opsWith(cleansHost+", settle: 5m"))
}

// Fires reports a new failure of a host, and returns its alert and when it began.
func (m monitor) Fires(host string) (id, since string) {
	m.Helper()
	m.Pass(time.Millisecond)
	since = stampAt(0)
	m.Webhook(firingOn(host, since))
	return m.Newest(), since
}

func (n *harness) Newest() string {
	n.Helper()
	newest := ""
	for _, state := range []string{"REPAIRING", "OPEN", "SILENCED", "UNROUTED"} {
		for _, a := range sure(n.Alerts(n.ctx, state, firstPage))(n).Items {
			if a.Source != "Agents" {
				newest = max(newest, a.ID)
			}
		}
	}
	return newest
}

// AwaitOffer lets time pass until there is work, as the runtimes notice an absence at different times.
func (h *host) AwaitOffer() {
	h.n.Helper()
	for tries := 0; len(h.Offers()) == 0 && tries < 100; tries++ {
		h.Stay(10 * time.Second)
	}
}

func TestSendersResolveProvesItsReaction(t *testing.T) {
	withReaction(t, func(m monitor, web1 *host) {
		web2 := m.Host("web2")
		id, since := m.Fires("web1")
		m.ExpectState(id, "REPAIRING")
		web2.ExpectOffers(0)
		started := web1.Take("")
		for name, want := range map[string]string{"Host": "web1", "Message": "disk full", "SourceObject": "Ops", "SourceObjectType": "AlertSource"} {
			expect(m, name, started.Script.Parameters[name], want)
		}
		web1.Complete(started.ID, "freed 3 GB")
		web1.Stay(4 * time.Minute)
		m.Webhook(firingOn("web1", since))
		m.Restart()
		m.Webhook(resolvedOn("web1", since, stampAt(0)))
		expect(m, "healed", m.ExpectState(id, "RESOLVED").Healed, true)
		web1.Stay(time.Hour)
		m.ExpectNoMail()
		expect(m, "the alert of its process", m.ExpectProcesses(1)[0].Alert, id)
	})
}

func TestUnprovenReactionPagesWithWhatWasTried(t *testing.T) {
	for name, row := range map[string]struct {
		settle string
		run    func(web1 *host)
		// The page comes after a time, and at most so late.
		after, late time.Duration
		told        []string
	}{
		"settle ends": {"5m", func(h *host) { h.Complete(h.Take("").ID, "freed 3 GB") }, 5 * time.Minute, 0, []string{"freed 3 GB", "has not resolved it after 5m to settle"}},
		"it fails": {"5m", func(h *host) {
			h.Abort(h.Take("").ID, protocol.FinishRequest{Reason: "exit status 3", Output: "no such volume"})
		}, 0, 0, []string{"exit status 3", "no such volume"}},
		"it gathers evidence": {"0s", func(h *host) { h.Complete(h.Take("").ID, "97% /var") }, 0, 0, []string{"97% /var", "settle is 0s"}},
		"no agent takes it":   {"5m", func(*host) {}, time.Minute, 0, []string{"did not start within a minute"}},
		"it never ends":       {"5m", func(h *host) { h.Take("") }, 2 * time.Minute, 90 * time.Second, []string{"Reaction CleanUp"}},
	} {
		t.Run(name, func(t *testing.T) {
			withReaction(t, func(m monitor, web1 *host) {
				m.Define(opsWith(cleansHost + ", settle: " + row.settle))
				id, since := m.Fires("web1")
				row.run(web1)
				if row.after > 0 {
					web1.Stay(row.after - time.Second)
					m.ExpectNoMail()
					web1.Stay(row.late + time.Second)
				}
				m.ExpectIn(m.ExpectMail(duty)[0].Text, row.told...)
				web1.ExpectOffers(0)
				m.Webhook(resolvedOn("web1", since, stampAt(0)))
				expect(m, "healed", m.ExpectState(id, "RESOLVED").Healed, false)
			})
		})
	}
}

func TestOnlyTheSendersResolveCountsAsHealed(t *testing.T) {
	withReaction(t, func(m monitor, web1 *host) {
		repaired := func() (id, since string) {
			id, since = m.Fires("web1")
			web1.Complete(web1.Take("").ID, "")
			return id, since
		}
		byHand, _ := repaired()
		expect(m, "healed by a person", sure(m.Resolve(m.ctx, byHand))(m).Healed, false)
		byToken, _ := repaired()
		expect(m, "healed by the source's token", sure(m.With(m.key).Resolve(m.ctx, byToken))(m).Healed, true)

		m.Define(opsWith(cleansHost + ", settle: 1m, autoResolve: 2m"))
		expired, _ := repaired()
		web1.Stay(3 * time.Minute)
		expect(m, "healed by expiring", m.ExpectState(expired, "RESOLVED").Healed, false)

		m.Define(opsWith(cleansHost + ", settle: 0s, limit: 9/1h"))
		evidence, since := m.Fires("web1")
		web1.Take("")
		m.Webhook(resolvedOn("web1", since, stampAt(0)))
		expect(m, "healed by gathering evidence", m.ExpectState(evidence, "RESOLVED").Healed, false)
	})
}

func TestOneFailureOfASenderGetsOneReaction(t *testing.T) {
	withReaction(t, func(m monitor, web1 *host) {
		m.Define(opsWith(cleansHost + ", settle: 1m, limit: 100/1h"))
		m.Pass(time.Second)
		since := stampAt(0)
		reportAs := func(description string) {
			m.Webhook(strings.Replace(firingOn("web1", since), `"annotations": {`, `"annotations": {"description": "`+description+`", `, 1))
		}
		m.store.losesAnswer.Store(true)
		m.Send(http.MethodPost, alertmanagerRoute, m.key, webhookOf(firingOn("web1", since)))
		id := m.Newest()
		reportAs("once")
		web1.Complete(web1.Take("").ID, "")
		web1.Stay(2 * time.Minute)
		m.ExpectState(id, "OPEN")

		m.Ack(id)
		sure(m.Unacknowledge(m.ctx, id))(m)
		m.Silence(time.Minute, "labels.host", "web1")
		web1.Stay(2 * time.Minute)
		m.Define(opsWith(cleansHost + ", settle: 2m, limit: 100/1h"))
		m.Restart()
		reportAs("again")
		m.ExpectState(id, "OPEN")
		for range 2 {
			sure(m.Resolve(m.ctx, id))(m)
			reportAs("still")
			id = m.Newest()
			m.ExpectState(id, "OPEN")
			m.ExpectIn(m.Timeline(id), "one failure gets one reaction")
		}
		m.Pass(time.Second)
		m.Webhook(resolvedOn("web1", since, stampAt(0)))
		reportAs("a late copy")
		m.ExpectProcesses(1)

		sure(m.Resolve(m.ctx, m.Newest()))(m)
		next, _ := m.Fires("web1")
		m.ExpectState(next, "REPAIRING")
	})
}

func TestFailureWithNoStampsLastsUntilItsSenderResolvesIt(t *testing.T) {
	withReaction(t, func(m monitor, _ *host) {
		m.Define(opsWith("reaction: CleanUp, settle: 1m"))
		m.Enqueue("trigger", "")
		sure(m.Resolve(m.ctx, m.ExpectAlerts("REPAIRING", 1)[0].ID))(m)
		m.Enqueue("trigger", "")
		sure(m.Resolve(m.ctx, m.ExpectAlerts("OPEN", 1)[0].ID))(m)
		m.Enqueue("resolve", "")
		m.Enqueue("trigger", "")
		m.ExpectAlerts("REPAIRING", 1)
	})
}

func TestAlertsTextChoosesNoServerOutsideTheQueue(t *testing.T) {
	withReaction(t, func(m monitor, web1 *host) {
		for host, told := range map[string]string{"db1": `"db1" is not a member of Queue Web`, "": "its parameter Host failed", "web1; db1": "not a member"} {
			m.Fires(host)
			m.ExpectIn(m.ExpectMail(duty)[0].Text, "Reaction CleanUp was not run", told)
		}
		m.ExpectProcesses(0)
		m.Fires(" WEB1 ")
		web1.ExpectOffers(1)
	})
}

func TestWhatStopsAChecksReactionStopsASenders(t *testing.T) {
	for told, stop := range map[string]func(m monitor){
		"the engine is in STANDBY":                        func(m monitor) { sure(m.Standby(m.ctx, ""))(m) },
		"set to observe only; it would have run on web1":  func(m monitor) { m.Define(cleanUp("observe: true")) },
		"web1 is silenced until":                          func(m monitor) { m.Silence(time.Hour, "server", "web*") },
		"Queue Web is held":                               func(m monitor) { sure(m.HoldQueue(m.ctx, "Web"))(m) },
		"its budget across the fleet is spent (limit 1/1": func(m monitor) { m.Define(cleanUp("limit: 1/1h")); m.Fires("web2") },
		"its budget for AlertSource Ops is spent":         func(m monitor) { m.Define(opsWith(cleansHost + ", settle: 1m, limit: 1/1h")); m.Fires("web2") },
	} {
		t.Run(told, func(t *testing.T) {
			withReaction(t, func(m monitor, _ *host) {
				stop(m)
				id, _ := m.Fires("web1")
				m.ExpectState(id, "OPEN")
				m.ExpectIn(m.ExpectMail(duty)[0].Text, told)
			})
		})
	}
}

func TestRoutesBudgetIsForOneGroupByValue(t *testing.T) {
	withReaction(t, func(m monitor, web1 *host) {
		m.Define(opsWith("settle: 1m, routes: {groupBy: labels.host, limit: 1/1h, " + cleansHost + "}"))
		withdrawn, since := m.Fires("web1")
		m.Webhook(resolvedOn("web1", since, stampAt(0)))
		expect(m, "healed before it started", m.ExpectState(withdrawn, "RESOLVED").Healed, false)

		// The run that never started is given back.
		_, since = m.Fires("web1")
		web1.Complete(web1.Take("").ID, "")
		m.Webhook(resolvedOn("web1", since, stampAt(0)))
		_, since = m.Fires("web1")
		m.ExpectIn(m.ExpectMail(duty)[0].Text, "its budget for labels.host=web1 is spent (limit 1/1h)")
		m.Webhook(resolvedOn("web1", since, stampAt(0)))
		other, _ := m.Fires("web2")
		m.ExpectState(other, "REPAIRING")
		web1.Stay(time.Hour)
		later, _ := m.Fires("web1")
		m.ExpectState(later, "REPAIRING")
	})
}

func TestFailedRepairsOfAGroupAreOnePage(t *testing.T) {
	withReaction(t, func(m monitor, web1 *host) {
		m.Define(opsWith("reaction: CleanUp, settle: 1m, groupBy: summary"))
		m.Webhook(firingOn("a", stampAt(0)), firingOn("b", stampAt(0)))
		for _, offer := range web1.Offers() {
			sure(web1.Try(offer))(m)
			web1.Complete(offer, "freed nothing")
		}
		web1.Stay(time.Minute)
		m.ExpectIn(m.ExpectMail(duty)[0].Text, "freed nothing")
		m.ExpectAlerts("OPEN", 2)
	})
}

func TestSilenceHoldsASendersReactionUntilItsEnd(t *testing.T) {
	withReaction(t, func(m monitor, web1 *host) {
		m.Silence(10*time.Minute, "source", "Ops")
		id, since := m.Fires("web1")
		m.Webhook(firingOn("web1", since))
		m.ExpectState(id, "SILENCED")
		m.ExpectProcesses(0)
		web1.Stay(10 * time.Minute)
		m.ExpectState(id, "REPAIRING")
		web1.ExpectOffers(1)

		// Another withdraws it, and the failure has had its chance.
		m.Silence(10*time.Minute, "source", "Ops")
		web1.ExpectOffers(0)
		web1.Stay(10 * time.Minute)
		m.ExpectMail(duty)
		m.ExpectProcesses(1)
	})
}

func TestOnlyWhoeverAcknowledgedARepairHearsThatItFailed(t *testing.T) {
	withReaction(t, func(m monitor, web1 *host) {
		m.Define("{kind: User, name: ann, email: ann@example.com, roles: operator}")
		id, _ := m.Fires("web1")
		web1.Complete(web1.Take("").ID, "")
		sure(m.As(protocol.Subject{User: "ann"}).Acknowledge(m.ctx, id))(m)
		web1.Stay(5 * time.Minute)
		m.ExpectIn(m.ExpectMail("ann@example.com")[0].Subject, "Repair failed")
	})
}

func TestHeartbeatsAlertIsHealedByAGoodPing(t *testing.T) {
	withReaction(t, func(m monitor, web1 *host) {
		m.Define(opsWith("reaction: CleanUp, settle: 5m"), backupEvery("every: 1h, grace: 10m"))
		url := m.PingURL(m.Client)
		web1.Stay(70 * time.Minute)
		web1.AwaitOffer()
		id := m.Newest()
		web1.Complete(web1.Take("").ID, "")
		m.Ping(http.MethodGet, url, "")
		expect(m, "healed", m.ExpectState(id, "RESOLVED").Healed, true)
		m.ExpectNoMail()

		m.Ping(http.MethodGet, url+"/fail", "")
		sure(m.Resolve(m.ctx, m.Newest()))(m)
		m.Ping(http.MethodGet, url+"/fail", "")
		m.ExpectIn(m.ExpectMail(duty)[0].Text, "one failure gets one reaction")
	})
}

func TestCheckWithNoReactionTakesItsSources(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define("{kind: ProcessDefinition, name: Tidy, reactionType: Any, script: tidy}",
			"{kind: AlertSource, name: Checks, type: check, escalation: Duty, reaction: Tidy, settle: 1m}")
		db1 := n.Host("db1")
		id := db1.ReportAt("disk", protocol.Fail, time.Now()).Alert.ID
		started := db1.Take("")
		expect(n, "the source object", started.Script.Parameters["SourceObject"], "Checks")
		db1.Complete(started.ID, "")
		db1.ReportAt("disk", protocol.Fail, time.Now())
		db1.ReportAt("disk", protocol.Pass, time.Now())
		expect(n, "healed", n.ExpectState(id, "RESOLVED").Healed, true)
		expect(n, "the reaction of a check that has its own", db1.Report(protocol.Fail).Alert.Reaction, "Restart")
		n.ExpectNoMail()
	}, fleet)
}

func TestLostAgentIsHealedByComingBack(t *testing.T) {
	withReaction(t, func(m monitor, web1 *host) {
		m.Define(`{kind: AlertSource, name: Agents, type: server, routes: [{when: server == "db1", escalation: StageOne, reaction: CleanUp, settle: 10m}, {severity: info}]}`)
		m.Host("db1")
		web1.AwaitOffer()
		id := m.ExpectAlerts("REPAIRING", 1)[0].ID
		web1.Complete(web1.Take("").ID, "")
		m.Host("db1")
		expect(m, "healed", m.ExpectState(id, "RESOLVED").Healed, true)
		m.ExpectNoMail()
	})
}

func TestAbortedReactionStartsNoOther(t *testing.T) {
	withReaction(t, func(m monitor, web1 *host) {
		m.Define("{kind: AlertSource, name: Ops, reaction: CleanUp, settle: 1m}", "{kind: AlertSource, name: Aborts, type: process, escalation: StageOne, reaction: CleanUp, settle: 1m}")
		m.Fires("web1")
		web1.Abort(web1.Take("").ID, protocol.FinishRequest{Reason: "exit status 1"})
		m.ExpectIn(m.ExpectMail(duty)[0].Text, "this alert is about a reaction itself")
		m.ExpectProcesses(1)
	})
}

func TestStormStartsNoMoreReactionsThanItsBudget(t *testing.T) {
	for name, row := range map[string]struct {
		fields, fleetLimit string
		runs               int
	}{
		"the route's": {"", "10/10m", 3},
		"the fleet's": {", groupBy: labels.host", "40/10m", 40},
	} {
		t.Run(name, func(t *testing.T) {
			withEngineOn(t, &fakeServerless{}, func(n *harness) {
				n.Define(cleanUp("limit: "+row.fleetLimit), "{kind: AlertSource, name: Ops, reaction: CleanUp, settle: 5m"+row.fields+"}")
				alerts := make([]string, 5000)
				for i := range alerts {
					alerts[i] = firingOn(fmt.Sprint("host", i), stampAt(0))
				}
				var mu sync.Mutex
				commits := 0
				n.store.committing.Store(new(func(writes []store.Write) {
					mu.Lock()
					defer mu.Unlock()
					for _, write := range writes {
						if write.Item.Key == (store.Key{Partition: "budget/CleanUp", Sort: "fleet"}) {
							commits++
						}
					}
				}))
				m := n.Monitor()
				m.Webhook(alerts...)
				expect(n, "the REPAIRING alerts", n.Count("REPAIRING"), row.runs)
				expect(n, "the other alerts", n.Count("UNROUTED"), 5000-row.runs)
				n.ExpectProcesses(row.runs)
				// Each batch of nine that spends writes the budget once, and none is turned away.
				expect(n, "the commits that wrote the fleet's budget", commits, (row.runs+8)/9)
				n.Host("web1").ExpectOffers(row.runs)
			}, webFleet)
		})
	}
}

func TestGroupTellsOfTheRunThatFailedAndNotOfTheSpentBudget(t *testing.T) {
	withReaction(t, func(m monitor, web1 *host) {
		m.Define(opsWith("reaction: CleanUp, settle: 1m, groupBy: summary, limit: 1/1h"))
		m.Webhook(firingOn("a", stampAt(0)), firingOn("b", stampAt(0)))
		m.ExpectIn(m.ExpectMail(duty)[0].Text, "is spent")
		web1.Abort(web1.Take("").ID, protocol.FinishRequest{Reason: "exit status 1", Output: "no space to free"})
		web1.Stay(2 * time.Minute)
		m.ExpectIn(m.ExpectMail(duty)[0].Text, "no space to free")
	})
}

func TestAlertDoesNotExpireBeforeItsRepairHasPaged(t *testing.T) {
	withReaction(t, func(m monitor, web1 *host) {
		m.Define(opsWith("reaction: CleanUp, settle: 1m, autoResolve: 20s"))
		m.Fires("web1")
		web1.Complete(web1.Take("").ID, "")
		web1.Stay(time.Minute)
		m.Pass(time.Second)
		m.ExpectIn(m.mailer.takeInOrder()[0].Text, "has not resolved it")
	})
}

func TestProcessNamedNoneIsNobodysReaction(t *testing.T) {
	withReaction(t, func(m monitor, _ *host) {
		m.Define(opsWith("reaction: CleanUp, settle: 1m, routes: {reaction: none}"), `{kind: ProcessDefinition, name: none, reactionType: Any, server: web1, script: "true"}`)
		m.Fires("web1")
		m.ExpectMail(duty)
	})
}
