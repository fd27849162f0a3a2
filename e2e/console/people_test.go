//go:build peers

package console

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"rouse/e2e/internal/browser"
	"rouse/e2e/internal/testutil"
)

func TestANewUserGetsAFirstPageInFiveSteps(t *testing.T) {
	f := ownFixture(t)
	b, colleague := newTab(f, browser.PhoneWidth), newTab(f, browser.DeskWidth)
	b.signIn()
	colleague.signIn()
	b.slowDown()
	b.open("/start")
	b.fill("name", "ann")
	b.fill("email", "ann@example.com")
	b.pressTwice("Add the person")
	b.want("Saved ann")

	colleague.open("/start")
	b.pressTwice("Make the rota")
	b.want("Saved primary")
	colleague.press("Make the rota")
	colleague.want("That step was already done, with primary")

	b.pressTwice("Make the chain")
	b.pressTwice("Make the source")
	b.want("/v2/enqueue")
	b.wantNoSidewaysScroll()
	evaluate[bool](b, "history.back(), true")
	b.awaitBack("Five steps lead")
	b.open("/start")
	b.pressTwice("Send a test alert")
	b.awaitText("Sent to ann")
	b.wantNoSidewaysScroll()

	colleague.press("Sign out")
	colleague.fill("token", f.CreateToken("--user", "ann"))
	colleague.press("Sign in with the token")
	colleague.open("/start")
	colleague.press("Open the alert")
	colleague.pressButton("Acknowledge")
	b.awaitText("Paging works.")

	b.open("/report")
	b.want("Test alert: nothing is wrong", "1 time", "ann")
	b.wantNoSidewaysScroll()
	b.open("/me")
	b.want("You are the built-in administrator")
}

// awaitBack is awaitText while the browser is between two pages.
func (b *tab) awaitBack(part string) {
	b.T.Helper()
	testutil.Await(b.T, part+" on the page", func() bool {
		text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
		return strings.Contains(text, part)
	})
}
