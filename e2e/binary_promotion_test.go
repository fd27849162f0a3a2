package e2e

import "testing"

func TestWaitingPromotionOutlivesBothEngines(t *testing.T) {
	t.Parallel()
	devBinary := ownBinary(t)
	dev := newFixture(t, devBinary)
	prod, prodBinary := dev.onOwnBinary()
	dev.apply(promotedShop)
	dev.connect(prod, "")
	prod.apply(approval)

	waiting := background(t, command(rouse, credentials(dev.on.URL(), dev.on.AdminToken()),
		"promote", dev.expand("next-{id}"), "--application", dev.expand("Shop-{id}"), "--yes", "--wait"))
	id, err := waiting.expect(`Promotion (\w+) is DELIVERED`)
	must(t, err)
	for _, b := range []*binary{devBinary, prodBinary} {
		b.engine.kill()
		must(t, b.serve())
	}
	prod.run("alert", "reply", prod.approvalOf(id).ID, "Deny")
	err = waiting.wait()
	if exitStatus(err) != 1 {
		t.Fatalf("want exit status 1, got: %v", err)
	}
	dev.wantText("the outcome", waiting.said(), "REJECTED", "Approve-{id} was aborted")
	_, err = prod.try(prod.on.AdminToken(), "", "get", "escalation", "Shop-{id}")
	prod.wantRefusal(err, "does not exist")
}

func TestPromoteNeedsOneThingToSend(t *testing.T) {
	t.Parallel()
	s := newFixture(t, shared)
	for _, flags := range [][]string{nil, {"--application", ""}, {"--all", "--application", "Shop"}} {
		_, err := s.try(s.on.AdminToken(), "", append([]string{"promote", "prod"}, flags...)...)
		if exitStatus(err) != 2 {
			t.Errorf("%q: want exit status 2, got: %v", flags, err)
		}
	}
}
