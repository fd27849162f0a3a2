package console_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"rouse/infra/memory"
	"rouse/infra/timer"
	"rouse/shared/alert"
	"rouse/shared/api"
	"rouse/shared/catalog"
	"rouse/shared/console"
	"rouse/shared/engine"
	"rouse/shared/engine/alertindex"
	"rouse/shared/engine/alerts"
	"rouse/shared/metrics"
)

const nowhere = paging + "---\n{kind: AlertSource, name: Nowhere}\n"

// raiseNumbered raises alerts that page nobody.
func (s *site) raiseNumbered(count int) {
	for i := range count {
		s.RaiseAlert(alert.Content{Source: "Nowhere", Summary: fmt.Sprintf("number-%d.", i)})
	}
}

// inSteps replaces the site's engine with an empty one that has the limits of a request on AWS.
func (s *site) inSteps(definitions string) {
	records, log := memory.New(), slog.New(slog.DiscardHandler)
	s.engine = engine.New(engine.Config{Store: records, Alarm: timer.New(records, log), Log: log, PublicURL: publicURL})
	s.handler = console.New(console.Config{Engine: s.engine, Log: log, API: api.New(s.engine, metrics.New(s.engine.Health, s.engine.Intake), log)})
	s.Define(definitions)
}

func TestSearchIsExactAndLooksInEveryState(t *testing.T) {
	onSite(t, paging, func(s *site) {
		old := s.RaiseAlert(alert.Content{Summary: "old disk", Labels: map[string]string{"team": "db"}})
		sure(s.engine.Alerts.Resolve(s.ctx, s.admin, old))(s)
		firstDay := time.Now().UTC().Format(time.DateOnly)
		s.Pass(25 * time.Hour)
		s.RaiseAlert(alert.Content{Source: "Payroll", Summary: "new disk", Server: "db1", Labels: map[string]string{"team": "dba"}})
		list := s.SignIn("admin").Get("/alerts")
		for _, typed := range []url.Values{{"q": {"team=db"}}, {"q": {alert.ShortID(old)}}, {"q": {"DISK"}, "source": {"Ops"}}, {"since": {firstDay}, "until": {firstDay}}} {
			list.Press("Search", typed).Expect("1 alert", "old disk").ExpectNo("new disk")
		}
		list.Press("Search", url.Values{"q": {"server=db1"}}).Expect("new disk").ExpectNo("old disk")
		list.Press("Search", url.Values{"q": {"old"}}).Follow("Unresolved").Expect("No alert matches").Follow("look in every state").Expect("old disk")
		s.SignIn("clerk").Get("/alerts?q=" + old).Expect("No alert matches")

		refused := list.Press("Search", url.Values{"q": {"kept words"}, "since": {"2030-01-02"}, "until": {"2020-01-01"}})
		refused.ExpectStatus(http.StatusUnprocessableEntity).Expect("The period ends before it begins.")
		if !strings.Contains(refused.Source, `value="kept words"`) {
			s.Error("the search was not kept")
		}
	})
}

func TestPagesOfTheListHoldEachAlertOnce(t *testing.T) {
	onSite(t, nowhere, func(s *site) {
		const stored = 250
		s.raiseNumbered(stored)
		page, seen := s.SignIn("duty").Get("/alerts?q=number"), 0
		for ; ; page = page.Follow("Next page") {
			for _, row := range regexp.MustCompile(`>number-(\d+)`).FindAllStringSubmatch(page.Source, -1) {
				seen++
				if row[1] != fmt.Sprint(stored-seen) {
					s.Fatalf("row %d is number %s", seen, row[1])
				}
			}
			if !strings.Contains(page.Source, "Next page") {
				break
			}
		}
		page.Expect("number-0.", "on this page, of 250")
	})
}

func TestSearchInStepsKeepsWhatItHasFoundAndShowsNoEmptyPage(t *testing.T) {
	onSite(t, "", func(s *site) {
		s.inSteps(nowhere)
		s.RaiseAlert(alert.Content{Source: "Nowhere", Summary: "first needle"})
		s.raiseNumbered(alertindex.MaxSkimmed)
		s.RaiseAlert(alert.Content{Source: "Nowhere", Summary: "last needle"})
		duty := s.SignIn("duty")
		duty.Get("/alerts?q=needle").Expect("1 alert so far", "last needle", "Still looking").ExpectNo("first needle").
			Follow("Look further").Expect("2 alerts", "last needle", "first needle").ExpectNo("Still looking", "First page")
		looking := duty.Get("/alerts?q=first").Expect("Still looking").ExpectNo("No alert matches")
		if !strings.Contains(looking.Source, `http-equiv="refresh"`) || !strings.Contains(looking.Source, `data-live="0.1"`) {
			s.Errorf("it does not go on by itself:\n%s", looking.Source)
		}
		duty.Get("/alerts?q=nothing").Follow("Look further").Expect("No alert matches")
	})
}

