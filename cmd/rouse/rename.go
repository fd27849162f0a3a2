package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"rouse/client"
	"rouse/shared/catalog"
	"rouse/shared/protocol"
)

func needKind(_ *cobra.Command, args []string) error {
	if _, err := catalog.ParseKind(args[0]); err != nil {
		return usageError{err}
	}
	return nil
}

func newRename() *cobra.Command {
	var dryRun, agreed bool
	cmd := &cobra.Command{
		Use:     "rename KIND NAME NEW-NAME",
		Short:   "Rename a definition, in all that refers to it too",
		Example: "  rouse rename user ann ann.lee --dry-run",
		Args:    arguments,
		PreRunE: needKind,
	}
	addDryRun(cmd, &dryRun)
	cmd.Flags().BoolVar(&agreed, "yes", false, "rename it even if something cannot follow")
	out := addOutput(cmd)
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, args []string) error {
		request := protocol.RenameRequest{Kind: args[0], Name: args[1], NewName: args[2], DryRun: dryRun || !agreed}
		revised, err := engine.Rename(ctx, request)
		if err == nil && request.DryRun && !dryRun {
			if len(revised.Warnings) > 0 {
				return errors.Join(showRevised(out, revised), errors.New("nothing was renamed; read the warnings, then add --yes"))
			}
			request.DryRun = false
			revised, err = engine.Rename(ctx, request)
		}
		if err != nil {
			return err
		}
		return showRevised(out, revised)
	})
	return cmd
}

func newUndelete() *cobra.Command {
	var request protocol.UndeleteRequest
	cmd := &cobra.Command{
		Use:     "undelete KIND NAME",
		Short:   "Bring back one deleted definition, and change no other",
		Example: "  rouse undelete source Prometheus",
		Args:    arguments,
		PreRunE: needKind,
	}
	addDryRun(cmd, &request.DryRun)
	cmd.Flags().IntVar(&request.From, "from", 0, "take it from this `revision`, and not from the last one that had it")
	out := addOutput(cmd)
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, args []string) error {
		request.Kind, request.Name = args[0], args[1]
		revised, err := engine.Undelete(ctx, request)
		if err != nil {
			return err
		}
		return showRevised(out, revised)
	})
	return cmd
}
