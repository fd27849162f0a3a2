package main

import (
	"context"

	"github.com/spf13/cobra"

	"rouse/client"
	"rouse/cmd/rouse/internal/input"
	"rouse/shared/protocol"
)

func newApply() *cobra.Command {
	var (
		paths   []string
		request protocol.ApplyRequest
		prune   bool
		scope   protocol.Prune
	)
	cmd := &cobra.Command{
		Use:   "apply",
		Short: "Add and replace definitions, all or nothing",
		Long: `Add and replace definitions, all or nothing.

If any definition is refused, nothing changes.

Nothing is deleted unless you give --prune. With --prune --application NAME, the
definitions of that application that are not in the files are deleted. With
--prune --all, every definition that is not in the files is deleted.`,
		Example: `  rouse apply -f oncall/ --dry-run
  rouse apply -f databases/ --prune --application Databases`,
		Args: arguments,
		PreRunE: func(*cobra.Command, []string) error {
			scoped := scope != protocol.Prune{}
			switch {
			case prune && !scoped:
				return misuse("--prune needs --application NAME or --all, to say what may be deleted")
			case scoped && !prune:
				return misuse("--application and --all only say what --prune may delete")
			case prune:
				request.Prune = &scope
			}
			return nil
		},
	}
	addFiles(cmd, &paths)
	addDryRun(cmd, &request.DryRun)
	cmd.Flags().BoolVar(&prune, "prune", false, "also delete the definitions that are not in the files")
	cmd.Flags().StringVar(&scope.Application, "application", "", "prune only the application with this `NAME`")
	cmd.Flags().BoolVar(&scope.All, "all", false, "prune everything")
	cmd.MarkFlagsMutuallyExclusive("application", "all")
	out := addOutput(cmd)
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, _ []string) (err error) {
		if request.Files, err = input.Files(paths, cmd.InOrStdin()); err != nil {
			return err
		}
		revised, err := engine.Apply(ctx, request)
		if err != nil {
			return err
		}
		return showRevised(out, revised)
	})
	return cmd
}
