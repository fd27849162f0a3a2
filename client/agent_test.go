package client_test

import (
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"rouse/agent"
	"rouse/client"
	"rouse/shared/protocol"
)

// These tests of the agent are here because they need the fixture's fake clock.

func (s *fixture) startAgent() {
	s.apply("{kind: ProcessServer, name: db1}")
	token := mustValue(s.admin.CreateToken(s.ctx, protocol.Subject{Server: "db1"}))(s).Secret
	config := agent.Config{
		Client: s.client(bothUnits, token), Server: "db1",
		DataDir: filepath.Join(s.TempDir(), "agent"), Log: slog.New(slog.NewTextHandler(s.Output(), nil)),
	}
	var running sync.WaitGroup
	running.Go(func() {
		if err := agent.Run(s.ctx, config); err != nil {
			s.Error(err)
		}
	})
	s.Cleanup(running.Wait)
	s.pass(time.Second)
}

func (s *fixture) onlySession() protocol.Session {
	s.Helper()
	sessions := mustValue(s.admin.Sessions(s.ctx, client.Paging{}))(s).Items
	expect(s, "the number of sessions", len(sessions), 1)
	return sessions[0]
}

func TestAgentReopensAfterALostConnectionAndItsAlertResolves(t *testing.T) {
	withFixture(t, func(s *fixture) {
		s.startAgent()
		s.outage(2 * pastTheRetryTime)
		expect(t, "the state", s.onlySession().State, protocol.Active)
		alerts := mustValue(s.admin.Alerts(s.ctx, "", client.Paging{}))(t).Items
		if len(alerts) != 1 || alerts[0].State != "RESOLVED" || !strings.Contains(alerts[0].Summary, "is lost") {
			t.Errorf("the alerts are %+v", alerts)
		}
	})
}

func TestAgentsLostConnectionDoesNotEndAManagersSuspension(t *testing.T) {
	withFixture(t, func(s *fixture) {
		s.startAgent()
		s.inject("", unreachable)
		s.pass(pastTheRetryTime)
		order := protocol.ManageRequest{IDs: []string{s.onlySession().ID}}
		mustValue(s.admin.SuspendSessions(s.ctx, order))(t)
		s.clearFaults()
		s.pass(10 * time.Minute)
		expect(t, "the state", s.onlySession().State, protocol.Suspended)
		expect(t, "the open alerts", len(mustValue(s.admin.Alerts(s.ctx, "OPEN", client.Paging{}))(t).Items), 0)

		mustValue(s.admin.ReleaseSessions(s.ctx, order))(t)
		s.pass(time.Second)
		expect(t, "the state", s.onlySession().State, protocol.Active)
	})
}

func TestAgentReopensOnThePartnerAfterASwap(t *testing.T) {
	withFixture(t, func(s *fixture) {
		s.startAgent()
		s.inject("primary", unreachable)
		s.promotePartner()
		s.pass(time.Minute)
		expect(t, "the state", s.onlySession().State, protocol.Active)
	})
}
