package console_test

import (
	"net/http"
	"testing"

	"rouse/shared/catalog"
)

func TestHistoryShowsADifferenceAndRollsBack(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		s.Define("{kind: AlertEscalation, name: Two, application: Databases, address: wrong@example.com}")
		preview := s.SignIn("admin").Get("/history").Expect("update AlertEscalation Two").Follow("Revision 2").
			Expect("- address: two@example.com", "+ address: wrong@example.com").Follow("Roll back to 1…").Expect("+ address: two@example.com")
		s.ExpectRevision(2)
		preview.Press("Roll back", nil).Expect("Revision 3 has the definitions of revision 1.", "roll back to 1")
		s.ExpectStored(catalog.KindEscalation, "Two", "two@example.com")
	})
}

func TestARollbackUndoesNothingUnseen(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		s.Define("{kind: User, name: first}")
		preview := s.SignIn("admin").Get("/history/1/rollback")
		s.Define("{kind: User, name: second}")
		again := preview.Press("Roll back", nil).ExpectStatus(http.StatusConflict).Expect("User second create", "would change 2 definitions")
		s.ExpectRevision(3)
		again.Press("Roll back", nil)
		s.ExpectRevision(4)
	})
}

func TestHistoryShowsOnlyWhatMayBeViewed(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		s.Define("{kind: AlertEscalation, name: Salaries, application: Payroll, address: secret@example.com}")
		s.Define("{kind: AlertEscalation, name: Salaries, application: Databases, address: open@example.com}")
		dana := s.SignIn("dana")
		dana.Get("/history/1").Expect("one@example.com").ExpectNo("Salaries", "hush", "dana@example.com")
		dana.Get("/history/2").ExpectStatus(http.StatusNotFound)
		dana.Get("/history/3").Expect("open@example.com").ExpectNo("secret@", "Payroll", "Roll back")
		dana.Get("/history/2/rollback").ExpectStatus(http.StatusForbidden).ExpectNo("secret@", "Payroll")
		dana.Get("/history/-1").ExpectStatus(http.StatusNotFound)
	})
}
