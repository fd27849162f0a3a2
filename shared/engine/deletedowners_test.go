package engine_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"rouse/shared/protocol"
	"rouse/shared/store"
)

const tokenOwners = `
{kind: ProcessServer, name: db1, checks: {name: postgres, command: x, secrets: {PASSWORD: pg}}}
---
{kind: AlertSource, name: Ops}`

// ownersCalls are the calls of a source and a server, by each way that a token is checked.
func ownersCalls(n *harness, sourceToken string, server *host) []error {
	source := n.With(sourceToken)
	status, body := n.Send(http.MethodPost, "/v1/webhooks/alertmanager", sourceToken, `{"alerts": [{"status": "firing", "labels": {"alertname": "Disk"}}]}`)
	var webhook error
	if status != http.StatusOK {
		webhook = &protocol.Problem{Status: status, Detail: body}
	}
	return []error{
		webhook,
		failure(source.Raise(n.ctx, protocol.RaiseRequest{Source: "Ops", Summary: "Disk"})),
		failure(source.Whoami(n.ctx)),
		failure(server.Checks(n.ctx, "db1")),
		failure(server.ReportCheck(n.ctx, protocol.CheckResult{Server: "db1", Check: "postgres", Status: protocol.Pass})),
		failure(server.OpenSession(n.ctx, protocol.OpenRequest{Name: "db1"})),
	}
}

func TestTokensOfADeletedOwnerAreRefusedUntilARollback(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		expectRefused := func(source string, server *host, why string) {
			n.Helper()
			for _, err := range append(ownersCalls(n, source, server), failure(server.Sync(n.ctx, server.session, protocol.SyncRequest{}))) {
				n.ExpectRefusal(err, http.StatusUnauthorized, why, "rouse token create")
			}
		}
		expectTaken := func(source string, server *host) {
			n.Helper()
			for i, err := range ownersCalls(n, source, server) {
				expect(n, fmt.Sprint("the error of call ", i), err, nil)
			}
		}
		sourceToken := func() string { return sure(n.CreateToken(n.ctx, protocol.Subject{Source: "Ops"}))(n).Secret }

		source, server := sourceToken(), n.Host("db1")
		n.Define("{kind: AlertSource, name: Ops, description: An edit keeps its tokens}")
		expectTaken(source, server)
		n.Remove("server", "db1")
		n.Remove("source", "Ops")
		expectRefused(source, server, "has been deleted; restore it and its tokens with rouse undelete")

		sure(n.Rollback(n.ctx, protocol.RollbackRequest{Revision: 1}))(n)
		expectTaken(source, server)

		n.Remove("server", "db1")
		n.Remove("source", "Ops")
		n.Define(tokenOwners)
		n.Restart()
		expectRefused(source, server, "or restore the earlier one with rouse rollback")
		newSource, newServer := sourceToken(), n.Host("db1")
		expectTaken(newSource, newServer)
		var deleted []string
		for _, token := range sure(n.Tokens(n.ctx, firstPage))(n).Items {
			if token.OwnerDeleted {
				deleted = append(deleted, token.Server+token.Source)
			}
		}
		expect(n, "the owners that the list calls deleted", fmt.Sprint(slices.Sorted(slices.Values(deleted))), "[Ops db1]")

		// The definitions read the same, and the rollback is a change all the same.
		expect(n, "the number of changes", len(sure(n.Rollback(n.ctx, protocol.RollbackRequest{Revision: 1}))(n).Changes), 2)
		expectTaken(source, server)
		expectRefused(newSource, newServer, "has been deleted")
	}, tokenOwners)
}

func TestNewHeartbeatOfADeletedOnesNameHasItsOwnURL(t *testing.T) {
	const nightly = "{kind: Heartbeat, name: Nightly, every: 24h, source: Ops}\n---\n{kind: AlertSource, name: Ops}"
	inBothRuntimes(t, func(n *harness) {
		url := func() string { return sure(n.Heartbeats(n.ctx, firstPage))(n).Items[0].PingURL }
		ping := func(url string) int {
			status, _ := n.Send(http.MethodGet, url, "", "")
			return status
		}
		old := url()
		n.Remove("heartbeat", "Nightly")
		n.Define(nightly)
		fresh := url()
		expect(n, "the answers to the old and the new URL", fmt.Sprint(ping(old), ping(fresh)), "404 200")
		sure(n.Rollback(n.ctx, protocol.RollbackRequest{Revision: 1}))(n)
		expect(n, "the URL after a rollback", url(), old)
		expect(n, "the answers to the old and the new URL", fmt.Sprint(ping(old), ping(fresh)), "200 404")
	}, nightly)
}

func TestNewUserCannotResumeADeletedOnesSession(t *testing.T) {
	const bot = "{kind: User, name: bot, roles: admin}"
	inBothRuntimes(t, func(n *harness) {
		lapsed := n.Worker("bot")
		n.Pass(5 * time.Minute)
		connected := n.Worker("bot")
		n.Remove("user", "bot")
		expect(n, "what is stored of the lapsed session", n.StoredKeys(lapsed.session), "")
		n.Define(bot)
		fresh := n.Worker("bot")
		n.ExpectRefusal(failure(fresh.Sync(n.ctx, connected.session, protocol.SyncRequest{})), http.StatusNotFound, "no session")
		fresh.Stay(5 * time.Minute)
		expect(n, "what is stored of the other", n.StoredKeys(connected.session), "")
	}, bot)
}

