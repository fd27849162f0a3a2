package oncall_test

import (
	"strings"
	"testing"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/oncall"
)

func scheduleWith(rotation string) (*catalog.Schedule, error) {
	read, err := catalog.Read([]catalog.File{{Name: "s.yaml", Content: "{kind: Schedule, name: S, timezone: Europe/London, rotations: [{users: [ann, bob], " + rotation + "}]}"}})
	if err != nil {
		return nil, err
	}
	return read[0].(*catalog.Schedule), nil
}

func TestRotationsThatRecurOrStartLate(t *testing.T) {
	// The clocks go forward on Sunday 28 March 2027.
	from, to := time.Date(2027, 3, 26, 0, 0, 0, 0, time.UTC), time.Date(2027, 3, 31, 0, 0, 0, 0, time.UTC)
	for rotation, want := range map[string]string{
		`start: 2027-03-26 09:00, recurrence: "FREQ=WEEKLY;BYDAY=MO,TU,FR", lasts: 8h`:         "ann Fri 09:00-Fri 17:00; bob Mon 09:00-Mon 17:00; ann Tue 09:00-Tue 17:00; ",
		`start: 2027-03-26 22:00, recurrence: FREQ=DAILY;COUNT=3, lasts: 8h, shiftsPerTurn: 2`: "ann Fri 22:00-Sat 06:00; ann Sat 22:00-Sun 06:00; bob Sun 22:00-Mon 06:00; ",
		`start: 2027-03-26 09:00, from: 2027-03-27 12:00, end: 2027-03-29, every: 1d`:          "bob Sat 12:00-Sun 09:00; ann Sun 09:00-Mon 00:00; ",
		`start: 2027-03-27 09:00, end: 2027-03-29, every: 24h, elapsed: true`:                  "ann Sat 09:00-Sun 10:00; bob Sun 10:00-Mon 00:00; ",
	} {
		s, err := scheduleWith(rotation)
		if err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		for shift := range oncall.Walk(s, nil, from, to) {
			for _, user := range shift.Users {
				got.WriteString(user + shift.From.Format(" Mon 15:04-") + shift.To.Format("Mon 15:04; "))
			}
		}
		if got.String() != want {
			t.Errorf("%s\n got %s\nwant %s", rotation, &got, want)
		}
	}
}

func TestMistakesInRotationsThatRecur(t *testing.T) {
	for rotation, want := range map[string]string{
		`start: 2027-01-01, recurrence: FREQ=DAILY`:                                     "lasts is missing",
		`start: 2027-01-01, recurrence: FREQ=DAILY, lasts: 1h, every: 1d`:               "every cannot be given with recurrence",
		`start: 2027-01-01, recurrence: FREQ=DAILY, lasts: 1h, shiftsPerTurn: 0`:        "must be at least 1",
		`start: 2027-01-01, recurrence: FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30, lasts: 1h`: "picks no day",
		`start: 2027-01-01, every: 1d, lasts: 1h`:                                       "has no effect without recurrence",
		`start: 2027-01-01, every: 1mo, elapsed: true`:                                  "cannot be given with months",
		`start: 2027-01-02, from: 2027-01-01, every: 1d`:                                "must not be before the start",
		`start: 2027-01-01, from: 2027-01-03, end: 2027-01-02, every: 1d`:               "must be before the end",
	} {
		if _, err := scheduleWith(rotation); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", rotation, err, want)
		}
	}
}
