package console_test

import (
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"rouse/shared/access"
	"rouse/shared/alert"
	"rouse/shared/api"
	"rouse/shared/catalog"
	"rouse/shared/console"
	"rouse/shared/console/overview"
	"rouse/shared/metrics"
)

const ownRota = team + `---
{kind: Schedule, name: primary, rotations: [{users: [duty, guest], start: "1999-12-31 09:00", every: 1w}]}
---
{kind: AlertEscalation, name: First, address: "schedule:primary"}
---
{kind: AlertSource, name: Ops, escalation: First}
`

func TestFiveStepsLeadToAFirstPage(t *testing.T) {
	onSite(t, "", func(s *site) {
		admin, second := s.SignIn("admin"), s.SignIn("admin")
		stale := second.Get("/start")
		refused := admin.Get("/start").Press("Add the person", url.Values{"name": {"ann"}}).Expect("Give the address at which they are paged.")
		rota := refused.Press("Add the person", url.Values{"email": {"ann@example.com"}}).Expect("Saved ann")
		stale.Press("Add the person", url.Values{"name": {"bob"}, "email": {"bob@example.com"}}).Expect(`already done, with ann, so "bob" was not saved`)

		rota.Press("Make the rota", url.Values{"people": {""}}).Expect("Choose at least one person.")
		source := rota.Press("Make the rota", nil).Expect("Saved primary").Press("Make the chain", nil).Expect("Saved on-call")
		keys := source.Press("Make the source", nil).Expect("Saved the source monitoring.", publicURL+"/v2/enqueue")
		key := regexp.MustCompile(`Bearer (\S+)'`).FindStringSubmatch(keys.Text())[1]
		source.Press("Make the source", nil).Expect(key)
		if sender := sure(s.engine.Auth.Authenticate(s.ctx, key))(s); sender.Subject != access.Source("monitoring") {
			s.Errorf("the key is that of %s", sender.Subject)
		}

		stale = second.Get("/start")
		id := keys.Follow("Go on to the test alert").Press("Send a test alert", nil).Expect("Raised the test alert.").URL.Query().Get("alert")
		stale.Press("Send a test alert", nil).Expect("already under way")
		s.Pass(time.Second)
		second.Get("/start").Expect("Sent to ann", "None yet.").ExpectNo("Paging works.")
		ann := sure(s.engine.Auth.Authenticate(s.ctx, s.Token("ann").Secret))(s)
		sure(s.engine.Alerts.Acknowledge(s.ctx, ann, id))(s)
		admin.Get("/start").Expect("Acknowledged by ann", "Paging works.")
	})
}

func TestTheTestAlertClaimsOnlyWhatItShowed(t *testing.T) {
	for name, c := range map[string]struct {
		definitions     string
		byLink, toInbox bool
		want            string
	}{
		"by the link":     {ownRota, true, false, "Paging works."},
		"by an address":   {strings.Replace(ownRota, "schedule:primary", "pager@example.com", 1), true, false, "Paging works."},
		"by someone else": {ownRota, false, false, "does not show that the page arrived"},
		"by the fallback": {strings.Replace(ownRota, "1999-12-31", "2000-02-01", 1), true, false, "The chain reached nobody"},
		"in the inbox":    {ownRota, true, true, "mail goes to the built-in inbox and reaches nobody"},
	} {
		t.Run(name, func(t *testing.T) {
			onSite(t, c.definitions, func(s *site) {
				if log := slog.New(slog.DiscardHandler); c.toInbox {
					calls := api.New(s.engine, metrics.New(s.engine.Health, s.engine.Intake), log)
					s.handler = console.New(console.Config{Engine: s.engine, Log: log, API: calls, Inbox: func() overview.Inbox { return overview.Inbox{} }})
				}
				admin := s.SignIn("admin")
				id := admin.Get("/start").Press("Send a test alert", nil).URL.Query().Get("alert")
				s.Pass(time.Second)
				if c.byLink {
					mails := s.inbox.Mails()
					link := regexp.MustCompile(regexp.QuoteMeta(publicURL) + `(/\S+)`).FindStringSubmatch(mails[len(mails)-1].Text)[1]
					s.Stranger().Get(link).Press("Acknowledge", nil)
				} else {
					sure(s.engine.Alerts.Acknowledge(s.ctx, s.admin, id))(s)
				}
				if page := admin.Get("/start").Expect("Acknowledged by", c.want); c.want != "Paging works." {
					page.ExpectNo("Paging works.")
				}
			})
		})
	}
}

