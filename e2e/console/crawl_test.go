//go:build peers

package console

import (
	"flag"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"rouse/e2e/internal/browser"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

var screenshots = flag.String("screenshots", "", "save a picture of each crawled page in this `folder`")

// markup would leave an element of the class planted in any page that took it for HTML.
const markup = `"'><img class=planted src=x onerror=alert(1)><a class=planted href="javascript:alert(1)">x</a>`

// maxAlike is how many pages of one shape the crawl visits.
const maxAlike = 2

const axeFindings = `axe.run({resultTypes: ["violations"]}).then((result) => result.violations
	.filter((violation) => ["serious", "critical"].includes(violation.impact))
	.map((violation) => violation.id + ": " + violation.nodes.slice(0, 3).map((node) => node.html.slice(0, 200)).join(" | ")))`

const whatAFleetAndItsTeamsHave = `
{kind: Team, name: Crew, members: [ana, ben], escalation: CrewFirst}
---
{kind: AlertEscalation, name: CrewFirst, address: "team:Crew", delay: 5m, next: CrewLast}
---
{kind: AlertEscalation, name: CrewLast, address: "user:ana"}
---
{kind: AlertSource, name: Routed, escalation: CrewLast, routes: [{when: labels.team == "crew", team: Crew}]}
---
{kind: MaintenanceWindow, name: Sundays, match: {server: none}, during: Sun 02:00-04:00, timezone: UTC}
---
{kind: Queue, name: Hands, users: [admin]}
---
{kind: ProcessDefinition, name: Tidy, activities: [{name: Do, task: Tidy the rack, queue: Hands}]}
`

// populate fills a deployment with one of everything, and markup wherever text is free.
func populate(f *fixture.Fixture) {
	f.Apply(oneOfEverything)
	f.Apply("kind: Queue\nname: People\nusers: [ana, ben]\ndescription: " + fmt.Sprintf("%q", markup))
	f.Run("raise", "Storage", "Volume 3 is 95% full", "--label", "team=storage", "--severity", "warning")
	f.Run("raise", "Storage", "Volume 4 is 97% full", "--label", "team=storage", "--severity", "warning")
	unbroken := strings.Repeat("W", 200)
	f.Run("raise", "Databases", markup+unbroken, "--details", markup+unbroken, "--data", markup, "--key", markup, "--label", "path="+markup)
	f.Run("raise", "Databases", "Replication lag is 14 minutes", "--label", "team=db")
	f.Run("silence", "add", "--match", "server=web*"+markup, "--for", "2h")
	f.Run("run", "Failover", "--param", "Message="+markup)
	post(f, "/v1/checks/results", `{"server": "db1", "check": "disk", "status": "fail", "output": %q}`, markup)
	post(f, "/v2/enqueue", `{"routing_key": %q, "event_action": "trigger", "links": [{"href": "javascript:alert(1)", "text": "Runbook"}],
		"payload": {"summary": "Checkout is slow", "source": "shop", "severity": "error"}}`, f.CreateToken("--source", "Databases"))
	f.Apply(whatAFleetAndItsTeamsHave)
	f.Run("run", "Tidy")
	f.Run("raise", "Databases", "The backup is late", "--key", "backup")
	f.Run("silence", "add", "--match", "key=backup", "--for", "2h")
	post(f, "/v1/sessions", `{"name": %q}`, "<img class=planted src=x>")
}

func post(f *fixture.Fixture, path, format string, args ...any) {
	f.T.Helper()
	request, err := http.NewRequest(http.MethodPost, f.Deployment.URL()+path, strings.NewReader(fmt.Sprintf(format, args...)))
	testutil.Must(f.T, err)
	request.Header.Set("Authorization", "Bearer "+f.Deployment.AdminToken())
	response, err := http.DefaultClient.Do(request)
	testutil.Must(f.T, err)
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		f.T.Fatalf("%s answered %s", path, response.Status)
	}
}

func TestConsoleCrawl(t *testing.T) {
	f := ownFixture(t)
	populate(f)
	c := newCrawler(f)

	c.examine("/signin")
	c.examine("/signin/sent")
	testutil.Await(t, "a page", func() bool { mails, _ := f.Deployment.Mails(); return len(mails) > 0 })
	mails, _ := f.Deployment.Mails()
	c.examine(strings.TrimPrefix(fixture.LinkIn(t, mails[0]), f.Deployment.URL()))
	c.signIn()
	for queue := []string{"/", "/start", "/alerts?q=volume&severity=warning", "/alerts?q=zzz&state=open"}; len(queue) > 0; queue = queue[1:] {
		admitted := c.admit(queue[0])
		if admitted {
			queue = append(queue, c.examine(queue[0])...)
		}
	}
	for section := range strings.FieldsSeq(`/alerts /alerts/new /alerts/page /silences /report /me /checks /servers /processes /queues /sessions
		/people /teams /schedules /escalations /sources /channels /heartbeats /maintenance /reactions /definitions /history`) {
		if !c.seen[section] {
			t.Errorf("the crawl never came to %s", section)
		}
	}
	if c.markupShown == 0 {
		t.Error("no page showed the markup as text")
	}
	t.Logf("examined %d pages, of which %d showed the markup as text", len(c.seen), c.markupShown)
}

