//go:build linux

package main

import (
	"context"
	"fmt"
)

// A comparison is a scenario that either product can run, with its conditions.
type comparison struct {
	title    string
	run      scenario
	audience audience
	limit    limitMode
	// together runs both products at once, where a rate or a timer sets the time
	// and the processor does not.
	together bool
}

// comparisons returns them by name, at the chosen sizes.
func (opt options) comparisons() map[string]comparison {
	stormOf := func(n int) comparison {
		run := func(ctx context.Context, r *rig) ([]metric, error) { return storm(ctx, r, n) }
		return comparison{title: fmt.Sprintf("%d distinct alerts", n), run: run}
	}
	outageWith := func(crash bool) scenario {
		return func(ctx context.Context, r *rig) ([]metric, error) { return outage(ctx, r, crash) }
	}
	limited := func(limit limitMode) comparison {
		title := fmt.Sprintf("%d alerts to as many addresses, %s", opt.LimitedN, limit.relay())
		return comparison{title: title, run: limitedStorm, audience: manyAddresses, limit: limit, together: true}
	}
	backlog := func(n int, limit limitMode) comparison {
		title := fmt.Sprintf("A critical page behind %d info alerts, %s", n, limit.relay())
		return comparison{title: title, run: behind(n), audience: manyAddresses, limit: limit}
	}
	down := func(whom string, a audience) comparison {
		title := fmt.Sprintf("%d alerts pending for %s while the relay is down, over %v", opt.PendingN, whom, opt.Down)
		return comparison{title: title, run: relayDown, audience: a}
	}
	return map[string]comparison{
		"idle":    {title: "Idle", run: idle},
		"latency": {title: fmt.Sprintf("%d alerts, one at a time", opt.LatencyN), run: latency},
		"storm":   stormOf(opt.StormN),
		"flood":   stormOf(opt.FloodN),
		"repeat":  {title: fmt.Sprintf("%d repeats of one alert", opt.RepeatN), run: repeat},
		"crash":   {title: fmt.Sprintf("%d unsent alerts, then kill -9", opt.CrashN), run: outageWith(true)},
		"outage":  {title: fmt.Sprintf("%d alerts while the mail server is down", opt.CrashN), run: outageWith(false)},

		"refused":             limited(refusing),
		"delayed":             limited(delaying),
		"behind-refused":      backlog(opt.LimitedN, refusing),
		"behind-delayed":      backlog(opt.LimitedN, delaying),
		"far-behind-refused":  backlog(opt.BacklogN, refusing),
		"far-behind-delayed":  backlog(opt.BacklogN, delaying),
		"down":                down("as many addresses", manyAddresses),
		"down-for-one-person": down("one address", onePersonGathered),
		"person": {
			title: fmt.Sprintf("%d alerts for one person", opt.PersonN),
			run:   onePerson, audience: onePersonGathered, together: true,
		},
	}
}

func (m limitMode) relay() string {
	if m == refusing {
		return "with a relay that refuses"
	}
	return "with a relay that delays"
}
