package faultsim

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/engine/outbox"
	"rouse/shared/store"
)

var (
	runCount  = flag.Uint64("runs", 4, "how many simulations to run")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first run")
)

func TestPromisesHoldUnderFaults(t *testing.T) {
	var alerts, pages, digests, scripts int
	for seed := *firstSeed; seed < *firstSeed+*runCount; seed++ {
		sim := simulate(t, seed, brokenDependency{})
		alerts, pages, digests, scripts = alerts+len(sim.alerts), pages+sim.pages, digests+sim.digests, scripts+len(sim.runs)
		if *runCount == 1 {
			t.Log("\n" + strings.Join(sim.eventLog, "\n"))
		}
		if len(sim.violations) > 0 {
			t.Errorf("%s: %s\nreplay: go test ./infra/simulator/faultsim -run Promises -runs 1 -seed %d", sim.violations[0].promise, sim.violations[0].how, seed)
		}
	}
	t.Logf("%d runs had %d alerts, %d pages, %d digests and %d scripts", *runCount, alerts, pages, digests, scripts)
}

func TestSeedReplaysItsRun(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+max(*runCount/2, 2); seed++ {
		first, second := simulate(t, seed, brokenDependency{}).eventLog, simulate(t, seed, brokenDependency{}).eventLog
		for i, line := range first {
			if i >= len(second) || line != second[i] {
				t.Fatalf("seed %d: the second run differs at %q", seed, line)
			}
		}
	}
}

// A brokenDependency is a store, a service or a clock that breaks its contract. It proves
// that the simulation can detect a violation.
type brokenDependency struct {
	// promise is the one that it violates. The run ends once that is seen.
	promise                                    string
	dropsMail, dropsRetryAfter, postsToWebhook bool
	timersLate                                 time.Duration
	// commit returns the writes that are really made.
	commit func([]store.Write) []store.Write
	// query returns the items that are really shown.
	query func([]store.Item) []store.Item
}

// forgetting is a store that drops the commits in which a write fits.
func forgetting(promise string, fits func(store.Write) bool) brokenDependency {
	return brokenDependency{promise: promise, commit: func(writes []store.Write) []store.Write {
		if slices.ContainsFunc(writes, fits) {
			return nil
		}
		return writes
	}}
}

func TestBrokenPromiseIsCaught(t *testing.T) {
	for name, broken := range map[string]brokenDependency{
		"mail is taken and thrown away":  {promise: noneLost, dropsMail: true},
		"Retry-After is not passed on":   {promise: paceIsKept, dropsRetryAfter: true},
		"timers are late":                {promise: paceIsKept, timersLate: 20 * time.Second},
		"every post goes to the webhook": {promise: programsGetEachAlert, postsToWebhook: true},
		"the store forgets new alerts": forgetting(noneLost, func(w store.Write) bool {
			a := decodeAlert(w.Item)
			return a != nil && a.Type == catalog.SourceAdhoc
		}),
		"the store forgets acknowledgements": forgetting(noneAfterAcknowledgement, func(w store.Write) bool {
			a := decodeAlert(w.Item)
			return a != nil && a.State == alert.Acknowledged && !a.Group.In
		}),
		"the store hides the first entry of the outbox": {promise: worstFirst, query: func(items []store.Item) []store.Item {
			if len(items) > 1 && items[0].Key.Partition == outbox.Kind+"/mail" {
				return items[1:]
			}
			return items
		}},
		"the store forgets claims": forgetting(noneTwice, func(w store.Write) bool {
			return strings.HasPrefix(w.Item.Key.Sort, "activity/") && w.Expected != store.Absent && !w.Item.WakeAt.IsZero()
		}),
		"the store forgets that work was done": forgetting(nothingStaysDue, func(w store.Write) bool {
			return w.Op == store.Delete && strings.HasPrefix(w.Item.Key.Sort, "departure/")
		}),
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(20) {
				if simulate(t, seed, broken).violated(broken.promise) {
					return
				}
			}
			t.Errorf("no run found a violation of the promise that %s", broken.promise)
		})
	}
}
