package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rouse/cmd/rouse/internal/screen"
	"rouse/cmd/rouse/internal/timeline"
	"rouse/shared/alert"
	"rouse/shared/protocol"
	"rouse/shared/text"
)

func newAlertShow() *cobra.Command {
	first := true
	return alertsCommand(&cobra.Command{
		Use:   "show ID...",
		Short: "Show alerts and their whole timelines",
		Long: `Show alerts and their whole timelines.

The timeline says what was tried and who was paged, with the output of checks
and reactions, and the notes that people have added. While a reaction's script
runs, what it has printed so far follows.`,
	}, timeline.Whole, func(s *screen.Screen, a protocol.Alert) {
		if !first {
			s.Gap()
		}
		first = false
		drawAlert(s, a)
	})
}

func drawAlert(s *screen.Screen, a protocol.Alert) {
	title := cmp.Or(a.Message, a.Summary)
	if title == a.Summary {
		a.Summary = ""
	}
	s.Heading("%s", title)
	s.Fields(
		screen.Row{"State", describeState(a)},
		screen.Row{"Reason", a.Reason},
		screen.Row{"Summary", a.Summary},
		screen.Row{"Severity", a.Severity},
		screen.Row{"Team", a.Team},
		screen.Row{"Assignee", a.Assignee},
		screen.Row{"Server", a.Server},
		screen.Row{"Check", a.Check},
		screen.Row{"Source", a.Source},
		screen.Row{"Key", a.Key},
		screen.Row{"Labels", strings.Join(assignments(a.Labels), ", ")},
		screen.Row{"Group of", a.GroupOf},
		screen.Row{groupHeading(a), a.Group},
		screen.Row{"Stage", a.Escalation},
		screen.Row{"Next stage", withTimestamp(a.NextEscalation, a.NextAt)},
		screen.Row{"Pages next", withTimestamp(strings.Join(a.PagesNext, ", "), a.PagesNextAt)},
		screen.Row{"Raised", screen.Timestamp(a.RaisedAt)},
		screen.Row{"Last seen", screen.Timestamp(a.LastSeenAt)},
		screen.Row{"Repeats", describeRepeats(a)},
		screen.Row{"Continues", a.Continues},
		screen.Row{"Continued by", a.ContinuedBy},
		screen.Row{"Acknowledged", withTimestamp(a.AcknowledgedBy, a.AcknowledgedAt)},
		screen.Row{"Silence", a.Silence},
		screen.Row{"Held by", describeCause(a)},
		screen.Row{"Holds back", describeEffects(a)},
		resumption(a),
		screen.Row{"Replies", strings.Join(a.Replies, ", ")},
		screen.Row{"Replied", describeReply(a)},
		screen.Row{"Outcome", withTimestamp(strings.TrimSuffix(a.Outcome, "."), a.OutcomeAt)},
		screen.Row{"Resolved", withTimestamp(a.ResolvedBy, a.ResolvedAt)},
		screen.Row{"Process", a.Process},
		screen.Row{"ID", a.ID},
		screen.Row{"Short ID", alert.ShortID(a.ID)},
	)
	drawSection(s, "Waiting", strings.Join(a.Waiting, "\n"))
	drawAlertLinks(s, a.Links)
	drawMembers(s, a)
	drawSection(s, "Details", a.Details)
	drawSection(s, "Data", a.Data)
	drawSection(s, "Earlier alerts of this problem", describeHistory(a))
	s.Gap()
	s.Timeline(withLinesOfNotes(a.Timeline))
	if script := a.Running; script != nil {
		drawSection(s, "Activity "+script.Activity+" is running, and last printed at "+screen.Timestamp(script.At), script.Output)
	}
	drawAdvice(s, a)
}

// withLinesOfNotes draws the later lines of a note as output, which keeps them apart.
func withLinesOfNotes(entries []protocol.TimelineEntry) []protocol.TimelineEntry {
	entries = slices.Clone(entries)
	for i := range entries {
		if entry := &entries[i]; entry.Type == string(alert.EntryNote) {
			entry.Text, entry.Output, _ = strings.Cut(entry.Text, "\n")
		}
	}
	return entries
}

func describeRepeats(a protocol.Alert) string {
	if a.Repeats == 0 {
		return ""
	}
	return fmt.Sprint("at least ", a.Repeats)
}

func describeHistory(a protocol.Alert) string {
	var lines []string
	for _, earlier := range a.History {
		lines = append(lines, fmt.Sprintf("%s  %s, resolved by %s", alert.ShortID(earlier.ID), screen.Timestamp(earlier.RaisedAt), earlier.ResolvedBy))
		for _, note := range earlier.Notes {
			lines = append(lines, "  Note by "+note.By+": "+text.OneLine(note.Text))
		}
	}
	return strings.Join(lines, "\n")
}

func describeState(a protocol.Alert) string {
	if a.ClosedFailing {
		return a.State + " (by hand, while its check still failed)"
	}
	if a.Expired {
		return a.State + " (expired, as its sender stopped repeating it)"
	}
	return a.State
}

func describeCause(a protocol.Alert) string {
	if a.HeldBy == nil {
		return ""
	}
	return a.HeldBy.ID + ": " + a.HeldBy.Headline
}

func describeEffects(a protocol.Alert) string {
	if a.Holds == 0 {
		return ""
	}
	return text.Count(a.Holds, "alert")
}

func resumption(a protocol.Alert) screen.Row {
	if a.State == string(alert.Silenced) {
		return screen.Row{"Silenced until", screen.Timestamp(a.ResumeAt)}
	}
	if !a.SnoozedUntil.IsZero() {
		return screen.Row{"Snoozed until", screen.Timestamp(a.SnoozedUntil)}
	}
	return screen.Row{"Pages again", screen.Timestamp(a.ResumeAt)}
}

func drawAlertLinks(s *screen.Screen, links []protocol.AlertLink) {
	if len(links) == 0 {
		return
	}
	s.Gap()
	s.Heading("Links")
	rows := make([]screen.Row, len(links))
	for i, link := range links {
		rows[i] = screen.Row{link.Text, link.URL}
	}
	s.Fields(rows...)
}

func drawMembers(s *screen.Screen, a protocol.Alert) {
	if len(a.Members) == 0 {
		return
	}
	s.Gap()
	s.Heading("%s", text.Count(a.MemberCount, "unresolved member"))
	rows := make([]screen.Row, len(a.Members))
	for i, member := range a.Members {
		rows[i] = screen.Row{member.ID, member.Headline}
	}
	s.Fields(rows...)
	if more := a.MemberCount - len(a.Members); more > 0 {
		s.Line("… and %d more, which 'rouse alert list --members' shows", more)
	}
}

func drawAdvice(s *screen.Screen, a protocol.Alert) {
	open := a.State == string(alert.Open)
	asks := len(a.Replies) > 0 && a.Reply == "" && a.State != string(alert.Resolved)
	if open || asks {
		s.Gap()
	}
	if open {
		s.Line("To acknowledge it: rouse alert ack %s", a.ID)
	}
	if asks {
		s.Line("To reply: rouse alert reply %s REPLY", a.ID)
	}
}

func describeReply(a protocol.Alert) string {
	if a.Reply == "" {
		return ""
	}
	return a.Reply + ", by " + a.RepliedBy
}

func groupHeading(a protocol.Alert) string {
	if a.LeftGroup {
		return "Was in group"
	}
	return "In group"
}
