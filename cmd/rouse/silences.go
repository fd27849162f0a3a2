package main

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rouse/client"
	"rouse/cmd/rouse/internal/screen"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/protocol"
	"rouse/shared/timeparse"
)

func newSilence() *cobra.Command {
	return commandGroup("silence", "Stop pages and reactions for a while",
		newSilenceAdd(),
		listCommand(&cobra.Command{Use: "list", Short: "List the current and planned silences, newest first, and the maintenance windows"},
			(*client.Client).Silences, "No silences are in force or planned.", drawSilences),
		idCommand(&cobra.Command{Use: "show ID", Short: "Show a silence, and the alerts that it holds"}, method((*client.Client).Silence), drawSilence),
		newSilenceExtend(),
		idCommand(&cobra.Command{Use: "end ID", Short: "End a silence now, or cancel one that is planned", Long: `End a silence now, or cancel one that is planned.

A MaintenanceWindow, which is listed as window:NAME, cannot be ended in this
way. Change or delete its definition.`},
			method((*client.Client).EndSilence),
			func(s *screen.Screen, ended protocol.Silence) {
				s.Line("Ended the silence of %s. What is still broken is handled now.", matchOf(ended))
			}),
	)
}

// silenceFlags are those of silence add, as they were typed.
type silenceFlags struct {
	matches                      []string
	alert, length, from, comment string
	dryRun                       bool
}

func newSilenceAdd() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add",
		Short: "Add a silence, and print its id",
		Long: `Add a silence, and print its id.

A silence stops the pages and reactions of the alerts that match it. Standard
output gets the id and nothing else, and standard error says how many alerts it
holds. Whatever is still failing when the silence ends is handled then.

In --match, KEY is source, server, check, key, severity or the name of a label.
Commas separate alternatives, and KEY!=GLOB leaves alerts out. An alert is
silenced only if it fits every match. To silence one alert or one group, give
--alert instead.`,
		Example: `  rouse silence add --match 'server=db*' --for 2h --comment "Patching"
  rouse silence add --match server=web1 --match check=nginx --from "Sat 22:00" --for 4h
  rouse silence add --match server=db1,db2 --match 'check!=disk' --for 1h --dry-run
  rouse silence add --alert 01KEAB3S5M8Q2W7XN4R6T9VYZC --for 30m`,
		Args: arguments,
	}
	var (
		given   silenceFlags
		request protocol.SilenceRequest
	)
	cmd.Flags().StringArrayVar(&given.matches, "match", nil, "what to silence, as `KEY=GLOB` (may repeat)")
	cmd.Flags().StringVar(&given.alert, "alert", "", "silence only the alert or group with this `ID`")
	cmd.Flags().BoolVar(&given.dryRun, "dry-run", false, "say how many alerts it would hold, and add nothing")
	cmd.Flags().StringVar(&given.length, "for", "", "silence it for this `DURATION`, such as 2h (required)")
	cmd.Flags().StringVar(&given.from, "from", "", "start at this `TIME`, which is local unless it has a zone (default now)")
	cmd.Flags().StringVar(&given.comment, "comment", "", "`TEXT` that says why")
	require(cmd, "for")
	out := addOutput(cmd)
	// More matches may follow one --match.
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		for ; len(args) > 0 && len(given.matches) > 0 && strings.Contains(args[0], "="); args = args[1:] {
			given.matches = append(given.matches, args[0])
		}
		return arguments(cmd, args)
	}
	cmd.PreRunE = func(*cobra.Command, []string) (err error) {
		request, err = given.request(cmd)
		return err
	}
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, _ []string) error {
		added, err := engine.AddSilence(ctx, request)
		if err != nil {
			return err
		}
		for _, warning := range added.Warnings {
			note(cmd, "warning: %s", warning)
		}
		if request.DryRun {
			return show(out, added, func(s *screen.Screen, planned protocol.Silence) {
				s.Line("Would silence %s. %s", spanOf(planned), effectOf(planned).Describe(false))
			})
		}
		note(cmd, "Silences %s. %s", spanOf(added), effectOf(added).Describe(!request.From.After(time.Now())))
		return show(out, added, func(s *screen.Screen, added protocol.Silence) { s.Line("%s", added.ID) })
	})
	return cmd
}

