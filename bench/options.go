//go:build linux

package main

import (
	"errors"
	"flag"
	"fmt"
	"strings"
	"time"
)

// options are what to measure, with which sizes and limits.
type options struct {
	Scenarios        []string `json:"-"`
	Rouse            string   `json:"-"`
	Alertmanager     string   `json:"-"`
	AlertmanagerText bool     `json:"alertmanager_text"`
	HostFunctions    string   `json:"-"`
	ARMFunctions     string   `json:"-"`
	JSON             bool     `json:"-"`
	BasePort         int      `json:"-"`

	SMTPPipelining bool          `json:"smtp_pipelining"`
	SMTPRoundTrip  time.Duration `json:"smtp_round_trip_ns"`

	Runs         int           `json:"runs"`
	Conns        int           `json:"conns"`
	LatencyN     int           `json:"latency_n"`
	StormN       int           `json:"storm_n"`
	FloodN       int           `json:"flood_n"`
	RepeatN      int           `json:"repeat_n"`
	CrashN       int           `json:"crash_n"`
	WaitingN     int           `json:"waiting_n"`
	AgentsN      int           `json:"agents_n"`
	FailuresN    int           `json:"failures_n"`
	DefinitionsN int           `json:"definitions_n"`
	Delay        time.Duration `json:"delay_ns"`
	Every        time.Duration `json:"every_ns"`
	Watch        time.Duration `json:"steady_ns"`
	Wait         time.Duration `json:"wait_ns"`
	Pause        time.Duration `json:"settle_ns"`
}

func parseOptions(args []string) (opt options, err error) {
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	names := flags.String("scenarios", "idle,latency,storm,repeat,crash", "comma-separated `list`; there are also flood (a larger storm),\noutage (crash without the kill), waiting, agents, apply, simulate and lambda")
	flags.StringVar(&opt.Rouse, "rouse", "", "path of the rouse `binary`")
	flags.StringVar(&opt.Alertmanager, "alertmanager", "", "path of the Alertmanager `binary` to compare with")
	flags.BoolVar(&opt.AlertmanagerText, "alertmanager-text", false, "have Alertmanager send one line of text instead of its stock HTML mail")
	flags.BoolVar(&opt.SMTPPipelining, "smtp-pipelining", false, "have the mail server offer PIPELINING")
	flags.DurationVar(&opt.SMTPRoundTrip, "smtp-round-trip", 0, "the network round trip to simulate on the way to the mail server")
	flags.StringVar(&opt.HostFunctions, "functions", "", "`folder` of the Lambda functions, built for this machine")
	flags.StringVar(&opt.ARMFunctions, "functions-arm64", "", "`folder` of the same, built for Lambda")
	flags.BoolVar(&opt.JSON, "json", false, "print JSON instead of Markdown")
	flags.IntVar(&opt.BasePort, "port", 16000, "first loopback port to try")
	flags.IntVar(&opt.Runs, "runs", 3, "repetitions of each scenario")
	flags.IntVar(&opt.Conns, "conns", 32, "concurrent HTTP connections")
	flags.IntVar(&opt.LatencyN, "latency-n", 200, "alerts that are raised one at a time, in latency and agents")
	flags.IntVar(&opt.StormN, "n", 5000, "alerts in storm")
	flags.IntVar(&opt.FloodN, "flood-n", 50_000, "alerts in flood")
	flags.IntVar(&opt.RepeatN, "repeat-n", 10_000, "requests in repeat")
	flags.IntVar(&opt.CrashN, "crash-n", 500, "alerts in crash and outage")
	flags.IntVar(&opt.WaitingN, "waiting-n", 100_000, "alerts in waiting")
	flags.IntVar(&opt.AgentsN, "agents-n", 2000, "agents in agents")
	flags.IntVar(&opt.FailuresN, "failures-n", 100, "how many of the agents see their check fail, at most")
	flags.IntVar(&opt.DefinitionsN, "definitions-n", 10_000, "definitions in apply, rounded up to whole teams of 20")
	flags.DurationVar(&opt.Delay, "delay", 2*time.Minute, "the first stage's delay in waiting; long enough to raise every alert")
	flags.DurationVar(&opt.Every, "every", 30*time.Second, "how often each agent runs its check")
	flags.DurationVar(&opt.Watch, "steady", 90*time.Second, "how long the agents are watched at rest, and then again with failures")
	flags.DurationVar(&opt.Wait, "wait", 5*time.Minute, "how long to wait for mail or a reaction before counting it lost")
	flags.DurationVar(&opt.Pause, "settle", 2*time.Second, "pause before counting duplicates or reading idle memory")
	_ = flags.Parse(args) // It exits on a mistake.
	opt.Scenarios = strings.Split(*names, ",")

	switch {
	case flags.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case min(opt.Runs, opt.Conns, opt.LatencyN, opt.StormN, opt.FloodN, opt.RepeatN, opt.CrashN, opt.AgentsN, opt.FailuresN, opt.DefinitionsN) < 1:
		err = errors.New("counts must be at least 1")
	case opt.WaitingN < 10:
		err = errors.New("-waiting-n must be at least 10, since memory is first read at a tenth of it")
	}
	return opt, err
}

// title names a scenario with its size.
func (opt options) title(scenario string) string {
	return map[string]string{
		"idle":     "Idle",
		"latency":  fmt.Sprintf("%d alerts, one at a time", opt.LatencyN),
		"storm":    fmt.Sprintf("%d distinct alerts", opt.StormN),
		"flood":    fmt.Sprintf("%d distinct alerts", opt.FloodN),
		"repeat":   fmt.Sprintf("%d repeats of one alert", opt.RepeatN),
		"crash":    fmt.Sprintf("%d unsent alerts, then kill -9", opt.CrashN),
		"outage":   fmt.Sprintf("%d alerts while the mail server is down", opt.CrashN),
		"waiting":  fmt.Sprintf("%d alerts waiting for their next stage", opt.WaitingN),
		"agents":   fmt.Sprintf("%d agents", opt.AgentsN),
		"apply":    fmt.Sprintf("%d definitions", opt.teams()*teamSize),
		"simulate": "Refusing to simulate a year of a one-second loop",
		"lambda":   "Lambda functions",
	}[scenario]
}
