//go:build linux

package main

import (
	"fmt"
	"slices"
)

// A goal bounds the ratio of two figures.
type goal struct {
	scenario string
	what     string
	of, over series
	atLeast  float64
	atMost   float64 // If atLeast is 0.
}

// goals are the targets that docs/reference/performance.md states.
func (rep *report) goals() []goal {
	opt := rep.Options
	ours := func(scenario, metric string) series { return rep.series(scenario, metric, rouseName) }
	share := func(scenario, metric, what string, most float64) goal {
		return goal{scenario, what + ", Rouse / Alertmanager", ours(scenario, metric), rep.series(scenario, metric, alertmanagerName), 0, most}
	}
	faster := func(scenario string, least float64) goal {
		const metric = "all_mailed_s"
		return goal{scenario, "seconds until all are mailed, Alertmanager / Rouse", rep.series(scenario, metric, alertmanagerName), ours(scenario, metric), least, 0}
	}
	fewest := opt.waitingSteps()[0]
	return []goal{
		share("latency", "mail_p50_ms", "ms from raise to mail at p50", 0.6),
		share("latency", "mail_p99_ms", "ms from raise to mail at p99", 0.6),
		faster("storm", 3),
		faster("flood", 4),
		{
			scenario: "flood", what: fmt.Sprintf("Rouse's seconds / its seconds for %d", opt.StormN),
			of: ours("flood", "all_mailed_s"), over: ours("storm", "all_mailed_s"),
			atMost: 1.2 * float64(opt.FloodN) / float64(opt.StormN),
		},
		share("flood", "peak_rss_mib", "peak MiB", 1.0/20),
		{
			scenario: "repeat", what: "accepted each second, Rouse / Alertmanager",
			of: ours("repeat", "accepted_per_s"), over: rep.series("repeat", "accepted_per_s", alertmanagerName), atLeast: 1,
		},
		share("idle", "rss_mib", "MiB", 1.25),
		{
			scenario: "waiting", what: fmt.Sprintf("MiB / MiB with %d", fewest),
			of: ours("waiting", memoryAt(opt.WaitingN)), over: ours("waiting", memoryAt(fewest)), atMost: 1.25,
		},
		{
			scenario: "waiting", what: "ms that the latest stage was late / a second",
			of: ours("waiting", "stage_late_max_ms"), over: series{1000}, atMost: 1,
		},
	}
}

// verdicts has a line for each goal whose figures were measured.
func (rep *report) verdicts() (lines [][]string) {
	for _, g := range rep.goals() {
		if len(g.of) == 0 || len(g.over) == 0 {
			continue
		}
		bound := "at most " + formatValue(g.atMost)
		if g.atLeast > 0 {
			bound = "at least " + formatValue(g.atLeast)
		}
		lines = append(lines, []string{
			rep.Options.title(g.scenario) + ": " + g.what,
			formatValue(median(g.of)) + " / " + formatValue(median(g.over)),
			bound, formatRatio(ratio(g.of, g.over)), rep.verdict(g),
		})
	}
	return lines
}

func (rep *report) verdict(g goal) string {
	// Speed that comes of dropping alerts meets nothing.
	for _, dropped := range []string{"rejected", "lost"} {
		if counts := rep.series(g.scenario, dropped, rouseName); len(counts) > 0 && slices.Max(counts) > 0 {
			return "No: alerts were " + dropped
		}
	}
	if waited := rep.series(g.scenario, "waiting_at_once", rouseName); len(waited) > 0 && slices.Min(waited) < float64(rep.Options.WaitingN) {
		return "Unknown: raise -delay"
	}
	switch measured := ratio(g.of, g.over); {
	case measured == nil:
		return "Unknown: raise -wait"
	case g.atLeast > 0 && *measured >= g.atLeast, g.atLeast == 0 && *measured <= g.atMost:
		return "Yes"
	}
	return "No"
}
