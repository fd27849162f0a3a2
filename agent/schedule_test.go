package agent

import (
	"strings"
	"testing"
	"time"

	"rouse/shared/protocol"
)

// play runs a check whenever it is due, with one letter a run: p passes, f fails
// and u is unknown; after a ? the engine awaits a result. It tells when each
// ran, with a capital for those reported.
func play(check protocol.Check, runs string) string {
	statuses := map[rune]protocol.CheckStatus{'p': protocol.Pass, 'f': protocol.Fail, 'u': protocol.Unknown}
	c, start := schedule{check: check}, time.Now()
	now := start
	var story []string
	for _, run := range runs {
		if run == '?' {
			c.awaited = true
			continue
		}
		c.begin(now)
		letter := string(run)
		if c.record(statuses[run], now) {
			letter = strings.ToUpper(letter)
		}
		story = append(story, letter+"@"+now.Sub(start).String())
		now = c.due
	}
	return strings.Join(story, " ")
}

func TestSchedule(t *testing.T) {
	for _, test := range []struct {
		name       string
		every      protocol.Seconds
		failures   int
		runs, want string
	}{
		{"only the first pass is news", 10, 2, "ppp", "P@0s p@10s p@20s"},
		{"a pass is restated hourly", 1200, 2, "ppppp", "P@0s p@20m0s p@40m0s P@1h0m0s p@1h20m0s"},
		{"a blip is never reported", 10, 2, "pfpfp", "P@0s f@10s p@14s f@24s p@28s"},
		{"a blip does not hide the first pass", 10, 2, "fp", "f@0s P@4s"},
		{"a failure is confirmed quickly, then reported each run", 10, 3, "ffffpp", "f@0s f@4s F@8s F@18s P@28s p@38s"},
		{"confirming never slows a quick check", 1, 2, "fuu", "f@0s U@1s U@2s"},
		{"an awaited result is reported, whatever it is", 10, 3, "p?pp?ffp", "P@0s P@10s p@20s F@30s f@40s P@44s"},
		{"one failure may be enough", 10, 1, "pfp", "P@0s F@10s P@20s"},
	} {
		if got := play(protocol.Check{Every: test.every, Failures: test.failures}, test.runs); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestBrokenCheckIsReportedAtOnce(t *testing.T) {
	if got := play(protocol.Check{Every: 10, Failures: 3, Broken: "no secret"}, "u"); got != "U@0s" {
		t.Errorf("got %s", got)
	}
}

func TestFleetThatStartsTogetherSpreadsOut(t *testing.T) {
	const every, agents = 30 * time.Second, 2000
	start := time.Now()
	for _, status := range []protocol.CheckStatus{protocol.Pass, protocol.Fail} {
		runsInSecond := map[time.Duration]int{}
		for range agents {
			c := newSchedule(protocol.Check{Every: protocol.InSeconds(every), Failures: 2}, start)
			if wait := c.due.Sub(start); wait > time.Second {
				t.Fatalf("the first run waits %s", wait)
			}
			for run := range 4 {
				now := c.due
				c.begin(now)
				c.record(status, now)
				if gap := c.due.Sub(now); gap > every || gap < every/10 || run > 1 && gap != every {
					t.Fatalf("%s: gap %d is %s", status, run+1, gap)
				}
			}
			runsInSecond[(c.due.Sub(start)%every)/time.Second]++
		}
		for second, runs := range runsInSecond {
			if runs > agents/10 {
				t.Errorf("%s: %d of %d agents run in second %d", status, runs, agents, second)
			}
		}
	}
}
