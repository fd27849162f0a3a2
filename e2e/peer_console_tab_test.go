//go:build peers

package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

const phoneWidth, deskWidth = 360, 1280

// A tab is a page of Chromium, used as a person would.
type tab struct {
	*fixture
	ctx context.Context
}

func newTab(s *fixture, width int64) *tab {
	b := &tab{s, startBrowser(s.t)}
	b.resize(width)
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

func evaluate[Result any](b *tab, expression string) Result {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[Result](expression, chromedp.EvalAwaitPromise))
	must(b.t, err)
	return result
}

func (b *tab) resize(width int64) { b.do(chromedp.EmulateViewport(width, 800)) }

func (b *tab) prefer(scheme string) {
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
	must(b.t, err)
}

func (b *tab) forbidScripts() {
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	must(b.t, err)
}

// open takes a URL, or a path of the deployment, and returns the status.
func (b *tab) open(address string) int64 {
	b.t.Helper()
	if strings.HasPrefix(address, "/") {
		address = b.on.URL() + b.expand(address)
	}
	response, err := chromedp.RunResponse(b.ctx, chromedp.Navigate(address))
	must(b.t, err)
	return response.Status
}

// press clicks the first button or link that starts with the label, and waits for the next page.
func (b *tab) press(label string) {
	b.t.Helper()
	b.want(label)
	control := fmt.Sprintf(`(//*[self::a or self::button][starts-with(normalize-space(), %q)])[1]`, b.expand(label))
	_, err := chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.Search(control)))
	must(b.t, err)
}

func (b *tab) fill(name, text string) {
	b.t.Helper()
	b.do(chromedp.SendKeys(chromedp.CSS("[name="+name+"]"), b.expand(text)))
}

func (b *tab) tick(selector string) { b.do(chromedp.Click(chromedp.CSS(b.expand(selector)))) }

func (b *tab) text() string { return evaluate[string](b, "document.body.innerText") }

func (b *tab) want(parts ...string) {
	b.t.Helper()
	b.wantText("the page", b.text(), parts...)
	if b.t.Failed() {
		b.t.FailNow()
	}
}

// awaitText waits for the page to refresh itself.
func (b *tab) awaitText(part string) {
	b.t.Helper()
	await(b.t, part+" on the page", func() bool { return strings.Contains(b.text(), part) })
}

func (b *tab) signIn() {
	b.t.Helper()
	b.open("/signin")
	b.fill("token", b.on.AdminToken())
	b.press("Sign in with the token")
}

func (b *tab) wantNoSidewaysScroll() {
	b.t.Helper()
	if over := evaluate[int](b, "document.documentElement.scrollWidth - document.documentElement.clientWidth"); over > 0 {
		b.t.Errorf("%s is %d px too wide", evaluate[string](b, "location.href"), over)
	}
	// What sticks out of a card may be cut off or lie over the next, and not widen the page.
	const spilling = `[...document.querySelectorAll(".card")].filter((card) => card.scrollWidth > card.clientWidth + 1).map((card) => card.innerText.slice(0, 80))`
	if cards := evaluate[[]string](b, spilling); len(cards) > 0 {
		b.t.Errorf("%s has cards that are too narrow for their content: %q", evaluate[string](b, "location.href"), cards)
	}
}

func (s *fixture) wantState(id, state string) {
	s.t.Helper()
	if got := s.alert(id).State; got != state {
		s.t.Fatalf("the alert is %s, want %s", got, state)
	}
}

func ownFixture(t *testing.T) *fixture {
	t.Parallel()
	return newFixture(t, ownBinary(t))
}
