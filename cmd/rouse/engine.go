package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"rouse/client"
	"rouse/cmd/rouse/internal/screen"
	"rouse/shared/protocol"
)

func newEngine() *cobra.Command {
	return commandGroup("engine", "Stop all repairs, resume them, or swap units",
		unitCommand(&cobra.Command{Use: "status", Short: "List the engine's units, and show which is ONLINE"},
			"show only the unit `NAME`", unitStatus),
		unitCommand(&cobra.Command{
			Use:   "standby",
			Short: "Suspend every session, and stop repairs",
			Long: `Suspend every session, and stop repairs.

Alerts still page people. To resume repairs, run 'rouse engine online'.`,
		}, "act only if the unit `NAME` is the one that is ONLINE", method((*client.Client).Standby)),
		unitCommand(&cobra.Command{
			Use:   "online",
			Short: "Put a unit ONLINE, so that sessions may reopen",
			Long: `Put a unit ONLINE, so that sessions may reopen.

If another unit was ONLINE, it goes to STANDBY and every session is suspended.
Agents reopen their sessions by themselves.`,
			Example: "  rouse engine online --unit partner",
		}, "the unit's `NAME` (default the unit that receives the request)", method((*client.Client).Online)),
	)
}

// unitCommand makes cmd pass --unit to the engine and print the units.
func unitCommand(cmd *cobra.Command, usage string, ask engineCall[protocol.Engine]) *cobra.Command {
	unit := cmd.Flags().String("unit", "", usage)
	out := addOutput(cmd)
	cmd.Args = arguments
	cmd.PreRunE = func(*cobra.Command, []string) error { return refuseEmpty(cmd, "unit") }
	cmd.RunE = connected(func(ctx context.Context, engine *client.Client, _ []string) error {
		status, err := ask(ctx, engine, *unit)
		if err != nil {
			return err
		}
		return show(out, status, drawEngine)
	})
	return cmd
}

// unitStatus answers as the named unit would about itself.
func unitStatus(ctx context.Context, engine *client.Client, name string) (protocol.Engine, error) {
	status, err := engine.Engine(ctx)
	if err != nil || name == "" {
		return status, err
	}
	status.Units = slices.DeleteFunc(status.Units, func(unit protocol.Unit) bool { return unit.Name != name })
	if len(status.Units) == 0 {
		return status, fmt.Errorf("there is no unit %q; 'rouse engine status' lists them", name)
	}
	status.Unit, status.State = name, status.Units[0].State
	return status, nil
}

func drawEngine(s *screen.Screen, status protocol.Engine) {
	screen.Table(s, screen.Row{"UNIT", "STATE", "LAST SWEEP"}, status.Units, func(unit protocol.Unit) screen.Row {
		return screen.Row{unit.Name, unit.State, screen.Timestamp(unit.LastSweepAt)}
	})
	if status.Online == "" {
		s.Gap()
		s.Line("Repairs are stopped, and alerts still page. To resume: rouse engine online")
	}
}
