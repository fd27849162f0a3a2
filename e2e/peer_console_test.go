//go:build peers

package e2e

import (
	"regexp"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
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
	s := newFixture(t, shared)
	s.apply(askingSource)
	id := s.raise("the primary is gone").ID
	phone := newTab(s, phoneWidth)

	phone.open(linkIn(t, s.awaitMail("duty", "the primary is gone")))
	phone.press("Sign in to reply: Fail over, Wait")
	phone.fill("address", "Duty-{id}@example.com")
	phone.press("Mail me a link")
	phone.want("Check your mail")

	link := regexp.MustCompile(`http\S+`).FindString(s.awaitMail("duty", "Sign in").Text)
	open(t, "GET", link) // As a mail scanner does.
	phone.open(link)
	phone.press("Sign in as duty-{id}")
	if cookies := evaluate[string](phone, "document.cookie"); cookies != "" {
		t.Errorf("a script can read %s", cookies)
	}
	if !evaluate[bool](phone, `document.querySelector("#chain img").naturalWidth > 0`) {
		t.Error("the chain is not drawn")
	}
	phone.press("Fail over")
	phone.want("Replied to the alert.", "duty-{id} replied Fail over")
	s.wantState(id, "ACKNOWLEDGED")

	phone.press("Sign out")
	phone.open(link)
	phone.want("This link has been used")
	phone.open("/alerts")
	phone.want("Mail me a link")
}

func TestConsoleWorksWithoutScripts(t *testing.T) {
	s := ownFixture(t)
	s.apply(oneStage)
	disk, queue, fan := s.raise("disk full").ID, s.raise("queue full").ID, s.raise("fan stopped", "--label", "rack=7").ID
	b := newTab(s, deskWidth)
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
	must(t, err)
	b.want("Resolved 2 alerts.")
	s.wantState(disk, "RESOLVED")
	s.wantState(queue, "RESOLVED")

	b.press("Overview")
	b.press("fan stopped")
	b.press("Silence…")
	_, err = chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.CSS("button.primary")))
	must(t, err)
	b.want("Silenced labels.rack=7 source=Ops-{id} for 1h.")
	s.wantState(fan, "SILENCED")
}

func TestConsoleManagesSessionsAndTheEngine(t *testing.T) {
	s := ownFixture(t)
	s.apply("kind: ProcessServer\nname: web-{id}\n")
	s.startAgent(s.token("--server", "web-{id}"))
	await(t, "the agent's session", func() bool { return regexp.MustCompile("ACTIVE").MatchString(s.run("session", "list")) })
	b := newTab(s, deskWidth)
	b.signIn()

	b.press("Sessions")
	b.tick("[data-tick-all]")
	b.press("Suspend…")
	b.want("Suspend 1 session?", "Nothing is aborted.")
	b.press("Suspend")
	s.wantText("the sessions", s.run("session", "list"), "SUSPENDED")

	b.press("Go to STANDBY…")
	b.press("Go to STANDBY")
	b.press("Overview")
	b.want("the engine is in STANDBY")
	b.press("Sessions")
	b.press("Go ONLINE")
	b.want("Unit primary is ONLINE.")
}

func TestConsoleRefreshesAllButWhatIsBeingRead(t *testing.T) {
	s := ownFixture(t)
	s.apply(oneStage)
	s.raise("disk full")
	b := newTab(s, deskWidth)
	b.signIn()

	b.do(chromedp.Focus(chromedp.CSS("#unanswered button")))
	s.raise("fan stopped")
	await(t, "the new count", func() bool {
		b.do(chromedp.KeyEvent(kb.Shift))
		return evaluate[string](b, "document.title") == "(2) Overview · Rouse"
	})
	if rows := evaluate[int](b, `document.querySelectorAll("#unanswered li").length`); rows != 1 {
		t.Errorf("the list has %d rows while it is in use, want it still", rows)
	}
	b.do(chromedp.Focus(chromedp.CSS(".brand")))
	b.awaitText("fan stopped")

	s.on.(*binary).engine.kill()
	b.awaitText("could not refresh")
}

func TestConsoleOfTheDemoIsSignedIn(t *testing.T) {
	t.Parallel()
	b := newTab(newFixture(t, shared), deskWidth)
	demo, _ := startDemo(t)
	b.open(expect(t, demo, `Console +(\S+)\n`))
	b.want("Overview", "Open the inbox")
	b.awaitText("RestartShop ·")
	b.awaitText("To it-manager@example.com")
	b.press("Acknowledge")
	expect(t, demo, `(?s)Acknowledged by admin.*The alert is ACKNOWLEDGED`)
}