func TestTheFirstRotaHasBegunInTheZoneThatWasChosen(t *testing.T) {
	onSite(t, team, func(s *site) {
		s.Pass(58 * time.Hour) // Monday at 10:00 in UTC.
		s.SignIn("admin").Get("/start").Press("Make the rota", url.Values{"timezone": {"America/Los_Angeles"}}).Expect("Saved primary")
		s.SignIn("duty").Get("/me").Expect("primary Now")
	})
}

func TestTheStepsHoldToPrivileges(t *testing.T) {
	onSite(t, team+"---\n{kind: User, name: outsider, email: o@example.com}", func(s *site) {
		guest := s.SignIn("guest")
		page := guest.Get("/start").Expect("You cannot take this step.").ExpectNo("Make the rota")
		page.Press("Sign out", url.Values{"csrf": {"wrong"}}).ExpectStatus(http.StatusForbidden)
		csrf := regexp.MustCompile(`name="csrf" value="(.+?)"`).FindStringSubmatch(page.Source)[1]
		guest.Post("/start", url.Values{"csrf": {csrf}, "do": {"rota"}, "name": {"mine"}, "people": {"guest"}}).ExpectStatus(http.StatusForbidden)

		s.Define(ownRota)
		guest.Get("/start").Expect("needs the privilege Alert.Raise")
		guest.Post("/start", url.Values{"csrf": {csrf}, "do": {"test"}, "source": {"Ops"}}).Expect("lacks the privilege")
		outsider := s.SignIn("outsider")
		outsider.Get("/start").Expect("You may not see whether this is done.").ExpectNo("primary", "duty", "Ops", "Ask an administrator")
		outsider.Get("/report").ExpectStatus(http.StatusForbidden)
		outsider.Get("/report/user").ExpectStatus(http.StatusForbidden)
	})
}

func TestAPersonManagesTheirOwnPage(t *testing.T) {
	onSite(t, ownRota, func(s *site) {
		s.SignIn("admin").Get("/me").Expect("You are the built-in administrator")
		me := s.SignIn("duty").Get("/me").Expect("primary Now until Fri 7 Jan 09:00 UTC", "Fri 14 Jan 09:00 UTC")

		before := len(s.inbox.Mails())
		me.Press("Send me a test", nil).Expect("duty@example.com:")
		s.ExpectMails(before + 1)

		if refused := me.Press("Send a code", url.Values{"phone": {"+44 7700 900123"}}).Expect("cannot call or text yet"); !strings.Contains(refused.Source, "7700 900123") {
			s.Error("the number was not kept")
		}
		me.Press("Save the zone", url.Values{"timezone": {"Mars"}}).ExpectStatus(http.StatusUnprocessableEntity).Expect("The time zone")
		me.Press("Save the zone", url.Values{"timezone": {"Asia/Tokyo"}}).Expect("now Asia/Tokyo", "Fri 7 Jan 18:00 JST").
			Press("Remove my own zone…", nil).Press("Remove", nil).Expect("Removed your own time zone.", "09:00 UTC")

		steps := me.Follow("Change").Expect("Reach me by", "My channels")
		steps.Press("Save", url.Values{"notify.0.after": {"soon"}}).ExpectStatus(http.StatusUnprocessableEntity).Expect("Nothing was saved.")
		steps.Press("Save", url.Values{"notify.0.after": {"7m"}}).Expect("Saved your steps.", "After 7m", "my own steps").ExpectNo("passed over")
		steps.Press("Save", url.Values{"notify.0.by": {"email", "sms"}}).Expect("cannot call or text yet").ExpectNo("kind:")

		feed := regexp.MustCompile(`/calendar/\S+\.ics`)
		old := feed.FindString(me.Press("Show the address", nil).Text())
		asked := me.Press("Replace it…", nil)
		s.Stranger().Get(old).Expect("BEGIN:VCALENDAR")
		s.Stranger().Get(feed.FindString(asked.Press("Replace it", nil).Text())).Expect("BEGIN:VCALENDAR")
		s.Stranger().Get(old).ExpectStatus(http.StatusNotFound)
	})
}

