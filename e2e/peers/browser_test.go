//go:build peers

package peers

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"rouse/e2e/internal/browser"
	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

func TestPeerChromiumAcknowledgesFromAPhone(t *testing.T) {
	t.Parallel()
	const markup = `<script>document.forms[0].submit()</script>`
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(fixture.OneStage)
	unbroken := strings.Repeat("W", 200)
	id := f.Raise("disk full "+markup+unbroken, "--details", markup+unbroken, "--label", "path="+unbroken).ID
	link := fixture.LinkIn(t, f.AwaitMail("duty", "disk full"))

	tab := browser.Start(t)
	wantPage := func(parts ...string) {
		t.Helper()
		shown, err := chromedp.Run(tab, chromedp.Evaluate[string]("document.body.innerText"))
		testutil.Must(t, err)
		f.WantText("the page", shown, parts...)
		width, err := chromedp.Run(tab, chromedp.Evaluate[int]("document.documentElement.scrollWidth"))
		testutil.Must(t, err)
		if width > browser.PhoneWidth {
			t.Errorf("the page is %d px wide on a phone of %d", width, browser.PhoneWidth)
		}
	}
	testutil.Must(t, chromedp.Do(tab, chromedp.EmulateViewport(browser.PhoneWidth, 640, chromedp.EmulateMobile), chromedp.Navigate(link)))
	wantPage("disk full " + markup)
	if state := f.Alert(id).State; state != "OPEN" {
		t.Fatalf("opening the link made the alert %s", state)
	}

	_, err := chromedp.RunResponse(tab, chromedp.Click(chromedp.CSS("button")))
	testutil.Must(t, err)
	wantPage("Acknowledged by duty-{id}@example.com")
	if state := f.Alert(id).State; state != "ACKNOWLEDGED" {
		t.Errorf("pressing the button left the alert %s", state)
	}
}
