//go:build linux

package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"strings"
	"time"
)

// options are what to measure, with which sizes and limits.
type options struct {
	Scenarios     []string `json:"-"`
	Rouse         string   `json:"-"`
	Alertmanager  string   `json:"-"`
	HostFunctions string   `json:"-"`
	ARMFunctions  string   `json:"-"`
	JSON          bool     `json:"-"`
	BasePort      int      `json:"-"`

	SMTPPipelining bool          `json:"smtp_pipelining"`
	SMTPRoundTrip  time.Duration `json:"smtp_round_trip_ns"`
	RelayRate      int           `json:"relay_rate"`
	RelayBurst     int           `json:"relay_burst"`
	RefuseData     bool          `json:"relay_refuses_data"`

	Runs         int           `json:"runs"`
	Conns        int           `json:"conns"`
	LatencyN     int           `json:"latency_n"`
	StormN       int           `json:"storm_n"`
	FloodN       int           `json:"flood_n"`
	RepeatN      int           `json:"repeat_n"`
	CrashN       int           `json:"crash_n"`
	LimitedN     int           `json:"limited_n"`
	BacklogN     int           `json:"backlog_n"`
	PersonN      int           `json:"person_n"`
	PendingN     int           `json:"pending_n"`
	WaitingN     int           `json:"waiting_n"`
	AgentsN      int           `json:"agents_n"`
	FailuresN    int           `json:"failures_n"`
	DefinitionsN int           `json:"definitions_n"`
	ReplayN      int           `json:"replay_n"`
	Down         time.Duration `json:"down_ns"`
	Delay        time.Duration `json:"delay_ns"`
	Every        time.Duration `json:"every_ns"`
	Watch        time.Duration `json:"steady_ns"`
	Wait         time.Duration `json:"wait_ns"`
	Pause        time.Duration `json:"settle_ns"`
}

func parseOptions(args []string) (opt options, err error) {
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	names := flags.String("scenarios", "idle,latency,storm,repeat,crash", "comma-separated `list`; there are also flood (a larger storm),\noutage (crash without the kill), refused, delayed, behind-refused, behind-delayed,\n"+
		"far-behind-refused, far-behind-delayed, person, down, down-for-one-person,\nwaiting, agents, apply, simulate, replay and lambda")
	flags.StringVar(&opt.Rouse, "rouse", "", "path of the rouse `binary`")
	flags.StringVar(&opt.Alertmanager, "alertmanager", "", "path of the Alertmanager `binary` to compare with")
	flags.BoolVar(&opt.SMTPPipelining, "smtp-pipelining", false, "have the mail server offer PIPELINING")
	flags.DurationVar(&opt.SMTPRoundTrip, "smtp-round-trip", 0, "the network round trip to simulate on the way to the mail server")
	flags.IntVar(&opt.RelayRate, "relay-rate", 14, "mails a second that a relay with a limit takes")
	flags.IntVar(&opt.RelayBurst, "relay-burst", 0, "mails that a refusing relay takes at once (default one second's worth)")
	flags.BoolVar(&opt.RefuseData, "relay-refuses-data", false, "refuse at the end of the data instead of at MAIL; Alertmanager 0.25 takes that for success")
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
	flags.IntVar(&opt.LimitedN, "limited-n", 500, "alerts in refused, delayed, behind-refused and behind-delayed")
	flags.IntVar(&opt.BacklogN, "backlog-n", 5000, "lesser alerts in far-behind-refused and far-behind-delayed")
	flags.IntVar(&opt.PersonN, "person-n", 5000, "alerts in person")
	flags.IntVar(&opt.PendingN, "pending-n", 20_000, "alerts in down and down-for-one-person")
	flags.IntVar(&opt.WaitingN, "waiting-n", 100_000, "alerts in waiting")
	flags.IntVar(&opt.AgentsN, "agents-n", 2000, "agents in agents")
	flags.IntVar(&opt.FailuresN, "failures-n", 100, "how many of the agents see their check fail, at most")
	flags.IntVar(&opt.DefinitionsN, "definitions-n", 10_000, "definitions in apply, rounded up to whole teams of 20")
	flags.IntVar(&opt.ReplayN, "replay-n", 10_000, "alerts in replay")
	flags.DurationVar(&opt.Down, "down", 40*time.Second, "how long the target is watched while the relay is down")
	flags.DurationVar(&opt.Delay, "delay", 2*time.Minute, "the first stage's delay in waiting; long enough to raise every alert")
	flags.DurationVar(&opt.Every, "every", 30*time.Second, "how often each agent runs its check")
	flags.DurationVar(&opt.Watch, "steady", 90*time.Second, "how long the agents are watched at rest, and then again with failures")
	flags.DurationVar(&opt.Wait, "wait", 5*time.Minute, "how long to wait for mail or a reaction before counting it lost")
	flags.DurationVar(&opt.Pause, "settle", 2*time.Second, "pause before counting duplicates or reading idle memory")
	_ = flags.Parse(args) // It exits on a mistake.
	opt.Scenarios = strings.Split(*names, ",")
	opt.RelayBurst = cmp.Or(opt.RelayBurst, opt.RelayRate)

	switch {
	case flags.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case min(opt.Runs, opt.Conns, opt.LatencyN, opt.StormN, opt.FloodN, opt.RepeatN, opt.CrashN, opt.AgentsN, opt.FailuresN, opt.DefinitionsN) < 1,
		min(opt.RelayRate, opt.RelayBurst, opt.LimitedN, opt.BacklogN, opt.PersonN, opt.PendingN, opt.ReplayN) < 1:
		err = errors.New("counts must be at least 1")
	case opt.WaitingN < 10:
		err = errors.New("-waiting-n must be at least 10, since memory is first read at a tenth of it")
	}
	return opt, err
}

// title names a scenario with its size.
func (opt options) title(scenario string) string {
	if c, compared := opt.comparisons()[scenario]; compared {
		return c.title
	}
	return map[string]string{
		"waiting":  fmt.Sprintf("%d alerts waiting for their next stage", opt.WaitingN),
		"agents":   fmt.Sprintf("%d agents", opt.AgentsN),
		"apply":    fmt.Sprintf("%d definitions", opt.teams()*teamSize),
		"simulate": "Refusing to simulate a year of a one-second loop",
		"replay":   fmt.Sprintf("Replaying a month of %d alerts", opt.ReplayN),
		"lambda":   "Lambda functions",
	}[scenario]
}
