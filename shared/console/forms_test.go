package console_test

import (
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"rouse/shared/alert"
	"rouse/shared/engine/records"
)

func (s *site) expectSilences(want int) {
	s.Helper()
	if got := len(sure(s.engine.Silences.List(s.ctx, s.admin, records.Paging{Limit: 10}))(s).Items); got != want {
		s.Fatalf("there are %d silences, want %d", got, want)
	}
}

func TestAFormThatIsSentTwiceIsAppliedOnce(t *testing.T) {
	onSite(t, paging, func(s *site) {
		admin := s.SignIn("admin")
		form, typed := admin.Get("/silences/new"), url.Values{"match": {"server=db1"}}
		form.Press("Silence", typed).Expect("Silenced server=db1")
		form.Press("Silence", typed).Expect("Silenced server=db1")
		s.Pass(time.Minute)
		form.Press("Silence", typed).Expect("already sent that form", "not applied again")
		s.expectSilences(1)

		form.Press("Silence", url.Values{"match": {"server=db2"}}).Expect("Silenced server=db2")
		s.expectSilences(2)
	})
}

func TestAFormThatArrivesTwiceAtOnceIsAppliedOnce(t *testing.T) {
	onSite(t, paging, func(s *site) {
		admin := s.SignIn("admin")
		values := valuesOf(admin.Get("/silences/new").find("button", "Silence").Parent.Parent)
		values.Set("match", "server=db1")
		var sending sync.WaitGroup
		for range 8 {
			r := sure(http.NewRequest(http.MethodPost, publicURL+"/silences/new", strings.NewReader(values.Encode())))(s)
			r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
			sending.Go(func() {
				answer, err := admin.client.Do(r)
				if err != nil || answer.Body.Close() != nil || answer.Request.URL.Path != "/silences" {
					s.Errorf("the form ended in %v, %v", answer, err)
				}
			})
		}
		sending.Wait()
		s.expectSilences(1)
	})
}

func TestAFormOutlastsBeingSignedOut(t *testing.T) {
	onSite(t, paging, func(s *site) {
		admin := s.SignIn("admin")
		form := admin.Get("/silences/new")
		admin.Get("/").Press("Sign out", nil)
		kept := form.Press("Silence", url.Values{"match": {"server=db1"}, "comment": {"a new disk"}}).Expect("You were signed out", "a new disk")
		admin.Post("/signin/token", url.Values{"token": {s.Token("admin").Secret}})
		asked := kept.Press("Continue", nil).Expect("earlier sign-in")
		s.expectSilences(0)
		asked.Press("Send it again", nil).Expect("Silenced server=db1", "a new disk")
		s.expectSilences(1)
	})
}

func TestTimesAreInTheReadersZone(t *testing.T) {
	onSite(t, paging+"\n---\n{kind: User, name: kei, email: kei@example.com, timezone: Asia/Tokyo, roles: [viewer]}", func(s *site) {
		path := "/alerts/" + s.RaiseAlert(alert.Content{Summary: "disk full"})
		kei := s.SignIn("kei")
		kei.Get(path).Expect("1 Jan 09:00:00 JST")
		for zone, want := range map[string]string{"America/New_York": "31 Dec 19:00:00 EST", "Nowhere": "1 Jan 09:00:00 JST"} {
			kei.client.Jar.SetCookies(sure(url.Parse(publicURL))(s), []*http.Cookie{{Name: "__Host-rouse-zone", Value: zone}})
			kei.Get(path).Expect(want)
		}
	})
}
