package main

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rouse/client"
	"rouse/cmd/rouse/internal/screen"
	"rouse/shared/catalog"
	"rouse/shared/protocol"
	reports "rouse/shared/report"
	"rouse/shared/text"
)

func newReport() *cobra.Command {
	var (
		query        client.ReportQuery
		since, month string
	)
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Show what healed itself, what paged, and who was on call",
		Long: `Show what healed itself, what paged, and who was on call.

It counts the alerts that a reaction healed and those that paged people, and
gives the times from the first page to the acknowledgement and to the
resolution. A group counts as one that paged, however many alerts are in it.
--by team and --by source give these figures for each team or source.

It ends with what to automate: the problems that most often paged and had no
reaction, and those that a reaction keeps healing. --by problem gives these two
lists alone, and at full length.

--by user gives each person's hours on call, the part of them that was at night
or at the weekend in their own time zone, and their pages. It goes by who was on
call then, and reaches further back than alerts are kept.

Times are in UTC unless they name a zone.`,
		Example: `  rouse report --since 30d
  rouse report --by problem --since 90d
  rouse report --by user --month 2026-10 -o csv
  rouse report --by team --from 2026-10-01 --to 2026-10-15`,
		Args: arguments,
	}
	flags := cmd.Flags()
	flags.StringVar(&since, "since", "7d", "cover the last `DURATION`")
	flags.StringVar(&query.From, "from", "", "cover the time from `TIME` on")
	flags.StringVar(&query.To, "to", "", "cover the time until just before `TIME`")
	flags.StringVar(&month, "month", "", "cover a `MONTH` of UTC, such as 2026-10")
	flags.StringVar(&query.By, "by", "", "give a row to each `WHAT`: user, team, source or problem")
	flags.StringVar(&query.Night, "night", "", "with --by user, the `HOURS` that count as night (default "+reports.DefaultNight+")")
	flags.StringVar(&query.Weekend, "weekend", "", "with --by user, the `HOURS` that count as the weekend (default "+reports.DefaultWeekend+")")
	cmd.MarkFlagsMutuallyExclusive("since", "month", "from")
	cmd.MarkFlagsMutuallyExclusive("since", "month", "to")
	out := addOutput(cmd, formatCSV)
	var period reports.Period
	cmd.PreRunE = func(*cobra.Command, []string) (err error) {
		if err := completeReportQuery(&query, since, month); err != nil {
			return err
		}
		if period, err = reports.ParsePeriod(query.From, query.To, time.Now()); err != nil {
			return misuse("%v", err)
		}
		return nil
	}
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, _ []string) error {
		if query.By != "" {
			return showFigures(ctx, engine, out, query)
		}
		if query.To == "" {
			period.To = time.Time{} // The engine's clock may be ahead.
		}
		return showSummary(ctx, engine, out, period)
	})
	return cmd
}

// completeReportQuery checks the flags, and turns --since and --month into a start and an end.
func completeReportQuery(query *client.ReportQuery, since, month string) error {
	query.By = strings.ToLower(strings.TrimSpace(query.By))
	switch {
	case !slices.Contains([]string{"", protocol.ByUser, protocol.ByTeam, protocol.BySource, protocol.ByProblem}, query.By):
		return misuse("--by must be user, team, source or problem, not %.40q", query.By)
	case query.By != protocol.ByUser && query.Night+query.Weekend != "":
		return misuse("--night and --weekend need --by user")
	case month != "":
		first, err := time.Parse("2006-1", strings.TrimSpace(month))
		if err != nil {
			return misuse("--month %.40q is not a month; write one such as 2026-10", month)
		}
		query.From, query.To = first.Format(time.DateOnly), first.AddDate(0, 1, 0).Format(time.DateOnly)
	case query.From == "" && query.To == "":
		if _, err := catalog.ParseDuration(since); err != nil {
			return misuse("--since %v", err)
		}
		query.From = since
	}
	return nil
}

