package client_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"rouse/client"
	"rouse/shared/protocol"
)

func (s *fixture) adminToken() string {
	return mustValue(s.admin.CreateToken(s.ctx, mustValue(s.admin.Whoami(s.ctx))(s)))(s).Secret
}

func (s *fixture) promotePartner() {
	mustValue(s.direct("partner", s.adminToken()).Online(s.ctx, ""))(s)
}

func TestURLsAreChecked(t *testing.T) {
	for urls, wrong := range map[string]string{"": `""`, "http://a,b": `"b"`, "http://a,,http://b": `""`} {
		if _, err := client.New(urls, "token"); err == nil || !strings.Contains(err.Error(), wrong) {
			t.Errorf("%q gave %v", urls, err)
		}
	}
}

func TestCallGoesToThePartnerOnlyIfThatIsSafe(t *testing.T) {
	for name, test := range map[string]struct {
		fault  fault
		key    string
		works  bool
		alerts int
	}{
		"unreachable":          {fault: unreachable, works: true, alerts: 1},
		"a gateway's 404":      {fault: gateway(http.StatusNotFound), works: true, alerts: 1},
		"lost answer":          {fault: loseAnswer, alerts: 1},
		"lost answer with key": {fault: loseAnswer, key: "disk", works: true, alerts: 1},
		"504":                  {fault: gateway(http.StatusGatewayTimeout)},
		"504 with key":         {fault: gateway(http.StatusGatewayTimeout), key: "disk", works: true, alerts: 1},
	} {
		t.Run(name, func(t *testing.T) {
			withFixture(t, func(s *fixture) {
				c := s.client(bothUnits, s.adminToken())
				s.inject("primary", test.fault)
				_, err := c.Raise(s.ctx, protocol.RaiseRequest{Source: "Ops", Summary: "disk full", Key: test.key})
				expect(t, "success", err == nil, test.works)

				s.takeCalls()
				expect(t, "the number of alerts", len(mustValue(c.Alerts(s.ctx, "", client.Paging{}))(t).Items), test.alerts)
				expect(t, "the next call", s.takeCalls(), "partner /v1/alerts")
			})
		})
	}
}

func TestUnitThatHangsIsLeft(t *testing.T) {
	withFixture(t, func(s *fixture) {
		c := s.client(bothUnits, s.token)
		s.inject("primary", hang)
		ctx, cancel := context.WithTimeout(s.ctx, time.Second)
		defer cancel()
		_, err := c.Whoami(ctx)
		s.expectError(err, context.DeadlineExceeded)
		s.takeCalls()
		mustValue(c.Whoami(s.ctx))(t)
		expect(t, "the next call", s.takeCalls(), "partner /v1/whoami")
	})
}

func TestSessionFollowsASwap(t *testing.T) {
	withFixture(t, func(s *fixture) {
		a := s.connect(bothUnits, protocol.OpenRequest{})
		work := a.start("retain")
		s.promotePartner()
		s.pass(time.Minute)
		update := a.expectEvents("SessionSuspended")
		expect(t, "the cause", update.SuspendedBy, protocol.ByStandby)
		expect(t, "Standby", update.Standby, false)

		s.takeCalls()
		s.must(a.Reopen(s.ctx))
		expect(t, "the state", a.expectEvents("").State, protocol.Active)
		mustValue(a.Complete(s.ctx, work.ID, protocol.FinishRequest{}))(t)
		s.connect("http://partner", protocol.OpenRequest{})
		expect(t, "the calls to the old unit", strings.Count(s.takeCalls(), "primary"), 0)

		s.connect(bothUnits, protocol.OpenRequest{}).expectState(protocol.Active)
	})
}

func TestSessionComesBackFromAStandbyPartnerAfterABlip(t *testing.T) {
	withFixture(t, func(s *fixture) {
		a := s.connect(bothUnits, protocol.OpenRequest{})
		s.injectFor(pastTheRetryTime, "primary", unreachable)
		s.pass(pastTheRetryTime - time.Minute)
		expect(t, "Standby", a.expectEvents("").Standby, true)
		s.runTask()
		s.pass(2 * time.Minute)
		expect(t, "the number of offers", len(a.expectEvents("").Offers), 1)
	})
}

func TestNoFlappingWhileAllAreInStandby(t *testing.T) {
	withFixture(t, func(s *fixture) {
		c := s.client(bothUnits, s.token)
		id := mustValue(c.OpenSession(s.ctx, protocol.OpenRequest{Name: "robot"}))(t).ID
		mustValue(s.admin.Standby(s.ctx, ""))(t)
		for range 3 {
			expect(t, "Standby", mustValue(c.Sync(s.ctx, id, protocol.SyncRequest{}))(t).Standby, true)
			s.takeCalls()
			_, err := c.OpenSession(s.ctx, protocol.OpenRequest{Name: "robot"})
			expect(t, "the refusal is STANDBY's", client.InStandby(err), true)
			mustValue(c.Whoami(s.ctx))(t)
			expect(t, "the calls", s.takeCalls(), "primary /v1/sessions\npartner /v1/sessions\nprimary /v1/whoami")
		}
	})
}

func TestRunAndReactRetryALostAnswerWithTheirKey(t *testing.T) {
	withFixture(t, func(s *fixture) {
		c := s.client("http://primary", s.adminToken())
		s.injectFor(2*time.Second, "", loseAnswer)
		mustValue(c.Run(s.ctx, protocol.RunRequest{Definition: "Chore"}))(t)
		s.injectFor(2*time.Second, "", loseAnswer)
		mustValue(c.React(s.ctx, "Chore", protocol.ReactionRequest{}))(t)
		expect(t, "the number of processes", len(mustValue(s.admin.Processes(s.ctx, client.Paging{}))(t).Items), 2)

		s.inject("", loseAnswer)
		if _, err := c.Run(s.ctx, protocol.RunRequest{Definition: "Chore"}); err == nil || !strings.Contains(err.Error(), "may or may not have started") {
			t.Errorf("the error is %v", err)
		}
		s.inject("", unreachable)
		s.takeCalls()
		if _, err := c.Run(s.ctx, protocol.RunRequest{Definition: "Chore"}); err == nil || s.takeCalls() != "primary /v1/processes" {
			t.Errorf("an engine that is down gave %v, or was asked again", err)
		}
	})
}
