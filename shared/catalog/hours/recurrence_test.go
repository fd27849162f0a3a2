package hours

import (
	"strings"
	"testing"
)

func TestARecurrencePicksDays(t *testing.T) {
	first, _ := ParseLocal("2027-01-04 09:00")
	for rule, want := range map[string]string{
		"FREQ=WEEKLY;BYDAY=MO,TH":             "2027-01-04 09:00, 2027-01-07 09:00, 2027-01-11 09:00",
		"rrule: freq=monthly; byday=1sa;":     "2027-02-06 09:00, 2027-03-06 09:00, 2027-04-03 09:00",
		"FREQ=DAILY;INTERVAL=3;COUNT=2":       "2027-01-04 09:00, 2027-01-07 09:00",
		"FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=29": "2028-02-29 09:00, 2032-02-29 09:00, 2036-02-29 09:00",
		"FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30": "",
	} {
		r, err := ParseRecurrence(rule)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for n := range 3 {
			if day, ok := r.Nth(first, n); ok {
				got = append(got, day.String())
			}
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s gives %v, want %s", rule, got, want)
		}
	}
}

func TestBadRecurrencesAreRefused(t *testing.T) {
	for rule, want := range map[string]string{
		"":                          "is none of",
		"FREQ=HOURLY":               "FREQ must be",
		"FREQ=DAILY;UNTIL=20270101": `"UNTIL" is none of`,
		"FREQ=MONTHLY;BYDAY=9MO":    "from -5 to 5",
		"FREQ=DAILY;INTERVAL=5000":  "out of range",
		"BYDAY=MO":                  "FREQ",
	} {
		if _, err := ParseRecurrence(rule); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", rule, err, want)
		}
	}
}

func FuzzParseRecurrence(f *testing.F) {
	f.Add("FREQ=MONTHLY;BYDAY=-1FR,2MO;BYSETPOS=1")
	f.Add("RRULE:FREQ=WEEKLY;INTERVAL=2;WKST=SU;BYDAY=SA,SU")
	f.Add("FREQ=YEARLY;BYMONTH=12;BYDAY=5SU;COUNT=3")
	first, _ := ParseLocal("2027-01-04 09:00")
	f.Fuzz(func(t *testing.T, s string) {
		r, err := ParseRecurrence(s)
		if err != nil {
			return
		}
		if again, err := ParseRecurrence(r.String()); err != nil || again.String() != r.String() {
			t.Fatalf("%q is not read back: %v", r, err)
		}
		if third, ok := r.Nth(first, 2); ok && r.Count(first, third) != 3 {
			t.Fatalf("%q has %d occurrences up to its third", r, r.Count(first, third))
		}
	})
}
