package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rouse/client"
	"rouse/cmd/rouse/internal/screen"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/duration"
	"rouse/shared/protocol"
	"rouse/shared/text"
	"rouse/shared/timeparse"
)

// alertFilters are the flags that select alerts.
type alertFilters struct {
	states                             stateList
	team, source, since, until, search string
	labels, severity                   []string
	mine                               bool
}

func (f *alertFilters) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(&f.states, "state", "only alerts in these states, separated by commas: "+strings.ReplaceAll(stateList(alert.States()).String(), ",", ", "))
	flags.StringVar(&f.search, "search", "", "only alerts that have all of this `TEXT`: words, \"a phrase\", NAME=VALUE, or an id")
	flags.StringVar(&f.team, "team", "", "only the alerts of the team with this `NAME`")
	flags.StringVar(&f.source, "source", "", "only the alerts of the source with this `NAME`")
	flags.BoolVar(&f.mine, "mine", false, "only alerts that are assigned to you, that you acknowledged, that paged you, or that a team of yours owns")
	flags.StringArrayVar(&f.labels, "label", nil, "only alerts with a label, as `NAME=VALUE` (may repeat)")
	flags.StringArrayVar(&f.severity, "severity", nil, "only alerts of these `SEVERITIES`, separated by commas: critical, error, warning, info")
	flags.StringVar(&f.since, "since", "", "only alerts raised since this `TIME`, which is local unless it has a zone, or within a duration such as 2h")
	flags.StringVar(&f.until, "until", "", "only alerts raised before this `TIME`, or longer ago than a duration")
}

// given reports any filter but the states.
func (f *alertFilters) given() bool {
	return f.mine || cmp.Or(f.team, f.source, f.since, f.until, f.search) != "" || len(f.labels) > 0 || len(f.severity) > 0
}

func (f *alertFilters) query(cmd *cobra.Command) (query client.AlertQuery, err error) {
	f.search = strings.TrimSpace(f.search)
	if err := refuseEmpty(cmd, "team", "source", "since", "until", "search"); err != nil {
		return query, err
	}
	query.State, query.Source, query.Search = f.states.String(), f.source, f.search
	query.Team, query.Mine, query.Severity = f.team, f.mine, strings.Join(f.severity, ",")
	switch severities, err := catalog.ParseSeverities(query.Severity); {
	case err != nil:
		return query, misuse("--%v", err)
	case len(f.severity) > 0 && len(severities) == 0:
		return query, misuse("--severity is empty")
	}
	if f.since != "" {
		if query.Since, err = timeparse.ParseSince(f.since, time.Now()); err != nil {
			return query, misuse("--since %v", err)
		}
	}
	if f.until != "" {
		if query.Until, err = timeparse.ParseUntil(f.until, time.Now()); err != nil {
			return query, misuse("--until %v", err)
		}
	}
	query.Labels, err = parsePairs("label", f.labels)
	return query, err
}

