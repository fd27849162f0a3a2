package timeparse_test

import (
	"strings"
	"testing"
	"time"

	"rouse/shared/timeparse"
)

// thursday is 1 October 2026 in New York, and already Friday in UTC.
func thursday(t *testing.T) time.Time {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	return time.Date(2026, time.October, 1, 22, 30, 0, 0, zone)
}

func TestFormsThatPeopleType(t *testing.T) {
	for typed, want := range map[string]string{
		"now":                             "2026-10-01T22:30:00-04:00",
		"2026-10-03T02:00:00Z":            "2026-10-03T02:00:00Z",
		"2026-10-03t02:00:00.5z":          "2026-10-03T02:00:00.5Z",
		"2026-10-03T02:00:00+05:30":       "2026-10-03T02:00:00+05:30",
		"2026-10-03 02:00:00 -0700":       "2026-10-03T02:00:00-07:00",
		"2026-10-03T02:00":                "2026-10-03T02:00:00-04:00",
		" 2026-10-03\u00a0 2:00  UTC ":    "2026-10-03T02:00:00Z",
		"+90m":                            "2026-10-02T00:00:00-04:00",
		"In 1h 30m":                       "2026-10-02T00:00:00-04:00",
		"yesterday 24:00":                 "2026-10-01T00:00:00-04:00",
		"2026/10/3":                       "2026-10-03T00:00:00-04:00",
		"2026-10-03 Europe/London":        "2026-10-03T00:00:00+01:00",
		"2026-10-03 02:00 Etc/GMT+5":      "2026-10-03T02:00:00-05:00",
		"Sat, 3 Oct 2026 14:00 GMT":       "2026-10-03T14:00:00Z",
		"October 3, 2026 at 2:15 PM":      "2026-10-03T14:15:00-04:00",
		"03:00":                           "2026-10-01T03:00:00-04:00",
		"3am UTC":                         "2026-10-02T03:00:00Z",
		"tomorrow 12am":                   "2026-10-02T00:00:00-04:00",
		"THURS 09:00":                     "2026-10-01T09:00:00-04:00",
		"wednesday":                       "2026-10-07T00:00:00-04:00",
		"Saturday Europe/London":          "2026-10-03T00:00:00+01:00",
		"sat 2am America/Argentina/Salta": "2026-10-03T02:00:00-03:00",
	} {
		got, err := timeparse.Parse(typed, thursday(t))
		if err != nil || got.Format(time.RFC3339Nano) != want {
			t.Errorf("%q is %s, %v; want %s", typed, got.Format(time.RFC3339Nano), err, want)
		}
	}
}

func TestWhatIsUnclearIsRefused(t *testing.T) {
	for typed, want := range map[string]string{
		"":                                     "is not a time",
		"3":                                    "is not a time",
		"+15":                                  "has no unit",
		"2026-04-05 01:45 Australia/Lord_Howe": "occurs twice",
		"2011-12-30 12:00 Pacific/Apia":        "clocks go forward",
		"UTC":                                  "is not a time",
		"2026-10-03 02:00 BST":                 "is not a time",
		"01/02/2026":                           "day or the month first",
		"01-02-2026 03:00":                     "day or the month first",
		"2026-02-30":                           "does not exist",
		"2026-10-03 25:00":                     "impossible time of day",
		"2026-10-03 02:00 +99:00":              "impossible offset",
		"Monday 2026-10-03":                    "is a Saturday, not a Monday",
		"0001-01-01":                           "years 1970 to 2999",
		"02:00 Europe/Lodnon":                  "unknown time zone",
		"2026-03-29 01:30 Europe/London":       "clocks go forward",
		"2026-10-25 01:30 Europe/London":       "occurs twice",
	} {
		if got, err := timeparse.Parse(typed, thursday(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q is %s, %v; want an error with %q", typed, got, err, want)
		}
	}
}

func TestEndFollowsItsStart(t *testing.T) {
	now := thursday(t)
	tuesday := now.AddDate(0, 0, 5)
	for typed, want := range map[string]string{
		"23:00": "Tue 6 23:00", "6am": "Wed 7 06:00", "Fri 09:00": "Fri 9 09:00", "Tue 22:30": "Tue 13 22:30",
		"+8h": "Wed 7 06:30", "in 8h": "Fri 2 06:30", "tomorrow": "Fri 2 00:00", "2026-10-03": "Sat 3 00:00",
	} {
		if got, err := timeparse.ParseEnd(typed, tuesday, now); err != nil || got.Format("Mon 2 15:04") != want {
			t.Errorf("%q is %s, %v; want %s", typed, got, err, want)
		}
	}
}
