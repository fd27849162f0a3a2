package pagerduty

import (
	"strings"
	"testing"
	"time"

	"rouse/importer/rota"
	"rouse/shared/catalog"
	"rouse/shared/catalog/yamldoc"
)

// monday is when each event here has its first shift.
var monday = time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)

func scheduleOf(rule string, lasts, since time.Duration, fromEffective bool) (string, error) {
	e := event{Start: zonedTime{At: monday}, End: zonedTime{At: monday.Add(lasts)}, Recurrence: strings.Fields(rule)}
	r := rota.Rotation{First: monday, From: monday.Add(since), Zone: time.UTC, Turns: [][]string{{"ann"}, {"bob"}}}
	if err := recur(&r, e, fromEffective); err != nil {
		return "", err
	}
	blank := catalog.Schedule{Header: catalog.Header{Kind: catalog.KindSchedule, Name: "S"}}
	return yamldoc.Compact(rota.Reading{Rotations: []rota.Rotation{r}}.Build(blank, rota.AllOnTheWall, monday).Schedule), nil
}

func TestEventsBecomeRotations(t *testing.T) {
	const day = 24 * time.Hour
	for _, c := range []struct {
		rule          string
		lasts, since  time.Duration
		fromEffective bool
		want          string
	}{
		{"RRULE:FREQ=WEEKLY", 7 * day, 0, false, "start: '2027-01-04 09:00', every: 7d}"},
		{"RRULE:FREQ=DAILY;COUNT=3", day, 0, false, "end: '2027-01-07 09:00', every: 1d}"},
		{"RRULE:FREQ=WEEKLY;BYDAY=MO,TH;UNTIL=20270112T000000Z", time.Hour, 0, false, "end: '2027-01-11 10:00', recurrence: 'FREQ=WEEKLY;BYDAY=MO,TH', lasts: 1h}"},
		{"RRULE:FREQ=HOURLY;INTERVAL=12", 4 * time.Hour, 0, false, "[ann, nobody, nobody, bob, nobody, nobody], start: '2027-01-04 09:00', every: 4h}"},
		{"RRULE:FREQ=DAILY", time.Hour, 26 * time.Hour, false, "start: '2027-01-04 09:00', from: '2027-01-05 11:00', recurrence"},
		{"RRULE:FREQ=DAILY", time.Hour, 26 * time.Hour, true, "start: '2027-01-06 09:00', recurrence"},
		{"", time.Hour, 0, false, "{users: ann, end: '2027-01-04 10:00'}"},
		{"RRULE:FREQ=DAILY;BYHOUR=9,21", time.Hour, 0, false, `"BYHOUR" is none of`},
		{"RRULE:FREQ=DAILY EXDATE:20270105", time.Hour, 0, false, "it has 2 rules"},
	} {
		got, err := scheduleOf(c.rule, c.lasts, c.since, c.fromEffective)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s gives %s, want %s", c.rule, got, c.want)
		}
	}
}

func FuzzRecurrence(f *testing.F) {
	f.Add("RRULE:FREQ=MONTHLY;BYDAY=-1FR;UNTIL=20280101T000000Z", uint16(480), true)
	f.Add("FREQ=HOURLY;INTERVAL=5;COUNT=9", uint16(90), false)
	f.Add("FREQ=WEEKLY;INTERVAL=2;WKST=SU", uint16(20160), true)
	f.Fuzz(func(t *testing.T, rule string, minutes uint16, fromEffective bool) {
		written, err := scheduleOf(rule, time.Duration(minutes)*time.Minute, 100*time.Hour, fromEffective)
		if err != nil {
			return
		}
		if _, err := catalog.Read([]catalog.File{{Name: "s.yaml", Content: written}}); err != nil {
			t.Fatalf("%s%v", written, err)
		}
	})
}
