//go:build peers

package console

import (
	"testing"

	"github.com/chromedp/chromedp"

	"rouse/e2e/internal/browser"
	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
)

func TestARefreshKeepsTheFocusAndWhatIsTicked(t *testing.T) {
	f := ownFixture(t)
	f.Apply(fixture.OneStage)
	id := f.Raise("disk full").ID
	b := newTab(f, browser.DeskWidth)
	b.signIn()
	b.open("/alerts")
	b.tick("input[name=id]")
	b.do(chromedp.Focus(chromedp.CSS("input[name=id]")))
	evaluate[bool](b, `window.moved = [], addEventListener("rouse-moved", ({target}) => moved.push(target.value), true), true`)

	f.Raise("fan stopped")
	b.awaitText("fan stopped")
	if got := evaluate[string](b, `[...document.querySelectorAll("[name=id]:checked"), document.activeElement].map((box) => box.value).join(" ")`); got != id+" "+id {
		t.Errorf("the ticked and the focused alert are %q, want %s for both", got, id)
	}
	if evaluate[int](b, "moved.length") == 0 {
		t.Error("the new row took presses at once")
	}

	f.Deployment.(*deploy.Binary).Engine.Kill()
	b.awaitText("could not refresh")
}

func TestADoubleClickDoesOneThing(t *testing.T) {
	for name, slow := range map[string]bool{"quick": false, "slow": true} {
		t.Run(name, func(t *testing.T) {
			f := ownFixture(t)
			f.Apply(fixture.OneStage)
			ids := []string{f.Raise("disk full").ID, f.Raise("fan stopped").ID, f.Raise("link down").ID}
			b := newTab(f, browser.PhoneWidth)
			b.signIn()
			// After this one, the message is on the page, so the next alert takes the very place of the last.
			b.press("Acknowledge")
			if slow {
				b.slowDown()
			}
			b.pressTwice("Acknowledge")
			b.want("Acknowledged")
			wantState(f, ids[1], "ACKNOWLEDGED")
			wantState(f, ids[0], "OPEN")
		})
	}
}
