package console_test

import (
	"testing"

	"rouse/shared/alert"
	"rouse/shared/catalog"
)

func TestAlertsThatAChangeRoutesAreCountedFirst(t *testing.T) {
	onSite(t, twoTeams, func(s *site) {
		s.Define("{kind: AlertSource, name: Db}")
		raise := func() string {
			return s.RaiseAlert(alert.Content{Type: catalog.SourceAdhoc, Source: "Db", Severity: catalog.Critical, Summary: "disk full"})
		}
		id, admin := raise(), s.SignIn("admin")
		admin.Get("/history/1/rollback").Expect("This would route 1 UNROUTED alert of the last day.")
		counted := admin.Get("/sources/Db/yaml").Press("Save", form("yaml", "kind: AlertSource\nname: Db\nescalation: One\n")).
			Expect("This would route 1 UNROUTED alert of the last day.")
		s.ExpectAlert(id, alert.Unrouted)
		// In a storm the count never holds still, so a new one needs no new consent.
		raise()
		counted.Press("Save", nil).Expect("Saved Db", "It routes 2 UNROUTED alerts of the last day.")
		s.Pass(0)
		s.ExpectAlert(id, alert.Open)
	})
}
