package probe

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"time"

	"rouse/shared/protocol"
)

// A reading is a run of a logfile check, and where that left off.
type reading struct {
	Result
	next Position
}

func (p *Prober) logfile(ctx context.Context, check protocol.Check) Result {
	if p.unconfirmed != nil {
		return p.unconfirmed.Result
	}
	from := p.Position
	read, err := within(ctx, &p.watchdog, check.Timeout.Duration(), func(context.Context) reading {
		return readLog(check, from)
	})
	switch {
	case err != nil:
		return unreadable(check, err)
	case read.Match:
		p.unconfirmed = &read
	default:
		p.Position = read.next
	}
	return read.Result
}

// Confirm moves the Position past the last Match, once the engine has accepted that.
func (p *Prober) Confirm() {
	if p.unconfirmed != nil {
		p.Position, p.unconfirmed = p.unconfirmed.next, nil
	}
}

// ForgetLog makes a logfile check start again as if new.
func (p *Prober) ForgetLog() { p.Position, p.unconfirmed = Position{}, nil }

func unreadable(check protocol.Check, err error) Result {
	return newResult(protocol.Unknown, "cannot read the log %s: %v", check.Logfile, err)
}

func readLog(check protocol.Check, from Position) reading {
	pattern, err := regexp.Compile(check.Pattern)
	if err != nil {
		return reading{newResult(protocol.Unknown, "%v", err), from}
	}
	// Stopping well before the timeout keeps what has been read of a backlog.
	s := &search{pattern: pattern, stopAt: time.Now().Add(check.Timeout.Duration() / 2)}
	current, err := openLog(check.Logfile)
	if err == nil {
		defer current.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return reading{unreadable(check, err), from}
	}
	next, err := s.follow(check.Logfile, current, from)
	if err != nil {
		return reading{unreadable(check, err), from}
	}
	next.Path = check.Logfile

	result := Result{Status: protocol.Pass, Behind: s.behind}
	switch {
	case s.matches > 0:
		result.Status, result.Match = protocol.Fail, true
		result.Output, result.Reason = strings.Join(s.shown, "\n"), s.summary(check.Logfile)
	case current == nil:
		result.Reason = check.Logfile + " does not exist; it will be read when it appears"
	case from.Path != check.Logfile:
		result.Reason = check.Logfile + " is watched from its end"
	default:
		result.Reason = "no new line of " + check.Logfile + " matches"
	}
	return reading{result, next}
}

// follow searches all that is new since from. current is nil if there is no file
// at the path.
func (s *search) follow(path string, current *logFile, from Position) (Position, error) {
	switch {
	case from.Path != path && current == nil:
		return Position{}, nil
	case from.Path != path:
		return current.positionAt(current.end())
	case current != nil && current.id == from.ID && current.holds(from):
		return s.continueIn(current, from)
	}
	former := findRotated(from, current)
	if former != nil {
		defer former.Close()
	}
	switch {
	case former == nil && current == nil:
		return from, nil
	case current == nil || former != nil && former.id == from.ID && current.size == 0:
		// A program keeps writing to the renamed file until it is told to open the new one.
		return s.continueIn(former, from)
	case current.holds(from) && from.Offset > 0 && (former == nil || former.id != from.ID):
		// It was replaced by a copy of itself, as by an editor or a restore.
		return s.continueIn(current, from)
	case former != nil:
		next, err := s.scan(former, from.Offset, true)
		if err != nil || s.behind {
			return next, err
		}
	}
	return s.scan(current, 0, false)
}

// continueIn takes a last line that has no line break as finished once it has
// stopped growing, since a dying program may never write one.
func (s *search) continueIn(file *logFile, from Position) (Position, error) {
	return s.scan(file, from.Offset, file.size == from.Size)
}

func (s *search) summary(path string) string {
	switch {
	case s.matches == 1:
		return "1 new line of " + path + " matches"
	case s.matches > len(s.shown):
		return fmt.Sprintf("%d new lines of %s match; these are the first %d", s.matches, path, len(s.shown))
	}
	return fmt.Sprintf("%d new lines of %s match", s.matches, path)
}
