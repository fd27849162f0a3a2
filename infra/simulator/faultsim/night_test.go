package faultsim

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"rouse/infra/memory"
	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/check"
)

const (
	// Faults last for stormy. After calm the promises are checked and everything is
	// resolved, and after quiet nothing may be left to do.
	stormy = 20 * time.Minute
	calm   = 20 * time.Minute
	quiet  = 13 * time.Minute
	// longestRestart is how long a killed engine may stay down.
	longestRestart = 3 * time.Minute
	// maxTurns is many times what a night takes, unless something spins.
	maxTurns = 500_000
)

var dusk = time.Date(2030, time.March, 1, 22, 0, 0, 0, time.UTC)

// A night is the real engine, with everything around it played.
type night struct {
	*interleaver
	ctx   context.Context
	admin access.Caller
	lie   lie

	// records is the truth, and stale what the indexes show while they lag.
	records, stale *memory.Store
	weather        weather
	runtime        driver
	processes      []*instance
	checks         []*probe

	ledger
	story    []string
	breaches []breach
}

// A breach is a promise that was broken.
type breach struct{ promise, how string }

// play runs one night. Even seeds are the one binary, and odd ones AWS.
func play(t *testing.T, seed uint64, lie lie) (n *night) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	synctest.Test(t, func(t *testing.T) {
		ctx, end := context.WithCancel(t.Context())
		defer end()
		n = &night{interleaver: newInterleaver(seed, dusk), ctx: ctx, lie: lie, records: memory.New(), ledger: newLedger()}
		n.admin, _ = access.BuiltIn(access.Administrator)
		n.runtime = &clocks{night: n}
		if seed%2 == 0 {
			n.runtime = &queues{night: n}
		}
		n.after(ctx, 0, func(ctx context.Context) {
			defer end()
			if err := n.direct(ctx); err != nil && ctx.Err() == nil {
				t.Errorf("seed %d: %v", seed, err)
			}
		})
		for n.advance(n.latency) {
			synctest.Wait()
			if n.turn == maxTurns {
				n.breach(nothingStaysDue, "the engine never comes to rest")
			}
			if n.turn == maxTurns || n.broke(lie.promise) {
				end()
			}
		}
	})
	return n
}

func (n *night) direct(ctx context.Context) error {
	n.runtime.start()
	if err := n.apply(ctx); err != nil {
		return err
	}
	n.startAgents()
	n.weather = n.forecast()
	n.after(n.ctx, 0, n.brew)
	n.after(n.ctx, 0, n.bustle)
	n.sleep(ctx, stormy)

	n.weather, n.stale = weather{}, nil
	n.tell("the faults stop")
	n.sleep(ctx, longestRestart)
	if _, err := n.engine().Sessions.Online(ctx, n.admin, ""); err != nil {
		return err
	}
	running := n.sleep(ctx, calm)
	if !running {
		return nil
	}
	n.checkAlerts()
	n.checkNothingIsOverdue()

	n.tell("everything is mended")
	for _, p := range n.checks {
		p.status = check.Pass
	}
	for _, id := range n.order {
		if a := n.alerts[id]; a.State != alert.Resolved && !a.Group.Leads && n.stored(id) != nil {
			if _, err := n.engine().Alerts.Resolve(ctx, n.admin, id); err != nil {
				return err
			}
		}
	}
	running = n.sleep(ctx, quiet)
	if running {
		n.checkNothingIsLeft()
	}
	return nil
}

func (n *night) tell(format string, args ...any) {
	n.story = append(n.story, n.now.Format("15:04:05.000 ")+fmt.Sprintf(format, args...))
}

func (n *night) breach(promise, format string, args ...any) {
	n.tell("BROKEN: "+format, args...)
	n.breaches = append(n.breaches, breach{promise, n.story[len(n.story)-1]})
}

func (n *night) broke(promise string) bool {
	return slices.ContainsFunc(n.breaches, func(b breach) bool { return b.promise == promise })
}
