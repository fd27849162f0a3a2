package e2e

import (
	"context"
	"flag"
	"math/rand/v2"
	"sync"
	"testing"
	"time"
)

var (
	killRounds = flag.Int("kills", 4, "how many rounds of kill -9 to run")
	killSeed   = flag.Uint64("seed", 1, "chooses whom each round kills and when, and what is acknowledged")
)

// A kill is one round's kill -9.
type kill struct {
	engine bool // Otherwise the agent.
	// inScript keeps a script running until the killed process is back.
	inScript bool
	after    time.Duration
}

// planKills puts each kind of kill in every four rounds.
func planKills(rounds int, random *rand.Rand) (kills []kill) {
	for len(kills) < rounds {
		for _, kind := range random.Perm(4) {
			kills = append(kills, kill{engine: kind < 2, inScript: kind%2 == 0, after: time.Duration(random.IntN(1000)) * time.Millisecond})
		}
	}
	return kills[:rounds]
}

func TestFaultKillsLoseNoAlertAndRepeatNoScript(t *testing.T) {
	t.Parallel()
	t.Logf("-kills %d -seed %d", *killRounds, *killSeed)
	b := ownBinary(t)
	s := newFixture(t, b)
	alerts, repairs := newTraffic(s), newFailingChecks(s)
	token := s.token("--server", "web-{id}")
	agent := s.startAgent(token)

	ctx, stop := context.WithCancel(t.Context())
	var load sync.WaitGroup
	defer load.Wait()
	defer stop()
	load.Go(func() { alerts.run(ctx, *killSeed) })
	load.Go(func() { repairs.run(ctx) })

	duringScript := 0
	for _, kill := range planKills(*killRounds, rand.New(rand.NewPCG(*killSeed, 0))) {
		accepted, started := alerts.count(), len(repairs.lines("started"))
		await(t, "more alerts and scripts", func() bool { return alerts.count() > accepted && len(repairs.lines("started")) > started })
		release := func() {}
		if kill.inScript {
			release = repairs.holdScript()
		}
		time.Sleep(kill.after)
		if len(repairs.lines("started")) > len(repairs.lines("ended")) {
			duringScript++
		}
		if kill.engine {
			b.engine.mustKill(t)
			must(t, b.serve())
		} else {
			agent.mustKill(t)
			agent = s.startAgent(token)
			_, err := agent.expect("running checks")
			must(t, err)
		}
		release()
	}
	stop()
	load.Wait()

	repairs.verify()
	alerts.verify()
	t.Logf("%d kills, %d of them while a script ran", *killRounds, duringScript)
	if duringScript < *killRounds/4*2 {
		t.Error("too few kills came while a script ran")
	}
}

// mustKill fails the test if the process had ended by itself.
func (p *process) mustKill(t *testing.T) {
	t.Helper()
	if !p.running() {
		t.Fatalf("%s had ended before it was killed:\n%s", p.cmd.Args[:2], p.said())
	}
	p.kill()
}
