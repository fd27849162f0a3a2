//go:build linux

package main

import (
	"fmt"
	"slices"
)

// A goal bounds one of Rouse's figures, or the ratio of two figures.
type goal struct {
	scenario string
	metric   string
	what     string
	of, over series
	absolute bool // There is no over.
	atLeast  float64
	atMost   float64 // If atLeast is 0.
}

// goals are the targets that docs/reference/performance.md states.
func (rep *report) goals() []goal { return append(rep.deliveryGoals(), rep.speedGoals()...) }

// limit is the goal that a figure of Rouse's is no more than most.
func (rep *report) limit(scenario, metric, what string, most float64) goal {
	return goal{scenario: scenario, metric: metric, what: what, of: rep.series(scenario, metric, rouseName), absolute: true, atMost: most}
}

// deliveryGoals are for a relay that is limited or down, and for digests. Only
// what the relay's rate dictates may grow with the number of alerts.
func (rep *report) deliveryGoals() (goals []goal) {
	opt := rep.Options
	// 40 s for 500 at 14 a second.
	allMailed := 40 * 14 * float64(opt.LimitedN) / (500 * float64(opt.RelayRate))
	for _, scenario := range []string{"refused", "delayed"} {
		goals = append(goals, rep.limit(scenario, "all_mailed_s", "seconds until all are mailed", allMailed))
	}
	// Fewer than half as many as there are alerts.
	goals = append(goals, rep.limit("refused", "refusals", "refusals", float64((opt.LimitedN-1)/2)))
	for _, scenario := range []string{"behind-refused", "behind-delayed", "far-behind-refused", "far-behind-delayed"} {
		goals = append(goals, rep.limit(scenario, "critical_max_s", fmt.Sprintf("seconds from raise to mail, the slowest of %d", criticalPages), 2))
	}
	goals = append(goals,
		rep.limit("person", "messages", "messages", 15),
		rep.limit("person", "count_known_s", "seconds until the subjects count them all", 35),
	)
	periods := opt.Down.Seconds() / 40
	for _, scenario := range []string{"down", "down-for-one-person"} {
		goals = append(goals,
			rep.limit(scenario, "cpu_s", "seconds of processor time", periods),
			rep.limit(scenario, "written_mb", "MB written", 10*periods),
		)
	}
	return goals
}

// speedGoals are for a relay that takes everything at once.
func (rep *report) speedGoals() []goal {
	opt := rep.Options
	ours := func(scenario, metric string) series { return rep.series(scenario, metric, rouseName) }
	theirs := func(scenario, metric string) series { return rep.series(scenario, metric, alertmanagerName) }
	share := func(scenario, metric, what string, most float64) goal {
		return goal{
			scenario: scenario, metric: metric, what: what + ", Rouse / Alertmanager",
			of: ours(scenario, metric), over: theirs(scenario, metric), atMost: most,
		}
	}
	const allMailed = "all_mailed_s"
	fewest := opt.waitingSteps()[0]
	return []goal{
		share("latency", "mail_p50_ms", "ms from raise to mail at p50", 1.1),
		{
			scenario: "flood", metric: allMailed, what: "seconds until all are mailed, Alertmanager / Rouse",
			of: theirs("flood", allMailed), over: ours("flood", allMailed), atLeast: 3,
		},
		{
			scenario: "flood", metric: allMailed, what: fmt.Sprintf("Rouse's seconds / its seconds for %d", opt.StormN),
			of: ours("flood", allMailed), over: ours("storm", allMailed),
			atMost: 1.2 * float64(opt.FloodN) / float64(opt.StormN),
		},
		share("flood", "peak_rss_mib", "peak MiB", 0.5),
		{
			scenario: "repeat", metric: "accepted_per_s", what: "accepted each second, Rouse / Alertmanager",
			of: ours("repeat", "accepted_per_s"), over: theirs("repeat", "accepted_per_s"), atLeast: 1,
		},
		share("idle", "rss_mib", "MiB", 1.25),
		{
			scenario: "waiting", metric: memoryAt(opt.WaitingN), what: fmt.Sprintf("MiB / MiB with %d", fewest),
			of: ours("waiting", memoryAt(opt.WaitingN)), over: ours("waiting", memoryAt(fewest)), atMost: 1.25,
		},
		rep.limit("waiting", "stage_late_max_ms", "ms that the latest stage was late", 1000),
	}
}

// verdicts has a line for each goal whose figures were measured.
func (rep *report) verdicts() (lines [][]string) {
	for _, g := range rep.goals() {
		if len(g.of) == 0 || !g.absolute && len(g.over) == 0 {
			continue
		}
		bound := "at most " + formatValue(g.atMost)
		if g.atLeast > 0 {
			bound = "at least " + formatValue(g.atLeast)
		}
		measured := rep.figure(g.metric, median(g.of))
		if !g.absolute {
			measured += " / " + rep.figure(g.metric, median(g.over))
		}
		lines = append(lines, []string{
			rep.Options.title(g.scenario) + ": " + g.what,
			measured, bound, formatRatio(ratio(g.of, g.over)), rep.verdict(g),
		})
	}
	return lines
}

func (rep *report) verdict(g goal) string {
	// Speed that comes of dropping alerts meets nothing.
	for _, dropped := range []string{"rejected", "lost", "overcounted"} {
		if counts := rep.series(g.scenario, dropped, rouseName); len(counts) > 0 && slices.Max(counts) > 0 {
			return "No: alerts were " + dropped
		}
	}
	if waited := rep.series(g.scenario, "waiting_at_once", rouseName); len(waited) > 0 && slices.Min(waited) < float64(rep.Options.WaitingN) {
		return "Unknown: raise -delay"
	}
	if backlog := rep.series(g.scenario, "backlog", rouseName); len(backlog) > 0 && slices.Min(backlog) == 0 {
		return "Unknown: there was no backlog"
	}
	measured := ratio(g.of, g.over)
	if g.absolute {
		measured = new(median(g.of))
	}
	switch {
	case measured == nil:
		return "Unknown: raise -wait"
	case g.atLeast > 0 && *measured >= g.atLeast, g.atLeast == 0 && *measured <= g.atMost:
		return "Yes"
	}
	return "No"
}
