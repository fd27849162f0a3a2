//go:build peers

package console

import (
	"testing"

	"rouse/e2e/internal/browser"
	"rouse/e2e/internal/fixture"
)

func TestConsoleWorksAnAlertFromAPhone(t *testing.T) {
	f := ownFixture(t)
	f.Apply(fixture.OneStage + "\n---\n{kind: User, name: ann, email: ann@example.com}")
	id := f.Raise("disk full").ID
	phone := newTab(f, browser.PhoneWidth)
	phone.signIn()
	phone.open("/alerts/" + id)

	phone.openSheet("assign")
	phone.fill("to", "user:ann")
	phone.submit("#assign .primary")
	phone.want("Assigned the alert to user:ann.")
	phone.openSheet("note")
	phone.fill("text", "Cleaning /var.\nIt will take an hour.")
	phone.press("Add note")
	phone.want("Note by admin: Cleaning /var.\nIt will take an hour.")
	phone.openSheet("snooze")
	phone.press("1 hour")
	phone.want("Snoozed by admin")
	phone.wantNoSidewaysScroll()
	wantState(f, id, "ACKNOWLEDGED")
	phone.press("Unacknowledge")
	wantState(f, id, "OPEN")
}
