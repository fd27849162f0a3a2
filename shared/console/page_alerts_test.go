package console_test

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"rouse/shared/alert"
	"rouse/shared/catalog"
)

const paging = team + `---
kind: AlertSource
name: Ops
escalation: First
replies: [{name: Wait}]
---
kind: AlertSource
name: Storms
escalation: First
groupBy: labels.team
---
kind: AlertSource
name: Payroll
application: Money
escalation: First
---
kind: AlertEscalation
name: First
address: user:duty
delay: 15m
next: Second
---
kind: AlertEscalation
name: Second
address: backup@example.com
---
kind: Role
name: Accounts
privileges: [Alert.View, Alert.Acknowledge]
applications: [Money]
---
kind: User
name: clerk
roles: [Accounts]
`

// RaiseAlert returns the id of a critical alert of Ops, unless the content says otherwise.
func (s *site) RaiseAlert(content alert.Content) string {
	s.Helper()
	content.Type, content.Source, content.Severity = catalog.SourceAdhoc, cmp.Or(content.Source, "Ops"), cmp.Or(content.Severity, catalog.Critical)
	return sure(s.engine.Alerts.Raise(s.ctx, s.admin, content))(s).ID
}

func (s *site) ExpectAlert(id string, want alert.State) {
	s.Helper()
	if a, _, err := s.engine.Alerts.Get(s.ctx, s.admin, id, ""); err != nil || a.State != want {
		s.Fatalf("the alert is %+v (%v), want it %s", a, err, want)
	}
}

// ExpectOn looks for buttons that can be pressed.
func (p *webPage) ExpectOn(labels ...string) *webPage {
	p.browser.Helper()
	for _, label := range labels {
		if button := p.find("button", label); hasAttribute(button, "disabled") {
			p.browser.Errorf("%s is off: %s", label, attribute(button, "title"))
		}
	}
	return p
}

// ExpectOff looks for buttons that cannot be pressed, and say why.
func (p *webPage) ExpectOff(labels ...string) *webPage {
	p.browser.Helper()
	for _, label := range labels {
		if button := p.find("button", label); !hasAttribute(button, "disabled") || attribute(button, "title") == "" {
			p.browser.Errorf("%s is on, or does not say why it is off", label)
		}
	}
	return p
}

func TestAnAlertsPageFollowsItsChain(t *testing.T) {
	onSite(t, paging, func(s *site) {
		id := s.RaiseAlert(alert.Content{Summary: "disk full", Details: "/var is at 100%"})
		s.Pass(5 * time.Minute)
		duty := s.SignIn("duty")
		page := duty.Get("/alerts").Follow("disk full").Expect("/var is at 100%", "Second pages backup@example.com in 10m", "Paged so far: duty")
		page = page.Press("Escalate now", nil).Expect("At Second , the last stage", "Escalate: It is at its last stage.").ExpectOff("Escalate now")
		if drawing := duty.Get("/alerts/" + id + "/chain.svg"); !regexp.MustCompile(`marked">\n.*\n(<text.*\n)*?<text.*>Second<`).MatchString(drawing.Source) ||
			strings.Contains(drawing.Source, "Storms") {
			s.Errorf("want the chain of Ops alone, with Second marked:\n%s", drawing.Source)
		}
		page.Press("Wait", nil).Expect("duty replied Wait").Press("Resolve", nil).Expect("Resolved the alert.").ExpectOff("Silence…")
		page.Press("Acknowledge", nil).Expect("Nothing was changed: it was already resolved by duty")
	})
}

