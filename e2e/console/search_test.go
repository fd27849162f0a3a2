//go:build peers

package console

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"rouse/e2e/internal/browser"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

func TestAllThatMatchAreResolvedButNotWhatCameLater(t *testing.T) {
	f := ownFixture(t)
	f.Apply(fixture.OneStage)
	var matching []string
	for i := range 3 {
		matching = append(matching, f.Raise(fmt.Sprint("disk full ", i), "--label", "env=test").ID)
	}
	other := f.Raise("disk full elsewhere", "--label", "env=testing").ID
	b := newTab(f, browser.PhoneWidth)
	b.signIn()
	b.slowDown()
	b.open("/alerts")
	b.fill("q", "disk env=test")
	b.press("Search")
	b.want("3 alerts")
	b.wantNoSidewaysScroll()

	late := f.Raise("disk full later", "--label", "env=test").ID
	b.tick("[name=all]")
	b.pressButton("Resolve")
	b.want("Resolve 3 alerts?")
	wantState(f, matching[0], "OPEN")

	// A colleague resolves one of them meanwhile.
	colleague := newTab(f, browser.DeskWidth)
	colleague.signIn()
	colleague.open("/alerts?q=" + matching[0])
	colleague.tick("[name=id]")
	colleague.pressButton("Resolve")
	colleague.want("Resolve 1 alert?")
	colleague.pressButton("Resolve")
	colleague.want("Resolved 1 alert.")

	b.pressTwice("Resolve")
	b.want("Resolved 2 alerts.", "disk full later")
	wantState(f, matching[2], "RESOLVED")
	wantState(f, late, "OPEN")
	wantState(f, other, "OPEN")
}

// pressButton is press for a button whose label also starts a link, as Resolve does the tab Resolved.
func (b *tab) pressButton(label string) {
	b.T.Helper()
	b.awaitSettled()
	_, err := chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.Search(fmt.Sprintf(`//button[normalize-space()=%q]`, label))))
	testutil.Must(b.T, err)
}
