package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"rouse/client"
	"rouse/cmd/rouse/internal/screen"
	"rouse/shared/protocol"
	"rouse/shared/text"
)

func newPromote() *cobra.Command {
	var (
		request   protocol.PromoteRequest
		wait, yes bool
	)
	cmd := &cobra.Command{
		Use:   "promote REMOTE",
		Short: "Send definitions to another instance",
		Long: `Send definitions to another instance.

REMOTE is the name of a RemoteSystem. Choose what to send with --application,
--all or --further. The command shows what would change at the receiver, and
asks for confirmation unless you give --yes. The receiver applies the
definitions as one revision or not at all, and deletes nothing.

With --wait, the command follows the promotion to its end, and exits 1 unless it
was applied. Interrupting the wait leaves the promotion running.`,
		Example: `  rouse promote test --application Databases --wait
  rouse promote prod --further 01JB2M8Z5T6X0Q4W7E9R3Y1K5N`,
		Args: arguments,
		PreRunE: func(_ *cobra.Command, args []string) error {
			if request == (protocol.PromoteRequest{}) {
				return misuse("promote needs --application NAME, --all or --further PROMOTION")
			}
			request.Remote = args[0]
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Application, "application", "", "send the application with this `NAME`, and what it depends on")
	flags.BoolVar(&request.All, "all", false, "send every definition that can be promoted")
	flags.StringVar(&request.Further, "further", "", "forward the received `PROMOTION` with this id, unchanged")
	flags.BoolVar(&wait, "wait", false, "wait for the outcome")
	flags.BoolVarP(&yes, "yes", "y", false, "do not ask for confirmation")
	cmd.MarkFlagsMutuallyExclusive("application", "all", "further")
	out := addOutput(cmd)
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, _ []string) error {
		preview, err := engine.PreviewPromotion(ctx, request)
		if err != nil {
			return err
		}
		if err := showPreview(out, preview); err != nil {
			return err
		}
		confirmed := yes
		if !confirmed {
			confirmed = askYesNo(cmd, "Promote?")
		}
		if !confirmed {
			return errors.New("nothing was promoted; answer y, or give --yes")
		}
		request.Digest, request.Against = preview.Digest, &preview.Difference.Against
		return promote(ctx, engine, out, request, wait)
	})
	return cmd
}

func showPreview(out *output, preview protocol.PromotionPreview) error {
	s := screenForQuestion(out)
	drawDifference(s, preview.Difference)
	s.Heading("%s for %s (%s), with %s to its revision %d.", text.Count(preview.Definitions, "definition"),
		preview.Remote, preview.URL, text.Count(len(preview.Difference.Changes), "change"), preview.Difference.Against)
	err := s.Flush()
	for _, warning := range preview.Difference.Warnings {
		note(out.cmd, "warning: %s", warning)
	}
	return err
}

func promote(ctx context.Context, engine *client.Client, out *output, request protocol.PromoteRequest, wait bool) error {
	p, err := engine.Promote(ctx, request)
	if err != nil {
		return err
	}
	if wait {
		if p, err = awaitOutcome(ctx, engine, out.cmd, p); err != nil {
			return fmt.Errorf("promotion %s was started and may still go ahead, but cannot be followed: %w", p.ID, err)
		}
	}
	err = show(out, p, func(s *screen.Screen, p protocol.Promotion) { s.Fields(screen.Row{p.ID, p.State, describeStep(p)}) })
	if err != nil || p.EndedAt.IsZero() || p.State == protocol.PromotionApplied {
		return err
	}
	return fmt.Errorf("promotion %s is %s: %s", p.ID, p.State, p.Reason)
}

// awaitOutcome prints each step as it happens. It keeps waiting through a restart
// of the engine, which the promotion survives.
func awaitOutcome(ctx context.Context, engine *client.Client, cmd *cobra.Command, p protocol.Promotion) (protocol.Promotion, error) {
	printed, answeredAt := "", time.Now()
	for pause := firstPoll; p.EndedAt.IsZero(); pause = min(2*pause, slowestPoll) {
		if step := describeStep(p); step != printed {
			note(cmd, "Promotion %s is %s: %s", p.ID, p.State, step)
			printed, pause = step, firstPoll
		}
		time.Sleep(pause)
		latest, err := engine.Promotion(ctx, p.ID)
		if err == nil {
			p, answeredAt = latest, time.Now()
		} else if !isTransient(err) || time.Since(answeredAt) > longestOutage {
			return p, err
		}
	}
	return p, nil
}

func describeStep(p protocol.Promotion) string {
	switch {
	case p.State == protocol.PromotionApplied:
		return fmt.Sprintf("revision %d of %s", p.AppliedAs, p.Remote)
	case !p.EndedAt.IsZero() || len(p.History) == 0:
		return ""
	}
	return p.History[len(p.History)-1].Text
}
