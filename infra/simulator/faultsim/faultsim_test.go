package faultsim

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/store"
)

var (
	nights    = flag.Uint64("nights", 6, "how many nights to play")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first night")
)

func TestPromisesHoldThroughNightsOfFaults(t *testing.T) {
	var alerts, pages, runs int
	for seed := *firstSeed; seed < *firstSeed+*nights; seed++ {
		n := play(t, seed, lie{})
		alerts, pages, runs = alerts+len(n.alerts), pages+n.pages, runs+len(n.runs)
		if *nights == 1 {
			t.Log("\n" + strings.Join(n.story, "\n"))
		}
		if len(n.breaches) > 0 {
			t.Errorf("%s: %s\nreplay: go test ./infra/simulator/nights -run Promises -nights 1 -seed %d", n.breaches[0].promise, n.breaches[0].how, seed)
		}
	}
	t.Logf("%d nights had %d alerts, %d pages and %d scripts", *nights, alerts, pages, runs)
}

func TestSeedReplaysItsNight(t *testing.T) {
	for seed := range uint64(2) {
		first, second := play(t, seed, lie{}).story, play(t, seed, lie{}).story
		for i, line := range first {
			if i >= len(second) || line != second[i] {
				t.Fatalf("seed %d: the second night differs at %q", seed, line)
			}
		}
	}
}

// A lie is a store or a mail service that breaks its contract.
type lie struct {
	// promise is the one that it breaks. The night ends once that is seen.
	promise      string
	swallowsMail bool
	// commit returns the writes that are really made.
	commit func([]store.Write) []store.Write
}

// forgetting is a store that drops the commits in which a write fits.
func forgetting(promise string, fits func(store.Write) bool) lie {
	return lie{promise: promise, commit: func(writes []store.Write) []store.Write {
		if slices.ContainsFunc(writes, fits) {
			return nil
		}
		return writes
	}}
}

func TestBrokenPromiseIsCaught(t *testing.T) {
	for name, broken := range map[string]lie{
		"mail is taken and thrown away": {promise: noneLost, swallowsMail: true},
		"the store forgets new alerts": forgetting(noneLost, func(w store.Write) bool {
			a := decodeAlert(w.Item)
			return a != nil && a.Type == catalog.SourceAdhoc
		}),
		"the store forgets acknowledgements": forgetting(noneAfterAcknowledgement, func(w store.Write) bool {
			a := decodeAlert(w.Item)
			return a != nil && a.State == alert.Acknowledged && !a.Group.In
		}),
		"the store forgets claims": forgetting(noneTwice, func(w store.Write) bool {
			return strings.HasPrefix(w.Item.Key.Sort, "activity/") && w.Expected != store.Absent && !w.Item.WakeAt.IsZero()
		}),
		"the store forgets that work was done": forgetting(nothingStaysDue, func(w store.Write) bool {
			return w.Op == store.Delete && strings.HasPrefix(w.Item.Key.Sort, "departure/")
		}),
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(20) {
				if play(t, seed, broken).broke(broken.promise) {
					return
				}
			}
			t.Errorf("no night found it broken that %s", broken.promise)
		})
	}
}