func newAlertList() *cobra.Command {
	var (
		all, members bool
		order        string
		filters      alertFilters
		query        client.AlertQuery
	)
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List alerts, worst first",
		Long: `List alerts, worst first.

The table has the unresolved alerts by severity, and the newest first within
each. It leaves out resolved alerts unless you give --all or --state, and then
has them last. It shows each group in place of its members, unless you give
--members. An alert is listed only if it passes every filter that you give.

--search looks through resolved alerts too, unless you give --state, and lists
the members of groups.

With -o json the list is the same as the API's: it is newest first unless you
give --order, it has the members and not the groups, and it includes resolved
alerts unless you give --state.`,
		Example: `  rouse alert list --state open,repairing
  rouse alert list --mine
  rouse alert list --search '"disk full" server=db1' --since 2026-10-01 --until 2026-10-08
  rouse alert list --all --team db --label env=prod --severity critical --since 7d`,
		Args: arguments,
		PreRunE: func(cmd *cobra.Command, _ []string) (err error) {
			if order != "" && order != protocol.WorstFirst && order != protocol.NewestFirst {
				return misuse("--order is %s or %s, not %q", protocol.WorstFirst, protocol.NewestFirst, order)
			}
			query, err = filters.query(cmd)
			return err
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "include resolved alerts")
	cmd.Flags().BoolVar(&members, "members", false, "list the members of groups instead of the groups")
	cmd.Flags().StringVar(&order, "order", "", "list the worst or the newest first, as `ORDER` says")
	filters.addTo(cmd)
	cmd.MarkFlagsMutuallyExclusive("state", "all")
	list := addListing(cmd)
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, _ []string) error {
		states, matching := filters.states, ""
		if filters.given() {
			matching = " matching"
		}
		none := "No" + matching + " alerts."
		if len(states) > 0 {
			none = "No" + matching + " alerts are " + strings.ReplaceAll(states.String(), ",", " or ") + "."
		} else if !all && query.Search == "" && list.format == formatTable {
			states = slices.DeleteFunc(alert.States(), func(state alert.State) bool { return state == alert.Resolved })
			none = "No" + matching + " unresolved alerts. --all lists the resolved ones."
		}
		query.State, query.Order = states.String(), order
		if list.format == formatTable {
			query.Grouped, query.Order = !members, cmp.Or(order, protocol.WorstFirst)
		}
		read := func(ctx context.Context, paging client.Paging) (protocol.Page[protocol.Alert], error) {
			return engine.FindAlerts(ctx, query, paging)
		}
		return showList(ctx, list, read, none, drawAlerts)
	})
	return cmd
}

// A stateList is the value of --state, which takes commas and may repeat.
type stateList []alert.State

func (stateList) Type() string { return "STATES" }

func (l stateList) String() string {
	words := make([]string, len(l))
	for i, state := range l {
		words[i] = string(state)
	}
	return strings.Join(words, ",")
}

func (l *stateList) Set(value string) error {
	for word := range strings.SplitSeq(value, ",") {
		state := alert.State(strings.ToUpper(strings.TrimSpace(word)))
		if !slices.Contains(alert.States(), state) {
			return fmt.Errorf("choose from %s", stateList(alert.States()))
		}
		*l = append(*l, state)
	}
	return nil
}

// An alertColumn is left out of the table if it is optional and no alert has a value for it.
type alertColumn struct {
	title    string
	optional bool
	value    func(protocol.Alert) string
}

var alertColumns = []alertColumn{
	{"ID", false, func(a protocol.Alert) string { return alert.ShortID(a.ID) }},
	{"STATE", false, func(a protocol.Alert) string { return a.State }},
	{"SEVERITY", false, func(a protocol.Alert) string { return a.Severity }},
	{"AGE", false, func(a protocol.Alert) string { return duration.Rounded(time.Since(a.RaisedAt)) }},
	{"SOURCE", false, func(a protocol.Alert) string { return a.Source }},
	{"TEAM", true, func(a protocol.Alert) string { return a.Team }},
	{"ASSIGNEE", true, func(a protocol.Alert) string { return a.Assignee }},
	{"STAGE", false, func(a protocol.Alert) string { return a.Escalation }},
	{"SNOOZED", true, snoozeLeft},
	{"SUMMARY", false, summaryInList},
}

func snoozeLeft(a protocol.Alert) string {
	if a.SnoozedUntil.IsZero() {
		return ""
	}
	return duration.Rounded(max(time.Until(a.SnoozedUntil), 0)) + " more"
}

func summaryInList(a protocol.Alert) string {
	if a.GroupOf == "" {
		return a.Summary
	}
	if a.MemberCount > 0 {
		return fmt.Sprintf("[group %s, %s] %s", a.GroupOf, text.Count(a.MemberCount, "alert"), a.Summary)
	}
	return fmt.Sprintf("[group %s] %s", a.GroupOf, a.Summary)
}

func drawAlerts(s *screen.Screen, alerts []protocol.Alert) {
	columns := slices.DeleteFunc(slices.Clone(alertColumns), func(column alertColumn) bool {
		return column.optional && !slices.ContainsFunc(alerts, func(a protocol.Alert) bool { return column.value(a) != "" })
	})
	var header screen.Row
	for _, column := range columns {
		header = append(header, column.title)
	}
	screen.Table(s, header, alerts, func(a protocol.Alert) (row screen.Row) {
		for _, column := range columns {
			row = append(row, column.value(a))
		}
		return row
	})
}
