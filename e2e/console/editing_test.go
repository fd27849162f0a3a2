//go:build peers

package console

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"rouse/e2e/internal/browser"
	"rouse/e2e/internal/testutil"
)

const editedDefinitions = `
{kind: User, name: ana, email: ana@example.com}
---
{kind: User, name: ben, email: ben@example.com}
---
{kind: Schedule, name: Primary, timezone: Europe/London, rotations: [{users: ana}]}
---
{kind: AlertEscalation, name: First, address: "schedule:Primary", delay: 15m}
---
{kind: AlertSource, name: Ops, escalation: First}
`

func startEditing(t *testing.T, width int64) *tab {
	f := ownFixture(t)
	f.Apply(editedDefinitions)
	b := newTab(f, width)
	b.signIn()
	return b
}

// retype replaces what a field holds, by the keyboard.
func (b *tab) retype(name, text string) {
	b.T.Helper()
	evaluate[int](b, fmt.Sprintf(`document.getElementsByName(%q)[0].select(); 0`, name))
	b.fill(name, text)
}

func TestConsoleCreatesAnEscalationWithItsNextStage(t *testing.T) {
	b := startEditing(t, browser.PhoneWidth)
	b.forbidScripts()
	b.open("/escalations")
	b.press("New")
	b.fill("name", "Night")
	b.fill("address", "user:ana\nops@example.com")
	b.retype("delay", "10")
	if evaluate[bool](b, `document.getElementsByName("new-name")[0].checkVisibility()`) {
		t.Error("the new stage's fields show before it is asked for")
	}
	b.fill("next", "Create")
	b.fill("new-name", "Manager")
	b.fill("new-address", "user:ben")
	b.press("Save")
	b.want(`Delay "10" has no unit`)
	b.wantNoSidewaysScroll()

	b.retype("delay", "10m")
	b.press("Save")
	b.want("Saved Manager and Night in revision 2.")
	b.WantText("the stage", b.Run("get", "escalation", "Night", "-o", "yaml"), "- user:ana\n", "- ops@example.com\n", "next: Manager")
	b.press("Simulation")
	b.press("Simulate")
	b.want("+10m", "ben@example.com")
	b.wantNoSidewaysScroll()
}

func TestConsoleShowsTheOtherEditorsChange(t *testing.T) {
	b := startEditing(t, browser.DeskWidth)
	b.open("/escalations/First")
	b.retype("delay", "5m")
	b.Apply(`{kind: AlertEscalation, name: First, address: "schedule:Primary", delay: 45m}`)
	b.press("Save")
	b.want("Since you opened this, admin changed it", "+ delay: 45m")
	b.WantText("the stage", b.Run("get", "escalation", "First", "-o", "yaml"), "delay: 45m")

	b.press("Save over their change")
	b.WantText("the stage", b.Run("get", "escalation", "First", "-o", "yaml"), "delay: 5m")
	b.press("History")
	b.press("Revision 3")
	b.press("Roll back to 2")
	b.press("Roll back")
	b.WantText("the stage", b.Run("get", "escalation", "First", "-o", "yaml"), "delay: 45m")

	b.open("/escalations/First/delete")
	b.want("cannot be deleted")
	b.press("Ops")
	b.want("AlertSource")
}

func TestConsoleTakesTheCaretToAnErrorInYAML(t *testing.T) {
	b := startEditing(t, browser.DeskWidth)
	b.open("/sources/Ops/yaml")
	b.retype("yaml", "kind: AlertSource\nname: Ops\nescalation: First\nackTimeout: h\n")
	b.press("Save")
	b.want(`Line 4: ackTimeout "h" is not a duration`)

	b.tick("a[data-line]")
	b.do(chromedp.KeyEvent("4"))
	b.press("Save")
	b.WantText("the source", b.Run("get", "source", "Ops", "-o", "yaml"), "ackTimeout: 4h")
}

func TestConsoleAddsAndRemovesAnOverrideFromAPhone(t *testing.T) {
	b := startEditing(t, browser.PhoneWidth)
	b.open("/schedules/Primary")
	b.wantNoSidewaysScroll()
	// A day that is still to come, whenever this runs.
	const day = ".calendar > :nth-child(10)"
	noon := evaluate[string](b, `document.querySelector("`+day+` time").dateTime`) + " 12:00"
	_, err := chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.CSS(day+" a")))
	testutil.Must(t, err)
	b.fill("user", "ben")
	b.press("Add override")
	b.want("ben covers from", "all day, override")
	wantOnCall := func(user string) {
		t.Helper()
		if users := testutil.Decode[struct{ Users []string }](t, b.Run("oncall", "Primary", "--at", noon, "-o", "json")).Users; len(users) != 1 || users[0] != user {
			t.Fatalf("%v are on call, want %s", users, user)
		}
	}
	wantOnCall("ben")
	b.press("Remove")
	wantOnCall("ana")
}
