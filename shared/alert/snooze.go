package alert

import (
	"strings"
	"time"
	"unicode/utf8"

	"rouse/shared/catalog"
	"rouse/shared/fault"
	"rouse/shared/text"
)

// The limits of a snooze and of a note.
const (
	LongestSnooze = 30 * 24 * time.Hour
	MaxNoteChars  = 2000
)

// Snooze acknowledges the alert for a time, after which it pages again if it is unresolved.
func (a *Alert) Snooze(by string, lasts time.Duration, now time.Time) error {
	if lasts < time.Second || lasts > LongestSnooze {
		return fault.New(fault.Invalid, "a snooze lasts from 1s to 30d, not %s", catalog.Duration(lasts))
	}
	if _, err := a.Acknowledge(by, now); err != nil {
		return err
	}
	// Whoever snoozes has taken it, and hears of its outcomes.
	a.AcknowledgedBy, a.SnoozedUntil = by, now.Add(lasts).Truncate(time.Millisecond)
	a.announce()
	a.record(now, EntrySnoozed, "Snoozed by %s for %s, until %s", by, catalog.Duration(lasts), a.SnoozedUntil.Format(time.RFC3339))
	return nil
}

// Unacknowledge takes an acknowledgement or a snooze back, so that the stage which the alert had
// reached pages again. It reports whether the alert changed.
func (a *Alert) Unacknowledge(by string, world World, now time.Time) (bool, error) {
	switch a.State {
	case Resolved:
		return false, fault.New(fault.Conflict, "alert %s is already resolved", a.ID)
	case Acknowledged:
		a.record(now, EntryUnacknowledged, "Unacknowledged by %s", by)
		a.Inhibiting.Exempt = true
		a.pageStageAgain(world, now)
		a.StopWaiting(world, now)
		return true, nil
	}
	return false, nil
}

// AddNote puts a person's note on the timeline, and returns it as it was stored.
func (a *Alert) AddNote(by, note string, now time.Time) (string, error) {
	note = strings.TrimSpace(text.Printable(strings.ReplaceAll(note, "\r\n", "\n")))
	switch chars := utf8.RuneCountInString(note); {
	case chars == 0:
		return "", fault.New(fault.Invalid, "the note is empty")
	case chars > MaxNoteChars:
		return "", fault.New(fault.Invalid, "the note has %d characters, and the limit is %d", chars, MaxNoteChars)
	}
	a.Notes++
	a.record(now, EntryNote, "Note by %s: %s", by, note)
	return note, nil
}
