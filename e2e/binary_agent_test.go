package e2e

import (
	"slices"
	"testing"

	"rouse/client"
	"rouse/shared/protocol"
)

// This shortens the lease, so it has a deployment of its own.
func TestLostAgentPagesUntilItIsBack(t *testing.T) {
	t.Parallel()
	s := newFixture(t, ownBinary(t))
	s.apply("kind: Settings\nname: default\nsessionLease: 3s")
	s.apply(restarting.yaml() + `---
{kind: AlertSource, name: Agents, type: server, when: state == "LOST", escalation: "Duty-{id}"}`)
	agent, token, _ := s.workingAgent()

	agent.kill()
	s.awaitMail("duty", s.expand("The agent of web-{id} is lost"))

	s.startAgent(token)
	s.awaitMail("duty", "RESOLVED")
	page, err := s.api.Sessions(t.Context(), client.Paging{})
	must(t, err)
	if len(page.Items) != 1 || slices.ContainsFunc(s.checkAlerts(), func(a protocol.Alert) bool { return a.State != "RESOLVED" }) {
		t.Errorf("the sessions are %+v, and the alerts %+v", page.Items, s.checkAlerts())
	}
}
