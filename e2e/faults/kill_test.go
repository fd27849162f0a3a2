package faults

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/mailserver"
	"rouse/e2e/internal/testutil"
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

// killDuringDigest kills the engine as it hands over a digest, which the mail server then loses.
func killDuringDigest(t *testing.T, b *deploy.Binary, alerts *traffic) {
	var arrived atomic.Bool
	killed := make(chan struct{})
	defer close(killed)
	b.MailServer.Screen(func(m mailserver.Mail) error {
		if !fixture.IsDigest(m) {
			return nil
		}
		arrived.Store(true)
		<-killed
		return errors.New("the connection is gone")
	})
	// These make sure of a digest, however slow the traffic has been.
	var burst sync.WaitGroup
	for n := range 40 {
		burst.Go(func() { alerts.fire(fmt.Sprintf("fire-98-%d", n)) })
	}
	burst.Wait()
	testutil.Await(t, "a digest", arrived.Load)
	b.Engine.MustKill(t)
	b.MailServer.Screen(nil)
	testutil.Must(t, b.Serve())
}

func TestFaultKillsLoseNoAlertAndRepeatNoScript(t *testing.T) {
	t.Parallel()
	t.Logf("-kills %d -seed %d", *killRounds, *killSeed)
	b := deploy.StartBinary(t)
	f := fixture.New(t, b)
	alerts, repairs := newTraffic(f), newFailingChecks(f)
	token := f.CreateToken("--server", "web-{id}")
	agent := f.StartAgent(token)

	ctx, stop := context.WithCancel(t.Context())
	var load sync.WaitGroup
	defer load.Wait()
	defer stop()
	load.Go(func() { alerts.run(ctx, *killSeed) })
	load.Go(func() { repairs.run(ctx) })

	duringScript := 0
	for _, kill := range planKills(*killRounds, rand.New(rand.NewPCG(*killSeed, 0))) {
		accepted, started := alerts.count(), len(repairs.lines("started"))
		testutil.Await(t, "more alerts and scripts", func() bool { return alerts.count() > accepted && len(repairs.lines("started")) > started })
		release := func() {}
		if kill.inScript {
			release = repairs.holdScript()
		}
		time.Sleep(kill.after)
		if len(repairs.lines("started")) > len(repairs.lines("ended")) {
			duringScript++
		}
		if kill.engine {
			b.Engine.MustKill(t)
			testutil.Must(t, b.Serve())
		} else {
			agent.MustKill(t)
			agent = f.StartAgent(token)
			_, err := agent.Expect("running checks")
			testutil.Must(t, err)
		}
		release()
	}
	stop()
	load.Wait()
	killDuringDigest(t, b, alerts)

	repairs.verify()
	alerts.verify()
	t.Logf("%d kills, %d of them while a script ran", *killRounds, duringScript)
	if duringScript < *killRounds/4*2 {
		t.Error("too few kills came while a script ran")
	}
}