func TestAnAlertIsWorkedFromItsPage(t *testing.T) {
	onSite(t, paging, func(s *site) {
		id := s.RaiseAlert(alert.Content{Summary: "disk full"})
		s.SignIn("guest").Get("/alerts/"+id).ExpectOff("Snooze…", "Assign…", "Note…").Expect("You lack the privilege Alert.Acknowledge.")
		page := s.SignIn("duty").Get("/alerts/" + strings.ToLower(alert.ShortID(id))).ExpectOff("Unacknowledge")
		page = page.Press("2 hours", nil).Expect("Snoozed the alert for 2h.", "Snoozed by duty, pages again in 2h", "Next: duty in 2h")
		page = page.Press("Unacknowledge", nil).Expect("Unacknowledged the alert.", "At First").ExpectNo("Snoozed until")
		page = page.Press("Add note", url.Values{"text": {"<i>one</i>\r\ntwo"}}).Expect("Note by duty: <i>one</i> two")
		page.Press("Add note", nil).Expect("The note is empty.")
		page.Press("1 hour", url.Values{"for": {"soon"}}).Expect("is not a duration")
		page.Press("Assign", url.Values{"to": {"team:none"}}).Expect("does not exist")
		page = page.Press("Assign", url.Values{"to": {"Second"}}).Expect("Assigned the alert to Second.", "Assignee Second", "backup@example.com")
		page.Press("Resolve", nil).Press("Resolve", nil).ExpectOn("Note…").ExpectOff("Snooze…", "Assign…")
	})
}

func TestAnAlertAssignedOutOfViewIsListedForItsNewTeam(t *testing.T) {
	onSite(t, paging+"---\n{kind: Team, name: db, application: Databases, members: [duty], escalation: Second}", func(s *site) {
		id := s.RaiseAlert(alert.Content{Source: "Payroll", Summary: "ledger is down"})
		s.RaiseAlert(alert.Content{Summary: "disk full"})
		s.SignIn("clerk").Get("/alerts/"+id).ExpectOff("Escalate now").Press("Assign", url.Values{"to": {"team:db"}}).
			ExpectStatus(http.StatusOK).Expect("Assigned alert " + alert.ShortID(id) + " to team:db.").ExpectNo("ledger is down")
		guest := s.SignIn("guest")
		guest.Get("/alerts").Press("Search", url.Values{"team": {"db"}}).Expect("ledger is down", "Team db", alert.ShortID(id)).ExpectNo("disk full")
		guest.Get("/alerts?mine=1").Expect("No alert matches")
		s.SignIn("duty").Get("/alerts?mine=1").Expect("ledger is down", "disk full")
	})
}

func TestAnAlertsPageStartsWithItsLinks(t *testing.T) {
	onSite(t, paging, func(s *site) {
		links := []alert.Link{{Text: "Runbook", URL: "https://wiki.example.com/disk"}, {Text: "Trap", URL: "javascript:alert(1)"}}
		page := s.SignIn("guest").Get("/alerts/" + s.RaiseAlert(alert.Content{Summary: "disk full", Links: links})).
			Expect("Runbooks and links Runbook https://wiki.example.com/disk")
		if to := attribute(page.find("a", "Runbook"), "href"); to != links[0].URL || strings.Contains(page.Source, `href="javascript`) {
			s.Errorf("the runbook leads to %s, or a script became a link:\n%s", to, page.Source)
		}
	})
}

func TestAlertsAreFilteredAndGrouped(t *testing.T) {
	onSite(t, paging, func(s *site) {
		s.RaiseAlert(alert.Content{Summary: "Disk full", Severity: catalog.Warning, Labels: map[string]string{"team": "db"}})
		for _, summary := range []string{"link down", "port down"} {
			s.RaiseAlert(alert.Content{Source: "Storms", Summary: summary, Labels: map[string]string{"team": "net"}})
		}
		list := s.SignIn("duty").Get("/alerts").Expect("1 alert and 1 group", "Group of 2").ExpectNo("port down")
		list.Follow("link down").Expect("Unresolved in this group: 2").Follow("port down").Expect("It is in a group")
		list.Press("Search", url.Values{"members": {"1"}}).Expect("3 alerts")
		list.Press("Search", url.Values{"q": {"port"}}).Expect("1 alert", "port down")
		list.Press("Search", url.Values{"q": {"DISK team=db"}}).Expect("1 alert", "Disk full").Follow("Resolved").Expect("No alert matches")
		list.Press("Search", url.Values{"severity": {"warning"}}).Expect("1 alert", "Disk full")
		list.Press("Search", url.Values{"state": {"lost"}}).Expect(`"lost" is not a state`)
	})
}

