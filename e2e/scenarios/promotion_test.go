package scenarios

import (
	"strings"
	"testing"

	"rouse/shared/protocol"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/testutil"
)

func promote(f *fixture.Fixture, flags ...string) protocol.Promotion {
	f.T.Helper()
	return testutil.Decode[protocol.Promotion](f.T, f.Run(append([]string{"promote", "next-{id}", "--yes", "-o", "json"}, flags...)...))
}

// The deployment under test is the middle one, so it both receives and sends.
func TestPromotionThroughThreeInstances(t *testing.T) {
	t.Parallel()
	test := fixture.New(t, deploy.Shared(t))
	dev, devBinary := test.OnOwnBinary()
	prod, _ := test.OnOwnBinary()
	dev.Apply(fixture.PromotedShop + `---
{kind: ProcessServer, name: "web-{id}"}
---
{kind: ProcessDefinition, name: Lint, reactionType: Pusher, server: "web-{id}", script: 'echo "$Application to $Address: $Changes"'}`)
	token := dev.Connect(test, "pusher: Lint")
	test.Connect(prod, "")
	test.Apply(fixture.Approval)
	dev.StartAgent(dev.CreateToken("--server", "web-{id}"))

	shown, err := dev.Try(dev.Deployment.AdminToken(), "n\n", "promote", "next-{id}", "--application", "Shop-{id}")
	dev.WantRefusal(err, "nothing was promoted")
	dev.WantText("the difference", shown, "create AlertEscalation Shop-{id}", "+address: shop@example.com")

	first := promote(dev, "--application", "Shop-{id}")
	dev.AwaitPromotion(first.ID, "DELIVERED")
	dev.WantText("the Pusher", dev.Run("process", "show", first.Process), "Shop-{id} to "+test.Deployment.URL()+": create AlertEscalation")
	test.WantText("the question", test.ApprovalOf(first.ID).Summary, "Shop-{id} from before-{id} at "+dev.Deployment.URL())
	test.Run("alert", "reply", test.ApprovalOf(first.ID).ID, "Approve")
	dev.AwaitPromotion(first.ID, "APPLIED")

	test.Apply(strings.Replace(fixture.PromotedShop, "shop@", "local@", 1))
	further := promote(test, "--further", first.ID, "--wait")
	if further.State != "APPLIED" || further.Digest != first.Digest {
		t.Errorf("sent on %+v, after %+v", further, first)
	}
	prod.WantText("the stage", prod.Run("get", "escalation", "Shop-{id}", "-o", "json"), "shop@example.com")
	prod.WantText("the list", prod.Run("promotion", "list"), further.ID, "APPLIED", "RECEIVED", "before-{id}")
	record := dev.Run("promotion", "show", first.ID)
	dev.WantText("the record", record, "Lint completed", "Delivered to "+test.Deployment.URL())
	if strings.Contains(record+dev.Run("audit")+devBinary.Engine.Output(), token) {
		t.Error("the token shows")
	}
}