type crawler struct {
	*tab
	axe         string
	seen        map[string]bool
	shapes      map[string]int
	markupShown int
}

func newCrawler(f *fixture.Fixture) *crawler {
	axe, err := os.ReadFile("../../.tools/axe/node_modules/axe-core/axe.min.js")
	if err != nil {
		f.T.Fatalf("%v; make console-tools installs it", err)
	}
	b := newTab(f, browser.DeskWidth)
	evaluate[int](b, "0") // Starts the browser, so that it can be listened to.
	c := &crawler{tab: b, axe: string(axe), seen: map[string]bool{}, shapes: map[string]int{}}
	c.watchPolicy()
	return c
}

// watchPolicy makes each page note what its content security policy refuses, and its scripts' errors.
func (c *crawler) watchPolicy() {
	_, err := chromedp.Call(c.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: `
		window.refused = [];
		addEventListener("securitypolicyviolation", (event) => refused.push(event.violatedDirective + " " + event.blockedURI));
		addEventListener("error", (event) => refused.push(event.message));`})
	testutil.Must(c.T, err)
}

// Names of definitions and kinds start with a capital here, and ids with a digit.
var variablePart = regexp.MustCompile(`/[A-Z0-9][^/]*`)

// admit counts a page as one to visit, unless enough of its shape have been.
// That keeps the crawl finite, as a calendar's links are not.
func (c *crawler) admit(address string) bool {
	parsed, err := url.Parse(address)
	testutil.Must(c.T, err)
	shape := variablePart.ReplaceAllString(parsed.Path, "/*") + "?" + strings.Join(slices.Sorted(maps.Keys(parsed.Query())), "&")
	// Each alert has other things to show, and the markup is in only some.
	if c.seen[address] || c.shapes[shape] >= maxAlike && shape != "/alerts/*?" || strings.HasSuffix(parsed.Path, ".svg") {
		return false
	}
	c.shapes[shape]++
	return true
}

// examine holds a page to what all must meet, and returns its links.
func (c *crawler) examine(address string) []string {
	c.seen[address] = true
	status := c.open(address)
	if status != http.StatusOK {
		c.T.Errorf("%s answered %d", address, status)
	}
	wantNone := func(what, expression string) {
		if found := evaluate[[]string](c.tab, expression); len(found) > 0 {
			c.T.Errorf("%s has %s:\n%s", address, what, strings.Join(found, "\n"))
		}
	}
	wantNone("what its policy refuses", "refused")
	wantNone("markup from a user", `[...document.querySelectorAll(".planted, [href^='javascript:' i]")].map((element) => element.outerHTML)`)
	wantNone("broken images", `[...document.images].filter((image) => !image.naturalWidth).map((image) => image.src)`)
	if strings.Contains(c.text(), markup) {
		c.markupShown++
	}
	evaluate[int](c.tab, c.axe+";0")
	for scheme, width := range map[string]int64{"light": browser.DeskWidth, "dark": browser.PhoneWidth} {
		c.prefer(scheme)
		c.resize(width)
		c.wantNoSidewaysScroll()
		wantNone("serious faults of accessibility, when "+scheme, axeFindings)
	}
	c.screenshot(address)
	return evaluate[[]string](c.tab, `[...document.links].filter((link) => link.origin === location.origin && !link.hasAttribute("download")).map((link) => link.pathname + link.search)`)
}

func (c *crawler) screenshot(address string) {
	if *screenshots == "" {
		return
	}
	name := regexp.MustCompile(`\W+`).ReplaceAllString("page"+address, "-")
	for _, scheme := range []string{"light", "dark"} {
		for _, width := range []int64{browser.DeskWidth, browser.PhoneWidth} {
			c.prefer(scheme)
			c.resize(width)
			picture, err := chromedp.Run(c.ctx, chromedp.FullScreenshot(100))
			testutil.Must(c.T, err)
			testutil.Must(c.T, os.WriteFile(filepath.Join(*screenshots, fmt.Sprintf("%.80s-%s-%d.png", name, scheme, width)), picture, 0o600))
		}
	}
}
