package hours

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"

	"github.com/teambition/rrule-go"
)

// A Recurrence is an iCalendar RRULE that picks days, such as FREQ=MONTHLY;BYDAY=1SA. It is safe
// for concurrent use.
type Recurrence struct {
	written string
	series  *series
}

// A series holds the occurrences that have been asked for, since the library can only count
// them from the first.
type series struct {
	rule rrule.ROption

	guard sync.Mutex
	first Local
	next  rrule.Next // nil when there are no more
	found []int64    // readings, in Unix seconds
}

// farYears moves the calendar, which repeats every 400 years, close to the year 9999. The
// library searches that far for a day that never comes.
const farYears = 7600

var recurrenceParts = []string{"FREQ", "INTERVAL", "COUNT", "BYDAY", "BYMONTHDAY", "BYMONTH", "BYSETPOS", "WKST"}

// ParseRecurrence reads an RRULE, with or without that word before it. It has no times of day
// and no UNTIL, since whatever recurs has a start and an end of its own.
func ParseRecurrence(s string) (Recurrence, error) {
	refuse := func(format string, args ...any) error {
		return fmt.Errorf("%.80q: %s; write a rule such as FREQ=WEEKLY;BYDAY=MO,TH", s, fmt.Sprintf(format, args...))
	}
	if len(s) > maxBytes {
		return Recurrence{}, refuse("it is longer than %d bytes", maxBytes)
	}
	plain := strings.Trim(strings.TrimPrefix(strings.ToUpper(strings.Join(strings.Fields(s), "")), "RRULE:"), ";")
	for part := range strings.SplitSeq(plain, ";") {
		if name, _, _ := strings.Cut(part, "="); !slices.Contains(recurrenceParts, name) {
			return Recurrence{}, refuse("%.20q is none of %s", name, strings.Join(recurrenceParts, ", "))
		}
	}
	rule, err := rrule.StrToROption(plain)
	if err == nil {
		_, err = rrule.NewRRule(*rule)
	}
	switch {
	case err != nil:
		return Recurrence{}, refuse("%.80v", err)
	case rule.Freq > rrule.DAILY:
		return Recurrence{}, refuse("FREQ must be DAILY, WEEKLY, MONTHLY or YEARLY")
	case rule.Interval > 1000 || rule.Count < 0:
		return Recurrence{}, refuse("INTERVAL or COUNT is out of range")
	case slices.ContainsFunc(rule.Byweekday, func(d rrule.Weekday) bool { return d.N() < -5 || d.N() > 5 }):
		return Recurrence{}, refuse("the number before a weekday must be from -5 to 5")
	}
	return Recurrence{plain, &series{rule: *rule}}, nil
}

// Nth returns the occurrence of that number, from 0, of a series that begins at first. Each is at
// the time of day of first. It reports false if there are not so many.
func (r Recurrence) Nth(first Local, n int) (Local, bool) {
	found := r.series.extend(first, func(found []int64) bool { return len(found) > n })
	if n >= len(found) {
		return Local{}, false
	}
	return Local{time.Unix(found[n], 0).UTC()}, true
}

// Count returns how many occurrences there are from first to last, both included.
func (r Recurrence) Count(first, last Local) int {
	limit := last.reading.Unix()
	found := r.series.extend(first, func(found []int64) bool { return len(found) > 0 && found[len(found)-1] > limit })
	return sort.Search(len(found), func(i int) bool { return found[i] > limit })
}

func (s *series) extend(first Local, enough func(found []int64) bool) []int64 {
	s.guard.Lock()
	defer s.guard.Unlock()
	if !s.first.reading.Equal(first.reading) {
		s.first, s.found, s.next = first, nil, nil
		rule := s.rule
		rule.Dtstart = first.reading.AddDate(farYears, 0, 0)
		if started, err := rrule.NewRRule(rule); err == nil && rule.Dtstart.Year() < rrule.MAXYEAR {
			s.next = started.Iterator()
		}
	}
	for s.next != nil && !enough(s.found) {
		if far, ok := s.next(); ok {
			s.found = append(s.found, far.AddDate(-farYears, 0, 0).Unix())
		} else {
			s.next = nil
		}
	}
	return s.found
}

// IsZero reports whether nothing was written.
func (r Recurrence) IsZero() bool { return r.series == nil }

// String returns the rule in upper case, without spaces.
func (r Recurrence) String() string { return r.written }

// MarshalText is String.
func (r Recurrence) MarshalText() ([]byte, error) { return []byte(r.written), nil }

// UnmarshalText is ParseRecurrence.
func (r *Recurrence) UnmarshalText(text []byte) (err error) {
	*r, err = ParseRecurrence(string(text))
	return err
}
