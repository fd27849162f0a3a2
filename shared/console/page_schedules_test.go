package console_test

import (
	"net/http"
	"net/url"
	"testing"
)

// The fake clock starts on Saturday 1 January 2000, at midnight in UTC.
const officeHours = twoTeams + `---
kind: Schedule
name: Primary
timezone: Europe/Berlin
rotations: [{users: dana, during: "Mon-Fri 09:00-17:00"}]
`

// inZone makes the browser tell a time zone, as its script would.
func (b *browser) inZone(zone string) *browser {
	b.client.Jar.SetCookies(sure(url.Parse(publicURL))(b), []*http.Cookie{{Name: "__Host-rouse-zone", Value: zone}})
	return b
}

func TestACalendarMarksGapsAndTakesOverrides(t *testing.T) {
	onSite(t, officeHours, func(s *site) {
		page := s.SignIn("admin").inZone("Europe/Berlin").Get("/schedules").Expect("nobody dana").Follow("Primary").
			Expect("27 Dec – 23 Jan 2000 16 gaps", "Sun 2 Jan Nobody all day", "Mon 3 Jan Nobody 00:00–09:00 dana 09:00–17:00 Nobody 17:00–24:00")
		page = page.Follow("Nobody all day").Press("Add override", form("user", "vic")).
			Expect("vic covers from Sat 1 Jan 01:00 CET to Mon 3 Jan 09:00 CET.", "15 gaps", "Sun 2 Jan vic all day, override")
		s.SignIn("vic").Get("/schedules/Primary").Expect("added by admin").ExpectNo("Add override", "Remove")
		page.Press("Remove", nil).Expect("Removed the override for vic, from Sat 1 Jan 01:00 CET", "16 gaps")
		page.Follow("Later").Expect("24 Jan – 20 Feb 2000").Follow("Earlier").Expect("27 Dec – 23 Jan 2000")
	})
}

func TestAnOverridesMistakesComeBesideTheirFields(t *testing.T) {
	onSite(t, officeHours, func(s *site) {
		admin := s.SignIn("admin").inZone("Europe/Berlin")
		page := admin.Get("/schedules/Primary")
		page.Press("Add override", form("to", "2000-01-02T09:00")).ExpectMarked("user", "no such User")
		page.Press("Add override", form("user", "vic", "insteadOf", "vic", "to", "2000-01-02T09:00")).ExpectMarked("insteadOf", "themselves")
		page.Press("Add override", form("user", "vic", "to", "1999-12-31T09:00")).ExpectMarked("to", "not after its start")
		page.Press("Add override", form("user", "vic", "from", "2000-10-29T02:30", "to", "2000-10-30T09:00")).ExpectMarked("from", "occurs twice").
			Press("Add override", form("from", "2000-10-29T02:30+01:00")).Expect("vic covers from Sun 29 Oct 02:30 CET to Mon 30 Oct 09:00 CET.")
		page.Press("Add override", form("user", "vic", "insteadOf", "dana", "to", "2000-01-02T09:00")).Expect("changes nobody's shift")
		admin.Get("/schedules/Primary?week=soon").ExpectStatus(http.StatusUnprocessableEntity)
		admin.Get("/schedules/Primary?week=9999-12-31").Expect("is not in the years")
	})
}

func TestADayWithoutAMidnightIsWhole(t *testing.T) {
	onSite(t, twoTeams+"---\n{kind: Schedule, name: Brazil, timezone: America/Sao_Paulo, rotations: [{users: dana, during: Sun 00:00-12:00}]}", func(s *site) {
		s.SignIn("vic").inZone("America/Sao_Paulo").Get("/schedules/Brazil?week=2000-10-08").Expect("Sat 7 Oct Nobody all day Sun 8 Oct dana 01:00–12:00")
	})
}
