package console_test

import (
	"strings"
	"testing"

	"rouse/shared/catalog"
)

const layered = twoTeams + `---
kind: Schedule
name: Primary
timezone: Europe/Berlin
rotations:
  - {users: [dana, vic], start: "1999-12-27 09:00", from: "1999-12-28 09:00", every: 1w, elapsed: true}
  - {users: vic, start: "2000-01-04 18:00", recurrence: FREQ=WEEKLY;BYDAY=TU, lasts: 15h, shiftsPerTurn: 2, timezone: UTC}
---
{kind: User, name: kei, email: kei@example.com, timezone: Asia/Tokyo, roles: admin}
`

func (p *webPage) expectDrawn(rows ...string) *webPage {
	p.browser.Helper()
	for _, row := range rows {
		if !strings.Contains(p.Source, `aria-label="`+row) {
			p.browser.Fatalf("the timeline has no row %q:\n%s", row, p.Text())
		}
	}
	return p
}

func TestAScheduleHasARowForEachRotationInTheReadersZone(t *testing.T) {
	onSite(t, layered, func(s *site) {
		page := s.SignIn("kei").Get("/schedules/Primary").Expect("Times are in Asia/Tokyo. The rota's own time zone is Europe/Berlin.",
			"turns of 7d · from 28 Dec 1999 17:00", "shifts of 15h by FREQ=WEEKLY;BYDAY=TU").
			expectDrawn("Rotation 1: dana from Tue 28 Dec 17:00 to Mon 3 Jan 17:00; vic", "Rotation 2: vic from Wed 5 Jan 03:00 to Wed 5 Jan 18:00", "Overrides: nothing")
		page.Press("Add override", form("user", "kei", "from", "2000-01-02T09:00", "to", "2000-01-02T12:00")).
			Expect("kei covers from Sun 2 Jan 09:00 JST to Sun 2 Jan 12:00 JST.").
			expectDrawn("Overrides: kei from Sun 2 Jan 09:00 to Sun 2 Jan 12:00", "On call: dana from Tue 28 Dec 17:00 to Sun 2 Jan 09:00; kei")
	})
}

func TestAChosenShiftIsCoveredWhole(t *testing.T) {
	onSite(t, twoTeams+`---
{kind: Schedule, name: Nights, rotations: [{users: dana, during: "Sun 18:00-09:00"}]}
---
{kind: Schedule, name: Always, rotations: [{users: dana}]}`, func(s *site) {
		admin := s.SignIn("admin")
		cover := func(path, shift, want string) {
			s.Helper()
			admin.Get(path).Follow(shift).Press("Add override", form("user", "vic")).Expect("vic covers from " + want)
		}
		cover("/schedules/Nights", "dana 18:00–24:00", "Sun 2 Jan 18:00 UTC to Mon 3 Jan 09:00 UTC")
		// It began before the first day that is shown.
		cover("/schedules/Nights?week=2000-01-10", "dana 00:00–09:00", "Sun 9 Jan 18:00 UTC to Mon 10 Jan 09:00 UTC")
		cover("/schedules/Always?week=2000-01-10", "dana all day", "Mon 10 Jan 00:00 UTC to Tue 11 Jan 00:00 UTC")
	})
}

func TestTheCalendarFollowsTheFormBeforeItIsSaved(t *testing.T) {
	onSite(t, layered, func(s *site) {
		page := s.SignIn("admin").Get("/schedules/Primary").Follow("Edit")
		page.Press("Show the calendar", form("rotations.0.every", "soon")).Expect("The calendar follows once this is put right", "Rotation 1:")
		page = page.Press("Show the calendar", form("rotations.0.every", "1d", "week", "2000-03-06")).expectDrawn("Rotation 1: vic from Mon 6 Mar 00:00 to Mon 6 Mar 08:00; dana")
		s.ExpectRevision(1)
		page.Press("Save", nil).Expect("Saved Primary in revision 2.")
		s.ExpectStored(catalog.KindSchedule, "Primary", "every: 1d", "from: ", "elapsed: true", "recurrence: FREQ=WEEKLY;BYDAY=TU", "lasts: 15h", "shiftsPerTurn: 2")
	})
}

func TestAScheduleWarnsOfGapsAndOfARotationThatNeverApplies(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		page := s.SignIn("admin").Get("/schedules").Follow("New").
			Press("Show the calendar", form("rotations.0.users", "dana", "rotations.0.during", "Mon-Fri 09:00-17:00")).Expect("gaps")
		page.Press("Save", form("name", "Days")).Expect("Schedule Days has nobody on call", "Save anyway")
		page.Press("Save", form("name", "Days", "rotations-count", "2", "rotations.1.users", "vic")).Expect("never applies, as a later rotation is in force", "Save anyway")
		s.ExpectRevision(1)
	})
}

func TestVeryShortTurnsAreNotAllDrawn(t *testing.T) {
	onSite(t, twoTeams+"---\n{kind: Schedule, name: Busy, rotations: [{users: [dana, vic], start: 1999-01-01, every: 1m}]}", func(s *site) {
		s.SignIn("vic").Get("/schedules/Busy").Expect("too many turns to draw them all")
	})
}
