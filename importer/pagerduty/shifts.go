package pagerduty

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/teambition/rrule-go"

	"rouse/importer/account"
	"rouse/importer/rota"
	"rouse/shared/catalog"
	"rouse/shared/catalog/hours"
	"rouse/shared/times"
)

const emptyMember = "empty_member"

// shiftsOf reads a shift-based schedule. PagerDuty does not say whether turns count from an
// event's first shift, or with fromEffective from the first that is in effect.
func (c *converter) shiftsOf(s schedule, zone *time.Location, fromEffective bool, subject string) (reading rota.Reading) {
	for _, rotation := range s.Rotations {
		for _, e := range rotation.Events {
			r := rota.Rotation{ID: rotation.ID, First: e.Start.At, From: times.Later(e.Since, e.Start.At), End: e.Until, Zone: zone}
			if e.Start.Zone != "" {
				r.Zone = c.Zone(e.Start.Zone, subject)
			}
			if !r.Over(c.At) {
				r.Turns = c.turnsOf(e, subject)
				if err := recur(&r, e, fromEffective); err != nil {
					c.Note(account.MayPageFewer, fmt.Sprintf("%s (%.200v)", subject, err), "An event recurs in a way that Rouse cannot say, and is left out.", "Add it by hand.")
					continue
				}
			}
			reading.Rotations = append(reading.Rotations, r)
		}
	}
	for _, custom := range s.customShifts {
		var turn []string
		for _, assignment := range custom.Assignments {
			turn = append(turn, rota.Turn(c.memberName(assignment.Member, subject))...)
		}
		reading.Rotations = append(reading.Rotations, rota.Rotation{ID: custom.ID, Turns: [][]string{turn}, From: custom.Start, End: custom.End, Zone: zone})
	}
	for _, o := range s.shiftOverrides {
		user := c.memberName(o.Overriding, subject)
		// The rotation's own person is better than nobody.
		if user != "" || o.Overriding.Type == emptyMember {
			reading.Overrides = append(reading.Overrides, rota.Override{
				User: user, InsteadOf: c.memberName(o.Overridden, subject), Rotations: []string{cmp.Or(o.RotationID, o.CustomShiftID)}, From: o.Start, To: o.End,
			})
		}
	}
	return reading
}

func (c *converter) memberName(m member, subject string) string {
	if m.UserID == "" {
		return ""
	}
	return c.resolve(catalog.KindUser, reference{ID: m.UserID}, subject)
}

func (c *converter) turnsOf(e event, subject string) (turns [][]string) {
	for _, m := range e.Strategy.Members {
		turns = append(turns, rota.Turn(c.memberName(m, subject)))
	}
	if e.Strategy.Type == "every_member_assignment_strategy" {
		return [][]string{slices.Compact(slices.Sorted(slices.Values(slices.Concat(turns...))))}
	}
	return turns
}

