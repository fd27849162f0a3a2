//go:build aws

package emulator_test

import (
	"strings"
	"testing"
	"time"

	"rouse/e2e/emulator"
	"rouse/shared/protocol"
)

// It syncs far more often than it is told to, until a heartbeat is stored.
func TestIdleSyncIsCheapAndSilent(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "1h", emulator.Options{})
	began := time.Now()
	agent, _, session := f.agent()
	sync := func() (read, written float64) {
		before := len(f.Calls())
		news, err := agent.Sync(t.Context(), session, protocol.SyncRequest{})
		must(t, err)
		if news.NextSyncIn < 27 || news.NextSyncIn > 33 {
			t.Errorf("the next sync is in %v s", news.NextSyncIn)
		}
		for _, call := range f.Calls()[before:] {
			read, written = read+call.ReadUnits, written+call.WriteUnits
		}
		return read, written
	}
	// Each process first reads the catalog.
	for range 10 {
		sync()
	}
	logged := f.Logs(emulator.API)

	emulator.Await(t, "a heartbeat to be stored", func() bool {
		time.Sleep(time.Second)
		read, written := sync()
		if read > 2 || written > 1 {
			t.Fatalf("an idle sync took %v read units and %v write units", read, written)
		}
		return written > 0
	})
	if after := time.Since(began); after < time.Minute {
		t.Errorf("a heartbeat was stored after %v", after)
	}
	_, written := sync()
	if written > 0 {
		t.Error("the sync after a heartbeat wrote again")
	}
	if said := strings.TrimPrefix(f.Logs(emulator.API), logged); said != "" {
		t.Errorf("the syncs logged %q", said)
	}
}

func TestSweepEndsALeaseThatHasRunOut(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "1h", emulator.Options{})
	settings := protocol.File{Name: "settings.yaml", Content: "{kind: Settings, name: default, sessionLease: 1s}"}
	_, err := f.client.Apply(t.Context(), protocol.ApplyRequest{Files: []protocol.File{settings}})
	must(t, err)
	_, _, id := f.agent()
	emulator.Await(t, "the session to be suspended", func() bool {
		must(t, f.Sweep())
		session, err := f.client.Session(t.Context(), id)
		must(t, err)
		return session.State == protocol.Suspended
	})
}
