//go:build peers

package console

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"rouse/e2e/internal/browser"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

// openSheet opens the form behind one of an alert's actions.
func (b *tab) openSheet(name string) { b.tick(".action-bar [name=" + name + "]") }

// submit clicks a button whose label another starts with too, and waits for the next page.
func (b *tab) submit(selector string) {
	b.T.Helper()
	b.awaitSettled()
	_, err := chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.CSS(selector)))
	testutil.Must(b.T, err)
}

// actionPlaces says where an alert's actions are on the screen.
func (b *tab) actionPlaces() string {
	b.T.Helper()
	const places = `[...document.querySelectorAll(".action-bar > :not(input)")].map((action) => action.getBoundingClientRect())`
	if !evaluate[bool](b, places+`.every((box) => box.top >= 0 && box.bottom <= innerHeight && box.right <= innerWidth)`) {
		b.T.Error("an action is off the screen")
	}
	return evaluate[string](b, places+`.map((box) => box.x + "," + box.y).join(" ")`)
}

func TestTwoPeopleAnswerOneAlertAtNight(t *testing.T) {
	f := ownFixture(t)
	f.Apply(fixture.OneStage + "\n---\n{kind: User, name: ann, email: ann@example.com, roles: [operator]}")
	id := f.Raise("disk full " + strings.Repeat("and then some ", 70)).ID
	ann, colleague := newTab(f, browser.PhoneWidth), newTab(f, browser.DeskWidth)
	ann.open("/signin")
	ann.fill("token", strings.TrimSpace(f.Run("token", "create", "--user", "ann")))
	ann.press("Sign in with the token")
	ann.press("disk full")
	places := ann.actionPlaces()
	ann.wantNoSidewaysScroll()

	// The refresh that tells her of her colleague takes neither her note nor a button's place.
	ann.openSheet("note")
	ann.fill("text", "Cleaning /var.")
	colleague.signIn()
	colleague.press("Acknowledge")
	ann.awaitText("By admin")
	if now := ann.actionPlaces(); now != places {
		t.Errorf("the actions moved from %s to %s", places, now)
	}
	ann.slowDown()
	ann.pressTwice("Add note")
	if notes := strings.Count(ann.text(), "Note by ann: Cleaning /var."); notes != 1 || ann.actionPlaces() != places {
		t.Errorf("the note is there %d times, and the actions are at %s", notes, ann.actionPlaces())
	}

	ann.pressTwice("Unacknowledge")
	wantState(f, id, "OPEN")
	ann.press("Silence…")
	ann.submit("button.primary")
	ann.pressTwice("Add 1 hour")
	ann.want("Extended the silence by 1h", "Ends in 2h", "disk full")
}

func TestSomeoneIsPagedByHandOnce(t *testing.T) {
	f := ownFixture(t)
	f.Apply("{kind: User, name: ann, email: ann@example.com, roles: [operator]}")
	b := newTab(f, browser.PhoneWidth)
	b.signIn()
	b.press("Page someone")
	b.fill("to", "anne")
	b.fill("summary", "Join the call")
	b.press("Page now")
	b.want("does not exist")
	b.press("For a person or team")
	b.fill("to", "user:ann")
	b.fill("summary", "Join the call")
	b.slowDown()
	b.pressTwice("Page now")
	b.want("Raised alert", "Join the call", "Assigned to user:ann")

	evaluate[bool](b, "history.back(), true")
	testutil.Await(b.T, "the form", func() bool {
		there, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`location.pathname === "/alerts/page" && document.readyState === "complete"`))
		return there
	})
	b.open("/alerts")
	b.want("1 alert")
}
