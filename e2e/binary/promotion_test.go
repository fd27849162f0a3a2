package binary

import (
	"testing"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

func TestWaitingPromotionOutlivesBothEngines(t *testing.T) {
	t.Parallel()
	devBinary := deploy.StartBinary(t)
	dev := fixture.New(t, devBinary)
	prod, prodBinary := dev.OnOwnBinary()
	dev.Apply(fixture.PromotedShop)
	dev.Connect(prod, "")
	prod.Apply(fixture.Approval)

	waiting := program.Background(t, program.Command(program.Path, program.Credentials(dev.Deployment.URL(), dev.Deployment.AdminToken()),
		"promote", dev.Expand("next-{id}"), "--application", dev.Expand("Shop-{id}"), "--yes", "--wait"))
	id, err := waiting.Expect(`Promotion (\w+) is DELIVERED`)
	testutil.Must(t, err)
	for _, b := range []*deploy.Binary{devBinary, prodBinary} {
		b.Engine.Kill()
		testutil.Must(t, b.Serve())
	}
	prod.Run("alert", "reply", prod.ApprovalOf(id).ID, "Deny")
	err = waiting.Wait()
	if program.ExitStatus(err) != 1 {
		t.Fatalf("want exit status 1, got: %v", err)
	}
	dev.WantText("the outcome", waiting.Output(), "REJECTED", "Approve-{id} was aborted")
	_, err = prod.Try(prod.Deployment.AdminToken(), "", "get", "escalation", "Shop-{id}")
	prod.WantRefusal(err, "does not exist")
}

func TestPromoteNeedsOneThingToSend(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	for _, flags := range [][]string{nil, {"--application", ""}, {"--all", "--application", "Shop"}} {
		_, err := f.Try(f.Deployment.AdminToken(), "", append([]string{"promote", "prod"}, flags...)...)
		if program.ExitStatus(err) != 2 {
			t.Errorf("%q: want exit status 2, got: %v", flags, err)
		}
	}
}
