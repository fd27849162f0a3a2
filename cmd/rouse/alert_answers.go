package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"rouse/client"
	"rouse/cmd/rouse/internal/screen"
	"rouse/shared/alert"
	"rouse/shared/catalog"
	"rouse/shared/protocol"
	"rouse/shared/text"
)

// alertsCommand makes cmd pass each of its arguments to the engine, and print the answers.
func alertsCommand(cmd *cobra.Command, ask engineCall[protocol.Alert], draw func(*screen.Screen, protocol.Alert)) *cobra.Command {
	out := addOutput(cmd)
	cmd.Args = arguments
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, ids []string) error {
		return forEachAlert(out, ids, func(id string) (protocol.Alert, error) { return ask(ctx, engine, id) }, draw)
	})
	return cmd
}

// forEachAlert goes on past an alert that fails, and fails at the end if any did.
func forEachAlert(out *output, ids []string, ask func(id string) (protocol.Alert, error), draw func(*screen.Screen, protocol.Alert)) error {
	failed := 0
	for _, id := range ids {
		answer, err := ask(id)
		if err == nil {
			err = show(out, answer, draw)
		}
		switch {
		case err == nil:
		case len(ids) == 1 || client.Status(err) == http.StatusUnauthorized:
			return err
		default:
			failed++
			note(out.cmd, "%.40s: %v", id, err)
		}
	}
	if failed > 0 {
		return fmt.Errorf("it failed for %d of %s", failed, text.Count(len(ids), "alert"))
	}
	return nil
}

func newAlertAck() *cobra.Command {
	return answerCommand(&cobra.Command{
		Use:   "ack [ID]...",
		Short: "Acknowledge alerts, which stops their escalation",
		Long:  "Acknowledge alerts, which stops their escalation.",
	}, alert.AcknowledgeAction, method((*client.Client).Acknowledge))
}

func newAlertUnack() *cobra.Command {
	return alertsCommand(&cobra.Command{
		Use:   "unack ID...",
		Short: "Take back an acknowledgement or a snooze",
		Long: `Take back an acknowledgement or a snooze.

The stage that the alert had reached pages again, and the chain goes on from
there.`,
	}, method((*client.Client).Unacknowledge), drawAlertStage)
}

func newAlertResolve() *cobra.Command {
	return answerCommand(&cobra.Command{
		Use:   "resolve [ID]...",
		Short: "Resolve alerts",
		Long: `Resolve alerts.

The people who were paged are told that they are resolved.`,
	}, alert.ResolveAction, method((*client.Client).Resolve))
}

func newAlertSnooze() *cobra.Command {
	var (
		typed string
		lasts catalog.Duration
	)
	cmd := &cobra.Command{
		Use:   "snooze ID...",
		Short: "Acknowledge alerts for a time",
		Long: `Acknowledge alerts for a time.

If an alert is still unresolved when the time is up, the stage that it had
reached pages again. Snoozing it again replaces the time.`,
		Example: "  rouse alert snooze 6T9VYZC4 --for 2h",
		PreRunE: func(*cobra.Command, []string) (err error) {
			if lasts, err = catalog.ParseDuration(typed); err != nil {
				return misuse("--for %v", err)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&typed, "for", "", "snooze for this `DURATION`, such as 30m (required)")
	require(cmd, "for")
	return alertsCommand(cmd, func(ctx context.Context, engine *client.Client, id string) (protocol.Alert, error) {
		return engine.Snooze(ctx, id, time.Duration(lasts))
	}, func(s *screen.Screen, a protocol.Alert) {
		drawAlertState(s, a)
		s.Fields(screen.Row{"Snoozed until", screen.Timestamp(a.SnoozedUntil)})
	})
}

func newAlertEscalate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "escalate ID...",
		Short: "Page the next stage of alerts now",
		Long: `Page the next stage of alerts now.

An acknowledged alert is OPEN again afterwards. If it was at its last stage,
that stage pages again. A group moves on by one stage, however many of its
members you name.`,
		Args: arguments,
	}
	out := addOutput(cmd)
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, ids []string) error {
		var escalated []protocol.Alert
		return forEachAlert(out, ids, func(id string) (protocol.Alert, error) {
			if i := indexOfPagingAlert(ctx, engine, escalated, id); i >= 0 {
				return escalated[i], nil
			}
			answer, err := engine.Escalate(ctx, id)
			if err == nil {
				escalated = append(escalated, answer)
			}
			return answer, err
		}, drawAlertStage)
	})
	return cmd
}

