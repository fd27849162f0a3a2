//go:build peers

package console

import (
	"regexp"
	"testing"

	"github.com/chromedp/chromedp"

	"rouse/e2e/internal/browser"
	"rouse/shared/protocol"
)

const smallFleet = `
{kind: ProcessServer, name: "web-{id}", checks: [{name: shop, command: "toy {toy}/health", every: 1h}]}
---
{kind: ProcessDefinition, name: Bounce, server: "web-{id}", script: "toy {toy}/restart"}
---
{kind: User, name: ann, roles: [operator]}
---
{kind: Queue, name: Porters, users: [admin, ann]}
---
{kind: ProcessDefinition, name: Tape, activities: [{name: Change, task: Change the tape, queue: Porters}]}
`

func TestConsoleStartsAnAgentChecksAndRunsAgain(t *testing.T) {
	f := ownFixture(t)
	f.Apply(smallFleet)
	b := newTab(f, browser.DeskWidth)
	b.signIn()
	b.slowDown()

	b.open("/servers/web-{id}")
	b.pressTwice("Make a token")
	token := regexp.MustCompile(`ROUSE_TOKEN=(\S+)`).FindStringSubmatch(b.text())[1]
	if tokens := regexp.MustCompile(f.Expand("web-{id}")).FindAllString(f.Run("token", "list"), -1); len(tokens) != 1 {
		t.Errorf("a double click made %d tokens", len(tokens))
	}
	b.press("See it connect")
	f.StartAgent(token)
	b.awaitText("Agent connected")

	b.press("Checks")
	b.press("Check now")
	b.want("Check shop on web-{id} passes")

	id := f.StartProcess("Bounce")
	f.AwaitProcess(id, protocol.Completed)
	b.open("/processes?definition=Bounce")
	b.press("Bounce")
	b.press("Run again…")
	b.pressTwice("Run again")
	b.want("Started Bounce.")
	b.awaitText("COMPLETED")
	f.Toy.WantRestarts(t, 2)
}

func TestConsoleGivesATaskToOnePerson(t *testing.T) {
	f := ownFixture(t)
	f.Apply(smallFleet)
	id := f.StartProcess("Tape")
	phone, colleague := newTab(f, browser.PhoneWidth), newTab(f, browser.DeskWidth)
	phone.signIn()
	phone.slowDown()
	colleague.open("/signin")
	colleague.fill("token", f.CreateToken("--user", "ann"))
	colleague.press("Sign in with the token")

	colleague.press("Queues")
	colleague.pressTwice("Hold")
	phone.open("/queues")
	phone.press("Change the tape")
	phone.want("Queue Porters is held.")
	colleague.press("Release")
	phone.awaitText("Take it first")

	colleague.press("Change the tape")
	phone.pressTwice("Take")
	phone.want("The task is yours.")
	phone.wantNoSidewaysScroll()
	colleague.awaitText("admin took it")

	phone.fill("note", "Tape 14 is in")
	phone.press("It failed…")
	phone.do(chromedp.NavigateBack())
	phone.press("Done")
	phone.want("The task is done. Tape has completed.")
	f.WantText("the output", f.Process(id).Activities[0].Output, "Tape 14 is in")
}
