package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"rouse/client"
	"rouse/cmd/rouse/internal/screen"
	"rouse/shared/alert"
	"rouse/shared/protocol"
	"rouse/shared/text"
)

// answerCommand makes cmd answer the alerts that it is given or, with --matching, all that pass some filters.
func answerCommand(cmd *cobra.Command, action alert.Action, one engineCall[protocol.Alert]) *cobra.Command {
	var (
		filters       alertFilters
		query         client.AlertQuery
		matching, yes bool
	)
	cmd.Long += `

With --matching it takes every alert that passes the filters, which are those
of 'rouse alert list'. It says how many there are and asks first. Alerts that
arrive after it has counted are left as they are.`
	cmd.Example = fmt.Sprintf("  rouse alert %[1]s 6T9VYZC4\n  rouse alert %[1]s --matching --source Prometheus --search 'disk env=test'", cmd.Name())
	cmd.Flags().BoolVar(&matching, "matching", false, "take every alert that passes the filters")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "with --matching, do not ask first")
	filters.addTo(cmd)
	out := addOutput(cmd)
	cmd.Args = func(cmd *cobra.Command, ids []string) error {
		switch narrows := filters.given() || len(filters.states) > 0; {
		case matching && len(ids) > 0:
			return errors.New("give either ids or --matching")
		case !matching && narrows:
			return errors.New("a filter needs --matching")
		case !matching && len(ids) == 0:
			return fmt.Errorf("ID is missing: %s %s ID..., or give --matching", cmd.Parent().CommandPath(), cmd.Name())
		}
		return arguments(cmd, ids)
	}
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		query, err = filters.query(cmd)
		return err
	}
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, ids []string) error {
		if matching {
			return answerMatching(ctx, engine, out, action, query, yes)
		}
		return forEachAlert(out, ids, func(id string) (protocol.Alert, error) { return one(ctx, engine, id) }, drawAlertState)
	})
	return cmd
}

func answerMatching(ctx context.Context, engine *client.Client, out *output, action alert.Action, query client.AlertQuery, yes bool) error {
	preview, err := engine.PreviewMatching(ctx, string(action), query)
	if err != nil {
		return err
	}
	reach := alert.Reach(preview.BulkReach)
	for _, line := range reach.Notes(action) {
		note(out.cmd, "%s", line)
	}
	if !yes && !reach.IsEmpty() && !askYesNo(out.cmd, reach.Question(action)) {
		return errors.New("nothing was changed; --yes goes ahead without asking")
	}
	var tally alert.Tally
	for cursor, more := "", !reach.IsEmpty(); more; more = cursor != "" {
		step, err := engine.AnswerMatching(ctx, string(action), query, preview.AsOf, cursor)
		if err != nil {
			note(out.cmd, "Before the step that failed: %s", tally.Describe(action))
			return err
		}
		tally.Add(alert.Tally(step.BulkTally))
		cursor = step.Next
	}
	err = show(out, protocol.BulkTally(tally), func(s *screen.Screen, _ protocol.BulkTally) { s.Line("%s", tally.Describe(action)) })
	if err == nil && tally.Refused > 0 {
		return fmt.Errorf("it failed for %s", text.Count(tally.Refused, "alert"))
	}
	return err
}
