package main

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"rouse/client"
	"rouse/cmd/rouse/internal/screen"
	"rouse/infra/simulator"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/replay"
	reporting "rouse/shared/report"
	"rouse/shared/text"
	"rouse/shared/timeparse"
)

// A replay of up to smallReplay alerts trades memory for time, since it makes much garbage and keeps little.
const (
	smallReplay          = 25_000
	smallReplayGCPercent = 300
)

// shownUnreached is how many alerts the table lists.
const shownUnreached = 20

// replayFlags holds the flags of replay, as they were typed.
type replayFlags struct {
	paths               []string
	since, until, night string
	prune               bool
	scope               catalog.Prune
}

func newReplay() *cobra.Command {
	var given replayFlags
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Show who past alerts would have paged under other definitions",
		Long: `Show who past alerts would have paged under other definitions.

This plays the stored alerts of a period, with their real acknowledgements and
resolves, through the present definitions and through those that 'rouse apply'
would make of the files. It says who would have been paged more or less, by day
and by night, which alerts would have reached nobody, and what it had to assume.

It runs on this machine. It changes nothing, sends nothing and runs no script.`,
		Example: `  rouse replay -f oncall/ --since 30d
  rouse replay -f oncall/ --prune --all --since 2026-09-01 --until 2026-10-01 -o json`,
		Args:    arguments,
		PreRunE: func(*cobra.Command, []string) error { return given.check() },
	}
	addFiles(cmd, &given.paths)
	flags := cmd.Flags()
	flags.StringVar(&given.since, "since", "", "start this `DURATION` ago, such as 30d, or at a time, in UTC unless it says (required)")
	flags.StringVar(&given.until, "until", "", "end at this `TIME` (default now)")
	flags.StringVar(&given.night, "night", reporting.DefaultNight, "the `HOURS` that count as night, in each person's zone")
	flags.BoolVar(&given.prune, "prune", false, "leave out the definitions that are not in the files, as apply would delete them")
	flags.StringVar(&given.scope.Application, "application", "", "prune only the application with this `NAME`")
	flags.BoolVar(&given.scope.All, "all", false, "prune everything")
	cmd.MarkFlagsMutuallyExclusive("application", "all")
	require(cmd, "since")
	out := addOutput(cmd)
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, _ []string) error { return given.run(ctx, engine, out) })
	return cmd
}

func (given replayFlags) check() error {
	switch scoped := given.scope != (catalog.Prune{}); {
	case given.prune && !scoped:
		return misuse("--prune needs --application NAME or --all, to say what may be left out")
	case scoped && !given.prune:
		return misuse("--application and --all only say what --prune may leave out")
	}
	now := time.Now().UTC()
	since, err := timeparse.ParseSince(given.since, now)
	if err != nil {
		return misuse("--since %v", err)
	}
	until := now
	if given.until != "" {
		if until, err = timeparse.ParseEnd(given.until, since, now); err != nil {
			return misuse("--until %v", err)
		}
	}
	if !until.After(since) {
		return misuse("the period must end after --since %.80q", given.since)
	}
	if _, err := reporting.ParseOffHours(given.night, ""); err != nil {
		return misuse("--%v", err)
	}
	return nil
}

func (given replayFlags) run(ctx context.Context, engine *client.Client, out *output) error {
	off, err := reporting.ParseOffHours(given.night, "")
	if err != nil {
		return err
	}
	files, err := readCatalogFiles(out.cmd, given.paths)
	if err != nil {
		return err
	}
	setup, err := engine.ReplaySetup(ctx, given.since, given.until)
	if err != nil {
		return err
	}
	sides, err := replay.NewSides(setup, files, given.scope)
	if _, mistaken := errors.AsType[catalog.Problems](err); mistaken {
		if setup.Partial {
			note(out.cmd, "A replay lacks the definitions that you may not view, and all that depend on them.")
		}
		return invalidDefinitions(err)
	}
	if err != nil {
		return err
	}
	history, err := engine.ReplayHistory(ctx, setup)
	if err != nil {
		return err
	}
	if len(history.Alerts) <= smallReplay {
		defer debug.SetGCPercent(debug.SetGCPercent(smallReplayGCPercent))
	}
	result, err := simulator.Replay(ctx, history, sides, off)
	if err != nil {
		return err
	}
	return show(out, result, drawReplay)
}

func drawReplay(s *screen.Screen, r replay.Result) {
	const layout = "2006-01-02 15:04 MST"
	s.Heading("%s from %s to %s", text.Count(r.Alerts, "alert"), r.From.Local().Format(layout), r.To.Local().Format(layout))
	s.Line("Before is revision %d. After has %s.", r.Revision, text.Count(r.Changes, "changed definition"))
	s.Gap()
	if len(r.People) == 0 {
		s.Line("Nobody is paged, before or after.")
	} else {
		screen.Table(s, screen.Row{"PAGED", "RECORDED", "BEFORE", "AFTER", "CHANGE", "BY DAY", "BY NIGHT"}, r.People, replayRow)
	}
	s.Gap()
	drawUnreached(s, r)
	s.Gap()
	s.Heading("Assumptions")
	for _, assumption := range r.Assumptions {
		s.Line("- %s", assumption)
	}
}

func replayRow(p replay.Person) screen.Row {
	who, recorded, change := p.Address, "", ""
	if p.User != "" {
		who = alert.Target{User: p.User, Address: p.Address}.String()
	}
	if p.Recorded != nil {
		recorded = strconv.Itoa(*p.Recorded)
	}
	if p.After != p.Before {
		change = fmt.Sprintf("%+d", p.After-p.Before)
	}
	step := func(before, after int) string {
		if before == after {
			return strconv.Itoa(before)
		}
		return fmt.Sprintf("%d → %d", before, after)
	}
	return screen.Row{who, recorded, strconv.Itoa(p.Before), strconv.Itoa(p.After), change, step(p.DayBefore, p.DayAfter), step(p.NightBefore, p.NightAfter)}
}

func drawUnreached(s *screen.Screen, r replay.Result) {
	if len(r.NewlyReached) > 0 {
		s.Line("%s that reached nobody before would have reached someone.", text.Count(len(r.NewlyReached), "alert"))
	}
	if r.LeftOut > 0 {
		s.Line("%s could not be played, because you may not view how they are routed.", text.Count(r.LeftOut, "further alert"))
	}
	if len(r.Unreached) == 0 {
		if r.Alerts > 0 {
			s.Line("Every alert that was played would have reached someone.")
		}
		return
	}
	fresh := slices.IndexFunc(r.Unreached, func(u replay.Unreached) bool { return !u.New })
	if fresh < 0 {
		fresh = len(r.Unreached)
	}
	s.Heading("%s would have reached nobody, of which %d reached someone before", text.Count(len(r.Unreached), "alert"), fresh)
	shown := r.Unreached[:min(len(r.Unreached), shownUnreached)]
	screen.Table(s, screen.Row{"ALERT", "RAISED", "BEFORE", "SUMMARY", "WHY"}, shown, func(u replay.Unreached) screen.Row {
		before := "nobody"
		if u.New {
			before = "paged"
		}
		return screen.Row{alert.ShortID(u.ID), u.RaisedAt.Local().Format("Jan 02 15:04"), before, text.CutChars(u.Summary, 40), u.Reason}
	})
	if more := len(r.Unreached) - len(shown); more > 0 {
		s.Line("… and %d more, which -o json shows", more)
	}
}
