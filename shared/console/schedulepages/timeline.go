package schedulepages

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/oncall"
	"rouse/shared/text"
	"rouse/shared/times"
)

const (
	// maxBars is as many as a row can show apart.
	maxBars = 400
	// toldBars is how many bars a row reads out, and namedUsers how many people describe a rotation.
	toldBars, namedUsers = 4, 6
	// percentPerLetter is the width of a letter on a timeline of 1,000 pixels.
	percentPerLetter = 0.7
)

// A row is one line of the timeline: a rotation, the overrides, or the result.
type row struct {
	Title, About string
	Bars         []bar
	// Cut says that there were too many bars to draw them all.
	Cut bool
}

// A bar is a shift or a gap. Its Left and Width are percentages of the timeline.
type bar struct {
	Left, Width float64
	Who, When   string
	Hue         int
	Gap         bool
	over        bool
}

// Fits names the narrowest timeline on which the bar has room for its text, or is empty if none has.
func (b bar) Fits() string {
	switch room := b.Width / (percentPerLetter * float64(len(b.Who)+1)); {
	case room >= 3.3:
		return "narrow"
	case room >= 1.8:
		return "medium"
	case room >= 1:
		return "broad"
	}
	return ""
}

// Summary tells what comes next in the row, for someone who cannot see it.
func (r row) Summary() string {
	var coming []string
	for _, b := range r.Bars {
		if !b.over {
			coming = append(coming, b.Who+" "+b.When)
		}
	}
	if len(coming) == 0 {
		return r.Title + ": nothing to come in these weeks"
	}
	return r.Title + ": " + text.JoinAtMost(coming, toldBars, "; ")
}

func (c calendar) percentOf(t time.Time) float64 {
	return 100 * t.Sub(c.from()).Seconds() / c.until().Sub(c.from()).Seconds()
}

// A tick is the start of a day on the timeline.
type tick struct {
	Left   float64
	Date   time.Time
	Monday bool
}

// Ticks returns one for each day.
func (c calendar) Ticks() []tick {
	ticks := make([]tick, calendarDays)
	for i := range ticks {
		ticks[i] = tick{c.percentOf(c.startOfDay(i)), c.monday.AddDate(0, 0, i), i%7 == 0}
	}
	return ticks
}

// NowLeft is where the present is on the timeline, or 0 if it is in other weeks.
func (c calendar) NowLeft() float64 {
	if left := c.percentOf(c.now); left > 0 && left < 100 {
		return left
	}
	return 0
}

// Legend returns a bar for each person who is drawn.
func (c calendar) Legend() (people []bar) {
	drawn := map[string]bool{}
	for _, r := range c.Rows {
		for _, b := range r.Bars {
			drawn[b.Who] = true
		}
	}
	for _, user := range c.members {
		if drawn[user] {
			people = append(people, bar{Who: user, Hue: c.hueOf([]string{user})})
		}
	}
	return people
}

// rowsOf returns a row for each rotation, one for the overrides, and one for the result.
func (c calendar) rowsOf(result []oncall.Shift) (rows []row) {
	isGap := func(shift oncall.Shift) bool { return len(shift.Users) == 0 }
	for i := range c.Schedule.Rotations {
		shifts := oncall.RotationShifts(c.Schedule, i, c.span(), maxBars)
		cut := shifts[len(shifts)-1].To.Before(c.until())
		rows = append(rows, row{fmt.Sprint("Rotation ", i+1), c.describe(&c.Schedule.Rotations[i]), c.barsOf(slices.DeleteFunc(shifts, isGap)), cut})
	}
	var covers []oncall.Shift
	for _, o := range c.Overrides {
		if o.To.After(c.from()) && o.From.Before(c.until()) {
			covers = append(covers, oncall.Shift{From: o.From, To: o.To, Users: []string{o.User}})
		}
	}
	rule := "An override wins over the rotations."
	switch {
	case c.Schedule.Overlap == catalog.OverlapAll:
		rule = "Every rotation in force counts. " + rule
	case len(c.Schedule.Rotations) > 1:
		rule = "A lower row wins over those above it."
	}
	return append(rows, row{Title: "Overrides", Bars: c.barsOf(covers)},
		row{Title: "On call", About: rule, Bars: c.barsOf(result[:min(len(result), maxBars)]), Cut: len(result) > maxBars})
}

func (c calendar) barsOf(shifts []oncall.Shift) []bar {
	const layout = "Mon 2 Jan 15:04"
	bars := make([]bar, len(shifts))
	for i, shift := range shifts {
		left, right := c.percentOf(times.Later(shift.From, c.from())), c.percentOf(times.Earlier(shift.To, c.until()))
		bars[i] = bar{
			Left: left, Width: right - left, Who: strings.Join(shift.Users, ", "), Hue: c.hueOf(shift.Users), Gap: len(shift.Users) == 0,
			When: "from " + c.format(shift.From, layout) + " to " + c.format(shift.To, layout), over: !shift.To.After(c.now),
		}
		if bars[i].Gap {
			bars[i].Who = "Nobody"
		}
	}
	return bars
}

// describe says in a line who is in a rotation, and when.
func (c calendar) describe(r *catalog.Rotation) string {
	parts := []string{text.JoinAtMost(r.Users, namedUsers, ", ")}
	switch {
	case !r.Recurrence.IsZero():
		parts = append(parts, "shifts of "+r.Lasts.String()+" by "+r.Recurrence.String())
	case len(r.Users) > 1:
		parts = append(parts, "turns of "+r.Every.String())
	}
	const layout = "2 Jan 2006 15:04"
	location, begins := c.Schedule.ZoneOf(r), cmp.Or(r.From, r.Start)
	if !begins.IsZero() && begins.In(location).After(c.from()) {
		parts = append(parts, "from "+c.format(begins.In(location), layout))
	}
	if !r.End.IsZero() {
		parts = append(parts, "until "+c.format(r.End.In(location), layout))
	}
	zone := location.String()
	if !r.During.IsZero() {
		parts = append(parts, r.During.String()+" "+zone)
	} else if r.Timezone != "" {
		parts = append(parts, zone)
	}
	return strings.Join(parts, " · ")
}
