package oncall_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"rouse/shared/catalog"
	"rouse/shared/catalog/hours"
	"rouse/shared/oncall"
)

func schedule(t testing.TB, zone string, rotations ...string) *catalog.Schedule {
	t.Helper()
	content := "kind: Schedule\nname: Primary\ntimezone: " + zone + "\nrotations: [{" + strings.Join(rotations, "}, {") + "}]\n" +
		"---\n{kind: User, name: ann}\n---\n{kind: User, name: bob}\n---\n{kind: User, name: cy}\n"
	c, _, err := catalog.Empty().Apply([]catalog.File{{Name: "a.yaml", Content: content}}, catalog.Prune{})
	if err != nil {
		t.Fatal(err)
	}
	return c.Schedule("Primary")
}

func moment(t testing.TB, s *catalog.Schedule, text string) time.Time {
	t.Helper()
	local, err := hours.ParseLocal(text)
	if err != nil {
		t.Fatal(err)
	}
	return local.In(s.Zone())
}

// expectShifts wants the start of each shift, and who is on.
func expectShifts(t *testing.T, s *catalog.Schedule, overrides []oncall.Override, from, to string, want ...string) {
	t.Helper()
	var got []string
	for _, shift := range oncall.Shifts(s, overrides, moment(t, s, from), moment(t, s, to)) {
		got = append(got, fmt.Sprint(shift.From.Format("Mon 15:04 MST "), shift.Users))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

const daily = "users: [ann, bob, cy], start: 2026-10-01 08:30, every: 1d"

func TestHandoffKeepsItsTimeWhenTheClocksGoBack(t *testing.T) {
	s := schedule(t, "Europe/London", daily)
	for at, want := range map[string]string{
		"2026-10-01 08:29": "", "2026-10-01 08:30": "ann",
		"2026-10-23 08:00": "ann", "2026-10-23 08:30": "bob",
		"2026-10-26 08:00": "ann", "2026-10-26 08:30": "bob",
	} {
		if got := strings.Join(oncall.At(s, nil, moment(t, s, at)), " "); got != want {
			t.Errorf("at %s: %q", at, got)
		}
	}
}

func TestHandoffInAnHourThatOccursTwiceOrNever(t *testing.T) {
	s := schedule(t, "Europe/London", "users: [ann, bob], start: 2026-03-28 01:30, every: 1d")
	expectShifts(t, s, nil, "2026-03-28 12:00", "2026-03-30 12:00", "Sat 12:00 GMT [ann]", "Sun 02:00 BST [bob]", "Mon 01:30 BST [ann]")
	expectShifts(t, s, nil, "2026-10-24 12:00", "2026-10-26 12:00", "Sat 12:00 BST [ann]", "Sun 01:30 BST [bob]", "Mon 01:30 GMT [ann]")
	if on := oncall.At(s, nil, time.Date(2026, time.October, 25, 1, 15, 0, 0, time.UTC)); !slices.Equal(on, []string{"bob"}) {
		t.Errorf("at the second 01:15 it is %v", on)
	}

	s = schedule(t, "Europe/London", "users: [ann, bob], start: 2026-10-24 08:00, every: 12h")
	expectShifts(t, s, nil, "2026-10-24 20:00", "2026-10-25 12:00", "Sat 20:00 BST [bob]", "Sun 08:00 GMT [ann]")
}

func TestLaterRotationWinsWhileItIsInForce(t *testing.T) {
	s := schedule(t, "Europe/London",
		"users: ann, during: Mon-Fri",
		"users: bob, during: Mon-Fri 22:00-06:00, start: 2026-10-09 23:00",
		"users: cy, during: Mon 09:00-17:00, timezone: America/New_York")
	expectShifts(t, s, nil, "2026-10-08 12:00", "2026-10-13",
		"Thu 12:00 BST [ann]", "Fri 23:00 BST [bob]", "Sat 06:00 BST []",
		"Mon 00:00 BST [ann]", "Mon 14:00 BST [cy]", "Mon 22:00 BST [bob]")
}

func TestOverrides(t *testing.T) {
	s := schedule(t, "UTC", daily) // ann has Thursday 1 October, bob Friday and cy Saturday
	applyOverrides := func(user, insteadOf, from, to string) oncall.Override {
		return oncall.Override{Schedule: "Primary", User: user, InsteadOf: insteadOf, From: moment(t, s, from), To: moment(t, s, to)}
	}
	expect := func(overrides []oncall.Override, want ...string) {
		t.Helper()
		expectShifts(t, s, overrides, "2026-10-01", "2026-10-03 12:00", want...)
	}
	morning, forBob := applyOverrides("dee", "", "2026-10-01 06:00", "2026-10-01 12:00"), applyOverrides("dee", "bob", "2026-10-01", "2026-10-09")
	elsewhere := applyOverrides("eve", "", "2026-10-01", "2026-10-09")
	elsewhere.Schedule = "Other"

	expect([]oncall.Override{morning, applyOverrides("eve", "", "2026-10-01 10:00", "2026-10-02 08:30"), elsewhere},
		"Thu 00:00 UTC []", "Thu 06:00 UTC [dee]", "Thu 10:00 UTC [eve]", "Fri 08:30 UTC [bob]", "Sat 08:30 UTC [cy]")
	expect([]oncall.Override{forBob, applyOverrides("eve", "bob", "2026-10-02 12:00", "2026-10-02 14:00"), applyOverrides("ann", "dee", "2026-10-02 20:00", "2026-10-09")},
		"Thu 00:00 UTC []", "Thu 08:30 UTC [ann]", "Fri 08:30 UTC [dee]", "Fri 12:00 UTC [eve]", "Fri 14:00 UTC [dee]", "Fri 20:00 UTC [ann]", "Sat 08:30 UTC [cy]")
	expect([]oncall.Override{applyOverrides("eve", "", "2026-10-01", "2026-10-09"), forBob}, "Thu 00:00 UTC [eve]")
}

var zones = strings.Fields(`UTC Europe/London Europe/Dublin America/New_York America/Sao_Paulo America/Havana America/St_Johns
	Asia/Kathmandu Asia/Tehran Africa/Casablanca Australia/Lord_Howe Pacific/Apia Pacific/Chatham Antarctica/Troll`)

// expectTiling wants shifts that fill the time, and that agree with At.
func expectTiling(t *testing.T, random *rand.Rand, s *catalog.Schedule, shifts []oncall.Shift, from, to time.Time) {
	t.Helper()
	for i, shift := range shifts {
		if !shift.From.Equal(from) || !shift.To.After(from) || i > 0 && slices.Equal(shift.Users, shifts[i-1].Users) {
			t.Fatalf("%s: after %s comes %v", catalog.YAML(s), from, shift)
		}
		within := from.Add(time.Duration(random.Int64N(int64(shift.To.Sub(from)))))
		for _, at := range []time.Time{within, shift.To.Add(-time.Nanosecond)} {
			if got := oncall.At(s, nil, at); !slices.Equal(got, shift.Users) {
				t.Fatalf("%s: %v at %s, in %v", catalog.YAML(s), got, at, shift)
			}
		}
		from = shift.To
	}
	if !from.Equal(to) {
		t.Fatalf("%s: ends at %s", catalog.YAML(s), from)
	}
}

func TestUnrestrictedRotationHasNoGapOrOverlap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 3 * len(zones) {
		start := time.Date(2005+random.IntN(40), 1, random.IntN(365), random.IntN(4), 30*random.IntN(2), 0, 0, time.UTC)
		every := []time.Duration{12, 24, 24, 72, 168}[random.IntN(5)] * time.Hour
		s := schedule(t, zones[i%len(zones)], fmt.Sprintf("users: [ann, bob, cy], start: %s, every: %s", start.Format(time.DateTime), every))
		from := moment(t, s, start.Format(time.DateTime))
		shifts := oncall.Shifts(s, nil, from, from.AddDate(1, 0, 0))
		expectTiling(t, random, s, shifts, from, from.AddDate(1, 0, 0))

		// Each turn starts as the clock first reaches its time.
		shown := func(at time.Time) string { return at.Format(time.DateTime) }
		n := 0
		for _, shift := range shifts {
			for shown(start.Add(time.Duration(n+1)*every)) <= shown(shift.From) {
				n++
			}
			due := shown(start.Add(time.Duration(n) * every))
			if !slices.Equal(shift.Users, []string{s.Rotations[0].Users[n%3]}) || shown(shift.From.Add(-time.Second)) >= due {
				t.Fatalf("%s: turn %d is due at %s: %v", catalog.YAML(s), n, due, shift)
			}
		}
	}
}

func TestDuringFollowsTheClockOnTheWall(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, zone := range zones {
		s := schedule(t, zone, fmt.Sprintf("users: ann, during: 'Sat 23:30-0%d:30; Sun 02:45-03:15; Wed'", random.IntN(3)))
		from := time.Date(2012+4*random.IntN(9), time.February, 1, 0, 0, 0, 0, s.Zone())
		shifts := oncall.Shifts(s, nil, from, from.AddDate(1, 0, 0))
		expectTiling(t, random, s, shifts, from, from.AddDate(1, 0, 0))
		for _, shift := range shifts {
			for at := shift.From; at.Before(shift.To); at = at.Add(15 * time.Minute) {
				if s.Rotations[0].During.Contains(at) != (len(shift.Users) == 1) {
					t.Fatalf("%s: at %s, in %v", catalog.YAML(s), at, shift)
				}
			}
		}
	}
}

func BenchmarkShiftsOf90Days(b *testing.B) {
	s := schedule(b, "Europe/London", daily, daily+", during: Mon-Fri 08:30-18:00", "users: [bob, cy], start: 2026-10-01, every: 8h, during: Sat-Sun")
	from := moment(b, s, "2026-10-01")
	for b.Loop() {
		oncall.Shifts(s, nil, from, from.AddDate(0, 0, 90))
	}
}
