package main

import (
	"github.com/spf13/cobra"

	"rouse/client"
	"rouse/cmd/rouse/internal/screen"
	"rouse/shared/protocol"
)

func newHeartbeat() *cobra.Command {
	return commandGroup("heartbeat", "List heartbeats, or replace the URL of one",
		listCommand(&cobra.Command{Use: "list", Short: "List the heartbeats, with their states and URLs"},
			(*client.Client).Heartbeats, "No Heartbeat is defined.", drawHeartbeats),
		idCommand(&cobra.Command{Use: "rotate NAME", Short: "Replace a heartbeat's URL, and print the new one"},
			method((*client.Client).RotateHeartbeat),
			func(s *screen.Screen, h protocol.Heartbeat) { s.Line("%s", h.PingURL) }),
	)
}

func drawHeartbeats(s *screen.Screen, heartbeats []protocol.Heartbeat) {
	screen.Table(s, screen.Row{"NAME", "STATE", "PINGED", "DEADLINE", "URL"}, heartbeats, func(h protocol.Heartbeat) screen.Row {
		return screen.Row{h.Name, h.State, screen.Relative(h.PingedAt), screen.Relative(h.Deadline), h.PingURL}
	})
}
