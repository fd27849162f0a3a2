package standin

import (
	"fmt"
	"math/rand/v2"
	"time"
)

const day = 24 * time.Hour

// A Style is a family of schedules.
type Style int

// The styles: Opsgenie's, and the two of PagerDuty.
const (
	Overlapping Style = iota
	Layered
	ShiftBased
)

var zones = []string{"Europe/London", "America/New_York", "Australia/Lord_Howe", "America/Santiago", "Asia/Kolkata", "UTC"}

type dice struct {
	*rand.Rand
	now   time.Time
	users []string
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d dice) steps(below int) time.Duration { return time.Duration(d.IntN(below)) * step }

// noon is so many days from now, at an hour when no zone changes its clocks.
func (d dice) noon(days int) time.Time {
	return d.now.Truncate(day).Add(time.Duration(days)*day + 10*time.Hour + d.steps(8))
}

// Random returns a schedule of some of the users.
func Random(source *rand.Rand, id string, style Style, users []string, now time.Time) Schedule {
	d := dice{source, now, users}
	zone := mustZone(pick(d, zones...))
	s := Schedule{ID: id, Name: "Schedule " + id, Zone: zone, Layered: style == Layered, ShiftBased: style == ShiftBased}
	elapsed := d.oneIn(3)
	for i := range 1 + d.IntN(3) {
		r := d.rotation(style, zone)
		r.ID, r.Elapsed = fmt.Sprintf("%s-r%d", id, i), elapsed && style != ShiftBased && r.Every%day != 0
		s.Rotations = append(s.Rotations, r)
	}
	for days := -3 + d.IntN(40); days < 95; days += 8 + d.IntN(40) {
		o := Override{User: pick(d, users...), From: d.noon(days), To: d.noon(days + 1 + d.IntN(6))}
		if style == Layered {
			s.Overrides = append(s.Overrides, o, Override{User: pick(d, users...), From: d.noon(days - 2), To: d.noon(days + 1)})
			continue
		}
		if d.oneIn(6) {
			o.User = ""
		}
		if style == Overlapping && d.oneIn(3) {
			s.Overrides = append(s.Overrides, o)
			continue
		}
		for _, r := range s.Rotations[d.IntN(len(s.Rotations)):] {
			if o.Rotation = r.ID; style == ShiftBased {
				o.InsteadOf = r.Users[0]
			}
			s.Overrides, o.User = append(s.Overrides, o), pick(d, users...)
		}
	}
	return s
}

func (d dice) rotation(style Style, zone *time.Location) Rotation {
	r := Rotation{First: d.noon(10 - d.IntN(200)).Add(d.steps(48)), Users: []string{pick(d, d.users...)}}
	for range d.IntN(5) {
		if style != Layered && d.oneIn(6) {
			r.Users = append(r.Users, "")
		} else {
			r.Users = append(r.Users, pick(d, d.users...))
		}
	}
	r.From, r.Every = r.First, pick(d, 5*time.Hour, 12*time.Hour, day, day, 3*day, 7*day, 7*day, 14*day)
	if style != Overlapping && d.oneIn(2) {
		r.From = d.noon(d.IntN(60) - 30)
	}
	if d.oneIn(4) {
		r.End = d.noon(d.IntN(100) - 5)
	}
	if style == ShiftBased {
		return d.event(r, zone)
	}
	if daily := d.oneIn(2); d.oneIn(2) {
		r.Windows = []Window{{Daily: true, Opens: d.steps(48), Length: step + d.steps(47)}}
		for i := 0; !daily && i < 1+d.IntN(3); i++ {
			r.Windows = append(r.Windows[:i], Window{Day: time.Weekday(d.IntN(7)), Opens: d.steps(48), Length: step + d.steps(150)})
		}
	}
	return r
}

func (d dice) event(r Rotation, zone *time.Location) Rotation {
	r.ShiftsPerMember, r.Together, r.Lasts = 1, d.oneIn(6), r.Every
	if r.From.Before(r.First) {
		r.From = r.First
	}
	if d.oneIn(3) {
		return r
	}
	r.ShiftsPerMember, r.Lasts, r.FirstOfMonth = 1+d.IntN(5), step+d.steps(48), d.oneIn(5)
	for offset := range time.Weekday(7) {
		if offset == 0 || d.oneIn(2) {
			r.Days = append(r.Days, (r.First.In(zone).Weekday()+offset)%7)
		}
	}
	return r
}
