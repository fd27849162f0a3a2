package main

import (
	"context"

	"github.com/spf13/cobra"

	"rouse/client"
	"rouse/shared/catalog"
	"rouse/shared/protocol"
)

func newPage() *cobra.Command {
	var request protocol.PageRequest
	cmd := &cobra.Command{
		Use:   "page TARGET SUMMARY",
		Short: "Page a person, a team or a chain",
		Long: `Page a person, a team or a chain.

TARGET is user:NAME, team:NAME or the name of an AlertEscalation. This raises an
alert that needs no source and is assigned to TARGET. If a person does not
answer, the fallback address is paged next.`,
		Example: `  rouse page user:ann "Please join the call about the checkout outage"`,
		Args:    arguments,
		PreRunE: func(_ *cobra.Command, args []string) error {
			request.To, request.Summary = args[0], args[1]
			if _, err := new(catalog.Source).SeverityOf(request.Severity); err != nil {
				return usageError{err}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&request.Severity, "severity", "", "the `SEVERITY`: critical (the default), error, warning or info")
	cmd.Flags().StringVar(&request.Details, "details", "", "`TEXT` for the person who is paged")
	out := addOutput(cmd)
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, _ []string) error {
		raised, err := engine.PageSomeone(ctx, request)
		if err != nil {
			return err
		}
		return show(out, raised, drawAssignment)
	})
	return cmd
}
