package schedulepages

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"rouse/shared/engine/schedules"
	"rouse/shared/fault"
	"rouse/shared/oncall"
	"rouse/shared/timeparse"
	"rouse/shared/times"
)

const (
	calendarDays = 28
	// shownTurns keeps a day of very short turns within its cell.
	shownTurns = 8
	// colorCount is how many colours the style sheet has for people.
	colorCount = 6
	// beyondDays is how far past the calendar the ends of a shift are looked for.
	beyondDays = 62
)

// A calendar is four weeks of a schedule from a Monday, in the reader's zone. It is the data of
// the templates "timeline" and "calendar".
type calendar struct {
	Days []calendarDay
	Rows []row
	Gaps int
	// Home is the page that takes an override, if the reader may choose a shift for one.
	Home string
	schedules.Rota
	members []string
	// monday is a date, in UTC.
	monday time.Time
	now    time.Time
}

type calendarDay struct {
	Date        time.Time
	Today, Past bool
	Turns       []turn
	More        int
}

// A turn is the part of a shift, or of a gap, that falls on one day.
type turn struct {
	Shift oncall.Shift
	Hours string
	Hue   int
	// Override says that an override gives them some of it, and Partly that no one override gives them all.
	Override, Partly bool
	// From and To are those of the whole shift, as the form for an override takes them.
	// Over says that it is too late for one.
	From, To string
	Over     bool
}

func newCalendar(week string, now time.Time) (calendar, error) {
	// At noon, no change of the clocks is in the way.
	at, err := timeparse.Parse(cmp.Or(week, "today")+" 12:00", now)
	if err != nil {
		return calendar{}, fault.New(fault.Invalid, "the week %s", strings.Replace(err.Error(), " 12:00", "", 1))
	}
	sinceMonday := (int(at.Weekday()) + 6) % 7
	return calendar{monday: time.Date(at.Year(), at.Month(), at.Day()-sinceMonday, 0, 0, 0, 0, time.UTC), now: now}, nil
}

// Zone is the one that all its times are in.
func (c calendar) Zone() string { return c.now.Location().String() }

// Week is the date of the Monday so many weeks from the first.
func (c calendar) Week(offset int) string {
	return c.monday.AddDate(0, 0, 7*offset).Format(time.DateOnly)
}

// Period names the days.
func (c calendar) Period() string {
	return c.monday.Format("2 Jan") + " – " + c.monday.AddDate(0, 0, calendarDays-1).Format("2 Jan 2006")
}

func (c calendar) from() time.Time  { return c.startOfDay(0) }
func (c calendar) until() time.Time { return c.startOfDay(calendarDays) }

// startOfDay is the first instant of a day, also where the clocks skip its midnight.
func (c calendar) startOfDay(day int) time.Time {
	date := c.monday.AddDate(0, 0, day)
	midnight := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, c.now.Location())
	if midnight.Day() != date.Day() {
		_, midnight = midnight.ZoneBounds()
	}
	return midnight
}

func (c calendar) span() oncall.Span { return oncall.Span{From: c.from(), To: c.until()} }

func (c *calendar) fill(rota schedules.Rota) {
	shifts := oncall.Shifts(rota.Schedule, rota.Overrides, c.from(), c.until())
	c.Rota, c.members = rota, membersOf(rota)
	c.Rows = c.rowsOf(shifts)
	for _, shift := range shifts {
		if len(shift.Users) == 0 && shift.To.After(c.now) {
			c.Gaps++
		}
	}
	// Only the first and the last can have been cut.
	for _, i := range slices.Compact([]int{0, len(shifts) - 1}) {
		whole := oncall.Whole(rota.Schedule, rota.Overrides, shifts[i], c.widest())
		shifts[i].From, shifts[i].To = whole.From, whole.To
	}
	for i := range calendarDays {
		start, end := c.startOfDay(i), c.startOfDay(i+1)
		day := calendarDay{Date: c.monday.AddDate(0, 0, i), Past: !end.After(c.now), Today: !start.After(c.now) && end.After(c.now)}
		for _, shift := range shifts {
			switch {
			case !shift.To.After(start) || !shift.From.Before(end):
			case len(day.Turns) == shownTurns:
				day.More++
			default:
				day.Turns = append(day.Turns, c.turnOf(shift, oncall.Span{From: start, To: end}))
			}
		}
		c.Days = append(c.Days, day)
	}
}

func (c calendar) widest() oncall.Span {
	return oncall.Span{From: c.startOfDay(-beyondDays), To: c.startOfDay(calendarDays + beyondDays)}
}

func (c calendar) format(t time.Time, layout string) string {
	return t.In(c.now.Location()).Format(layout)
}

func (c calendar) turnOf(shift oncall.Shift, day oncall.Span) turn {
	from, to := times.Later(shift.From, day.From), times.Earlier(shift.To, day.To)
	t := turn{Shift: shift, Hours: c.format(from, "15:04") + "–" + c.format(to, "15:04"), Over: !to.After(c.now), Hue: c.hueOf(shift.Users)}
	switch {
	case from.Equal(day.From) && to.Equal(day.To):
		t.Hours = "all day"
	case to.Equal(day.To):
		t.Hours = c.format(from, "15:04") + "–24:00"
	}
	t.Override = slices.ContainsFunc(c.Overrides, func(o oncall.Override) bool {
		return slices.Contains(shift.Users, o.User) && o.From.Before(to) && o.To.After(from)
	})
	t.Partly = !slices.ContainsFunc(c.Overrides, func(o oncall.Override) bool {
		return slices.Contains(shift.Users, o.User) && !o.From.After(from) && !o.To.Before(to)
	})
	// Of a shift with no end in sight, one day is what is meant.
	if shift.To.Before(c.widest().To) {
		from, to = shift.From, shift.To
	}
	t.From, t.To = c.format(times.Later(from, c.now), localTimeLayout), c.format(to, localTimeLayout)
	return t
}

func (c calendar) hueOf(users []string) int {
	if len(users) == 0 {
		return 0
	}
	return max(0, slices.Index(c.members, users[0])) % colorCount
}

// membersOf returns the users in the rotations, in order, and then those who only have overrides.
func membersOf(rota schedules.Rota) (members []string) {
	seen := map[string]bool{"": true} // An empty turn has no name.
	add := func(users ...string) {
		for _, user := range users {
			if !seen[user] {
				seen[user], members = true, append(members, user)
			}
		}
	}
	for i := range rota.Schedule.Rotations {
		add(rota.Schedule.Turns(&rota.Schedule.Rotations[i])...)
	}
	for _, override := range rota.Overrides {
		add(override.User)
	}
	return members
}