// recur gives a rotation the pattern of an event, in the plainest form that is exact.
func recur(r *rota.Rotation, e event, fromEffective bool) error {
	first := hours.LocalOf(e.Start.At.In(r.Zone))
	lasts, perTurn := hours.LocalOf(e.End.At.In(r.Zone)).Reading().Sub(first.Reading()), min(max(1, e.Strategy.ShiftsPerMember), 1000)
	switch {
	case first.Reading().Year() < 1970 || lasts < time.Minute || lasts > 366*24*time.Hour:
		return errors.New("its shifts have no usable start and end")
	case len(e.Recurrence) == 0:
		r.End, r.Turns = times.Earlier(r.End, e.End.At), r.Turns[:min(1, len(r.Turns))]
		return nil
	case len(e.Recurrence) > 1:
		return fmt.Errorf("it has %d rules", len(e.Recurrence))
	}
	rule, err := parseRule(e.Recurrence[0], r.Zone)
	if err != nil {
		return err
	}
	// nth gives a shift's start, and begun how many have started by a time.
	nth := func(n int) time.Time { return first.Reading().Add(time.Duration(n) * rule.period) }
	begun := func(t time.Time) int {
		return max(0, int((hours.LocalOf(t.In(r.Zone)).Reading().Sub(first.Reading())+rule.period)/rule.period))
	}
	switch {
	case rule.period == lasts && rule.period*time.Duration(perTurn) <= seconds(1<<30):
		r.Pattern = rota.Every(rule.period * time.Duration(perTurn))
	case rule.hourly:
		if err := pause(r, rule.period, lasts, perTurn); err != nil {
			return err
		}
	default:
		recurrence, err := hours.ParseRecurrence(rule.days)
		if err != nil {
			return err
		}
		if _, occurs := recurrence.Nth(first, 0); !occurs {
			return errors.New("it picks no day")
		}
		r.Pattern = catalog.Rotation{Recurrence: recurrence, Lasts: catalog.Duration(lasts.Truncate(time.Second))}
		if perTurn > 1 && len(r.Turns) > 1 {
			r.Pattern.ShiftsPerTurn = perTurn
		}
		begun = func(t time.Time) int { return recurrence.Count(first, hours.LocalOf(t.In(r.Zone))) }
		nth = func(n int) time.Time { day, _ := recurrence.Nth(first, n); return day.Reading() }
	}
	ends := func(n int) time.Time { return hours.LocalOf(nth(n).Add(lasts)).In(r.Zone) }
	if rule.count > 0 && r.Pattern.Recurrence.IsZero() {
		r.End = times.Earlier(r.End, ends(rule.count-1))
	}
	if !rule.until.IsZero() && rule.until.Year() < 2200 {
		r.End = times.Earlier(r.End, ends(max(1, begun(rule.until))-1))
	}
	if n := begun(r.From) - 1; fromEffective && n >= 0 && !nth(n+1).IsZero() && rule.count == 0 {
		if !ends(n).After(r.From) {
			n++
		}
		r.First = hours.LocalOf(nth(n)).In(r.Zone)
		r.From = times.Later(r.From, r.First)
	}
	return nil
}

// A rule is an RRULE in parts.
type rule struct {
	// period is zero unless the shifts are evenly spaced.
	period time.Duration
	hourly bool
	count  int
	until  time.Time
	// days is the rule without its UNTIL.
	days string
}

func parseRule(written string, zone *time.Location) (r rule, err error) {
	var kept []string
	var unit time.Duration
	interval, even := 1, true
	for part := range strings.SplitSeq(strings.Trim(strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(written)), "RRULE:"), ";"), ";") {
		switch name, value, _ := strings.Cut(part, "="); name {
		case "UNTIL":
			ends, err := rrule.StrToROptionInLocation("FREQ=DAILY;"+part, zone)
			if err != nil {
				return r, err
			}
			r.until = ends.Until
			continue
		case "FREQ":
			unit = map[string]time.Duration{"HOURLY": time.Hour, "DAILY": 24 * time.Hour, "WEEKLY": 7 * 24 * time.Hour}[value]
		case "INTERVAL":
			interval, err = strconv.Atoi(value)
		case "COUNT":
			r.count, err = strconv.Atoi(value)
		case "WKST":
		default:
			even = false
		}
		if err != nil || interval < 1 || interval > 500 || r.count < 0 || r.count > 10_000 {
			return r, fmt.Errorf("%.40q is out of range", part)
		}
		kept = append(kept, part)
	}
	if r.days = strings.Join(kept, ";"); even {
		r.period, r.hourly = unit*time.Duration(interval), unit == time.Hour
	}
	return r, nil
}

// pause says shifts that begin every few hours and end sooner, by empty turns between them.
func pause(r *rota.Rotation, period, lasts time.Duration, perTurn int) error {
	const mostTurns = 1000
	unit := period
	for rest := lasts; rest != 0; {
		unit, rest = rest, unit%rest
	}
	if lasts > period || unit < time.Minute || int(period/unit)*perTurn*len(r.Turns) > mostTurns {
		return errors.New("its hourly shifts overlap, or are too many")
	}
	var turns [][]string
	for _, turn := range r.Turns {
		shift := append(slices.Repeat([][]string{turn}, int(lasts/unit)), make([][]string, (period-lasts)/unit)...)
		turns = append(turns, slices.Repeat(shift, perTurn)...)
	}
	r.Turns, r.Pattern = turns, rota.Every(unit)
	return nil
}
