//go:build peers

package console

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"rouse/e2e/internal/browser"
	"rouse/e2e/internal/testutil"
)

// pick chooses an option in the last menu of a name, and waits for nothing.
func (b *tab) pick(name, value string) {
	b.T.Helper()
	evaluate[bool](b, fmt.Sprintf(`(() => {
		const menu = [...document.querySelectorAll('select[name=%q]')].at(-1);
		menu.value = %q;
		menu.dispatchEvent(new Event("input", {bubbles: true}));
		return menu.dispatchEvent(new Event("change", {bubbles: true}));
	})()`, name, value))
}

// awaitScript waits for an expression to hold, also while the page is being replaced.
func (b *tab) awaitScript(expression string) {
	b.T.Helper()
	testutil.Await(b.T, expression, func() bool {
		holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](expression))
		return holds
	})
}

func TestConsoleEditsAChainInItsOrder(t *testing.T) {
	b := startEditing(t, browser.PhoneWidth)
	b.slowDown()
	stages := func(count int) { b.awaitScript(fmt.Sprint(`document.querySelectorAll(".stage").length === `, count)) }
	b.open("/escalations")
	b.press("First")
	b.tick(`[value="add 1"]`)
	stages(2)
	b.pick("s2-pages", "user:ana")
	b.tick(`[value="add 2"]`)
	stages(3)
	b.pick("s3-pages", "user:ben")
	b.tick(`[value="up 3"]`)
	b.awaitScript(`document.getElementsByName("s2-pages")[0].value === "user:ben"`)
	b.pick("s3-next", "First")
	b.wantNoSidewaysScroll()

	// Back brings the three stages back, and a colleague's change is not overwritten unseen.
	b.press("Related Objects")
	colleague := newTab(b.Fixture, browser.DeskWidth)
	colleague.signIn()
	colleague.open("/escalations/First")
	colleague.retype("delay", "45m")
	colleague.press("Save")
	b.do(chromedp.NavigateBack())
	stages(3)
	b.press("Save")
	b.want("Since you opened this, admin changed it", "+ delay: 45m")
	b.pressTwice("Save over their change")
	b.want("in revision 3", "Then back to stage 1")
	b.WantText("the second stage", b.Run("get", "escalation", "First-2", "-o", "yaml"), "user:ben", "next: First-3")
	b.WantText("the third stage", b.Run("get", "escalation", "First-3", "-o", "yaml"), "user:ana", "next: First\n")
}

func TestConsoleCalendarFollowsTheForm(t *testing.T) {
	b := startEditing(t, browser.DeskWidth)
	b.slowDown()
	previews := func(part string) {
		b.awaitScript(fmt.Sprintf(`document.getElementById("preview").innerText.includes(%q)`, part))
	}
	b.open("/schedules/Primary/edit")
	b.tick(`[value="add rotations"]`)
	previews("The calendar follows once this is put right")
	b.pick("rotations.1.users", "ben")
	previews("Rotation 1: never applies")
	b.fill(`"rotations.1.during"`, "Mon-Fri 09:00-17:00")
	previews("ben · Mon-Fri 09:00-17:00")
	if focused := evaluate[string](b, "document.activeElement.name"); focused != "rotations.1.during" {
		t.Errorf("the focus has moved to %q", focused)
	}
	if strings.Contains(b.Run("get", "schedule", "Primary", "-o", "yaml"), "ben") {
		t.Fatal("the preview has saved the schedule")
	}
	b.pressTwice("Save")
	b.want("Saved Primary in revision 2.", "Rotation 2")
	b.wantNoSidewaysScroll()
}
