package rota_test

import (
	"strings"
	"testing"
	"time"

	"rouse/importer/rota"
	"rouse/shared/catalog"
	"rouse/shared/catalog/yamldoc"
)

func TestHoursAreWrittenAsAPersonWould(t *testing.T) {
	for want, stretches := range map[string][]rota.Stretch{
		"":                    rota.Daily(9*60, rota.Day),
		"22:00-06:00":         rota.Daily(22*60, 8*60),
		"18:00-24:00":         rota.Daily(18*60, 6*60),
		"Mon-Fri 09:00-17:00": rota.Daily(9*60, 8*60)[:5],
		"Mon,Tue 09:00-17:00; Fri 18:00-Mon 08:30": append(rota.Daily(9*60, 8*60)[:2], rota.Stretch{Start: 4*rota.Day + 18*60, Length: 62*60 + 30}),
	} {
		if got, err := rota.Hours(stretches); got.String() != want || err != nil {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}

func TestRotationsAreWrittenPlainly(t *testing.T) {
	const day = 24 * time.Hour
	now := time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC) // a Monday
	weekdays, _ := rota.Hours(rota.Daily(9*60, 8*60)[:5])
	daily := func(first time.Time, turns ...[]string) rota.Rotation {
		return rota.Rotation{First: first, Zone: time.UTC, Turns: turns, Pattern: rota.Every(day)}
	}
	office := daily(now, rota.Turn("ann"), rota.Turn("bob"))
	office.Pattern.During = weekdays
	for want, r := range map[string]rota.Rotation{
		"{users: ann}": daily(now, rota.Turn("ann")),
		"{users: [ann, bob], start: '2027-01-03 09:00', every: 1d}":                                 daily(now.Add(9*day), rota.Turn("ann"), rota.Turn("bob")),
		"{users: [ann, nobody], start: '2027-01-03 23:00', every: 1d}":                              daily(time.Unix(-3600, 0), rota.Turn("ann"), nil),
		"- {users: [nobody, cy], start: '2027-01-04 09:00', every: 1d}":                             daily(now, rota.Turn("ann"), []string{"bob", "cy"}),
		"recurrence: 'FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR', lasts: 1d, during: 'Mon-Fri 09:00-17:00'}": office.SkippingIdleDays(),
	} {
		built := rota.Reading{Rotations: []rota.Rotation{r}}.Build(catalog.Schedule{}, rota.AllOnTheWall, now)
		if got := yamldoc.Compact(built.Schedule); !strings.Contains(got, want) {
			t.Errorf("got %swant %s", got, want)
		}
	}
}