func (given silenceFlags) request(cmd *cobra.Command) (request protocol.SilenceRequest, err error) {
	if err := missingFlags(cmd); err != nil {
		return request, usageError{err}
	}
	if (given.alert == "") == (len(given.matches) == 0) {
		return request, misuse("give either --match or --alert")
	}
	request.Alert, request.DryRun = given.alert, given.dryRun
	if request.Match, err = parsePairs("match", given.matches); err != nil {
		return request, err
	}
	length, err := catalog.ParseDuration(given.length)
	if err != nil {
		return request, misuse("--for %v", err)
	}
	if cmd.Flag("from").Changed {
		if request.From, err = timeparse.Parse(given.from, time.Now()); err != nil {
			return request, misuse("--from %v", err)
		}
	}
	request.For, request.Comment = protocol.InSeconds(time.Duration(length)), given.comment
	return request, nil
}

func newSilenceExtend() *cobra.Command {
	var (
		typed string
		by    catalog.Duration
	)
	cmd := &cobra.Command{
		Use:     "extend ID",
		Short:   "Put off the end of a silence",
		Example: "  rouse silence extend 01KEAB3S5M8Q2W7XN4R6T9VYZC --by 2h",
		PreRunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := missingFlags(cmd); err != nil {
				return usageError{err}
			}
			if by, err = catalog.ParseDuration(typed); err != nil {
				return misuse("--by %v", err)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&typed, "by", "", "add this `DURATION` to its present end, such as 2h (required)")
	require(cmd, "by")
	extend := func(ctx context.Context, engine *client.Client, id string) (protocol.Silence, error) {
		return engine.ExtendSilence(ctx, id, time.Duration(by))
	}
	return idCommand(cmd, extend, func(s *screen.Screen, longer protocol.Silence) {
		s.Line("The silence of %s now ends at %s. It holds %s.", matchOf(longer), screen.Timestamp(longer.To), effectOf(longer).Held())
	})
}

func drawSilence(s *screen.Screen, silence protocol.Silence) {
	drawSilences(s, []protocol.Silence{silence})
	if len(silence.Held) == 0 {
		return
	}
	s.Gap()
	screen.Table(s, screen.Row{"ALERT", "SUMMARY"}, silence.Held, func(held protocol.Member) screen.Row {
		return screen.Row{alert.ShortID(held.ID), held.Headline}
	})
	if more := silence.Holds - len(silence.Held); more > 0 {
		s.Line("… and %d more", more)
	}
}

func drawSilences(s *screen.Screen, silences []protocol.Silence) {
	screen.Table(s, screen.Row{"ID", "MATCH", "HOLDS", "STARTS", "ENDS", "BY", "COMMENT"}, silences, func(one protocol.Silence) screen.Row {
		by := one.By
		if one.Window != "" {
			by = "recurs " + one.Recurs
		}
		return screen.Row{one.ID, matchOf(one), effectOf(one).Held(), screen.Relative(one.From), screen.Timestamp(one.To), by, one.Comment}
	})
}

func effectOf(silence protocol.Silence) alert.Effect {
	return alert.Effect{Holds: silence.Holds, Matched: silence.Matched, AtLeast: silence.AtLeast}
}

func spanOf(silence protocol.Silence) string {
	return matchOf(silence) + " from " + screen.Timestamp(silence.From) + " until " + screen.Timestamp(silence.To)
}

func matchOf(silence protocol.Silence) string {
	terms := alert.Silence{Match: silence.Match, Alert: silence.Alert, Group: silence.Group}.Terms()
	if silence.Redacted {
		terms = "(hidden)"
	}
	if len(silence.Applications) > 0 {
		terms += " in " + strings.Join(silence.Applications, ", ")
	}
	return terms
}
