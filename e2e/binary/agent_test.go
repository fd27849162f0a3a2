package binary

import (
	"slices"
	"testing"

	"rouse/client"
	"rouse/shared/protocol"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

// This shortens the lease, so it has a deployment of its own.
func TestLostAgentPagesUntilItIsBack(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.StartBinary(t))
	f.Apply("kind: Settings\nname: default\nsessionLease: 3s")
	f.Apply(fixture.Restarting.YAML() + `---
{kind: AlertSource, name: Agents, type: server, when: state == "LOST", escalation: "Duty-{id}"}`)
	agent, token, _ := f.WorkingAgent()

	agent.Kill()
	f.AwaitMail("duty", f.Expand("The agent of web-{id} is lost"))

	f.StartAgent(token)
	f.AwaitMail("duty", "RESOLVED")
	page, err := f.API.Sessions(t.Context(), client.Paging{})
	testutil.Must(t, err)
	if len(page.Items) != 1 || slices.ContainsFunc(f.CheckAlerts(), func(a protocol.Alert) bool { return a.State != "RESOLVED" }) {
		t.Errorf("the sessions are %+v, and the alerts %+v", page.Items, f.CheckAlerts())
	}
}