func TestTickedAlertsAreCountedTrulyAndResolvingAsksFirst(t *testing.T) {
	onSite(t, paging, func(s *site) {
		one, gone := s.RaiseAlert(alert.Content{Summary: "one"}), s.RaiseAlert(alert.Content{Summary: "gone"})
		var members []string
		for i := range 5 {
			members = append(members, s.RaiseAlert(alert.Content{Source: "Storms", Summary: fmt.Sprint("host-", i), Labels: map[string]string{"team": "net"}}))
		}
		group := sure(s.engine.Alerts.Resolve(s.ctx, s.admin, members[0]))(s).Group.ID
		duty := s.SignIn("duty")
		list := duty.Get("/alerts").Expect("2 alerts and 1 group", "host-1").ExpectNo("host-0")
		sure(s.engine.Alerts.Resolve(s.ctx, s.admin, gone))(s)
		ticked := url.Values{"id": {one, gone, group}}
		list.Press("Acknowledge", nil).Expect("Tick from 1 to 50 alerts first.")
		list.Press("Acknowledge", ticked).Expect("Acknowledged 5 alerts, 4 of them in 1 group. 1 had been answered already.")

		question := list.Press("Resolve", ticked).Expect("Resolve 5 alerts?", "A group of 4: host-1")
		s.ExpectAlert(one, alert.Acknowledged)
		question.Press("Resolve", nil).Expect("Resolved 5 alerts, 4 of them in 1 group.")
		s.Pass(time.Second)
		s.ExpectAlert(members[4], alert.Resolved)
	})
}

func TestAllThatMatchAreAnsweredInStepsButNotLaterOnes(t *testing.T) {
	onSite(t, "", func(s *site) {
		s.inSteps(nowhere)
		const many = alerts.MaxAnswered + 7
		s.raiseNumbered(many)
		other := s.RaiseAlert(alert.Content{Source: "Nowhere", Summary: "other"})
		list := s.SignIn("duty").Get("/alerts?q=number")
		late := s.RaiseAlert(alert.Content{Source: "Nowhere", Summary: "late number"})
		all := url.Values{"all": {"1"}}
		list.Press("Resolve", all).Expect(fmt.Sprintf("Resolve %d alerts?", many)).
			Press("Resolve", nil).Expect(fmt.Sprintf("So far: Resolved %d alerts.", alerts.MaxAnswered)).
			Press("Go on", nil).Expect(fmt.Sprintf("Resolved %d alerts.", many), "late number").ExpectNo("So far")
		s.ExpectAlert(other, alert.Unrouted)
		s.ExpectAlert(late, alert.Unrouted)
		list.Press("Acknowledge", all).Expect("No matching alert is left to acknowledge.")
	})
}

func TestWeekIsCountedByTheDaysOfAZone(t *testing.T) {
	onSite(t, paging, func(s *site) {
		s.Pass(time.Hour)
		s.RaiseAlert(alert.Content{Summary: "at one in the morning of UTC"})
		s.Pass(11 * time.Hour)
		cache := new(alerts.WeekCache)
		for name, day := range map[string]int{"UTC": 6, "America/New_York": 5} {
			if week := sure(s.engine.Alerts.WeekIn(s.ctx, s.admin, cache, sure(time.LoadLocation(name))(s)))(s); week.Days[day].Alerts != 1 {
				s.Errorf("the days in %s are %+v", name, week.Days)
			}
		}
	})
}

func TestOverviewCountsWhatIsMineInTheSamePass(t *testing.T) {
	onSite(t, nowhere, func(s *site) {
		// These are more labels than a rank has room for, so it cannot say whose the alert is.
		labels := map[string]string{}
		for i := range 60 {
			labels[fmt.Sprint("l", i)] = "v"
		}
		for _, source := range []string{"Ops", "Nowhere"} {
			s.RaiseAlert(alert.Content{Source: source, Summary: "plain"})
			s.RaiseAlert(alert.Content{Source: source, Summary: "labelled", Labels: labels})
		}
		duty := sure(s.engine.Auth.Authenticate(s.ctx, s.Token("duty").Secret))(s)
		o := sure(s.engine.Alerts.Overview(s.ctx, duty, alerts.CardRows{Unanswered: 5, Mine: 5}))(s)
		if o.Unanswered.Total.N != 4 || o.Mine.Total != (alertindex.Total{N: 2}) || len(o.Mine.Alerts) != 2 || o.Mine.Alerts[0].Summary != "labelled" {
			s.Errorf("of %v unanswered, mine are %+v", o.Unanswered.Total, o.Mine)
		}
	})
}

func TestListIsFilteredAndUngrouped(t *testing.T) {
	onSite(t, paging, func(s *site) {
		s.RaiseAlert(alert.Content{Summary: "Disk full", Severity: catalog.Warning})
		for _, summary := range []string{"link down", "port down"} {
			s.RaiseAlert(alert.Content{Source: "Storms", Summary: summary, Labels: map[string]string{"team": "net"}})
		}
		list := s.SignIn("duty").Get("/alerts").Expect("1 alert and 1 group", "Group of 2").ExpectNo("port down")
		list.Press("Apply", url.Values{"members": {"true"}}).Expect("3 alerts", "ungrouped")
		list.Press("Search", url.Values{"q": {"port"}}).Expect("1 alert", "port down").Follow("Resolved").Expect("No alert matches")
		list.Press("Apply", url.Values{"severity": {"warning"}}).Expect("1 alert", "Disk full").Follow("Clear").Expect("link down")
		list.Press("Wait", nil).Expect("Replied to the alert.", "1 alert and 1 group", "ACKNOWLEDGED")
		list.Press("Search", url.Values{"state": {"lost"}}).Expect(`"lost" is not a state`)
	})
}
