//go:build peers

package console

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"rouse/e2e/internal/browser"
	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

// A tab is a page of Chromium, used as a person would.
type tab struct {
	*fixture.Fixture
	ctx context.Context
}

func newTab(f *fixture.Fixture, width int64) *tab {
	b := &tab{f, browser.Start(f.T)}
	b.resize(width)
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.T.Helper()
	testutil.Must(b.T, chromedp.Do(b.ctx, steps...))
}

func evaluate[Result any](b *tab, expression string) Result {
	b.T.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[Result](expression, chromedp.EvalAwaitPromise))
	testutil.Must(b.T, err)
	return result
}

func (b *tab) resize(width int64) { b.do(chromedp.EmulateViewport(width, 800)) }

func (b *tab) prefer(scheme string) {
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
	testutil.Must(b.T, err)
}

func (b *tab) forbidScripts() {
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	testutil.Must(b.T, err)
}

// open takes a URL, or a path of the deployment, and returns the status.
func (b *tab) open(address string) int64 {
	b.T.Helper()
	if strings.HasPrefix(address, "/") {
		address = b.Deployment.URL() + b.Expand(address)
	}
	response, err := chromedp.RunResponse(b.ctx, chromedp.Navigate(address))
	testutil.Must(b.T, err)
	return response.Status
}

// press clicks the first button or link that starts with the label, and waits for the next page.
func (b *tab) press(label string) {
	b.T.Helper()
	b.want(label)
	b.awaitSettled()
	control := fmt.Sprintf(`(//*[self::a or self::button][starts-with(normalize-space(), %q)])[1]`, b.Expand(label))
	_, err := chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.Search(control)))
	testutil.Must(b.T, err)
}

// awaitSettled waits out the moment in which the page takes a click for an accident.
func (b *tab) awaitSettled() {
	b.T.Helper()
	testutil.Await(b.T, "the page to settle", func() bool { return evaluate[bool](b, `!document.querySelector("[data-settling]")`) })
}

// slowDown gives every request the latency of a poor mobile connection.
func (b *tab) slowDown() {
	_, err := chromedp.Call(b.ctx, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{
		MatchedNetworkConditions: []*network.Conditions{{Latency: 300, DownloadThroughput: -1, UploadThroughput: -1}},
	})
	testutil.Must(b.T, err)
}

// pressTwice is press with a second click on the same spot, whatever is there by then.
func (b *tab) pressTwice(label string) {
	b.T.Helper()
	b.want(label)
	b.awaitSettled()
	spot := evaluate[struct{ X, Y float64 }](b, fmt.Sprintf(`(() => {
		const button = [...document.querySelectorAll("button")].find((button) => button.innerText.startsWith(%q));
		button.scrollIntoView({block: "nearest"});
		window.pressed = true;
		const box = button.getBoundingClientRect();
		return {X: box.x + box.width / 2, Y: box.y + box.height / 2};
	})()`, label))
	b.do(chromedp.MouseClickXY(spot.X, spot.Y), chromedp.Sleep(betweenClicks), chromedp.MouseClickXY(spot.X, spot.Y))
	testutil.Await(b.T, "the next page", func() bool {
		loaded, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`!window.pressed && document.readyState === "complete"`))
		return loaded
	})
}

// betweenClicks is the gap in a person's double click.
const betweenClicks = 150 * time.Millisecond

func (b *tab) fill(name, text string) {
	b.T.Helper()
	b.do(chromedp.SendKeys(chromedp.CSS("[name="+name+"]"), b.Expand(text)))
}

func (b *tab) tick(selector string) {
	b.awaitSettled()
	b.do(chromedp.Click(chromedp.CSS(b.Expand(selector))))
}

func (b *tab) text() string { return evaluate[string](b, "document.body.innerText") }

func (b *tab) want(parts ...string) {
	b.T.Helper()
	b.WantText("the page", b.text(), parts...)
	if b.T.Failed() {
		b.T.FailNow()
	}
}

// awaitText waits for the page to refresh itself.
func (b *tab) awaitText(part string) {
	b.T.Helper()
	testutil.Await(b.T, part+" on the page", func() bool { return strings.Contains(b.text(), part) })
}

func (b *tab) signIn() {
	b.T.Helper()
	b.open("/signin")
	b.fill("token", b.Deployment.AdminToken())
	b.press("Sign in with the token")
}

// signOut is for a phone, where the button is in the menu.
func (b *tab) signOut() {
	b.T.Helper()
	b.tick(".menu-button")
	b.press("Sign out")
}

func (b *tab) wantNoSidewaysScroll() {
	b.T.Helper()
	if over := evaluate[int](b, "document.documentElement.scrollWidth - document.documentElement.clientWidth"); over > 0 {
		b.T.Errorf("%s is %d px too wide", evaluate[string](b, "location.href"), over)
	}
	// What sticks out of a card may be cut off or lie over the next, and not widen the page.
	const spilling = `[...document.querySelectorAll(".card")].filter((card) => card.scrollWidth > card.clientWidth + 1).map((card) => card.innerText.slice(0, 80))`
	if cards := evaluate[[]string](b, spilling); len(cards) > 0 {
		b.T.Errorf("%s has cards that are too narrow for their content: %q", evaluate[string](b, "location.href"), cards)
	}
}

func wantState(f *fixture.Fixture, id, state string) {
	f.T.Helper()
	if got := f.Alert(id).State; got != state {
		f.T.Fatalf("the alert is %s, want %s", got, state)
	}
}

func ownFixture(t *testing.T) *fixture.Fixture {
	t.Parallel()
	return fixture.New(t, deploy.StartBinary(t))
}
