//go:build peers

package console

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"rouse/e2e/internal/browser"
	"rouse/e2e/internal/testutil"
)

// rearrange presses a button that changes the rows in place, and waits for a field to show.
func (b *tab) rearrange(button, field string) {
	b.T.Helper()
	b.awaitSettled()
	b.do(chromedp.Click(chromedp.CSS(fmt.Sprintf(`button[value=%q]`, button))))
	b.awaitField(field)
}

func (b *tab) awaitField(name string) {
	b.T.Helper()
	testutil.Await(b.T, "the field "+name, func() bool {
		shown, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](fmt.Sprintf(`document.getElementsByName(%q).length > 0`, name)))
		return shown
	})
}

func TestConsoleGivesASourceRoutesAKeyAndANewName(t *testing.T) {
	b := startEditing(t, browser.PhoneWidth)
	b.slowDown()
	b.open("/sources/Ops/edit")
	b.rearrange("add routes", "routes.0.when")
	b.fill(`"routes.0.when"`, `key == "a"`)
	b.fill(`"routes.0.severity"`, "warning")
	b.wantNoSidewaysScroll()

	// A colleague saves while this user is away. Back brings the new row back, and the save collides.
	b.press("Details")
	b.Apply(`{kind: AlertSource, name: Ops, escalation: First, description: theirs}`)
	b.do(chromedp.NavigateBack())
	b.awaitField("routes.0.when")
	b.press("Save")
	b.want("Since you opened this, admin changed it")
	b.awaitSettled()
	b.pressTwice("Save over their change")
	b.want("Saved Ops", `key == "a"`)

	b.pressTwice("Make a key")
	b.want("Copy the key now")
	b.press("Done")
	b.press("Rename")
	b.retype("name", "Prometheus")
	b.press("Preview")
	b.pressTwice("Rename")
	b.want("Renamed Ops to Prometheus")
	if keys := evaluate[int](b, `document.getElementsByName("key").length`); keys != 1 {
		t.Errorf("the source has %d keys, want 1", keys)
	}
}
