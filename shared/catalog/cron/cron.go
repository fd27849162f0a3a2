// Package cron says when a crontab line fires, also across changes of the clocks.
package cron

import (
	"errors"
	"slices"
	"strings"
	"time"

	gocron "github.com/netresearch/go-cron"

	"rouse/shared/catalog/hours"
)

const (
	maxBytes = 512
	// maxYears is the longest wait for 29 February to fall on a given weekday.
	maxYears = 40
)

var shorthands = []string{"@hourly", "@daily", "@midnight", "@weekly", "@monthly", "@yearly", "@annually"}

// A Line fires when the cron of a Linux server would run its job.
type Line struct {
	// wallClock is asked only about times in UTC, which stand for local times.
	wallClock gocron.Schedule
	// fixed is true of a line that names its minutes and hours with no *.
	fixed bool
}

// Parse reads five fields, or a shorthand such as @daily.
func Parse(written string) (Line, error) {
	fields := strings.Fields(strings.ToLower(written))
	options := gocron.Minute | gocron.Hour | gocron.Dom | gocron.Month | gocron.Dow
	var fixed bool
	switch {
	case len(fields) == 1 && slices.Contains(shorthands, fields[0]):
		options, fixed = options|gocron.Descriptor, fields[0] != "@hourly"
	case len(fields) != 5 || len(written) > maxBytes:
		return Line{}, errors.New(`write five fields (minute, hour, day, month, weekday), such as "0 2 * * *", or "@daily"`)
	default:
		fixed = fields[0][0] != '*' && fields[1][0] != '*'
		// Cron takes either a day or a weekday, unless one of them starts with *.
		if fields[2][0] != '*' && fields[4][0] != '*' {
			options |= gocron.DowOrDom
		}
	}
	wallClock, err := gocron.MustNewParser(options).WithMaxSearchYears(maxYears).Parse(strings.Join(fields, " "))
	return Line{wallClock, fixed}, err
}

// Next returns the first firing after t, in t's zone, or the zero time if there is none.
func (l Line) Next(t time.Time) time.Time {
	if l.fixed {
		return l.nextFixed(t)
	}
	return l.nextWildcard(t)
}

// nextFixed fires once for each local time, even one that the clocks skip or repeat.
func (l Line) nextFixed(t time.Time) time.Time {
	for reading := l.wallClock.Next(hours.LocalOf(t).Reading()); !reading.IsZero(); reading = l.wallClock.Next(reading) {
		if due := hours.LocalOf(reading).In(t.Location()); due.After(t) {
			return due
		}
	}
	return time.Time{}
}

// nextWildcard fires whenever the clocks show a matching time, which may be twice or never.
func (l Line) nextWildcard(t time.Time) time.Time {
	horizon := t.AddDate(maxYears, 0, 0)
	for from := t.Add(time.Nanosecond); from.Before(horizon); from = hours.NextClockChange(from) {
		shown := hours.LocalOf(from).Reading()
		reading := l.wallClock.Next(shown.Add(-time.Nanosecond))
		if reading.IsZero() {
			break
		}
		if due := from.Add(reading.Sub(shown)); due.Before(hours.NextClockChange(from)) {
			return due
		}
	}
	return time.Time{}
}
