package console_test

import "testing"

func TestCalendarOfSeveralOnCallWarnsOfBothLines(t *testing.T) {
	const lines = twoTeams + `---
{kind: Schedule, name: First, overlap: all, rotations: [{users: [dana, nobody], start: 2000-01-01, every: 1d}, {users: vic, during: Sat}]}
---
{kind: Schedule, name: Second, rotations: {users: vic}}
---
{kind: AlertEscalation, name: FirstLine, address: "schedule:First", delay: 5m, next: SecondLine}
---
{kind: AlertEscalation, name: SecondLine, address: "schedule:Second"}
`
	onSite(t, lines, func(s *site) {
		page := s.SignIn("admin").Get("/schedules").Expect("dana, vic").Follow("First").
			Expect("Sat 1 Jan dana, vic all day", "Sun 2 Jan Nobody all day", "Everyone who is on call").ExpectNo("nobody from", "dana nobody")
		page.Press("Add override", form("user", "vic", "to", "2000-01-02T09:00")).
			Expect("This relieves dana.", "vic is both first and second line from Sun 2000-01-02 00:00 UTC to Sun 2000-01-02 09:00 UTC")
	})
}

func TestWindowIsListedWithTheSilences(t *testing.T) {
	onSite(t, paging+"\n---\n{kind: MaintenanceWindow, name: Patching, match: {key: 'db*'}, during: Sat 00:00-02:00}", func(s *site) {
		s.SignIn("admin").Get("/silences").Expect("key=db*", "every Sat 00:00-02:00 UTC", "To end it, change or delete the window").
			Follow("MaintenanceWindow Patching").Expect("Hours")
	})
}
