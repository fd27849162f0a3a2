package screen

import (
	"fmt"
	"time"

	"github.com/fatih/color"

	"rouse/shared/duration"
	"rouse/shared/protocol"
	"rouse/shared/text"
)

// Relative says how far t is from now. The zero time is never.
func Relative(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return duration.Relative(t, time.Now())
}

// Timestamp writes t in the local zone and relative to now. The zero time is empty.
func Timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return fmt.Sprintf("%s (%s)", t.Local().Format("2006-01-02 15:04:05 MST"), Relative(t))
}

// Timeline draws entries under a heading for each day.
func (s *Screen) Timeline(entries []protocol.TimelineEntry) {
	shown := ""
	for _, entry := range entries {
		if date := entry.At.Local().Format("Monday 2 January 2006, MST"); date != shown {
			s.Heading("%s", date)
			shown = date
		}
		s.Event(entry.At, entry.Text, entry.Output)
	}
}

// Event draws what happened behind its time of day, and any output under it.
func (s *Screen) Event(at time.Time, what, output string) {
	const layout = "  15:04:05 "
	fmt.Fprintln(s.out, s.paint(at.Local().Format(layout), color.Faint), text.OneLine(what))
	s.Block(len(layout)+1, output)
}
