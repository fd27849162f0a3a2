//go:build peers

package e2e

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func startBrowser(t *testing.T) context.Context {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(peer(t, "chromium")),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium will not start as root with it.
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-gpu", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	ctx, cancel := context.WithTimeout(context.Background(), 5*waitTimeout)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

func TestPeerChromiumAcknowledgesFromAPhone(t *testing.T) {
	t.Parallel()
	const markup = `<script>document.forms[0].submit()</script>`
	s := newFixture(t, shared)
	s.apply(oneStage)
	unbroken := strings.Repeat("W", 200)
	id := s.raise("disk full "+markup+unbroken, "--details", markup+unbroken, "--label", "path="+unbroken).ID
	link := linkIn(t, s.awaitMail("duty", "disk full"))

	browser := startBrowser(t)
	wantPage := func(parts ...string) {
		t.Helper()
		shown, err := chromedp.Run(browser, chromedp.Evaluate[string]("document.body.innerText"))
		must(t, err)
		s.wantText("the page", shown, parts...)
		width, err := chromedp.Run(browser, chromedp.Evaluate[int]("document.documentElement.scrollWidth"))
		must(t, err)
		if width > phoneWidth {
			t.Errorf("the page is %d px wide on a phone of %d", width, phoneWidth)
		}
	}
	must(t, chromedp.Do(browser, chromedp.EmulateViewport(phoneWidth, 640, chromedp.EmulateMobile), chromedp.Navigate(link)))
	wantPage("disk full " + markup)
	if state := s.alert(id).State; state != "OPEN" {
		t.Fatalf("opening the link made the alert %s", state)
	}

	_, err := chromedp.RunResponse(browser, chromedp.Click(chromedp.CSS("button")))
	must(t, err)
	wantPage("Acknowledged by duty-{id}@example.com")
	if state := s.alert(id).State; state != "ACKNOWLEDGED" {
		t.Errorf("pressing the button left the alert %s", state)
	}
}