const retiredPostgres = "checks/db1 retired/1/postgres"

func TestRemovedCheckLeavesNoResultButKeepsItsFailure(t *testing.T) {
	const without = "{kind: CheckSet, name: Base, checks: {name: other, command: x}}"
	inBothRuntimes(t, func(n *harness) {
		db1 := n.Host("db1")
		db1.ReportAt("log", protocol.Pass, time.Now())
		alert, activity := db1.Begin()
		db1.Complete(activity, "")
		n.Define(without)
		expect(n, "the states that are stored", n.StoredKeys("checks/db1"), retiredPostgres)
		retired := sure(n.store.Get(n.ctx, store.Key{Partition: "checks/db1", Sort: "retired/1/postgres"}))(n)
		expect(n, "whether that one expires", !retired.ExpiresAt.IsZero(), true)
		n.ExpectIn(n.Timeline(alert), "Its check was deleted")

		n.Define(watchedServer)
		expect(n, "the status of the check that passed", n.StateOfCheck("log").Status, "")
		expect(n, "the alert of the one that fails still", db1.Report(protocol.Fail).Alert.ID, alert)
		n.ExpectProcesses(1)
		expect(n, "the states that are stored", n.StoredKeys("checks/db1"), "checks/db1 check/postgres")
	}, watchedServer)
}

func TestFailureGetsNoSecondReactionAfterADeletionIsRolledBack(t *testing.T) {
	deletions := map[string]func(*harness){
		"server": func(n *harness) { n.Remove("server", "db1") },
		"check":  func(n *harness) { n.Define("{kind: CheckSet, name: Base, checks: {name: other, command: x}}") },
	}
	for deleted, remove := range deletions {
		for _, resolved := range []bool{false, true} {
			t.Run(fmt.Sprint(deleted, " resolved by hand ", resolved), func(t *testing.T) {
				inBothRuntimes(t, func(n *harness) {
					db1 := n.Host("db1")
					alert, activity := db1.Begin()
					db1.Complete(activity, "")
					if resolved {
						sure(n.Resolve(n.ctx, alert))(n)
					}
					remove(n)
					n.Pass(time.Hour)
					sure(n.Rollback(n.ctx, protocol.RollbackRequest{Revision: 1}))(n)

					again := db1.Report(protocol.Fail).Alert.ID
					expect(n, "whether the failure has a new alert", again != alert, resolved)
					n.ExpectProcesses(1)
					db1.Report(protocol.Pass)
					n.ExpectState(again, "RESOLVED")
					db1.Report(protocol.Fail)
					n.ExpectProcesses(2)
				}, watchedServer)
			})
		}
	}
}

func TestNewServerDoesNotTakeOverADeletedOnesFailure(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		former := n.Host("db1")
		old, _ := former.Begin()
		n.Ack(old)
		n.Remove("server", "db1")
		n.Define(watchedServer)
		n.Pass(time.Second)
		expect(n, "the status of the new server's check", n.StateOfCheck("postgres").Status, "")

		fresh, _ := n.Host("db1").Begin()
		expect(n, "whether it has an alert of its own", fresh != old, true)
		n.ExpectProcesses(2)

		sure(n.Rollback(n.ctx, protocol.RollbackRequest{Revision: 1}))(n)
		expect(n, "the alert of the restored server", former.Report(protocol.Fail).Alert.ID, old)
		n.ExpectProcesses(2)
		n.ExpectIn(n.Timeline(fresh), "Its server was deleted")
	}, watchedServer)
}

func TestMatchInALogStandsItsTimeAcrossADeletion(t *testing.T) {
	const logged = "{kind: ProcessServer, name: web1, checks: {name: log, logfile: /var/log/x, pattern: PANIC, clearAfter: 1h}}"
	for away, standsFor := range map[time.Duration]time.Duration{time.Minute: 55 * time.Minute, 2 * time.Hour: 0} {
		t.Run(fmt.Sprint("deleted for ", away), func(t *testing.T) {
			inBothRuntimes(t, func(n *harness) {
				web1 := n.Host("web1")
				report := func(status protocol.CheckStatus) protocol.CheckReceipt {
					return sure(web1.ReportCheck(n.ctx, protocol.CheckResult{Server: "web1", Check: "log", Status: status}))(n)
				}
				alert := report(protocol.Fail).Alert.ID
				n.Ack(alert)
				n.Remove("server", "web1")
				n.Pass(away)
				sure(n.Rollback(n.ctx, protocol.RollbackRequest{Revision: 1}))(n)

				web1 = n.Host("web1")
				report(protocol.Pass)
				web1.Stay(standsFor + time.Second)
				n.ExpectState(alert, "ACKNOWLEDGED")
				web1.Stay(5 * time.Minute)
				n.ExpectState(alert, "RESOLVED")
			}, logged)
		})
	}
}
