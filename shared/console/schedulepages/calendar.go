package schedulepages

import (
	"cmp"
	"slices"
	"time"

	"rouse/shared/fault"
	"rouse/shared/oncall"
	"rouse/shared/timeparse"
)

const (
	calendarDays = 28
	// shownTurns keeps a day of very short turns within its cell.
	shownTurns = 8
	// colorCount is how many colours the style sheet has for people.
	colorCount = 6
)

// A calendar is four weeks of a schedule, from a Monday.
type calendar struct {
	Days []calendarDay
	Gaps int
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
	Shift    oncall.Shift
	Hours    string
	Hue      int
	Override bool
	// From and To are as the form for an override takes them. Over says that it is too late for one.
	From, To string
	Over     bool
}

func newCalendar(week string, now time.Time) (calendar, error) {
	// At noon, no change of the clocks is in the way.
	at, err := timeparse.Parse(cmp.Or(week, "today")+" 12:00", now)
	if err != nil {
		return calendar{}, fault.New(fault.Invalid, "the week %.40q is not a date such as 2026-10-05", week)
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

func (c *calendar) fill(shifts []oncall.Shift, overrides []oncall.Override, members []string) {
	for _, shift := range shifts {
		if len(shift.Users) == 0 && shift.To.After(c.now) {
			c.Gaps++
		}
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
				day.Turns = append(day.Turns, c.turnOf(shift, oncall.Span{From: start, To: end}, overrides, members))
			}
		}
		c.Days = append(c.Days, day)
	}
}

func (c calendar) turnOf(shift oncall.Shift, day oncall.Span, overrides []oncall.Override, members []string) turn {
	later := func(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }
	from, to, end := later(shift.From, day.From), shift.To, shift.To.Format("15:04")
	if !to.Before(day.To) {
		to, end = day.To, "24:00"
	}
	t := turn{
		Shift: shift, Hours: from.Format("15:04") + "–" + end, Over: !to.After(c.now),
		From: later(from, c.now).Format(localTimeLayout), To: to.Format(localTimeLayout),
	}
	if from.Equal(day.From) && to.Equal(day.To) {
		t.Hours = "all day"
	}
	if len(shift.Users) == 0 {
		// A gap is covered whole, over midnight too.
		t.From, t.To = later(shift.From, c.now).Format(localTimeLayout), shift.To.Format(localTimeLayout)
		return t
	}
	t.Hue = max(0, slices.Index(members, shift.Users[0])) % colorCount
	t.Override = slices.ContainsFunc(overrides, func(o oncall.Override) bool {
		return slices.Contains(shift.Users, o.User) && o.From.Before(to) && o.To.After(from)
	})
	return t
}
