package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"rouse/client"
	"rouse/shared/protocol"

	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

// twoStages pages duty, and a second later backup.
const twoStages = fixture.OneStage + `delay: 1s
next: Two-{id}
---
kind: AlertEscalation
name: Two-{id}
address: backup-{id}@example.com
`

const raisers = 4

var fireName = regexp.MustCompile(`fire-\d+-\d+`)

// Traffic raises alerts, acknowledges half of them around the end of their first
// stage, and remembers what the engine promised.
type traffic struct {
	*fixture.Fixture
	unanswered atomic.Int32

	mu       sync.Mutex
	accepted []protocol.Alert
	// acknowledgedIn holds the stage that an acknowledgement's answer named.
	acknowledgedIn map[string]string
}

func newTraffic(f *fixture.Fixture) *traffic {
	// The traffic is well over this limit, so single pages and digests both go throughout.
	f.Apply(twoStages + "---\n{kind: Settings, name: default, digest: 10/1s}")
	return &traffic{Fixture: f, acknowledgedIn: map[string]string{}}
}

// run raises until ctx ends, and returns when all acknowledgements are answered.
func (tr *traffic) run(ctx context.Context, seed uint64) {
	var people sync.WaitGroup
	for raiser := range uint64(raisers) {
		people.Go(func() {
			random := rand.New(rand.NewPCG(seed, raiser+1))
			for n := 0; ctx.Err() == nil; n++ {
				id, accepted := tr.fire(fmt.Sprintf("fire-%d-%d", raiser, n))
				after := time.Duration(random.IntN(1500)) * time.Millisecond
				if accepted && n%2 == 0 {
					people.Go(func() { tr.acknowledge(id, after) })
				}
				time.Sleep(time.Duration(random.IntN(100)) * time.Millisecond)
			}
		})
	}
	people.Wait()
}

func (tr *traffic) fire(summary string) (id string, accepted bool) {
	raised, err := tr.API.Raise(tr.T.Context(), protocol.RaiseRequest{Source: tr.Expand("Ops-{id}"), Summary: summary})
	if err != nil {
		tr.unanswered.Add(1)
		if client.Status(err) != 0 {
			tr.T.Errorf("raising %s: %v", summary, err)
		}
		return "", false
	}
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.accepted = append(tr.accepted, raised)
	return raised.ID, true
}

func (tr *traffic) acknowledge(id string, after time.Duration) {
	time.Sleep(after)
	var answer protocol.Alert
	var err error
	testutil.Eventually(func() bool {
		answer, err = tr.API.Acknowledge(tr.T.Context(), id)
		return client.Status(err) != 0 || err == nil
	})
	if err != nil {
		tr.T.Errorf("acknowledging %s: %v", id, err)
		return
	}
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.acknowledgedIn[id] = answer.Escalation
}

func (tr *traffic) count() int {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return len(tr.accepted)
}

// pages counts a person's pages, single or in a digest, by the summary of their alert.
func (tr *traffic) pages(person string) map[string]int {
	counts := map[string]int{}
	for _, line := range tr.Told(person) {
		counts[fireName.FindString(line)]++
	}
	return counts
}

// verify is for after run.
func (tr *traffic) verify() {
	// This alert's stages come after any that the others could wrongly be given.
	_, accepted := tr.fire("fire-99-0")
	if !accepted {
		tr.T.Fatal("the last alert was not accepted")
	}
	if !testutil.Eventually(func() bool { return len(tr.unpaged()) == 0 }) {
		tr.T.Errorf("accepted, and not mailed at both stages: %v", tr.unpaged())
	}
	duty, backup := tr.pages("duty"), tr.pages("backup")
	stoppedEarly := 0
	for _, raised := range tr.accepted {
		stored := tr.Alert(raised.ID)
		stage, acknowledged := tr.acknowledgedIn[raised.ID]
		early := stage == tr.Expand("One-{id}")
		switch {
		case stored.Summary != raised.Summary || acknowledged != (stored.State == "ACKNOWLEDGED"):
			tr.T.Errorf("%s (acknowledged: %t) is stored as %s, %s", raised.Summary, acknowledged, stored.Summary, stored.State)
		case early && (stored.Escalation != stage || backup[raised.Summary] > 0):
			tr.T.Errorf("%s escalated after its acknowledgement: %v", raised.Summary, stored.Timeline)
		case early:
			stoppedEarly++
		}
	}
	if stoppedEarly == 0 {
		tr.T.Error("no acknowledgement came in time to stop a stage")
	}
	tr.T.Logf("%d alerts accepted, %d raises unanswered; %d acknowledged, %d of them in the first stage; %d pages, %d digests, and %d repeats",
		len(tr.accepted), tr.unanswered.Load(), len(tr.acknowledgedIn), stoppedEarly, len(duty)+len(backup),
		len(tr.MailsTo("duty", "Digest of"))+len(tr.MailsTo("backup", "Digest of")), repeats(duty)+repeats(backup))
}

// unpaged leaves out what is acknowledged, which withdraws a page that is unsent.
func (tr *traffic) unpaged() (summaries []string) {
	duty, backup := tr.pages("duty"), tr.pages("backup")
	for _, a := range tr.accepted {
		if _, acknowledged := tr.acknowledgedIn[a.ID]; !acknowledged && (duty[a.Summary] == 0 || backup[a.Summary] == 0) {
			summaries = append(summaries, a.Summary)
		}
	}
	return summaries
}

func repeats(counts map[string]int) (extra int) {
	for _, n := range counts {
		extra += n - 1
	}
	return extra
}
