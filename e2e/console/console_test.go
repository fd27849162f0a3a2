//go:build peers

package console

import (
	"regexp"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"rouse/e2e/internal/browser"
	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

const askingSource = `
kind: AlertSource
name: Ops-{id}
escalation: One-{id}
replies: [{name: Fail over}, {name: Wait}]
---
kind: AlertEscalation
name: One-{id}
address: user:duty-{id}
---
kind: User
name: duty-{id}
email: duty-{id}@example.com
roles: [operator]
`

// With the tag aws, this goes through the emulated API Gateway.
func TestConsoleSignsInByMailAndRepliesFromAPhone(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(askingSource)
	id := f.Raise("the primary is gone").ID
	phone := newTab(f, browser.PhoneWidth)

	phone.open(fixture.LinkIn(t, f.AwaitMail("duty", "the primary is gone")))
	phone.press("Sign in to reply: Fail over, Wait")
	phone.fill("address", "Duty-{id}@example.com")
	phone.press("Mail me a link")
	phone.want("Check your mail")

	link := regexp.MustCompile(`http\S+`).FindString(f.AwaitMail("duty", "Sign in").Text)
	testutil.Open(t, "GET", link) // As a mail scanner does.
	phone.open(link)
	phone.press("Sign in as duty-{id}")
	if cookies := evaluate[string](phone, "document.cookie"); !regexp.MustCompile(`^rouse-\d+-zone=[\w/]+$`).MatchString(cookies) {
		t.Errorf("a script can read %s", cookies)
	}
	if !evaluate[bool](phone, `document.querySelector("#chain img").naturalWidth > 0`) {
		t.Error("the chain is not drawn")
	}
	phone.press("Fail over")
	phone.want("Replied to the alert.", "duty-{id} replied Fail over")
	wantState(f, id, "ACKNOWLEDGED")

	phone.signOut()
	phone.open(link)
	phone.want("This link has been used")
	phone.open("/alerts")
	phone.want("Mail me a link")
}

func TestConsoleWorksWithoutScripts(t *testing.T) {
	f := ownFixture(t)
	f.Apply(fixture.OneStage)
	disk, queue, fan := f.Raise("disk full").ID, f.Raise("queue full").ID, f.Raise("fan stopped", "--label", "rack=7").ID
	b := newTab(f, browser.DeskWidth)
	b.forbidScripts()
	b.signIn()

	b.press("Alerts")
	b.fill("q", "FULL")
	b.press("Search")
	b.want("2 alerts")
	b.tick("[value='" + disk + "']")
	b.tick("[value='" + queue + "']")
	b.do(chromedp.Focus(chromedp.CSS("button[value=resolve]")))
	_, err := chromedp.RunResponse(b.ctx, chromedp.KeyEvent(kb.Enter))
	testutil.Must(t, err)
	b.want("Resolve 2 alerts?")
	b.pressButton("Resolve")
	b.want("Resolved 2 alerts.")
	wantState(f, disk, "RESOLVED")
	wantState(f, queue, "RESOLVED")

	b.press("Overview")
	b.press("fan stopped")
	b.press("Silence…")
	_, err = chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.CSS("button.primary")))
	testutil.Must(t, err)
	b.want("Silenced alert " + fan + " for 1h. It holds 1 alert.")
	wantState(f, fan, "SILENCED")
}

func TestConsoleManagesSessionsAndTheEngine(t *testing.T) {
	f := ownFixture(t)
	f.Apply("kind: ProcessServer\nname: web-{id}\n")
	f.StartAgent(f.CreateToken("--server", "web-{id}"))
	testutil.Await(t, "the agent's session", func() bool { return regexp.MustCompile("ACTIVE").MatchString(f.Run("session", "list")) })
	b := newTab(f, browser.DeskWidth)
	b.signIn()

	b.press("Sessions")
	b.tick("[data-tick-all]")
	b.press("Suspend…")
	b.want("Suspend 1 session?", "Nothing is aborted.")
	b.press("Suspend")
	f.WantText("the sessions", f.Run("session", "list"), "SUSPENDED")

	b.press("Go to STANDBY…")
	b.press("Go to STANDBY")
	b.press("Overview")
	b.want("the engine is in STANDBY")
	b.press("Sessions")
	b.press("Go ONLINE")
	b.want("Unit primary is ONLINE.")
}

func TestConsoleOfTheDemoIsSignedIn(t *testing.T) {
	t.Parallel()
	b := newTab(fixture.New(t, deploy.Shared(t)), browser.DeskWidth)
	demo, _ := program.StartDemo(t)
	b.open(demo.MustExpect(t, `Console +(\S+)\n`))
	b.want("Overview", "Open the inbox")
	b.awaitText("RestartShop ·")
	b.awaitText("To it-manager@example.com")
	b.press("Acknowledge")
	demo.MustExpect(t, `(?s)Acknowledged by admin.*The alert is ACKNOWLEDGED`)
}
