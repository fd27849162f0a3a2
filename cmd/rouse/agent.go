package main

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"rouse/agent"
	"rouse/agent/service"
)

func newAgent() *cobra.Command {
	var options agentOptions
	var asService bool
	cmd := &cobra.Command{
		Use:   "agent",
		Short: "Run one server's checks and reactions",
		Long: `Run one server's checks and reactions.

The agent connects to the engine, and accepts no connections itself. It needs
the token that 'rouse token create --server NAME' prints. Give that in
--token-file or ROUSE_TOKEN.

If its session is terminated, the agent stops its scripts and exits with status
78.`,
		Example: "  ROUSE_URL=https://rouse.example.com ROUSE_TOKEN=... rouse agent --server db1 --data /var/lib/rouse-agent",
		Args:    arguments,
	}
	options.addFlags(cmd, "(required)")
	cmd.Flags().BoolVar(&asService, service.Flag, false, "run under launchd or the Windows service manager")
	require(cmd, "data")
	cmd.AddCommand(newAgentInstall(), newAgentUninstall())
	cmd.RunE = func(*cobra.Command, []string) error {
		ctx, stop := untilStopped(cmd.Context())
		defer stop()
		if asService {
			return service.Run(ctx, cmd.ErrOrStderr(), func(ctx context.Context, log io.Writer) error {
				cmd.SetErr(log)
				return runAgentAsService(ctx, cmd, options)
			})
		}
		err := runAgent(ctx, cmd, options)
		if errors.Is(err, agent.ErrTerminated) {
			return statusError{err, service.ExitTerminated}
		}
		return err
	}
	return cmd
}

// runAgentAsService succeeds after a termination, so that it is not restarted.
func runAgentAsService(ctx context.Context, cmd *cobra.Command, options agentOptions) error {
	err := runAgent(ctx, cmd, options)
	if errors.Is(err, agent.ErrTerminated) {
		options.log.open(cmd.ErrOrStderr()).Error(err.Error())
		return nil
	}
	return err
}

func runAgent(ctx context.Context, cmd *cobra.Command, options agentOptions) error {
	found, err := options.login()
	if err != nil {
		return err
	}
	config := agent.Config{Server: options.server, DataDir: options.dataDir, Log: options.log.open(cmd.ErrOrStderr())}
	if config.Client, err = options.connect(found); err != nil {
		return err
	}
	if config.Trust, err = options.trusted(cmd); err != nil {
		return err
	}
	if config.Trust != nil {
		scripts, checks := config.Trust.Size()
		config.Log.Info("only what is trusted will run", "scripts", scripts, "checks", checks)
	}
	return agent.Run(ctx, config)
}