// indexOfPagingAlert finds, among some alerts, the one with an id or the group that pages for it.
func indexOfPagingAlert(ctx context.Context, engine *client.Client, alerts []protocol.Alert, id string) int {
	if len(alerts) == 0 {
		return -1
	}
	// If it cannot be read, escalating it either works or says why not.
	named, _ := engine.Alert(ctx, id, "")
	return slices.IndexFunc(alerts, func(a protocol.Alert) bool { return a.ID == named.ID || !named.LeftGroup && a.ID == named.Group })
}

func newAlertNote() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "note ID TEXT",
		Short: "Add a note to an alert's timeline",
		Long: `Add a note to an alert's timeline.

A note pages nobody, and can be added to a resolved alert too. It also appears
in the thread of the alert's message in Slack.`,
		Example: `  rouse alert note 6T9VYZC4 "Failing over to db2"`,
		Args:    arguments,
	}
	out := addOutput(cmd)
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, args []string) error {
		noted, err := engine.AddNote(ctx, args[0], args[1])
		if err != nil {
			return err
		}
		return show(out, noted, drawAlertState)
	})
	return cmd
}

func newAlertAssign() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "assign ID... TARGET",
		Short: "Hand alerts to a team, a person or a chain",
		Long: `Hand alerts to a team, a person or a chain.

TARGET is team:NAME, user:NAME or the name of an AlertEscalation, and is paged
at once. The alert keeps its id and its timeline, and its sender can still
resolve it.`,
		Example: "  rouse alert assign 6T9VYZC4 team:db",
		// Only the first id is checked against the usage, which the target follows.
		Args: func(cmd *cobra.Command, args []string) error {
			if slices.Contains(args, "") {
				return fmt.Errorf("argument %d is empty: %s %s", slices.Index(args, "")+1, cmd.Parent().CommandPath(), cmd.Use)
			}
			return arguments(cmd, args[:min(len(args), 2)])
		},
	}
	out := addOutput(cmd)
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, args []string) error {
		ids, target := args[:len(args)-1], args[len(args)-1]
		return forEachAlert(out, ids, func(id string) (protocol.Alert, error) { return engine.Assign(ctx, id, target) }, drawAssignment)
	})
	return cmd
}

func newAlertReply() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reply ID REPLY",
		Short: "Answer an alert with one of its replies",
		Long: `Answer an alert with one of its replies.

'rouse alert show' lists the replies that an alert offers. A reply stops the
escalation, and may run a reaction or continue a process. Only the first reply
counts.`,
		Example: `  rouse alert reply ID "Fail over"`,
		Args:    arguments,
	}
	out := addOutput(cmd)
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, args []string) error {
		answered, err := engine.Reply(ctx, args[0], args[1])
		if err != nil {
			return err
		}
		return show(out, answered, drawAlertState)
	})
	return cmd
}

func drawAlertState(s *screen.Screen, a protocol.Alert) {
	if a.Summary == "" { // The caller may not view it.
		s.Fields(screen.Row{a.ID, a.State})
	}
	s.Fields(screen.Row{a.ID, a.State, a.Summary})
}

func drawAlertStage(s *screen.Screen, a protocol.Alert) {
	drawAlertState(s, a)
	s.Fields(screen.Row{"Stage", a.Escalation}, screen.Row{"Reason", a.Reason})
}

func drawAssignment(s *screen.Screen, a protocol.Alert) {
	drawAlertState(s, a)
	s.Fields(screen.Row{"Assignee", a.Assignee}, screen.Row{"Team", a.Team}, screen.Row{"Stage", a.Escalation})
	if a.Silence != "" {
		s.Line("Nobody is paged until silence %s ends, at %s.", a.Silence, screen.Timestamp(a.ResumeAt))
	}
	if a.Warning != "" {
		s.Line("Note that %s.", a.Warning)
	}
}
