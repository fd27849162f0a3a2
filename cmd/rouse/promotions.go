package main

import (
	"cmp"
	"strconv"

	"github.com/spf13/cobra"

	"rouse/client"
	"rouse/cmd/rouse/internal/screen"
	"rouse/shared/protocol"
)

func newPromotion() *cobra.Command {
	return commandGroup("promotion", "List and show promotions",
		listCommand(&cobra.Command{Use: "list", Short: "List the promotions, sent and received, newest first"},
			(*client.Client).Promotions, "No promotions.", drawPromotions),
		idCommand(&cobra.Command{Use: "show ID", Short: "Show a promotion's difference, history and outcome"}, method((*client.Client).Promotion), drawPromotion),
	)
}

func drawPromotions(s *screen.Screen, promotions []protocol.Promotion) {
	screen.Table(s, screen.Row{"ID", "STATE", "DIRECTION", "REMOTE", "APPLICATION", "STARTED", "BY"}, promotions, func(p protocol.Promotion) screen.Row {
		return screen.Row{p.ID, p.State, p.Direction, p.Remote, cmp.Or(p.Application, "(all)"), screen.Relative(p.StartedAt), p.By}
	})
}

func drawPromotion(s *screen.Screen, p protocol.Promotion) {
	s.Heading("Promotion %s", p.ID)
	s.Fields(
		screen.Row{"State", p.State},
		screen.Row{"Direction", p.Direction},
		screen.Row{"Remote", p.Remote},
		screen.Row{"URL", p.URL},
		screen.Row{"Application", cmp.Or(p.Application, "(all)")},
		screen.Row{"Definitions", strconv.Itoa(p.Definitions)},
		screen.Row{"Digest", p.Digest},
		screen.Row{"Sends on", p.Further},
		screen.Row{"Process", p.Process},
		screen.Row{"Started", withTimestamp(p.By, p.StartedAt)},
		screen.Row{"Ended", screen.Timestamp(p.EndedAt)},
	)
	drawSection(s, "Reason", p.Reason)
	if d := p.Difference; d != nil && len(d.Changes)+len(d.Warnings) > 0 {
		s.Gap()
		drawDifference(s, *d)
		for _, warning := range d.Warnings {
			s.Line("warning: %s", warning)
		}
	}
	s.Gap()
	timeline := make([]protocol.TimelineEntry, len(p.History))
	for i, entry := range p.History {
		timeline[i] = protocol.TimelineEntry{At: entry.At, Text: entry.Text}
	}
	s.Timeline(timeline)
}

func drawDifference(s *screen.Screen, d protocol.Difference) {
	drawChanges(s, d.Changes)
	if d.More > 0 {
		s.Line("and %d more", d.More)
	}
}