func TestTheReportCountsTheReadersDays(t *testing.T) {
	onSite(t, ownRota, func(s *site) {
		raise := func(summary string) {
			a := sure(s.engine.Alerts.Raise(s.ctx, s.admin, alert.Content{Type: catalog.SourceAdhoc, Source: "Ops", Summary: summary}))(s)
			s.Pass(2 * time.Minute)
			sure(s.engine.Alerts.Acknowledge(s.ctx, s.admin, a.ID))(s)
		}
		raise("=disk 1 is full")
		s.Pass(16 * time.Hour) // It is the next day in Tokyo, and not in UTC.
		raise("=disk 2 is full")
		guest := s.SignIn("guest")
		week := guest.Get("/report").Expect("2 Alerts", "2m Median time to acknowledge", "=disk # is full", "2 times", "duty 16.1")
		week.Follow("Download CSV").Expect("paged,2,2,Ops,'=disk # is full")
		guest.Get("/report/user").Expect("duty,16.07")
		guest.Get("/report/source").Expect("Ops,2,0,0,2,2,120")

		firstDay := url.Values{"from": {"2000-01-01"}, "to": {"2000-01-01"}}
		week.Press("Show", firstDay).Expect("2 Alerts")
		guest.Get("/me").Press("Save the zone", url.Values{"timezone": {"Asia/Tokyo"}})
		week.Press("Show", firstDay).Expect("1 Alerts", "to 2 Jan 2000 00:00 JST")
		week.Follow("Last month").Expect("0 Alerts", "Nobody was paged.")
		week.Press("Show", url.Values{"from": {"2000-01-02"}, "to": {"2000-01-01"}}).Expect("The last day is before the first.")
		guest.Get("/report/team?from=soon").Expect("Give a day")
	})
}

func TestSignInMailThatFailsUsesUpNoLimit(t *testing.T) {
	onSite(t, team, func(s *site) {
		s.outage.Store(new(errors.New("the mail server is down")))
		for range 4 {
			s.Stranger().AskForLink("duty@example.com").ExpectNo("on its way")
		}
		s.outage.Store(nil)
		for range 4 {
			s.Stranger().AskForLink("duty@example.com")
		}
		s.ExpectMails(3)
	})
}

func TestEachFormOfSigningInTakesADoubleClick(t *testing.T) {
	onSite(t, team, func(s *site) {
		b := s.Stranger()
		form := b.Get("/alerts")
		for range 2 {
			form.Press(signInForm, url.Values{"address": {"duty@example.com"}}).Expect("Check your mail")
		}
		s.ExpectMails(1)

		offer, thief := b.Get(s.NewestLink()), s.Stranger().Get(s.NewestLink())
		offer.Press("Sign in as duty", nil)
		thief.Press("Sign in as duty", nil).Expect("has been used")
		inside := offer.Press("Sign in as duty", nil).Expect("Sign out")
		if inside.URL.Path != "/alerts" {
			s.Errorf("the second click led to %s", inside.URL)
		}
		b.Get(s.NewestLink()).Expect("You are signed in as duty.")
		s.Pass(time.Minute)
		offer.browser = s.Stranger()
		offer.Press("Sign in as duty", nil).Expect("has been used")

		token := url.Values{"token": {s.Token("duty").Secret}}
		for range 2 {
			inside.Press("Sign out", nil).Expect("You are signed out.")
		}
		for range 2 {
			form.Press("Sign in with the token", token).Expect("Sign out")
		}
	})
}
