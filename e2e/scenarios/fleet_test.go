package scenarios

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"rouse/shared/protocol"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

func TestFiftyFailingServersGetTenReactions(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	const servers = 50
	definitions := []string{
		`{kind: ProcessDefinition, name: "Fix-{id}", reactionType: Check, script: "true"}`,
		`{kind: AlertSource, name: "Fleet-{id}", type: check, when: 'server endsWith "{id}"', escalation: "Duty-{id}"}`,
		`{kind: AlertEscalation, name: "Duty-{id}", address: "duty-{id}@example.com"}`,
	}
	names := []string{"delete", "server"}
	for i := range servers {
		names = append(names, fmt.Sprintf("web%d-{id}", i))
		definitions = append(definitions, fmt.Sprintf(`{kind: ProcessServer, name: "web%d-{id}", checks: {name: up, command: "false", reaction: "Fix-{id}"}}`, i))
	}
	f.Apply(strings.Join(definitions, "\n---\n"))
	// They have no agents, and would soon page the fallback for that.
	defer f.Run(names...)

	var repairing atomic.Int32
	paging := make(chan string, servers)
	var reporters errgroup.Group
	reporters.SetLimit(10)
	for _, server := range names[2:] {
		reporters.Go(func() error {
			receipt, err := f.API.ReportCheck(t.Context(), protocol.CheckResult{Server: f.Expand(server), Check: "up", Status: protocol.Fail})
			if err == nil && receipt.Alert.State == "REPAIRING" {
				repairing.Add(1)
			} else if err == nil {
				paging <- receipt.Alert.ID
			}
			return err
		})
	}
	testutil.Must(t, reporters.Wait())
	if repairing.Load() != 10 {
		t.Errorf("%d reactions were offered, want 10", repairing.Load())
	}
	close(paging)
	// Of the other forty, ten are mailed singly and the rest in a digest.
	const reason = "across the fleet is spent"
	f.WantText("the first page", f.AwaitMail("duty", "").Text, reason)
	for id := range paging {
		f.AwaitTimeline(id, reason)
		f.AwaitTimeline(id, "Mailed duty")
		f.WantToldOnce("duty", "on "+f.Alert(id).Server)
	}
}

func TestFlappingCheckStopsPaging(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(`{kind: ProcessServer, name: "web-{id}", checks: {name: up, command: "true", every: 1m}}` + fixture.ChecksPageDuty)
	alerts := map[string]bool{}
	for range 8 {
		for _, status := range []protocol.CheckStatus{protocol.Fail, protocol.Pass} {
			receipt, err := f.API.ReportCheck(t.Context(), protocol.CheckResult{Server: f.Expand("web-{id}"), Check: "up", Status: status})
			testutil.Must(t, err)
			alerts[receipt.Alert.ID] = true
		}
	}
	if len(alerts) != 3 {
		t.Errorf("eight failures made %d alerts, want two and then one that flaps", len(alerts))
	}
	f.AwaitMail("duty", "(flapping)")
	f.WantMails("duty", "(flapping)", 1)
}