func showFigures(ctx context.Context, engine *client.Client, out *output, query client.ReportQuery) error {
	figures, err := engine.Report(ctx, query)
	if err != nil {
		return err
	}
	if out.format == formatCSV {
		err = reports.WriteCSV(out.cmd.OutOrStdout(), reports.FiguresCSV(figures))
	} else {
		err = show(out, figures, drawFigures)
	}
	for _, remark := range figures.Notes {
		note(out.cmd, "%s", remark)
	}
	return err
}

func showSummary(ctx context.Context, engine *client.Client, out *output, period reports.Period) error {
	alerts := client.All(ctx, func(ctx context.Context, paging client.Paging) (protocol.Page[protocol.Alert], error) {
		return engine.FindAlerts(ctx, client.AlertQuery{Grouped: true, Members: true}, paging)
	})
	summary, err := reports.Between(alerts, period.From.UTC().Truncate(time.Second), period.To.UTC())
	if err != nil {
		return err
	}
	if out.format == formatCSV {
		return reports.WriteCSV(out.cmd.OutOrStdout(), reports.OutcomesCSV(summary))
	}
	query := client.ReportQuery{By: protocol.ByProblem, From: summary.Since.Format(time.RFC3339)}
	if !summary.Until.IsZero() {
		query.To = summary.Until.Format(time.RFC3339Nano)
	}
	found, err := engine.Report(ctx, query)
	switch {
	case client.Refused(err):
		// An older engine, or a source's token, still gets the rest.
		note(out.cmd, "What to automate is left out: %v", err)
	case err != nil:
		return err
	case found.From.After(summary.Since):
		note(out.cmd, "There were too many alerts to count at once, so what to automate starts at %s.", screen.Timestamp(found.From))
	}
	summary.Problems = found.Problems
	return show(out, summary, func(s *screen.Screen, r reports.Report) {
		drawReport(s, r)
		drawProblems(s, r.Problems, summaryProblems)
	})
}

func drawReport(s *screen.Screen, r reports.Report) {
	when := "since " + screen.Timestamp(r.Since)
	if !r.Until.IsZero() {
		when = "from " + screen.Timestamp(r.Since) + " to " + screen.Timestamp(r.Until)
	}
	s.Line("%s %s: %d healed, %d observed, %d paged.", text.Count(r.Alerts, "alert"), when, r.Healed.Count, r.Observed.Count, r.Paged.Count)
	drawRepairs(s, "Healed by a reaction", r.Healed)
	drawRepairs(s, "Only observed: the reaction would have run", r.Observed)
	if r.Paged.Count == 0 {
		return
	}
	s.Gap()
	s.Heading("Paged")
	screen.Table(s, screen.Row{"TIMES", "SOURCE", "SERVER", "CHECK", "REACTION", "LAST"}, r.Paged.Rows, func(row reports.Row) screen.Row {
		return screen.Row{strconv.Itoa(row.Count), row.Source, row.Server, row.Check, row.Reaction, screen.Relative(row.LastAt)}
	})
	s.Gap()
	rows := []screen.Row{timesRow("Acknowledge", r.TimeToAcknowledge), timesRow("Resolve", r.TimeToResolve)}
	screen.Table(s, screen.Row{"FROM PAGE TO", "ALERTS", "MEDIAN", "90TH PERCENTILE"}, rows, func(row screen.Row) screen.Row { return row })
}

func drawRepairs(s *screen.Screen, title string, section reports.Section) {
	if section.Count == 0 {
		return
	}
	s.Gap()
	s.Heading("%s", title)
	header := screen.Row{"TIMES", "SERVER", "CHECK", "REACTION", "LAST"}
	hasSources := slices.ContainsFunc(section.Rows, func(row reports.Row) bool { return row.Source != "" })
	if hasSources {
		header = slices.Insert(header, 1, "SOURCE")
	}
	screen.Table(s, header, section.Rows, func(row reports.Row) screen.Row {
		cells := screen.Row{strconv.Itoa(row.Count), row.Server, row.Check, row.Reaction, screen.Relative(row.LastAt)}
		if hasSources {
			cells = slices.Insert(cells, 1, row.Source)
		}
		return cells
	})
}
