package engine_test

import (
	"testing"
	"time"

	"rouse/shared/protocol"
)

// holding runs a story on an engine that holds syncs, as the one binary does.
func holding(t *testing.T, story func(*harness)) {
	t.Helper()
	withEngine(t, func(n *harness) {
		n.holdSyncs = true
		n.Restart()
		story(n)
	}, workshop)
}

// Await syncs, has something happen after five seconds, and says how long the
// answer took.
func (h *host) Await(request protocol.SyncRequest, happen func()) (protocol.Sync, time.Duration) {
	h.n.Helper()
	defer time.AfterFunc(5*time.Second, happen).Stop()
	began := time.Now()
	return sure(h.Sync(h.n.ctx, h.session, request))(h.n), time.Since(began)
}

func TestHeldSyncAnswersAsSoonAsThereIsNews(t *testing.T) {
	for name, happen := range map[string]func(n *harness, db1 *host, running string){
		"work for its server": func(n *harness, _ *host, _ string) { n.Launch("Backup") },
		"a released queue":    func(n *harness, _ *host, _ string) { sure(n.ReleaseQueue(n.ctx, "People"))(n) },
		"an abort":            func(n *harness, _ *host, running string) { sure(n.AbortProcess(n.ctx, running))(n) },
		"a suspension":        func(n *harness, db1 *host, _ string) { sure(n.SuspendSessions(n.ctx, sessionsOf(db1)))(n) },
		"a termination":       func(n *harness, db1 *host, _ string) { sure(n.TerminateSessions(n.ctx, sessionsOf(db1)))(n) },
		"STANDBY":             func(n *harness, _ *host, _ string) { sure(n.Standby(n.ctx, ""))(n) },
		"new checks": func(n *harness, _ *host, _ string) {
			n.Define("{kind: ProcessServer, name: db1, checks: {name: up, command: x}}")
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, manner := range []string{"plain", "seen"} {
				t.Run(manner, func(t *testing.T) {
					holding(t, func(n *harness) {
						db1, running := n.Host("db1"), n.Launch("Backup")
						db1.Take("")
						sure(n.HoldQueue(n.ctx, "People"))(n)
						n.Launch("Chore")
						before := db1.News()
						request := protocol.SyncRequest{Wait: 20, Checks: before.Checks.Digest}
						if manner == "seen" {
							request.Seen = before.Digest
						}
						news, took := db1.Await(request, func() { happen(n, db1, running) })
						expect(n, "the wait", took, 5*time.Second)
						expect(n, "it is news", news.Digest != before.Digest, true)
					})
				})
			}
		})
	}
}

func TestHeldSyncWaitsOutWhatIsNoNews(t *testing.T) {
	holding(t, func(n *harness) {
		bob := n.Worker("bob")
		_, took := bob.Await(protocol.SyncRequest{Wait: 20}, func() { n.Launch("Backup") })
		expect(n, "the wait beside others' work", took, 20*time.Second)
		n.Launch("Chore")
		offered, took := bob.Await(protocol.SyncRequest{Wait: 20}, func() {})
		expect(n, "the wait with work on offer", took, 0)
		_, took = bob.Await(protocol.SyncRequest{Wait: 20, Seen: offered.Digest}, func() {})
		expect(n, "the wait with work that it has seen", took, 20*time.Second)
	})
}

func TestHeldSyncsNeverOutlastTheLease(t *testing.T) {
	holding(t, func(n *harness) {
		n.Define("{kind: Settings, name: default, sessionLease: 6s}")
		bob := n.Worker("bob")
		for range 20 {
			news, took := bob.Await(protocol.SyncRequest{Wait: 3600}, func() {})
			expect(n, "held for a part of the lease", took > time.Second && took < 3*time.Second, true)
			n.Pass(news.NextSyncIn.Duration())
		}
		bob.ExpectEvents()
	})
}

func TestDrainingAnswersHeldSyncs(t *testing.T) {
	holding(t, func(n *harness) {
		bob := n.Worker("bob")
		_, took := bob.Await(protocol.SyncRequest{Wait: 20}, n.engine.Sessions.Drain)
		expect(n, "the wait", took, 5*time.Second)
		news, took := bob.Await(protocol.SyncRequest{Wait: 20}, func() {})
		expect(n, "the next wait", took, 0)
		expect(n, "told to pause", news.NextSyncIn > 1, true)
	})
}

func TestSyncIsNotHeldWithoutANotifier(t *testing.T) {
	withEngineOn(t, &fakeServerless{}, func(n *harness) {
		news, took := n.Worker("bob").Await(protocol.SyncRequest{Wait: 20}, func() {})
		expect(n, "the wait", took, 0)
		expect(n, "told to pause", news.NextSyncIn > 20, true)
	}, workshop)
}