func TestPagesShowOnlyWhatPrivilegesReach(t *testing.T) {
	onSite(t, paging, func(s *site) {
		hidden := s.RaiseAlert(alert.Content{Summary: "disk full"})
		s.RaiseAlert(alert.Content{Source: "Payroll", Summary: "wages late"})
		s.SignIn("admin").Get("/").Expect("disk full")
		clerk := s.SignIn("clerk")
		overview := clerk.Get("/").Expect("wages late", "1 Unanswered").ExpectNo("disk full", "Escalations", "On call")
		if !strings.Contains(overview.Source, `Sat 1"`) {
			s.Error("the chart does not count the one alert in view")
		}
		clerk.Get("/alerts").ExpectNo("disk full").Follow("wages late").ExpectOn("Acknowledge").ExpectOff("Resolve", "Escalate now", "Silence…")
		clerk.Get("/alerts/" + hidden).ExpectStatus(http.StatusForbidden).ExpectNo("disk full")
		clerk.Get("/alerts/" + hidden + "/chain.svg").ExpectStatus(http.StatusForbidden)
		overview.Press("Acknowledge", url.Values{"action": {"resolve"}}).Expect("lacks the privilege Alert.Resolve")
		s.SignIn("guest").Get("/alerts/"+hidden).Expect("Wait: You lack the privilege Alert.Reply.").ExpectOff("Acknowledge", "Resolve", "Wait")
	})
}

func TestOnlyRepliesThatMayBeGivenAreOffered(t *testing.T) {
	onSite(t, paging, func(s *site) {
		s.Define(`
{kind: AlertSource, name: Ops, escalation: First, replies: [{name: Fail over, run: Failover}, Wait]}
---
{kind: ProcessDefinition, name: Failover, reactionType: Any, activities: [{name: ByHand, task: Promote}]}
---
{kind: Role, name: Accounts, privileges: [Alert.View, Alert.Reply]}`)
		address := "/alerts/" + s.RaiseAlert(alert.Content{Summary: "disk full"})
		s.SignIn("duty").Get(address).ExpectOn("Fail over", "Wait")
		s.SignIn("clerk").Get(address).Expect("Fail over: You may not run the process that it starts.").ExpectOff("Fail over").
			Press("Wait", nil).Expect("clerk replied Wait")
	})
}

func TestASilenceIsAddedFromAnAlertAndEnded(t *testing.T) {
	onSite(t, paging, func(s *site) {
		id := s.RaiseAlert(alert.Content{Summary: "disk full", Labels: map[string]string{"path": "/var/[a]*"}})
		other := s.RaiseAlert(alert.Content{Summary: "disk full", Labels: map[string]string{"path": "/var/all"}})
		form := s.SignIn("admin").Get("/alerts/" + id).Follow("Silence…")
		form.Follow("use matches").Press("Silence", url.Values{"match": {"db1"}}).Expect(`The match "db1" is repeated, or not of the form`)
		again := form.Press("Silence", url.Values{"for": {"15"}}).ExpectStatus(http.StatusUnprocessableEntity).Expect("has no unit")
		list := again.Press("Silence", url.Values{"for": {"15m"}}).Expect("Ends in 15m")
		s.ExpectAlert(id, alert.Silenced)
		s.ExpectAlert(other, alert.Open)
		question := list.Press("End", nil).Expect("It holds 1 alert.")
		s.ExpectAlert(id, alert.Silenced)
		question.Press("End the silence", nil).Expect("Nothing is silenced")
		s.ExpectAlert(id, alert.Open)
	})
}

func TestTheLinksPageNeedsNoSignInAndSetsNoCookie(t *testing.T) {
	onSite(t, paging, func(s *site) {
		id := s.RaiseAlert(alert.Content{Summary: "disk full"})
		s.Pass(time.Second)
		page := s.Stranger().Post(regexp.MustCompile(`/a/\S+`).FindString(s.inbox.Mails()[0].Text), nil).Expect("Acknowledged by duty")
		if cookie := page.Header.Get("Set-Cookie"); cookie != "" {
			s.Errorf("it set %s", cookie)
		}
		page.Follow("Sign in to reply: Wait").Press("Sign in with the token", url.Values{"token": {s.Token("duty").Secret}}).
			Press("Wait", nil).Expect("duty replied Wait", id)
	})
}
