package standin

import (
	"slices"
	"time"
)

// step divides every time in a Schedule, so that asking at each step misses nothing.
const step = 30 * time.Minute

// A Schedule is one of either service. Users are their ids, and "" is nobody.
type Schedule struct {
	ID, Name, Team string
	Zone           *time.Location
	// Layered says that the last rotation in force hides the others. With ShiftBased, rotations are
	// PagerDuty's events.
	Layered, ShiftBased bool
	Rotations           []Rotation
	Overrides           []Override
}

// A Rotation passes its turn every so often or, if it has Days, after so many shifts.
type Rotation struct {
	ID               string
	Users            []string
	First, From, End time.Time
	Every            time.Duration
	Elapsed          bool
	Windows          []Window

	Days            []time.Weekday
	FirstOfMonth    bool
	Lasts           time.Duration
	ShiftsPerMember int
	Together        bool
}

// A Window opens so long after midnight, on its Day or with Daily on every day.
type Window struct {
	Daily         bool
	Day           time.Weekday
	Opens, Length time.Duration
}

// An Override replaces everyone, or else whoever a Rotation has, or else only InsteadOf there. With
// InsteadOf and no Rotation, it is forwarding.
type Override struct {
	User, Rotation, InsteadOf string
	From, To                  time.Time
}

func (o Override) holds(t time.Time) bool { return !t.Before(o.From) && t.Before(o.To) }

func shown(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), 0, 0, time.UTC)
}

// reached is the latest that the clock has shown, which differs just after it has gone back.
func reached(t time.Time) time.Time {
	return slices.MaxFunc([]time.Time{shown(t), shown(t.Add(-step)), shown(t.Add(-2 * step))}, time.Time.Compare)
}

func (w Window) holds(t time.Time) bool {
	now := shown(t)
	for back := range 8 {
		day := now.Truncate(24*time.Hour).AddDate(0, 0, -back)
		if since := now.Sub(day.Add(w.Opens)); (w.Daily || day.Weekday() == w.Day) && since >= 0 && since < w.Length {
			return true
		}
	}
	return false
}

// at returns the users of the turn at t, and whether the rotation is in force.
func (r Rotation) at(t time.Time) ([]string, bool) {
	if t.Before(r.From) || !r.End.IsZero() && !t.Before(r.End) ||
		len(r.Windows) > 0 && !slices.ContainsFunc(r.Windows, func(w Window) bool { return w.holds(t) }) {
		return nil, false
	}
	first, now, turn := shown(r.First.In(t.Location())), reached(t), 0
	if len(r.Days) == 0 {
		passed := now.Sub(first)
		if r.Elapsed {
			passed = t.Sub(r.First)
		}
		// Many whole rounds keep a time before the first turn from being negative.
		turn = int((passed + 100*time.Duration(len(r.Users))*r.Every) / r.Every)
	} else {
		shifts, began := 0, time.Time{}
		for day := first; !day.After(now); day = day.Add(24 * time.Hour) {
			if slices.Contains(r.Days, day.Weekday()) && (!r.FirstOfMonth || day.Day() <= 7) {
				shifts, began = shifts+1, day
			}
		}
		if shifts == 0 || now.Sub(began) >= r.Lasts {
			return nil, false
		}
		turn = (shifts - 1) / r.ShiftsPerMember
	}
	if r.Together {
		return slices.Clone(r.Users), true
	}
	return []string{r.Users[turn%len(r.Users)]}, true
}

// OnCall works out who is on call at one moment, by plain arithmetic.
func (s Schedule) OnCall(t time.Time, forwards []Override) (users []string) {
	replace := func(users []string, o Override) {
		for i, user := range users {
			if o.holds(t) && (o.InsteadOf == "" || o.InsteadOf == user) {
				users[i] = o.User
			}
		}
	}
	for _, r := range s.Rotations {
		turn, inForce := r.at(t.In(s.Zone))
		for _, o := range s.Overrides {
			if o.Rotation == r.ID {
				replace(turn, o)
			}
		}
		if inForce && s.Layered {
			users = nil
		}
		users = append(users, turn...)
	}
	for _, o := range s.Overrides {
		if o.Rotation == "" && o.holds(t) {
			users = []string{o.User}
		}
	}
	for _, f := range forwards {
		replace(users, f)
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(users, func(user string) bool { return user == "" }))))
}

type period struct {
	user     string
	from, to time.Time
}

// final returns the periods from a little before a time until well over 90 days after it.
func (s Schedule) final(now time.Time, forwards []Override) (periods []period) {
	open := map[string]int{}
	for t := now.Truncate(time.Hour); t.Before(now.Add(92 * 24 * time.Hour)); t = t.Add(step) {
		for _, user := range s.OnCall(t, forwards) {
			if i, ok := open[user]; ok && periods[i].to.Equal(t) {
				periods[i].to = t.Add(step)
			} else {
				open[user], periods = len(periods), append(periods, period{user, t, t.Add(step)})
			}
		}
	}
	return periods
}
