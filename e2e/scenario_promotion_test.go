package e2e

import (
	"strings"
	"testing"

	"rouse/shared/protocol"
)

const (
	promotedShop = `
{kind: AlertEscalation, name: "Shop-{id}", application: "Shop-{id}", address: shop@example.com}
---
{kind: AlertSource, name: "Shop-{id}", application: "Shop-{id}", escalation: "Shop-{id}"}
`
	importer = `
kind: Role
name: Importer-{id}
applications: Shop-{id}
privileges: [Promotion.Receive, AlertEscalation.View, AlertEscalation.Create, AlertEscalation.Edit, AlertSource.View, AlertSource.Create]
---
{kind: User, name: "promoter-{id}", roles: "Importer-{id}"}
---
{kind: RemoteSystem, name: "before-{id}", user: "promoter-{id}"}
`
	approval = oneStage + `---
kind: ProcessDefinition
name: Approve-{id}
reactionType: PushAcceptor
activities:
  - name: Ask
    operatorMessage: {source: "Ops-{id}", summary: "${Message} at ${Address}", replies: [Approve, Deny]}
    onComplete: '=Logic.if(reply === "Approve", "", "abort")'
---
{kind: RemoteSystem, name: "before-{id}", user: "promoter-{id}", pushAcceptor: "Approve-{id}"}
`
)

// onOwnBinary is the fixture, with the same {id}, on an instance of its own.
func (s *fixture) onOwnBinary() (*fixture, *binary) {
	b := ownBinary(s.t)
	other := newFixture(s.t, b)
	other.expand = s.expand
	return other, b
}

// connect lets the fixture push to another, which it calls next-{id}. It returns the token.
func (s *fixture) connect(to *fixture, more string) string {
	to.apply(importer)
	token := to.token("--user", "promoter-{id}")
	_, err := s.try(s.on.AdminToken(), token+"\n", "secret", "set", "next-{id}")
	must(s.t, err)
	s.apply("kind: RemoteSystem\nname: next-{id}\nsecret: next-{id}\nurl: " + to.on.URL() + "\n" + more)
	return token
}

func (s *fixture) promote(flags ...string) protocol.Promotion {
	s.t.Helper()
	return decode[protocol.Promotion](s.t, s.run(append([]string{"promote", "next-{id}", "--yes", "-o", "json"}, flags...)...))
}

func (s *fixture) awaitPromotion(id, state string) (p protocol.Promotion) {
	s.t.Helper()
	if !eventually(func() bool {
		p, _ = s.api.Promotion(s.t.Context(), id)
		return p.State == state
	}) {
		s.t.Fatalf("the promotion never became %s:\n%s", state, s.run("promotion", "show", id))
	}
	return p
}

// approvalOf returns the question of the reaction that a promotion waits for.
func (s *fixture) approvalOf(id string) protocol.Alert {
	s.t.Helper()
	run, err := s.api.Process(s.t.Context(), s.awaitPromotion(id, "CHECKING").Process)
	must(s.t, err)
	return s.alert(run.Activities[0].Alert)
}

// The deployment under test is the middle one, so it both receives and sends.
func TestPromotionThroughThreeInstances(t *testing.T) {
	t.Parallel()
	test := newFixture(t, shared)
	dev, devBinary := test.onOwnBinary()
	prod, _ := test.onOwnBinary()
	dev.apply(promotedShop + `---
{kind: ProcessServer, name: "web-{id}"}
---
{kind: ProcessDefinition, name: Lint, reactionType: Pusher, server: "web-{id}", script: 'echo "$Application to $Address: $Changes"'}`)
	token := dev.connect(test, "pusher: Lint")
	test.connect(prod, "")
	test.apply(approval)
	dev.startAgent(dev.token("--server", "web-{id}"))

	shown, err := dev.try(dev.on.AdminToken(), "n\n", "promote", "next-{id}", "--application", "Shop-{id}")
	dev.wantRefusal(err, "nothing was promoted")
	dev.wantText("the difference", shown, "create AlertEscalation Shop-{id}", "+address: shop@example.com")

	first := dev.promote("--application", "Shop-{id}")
	dev.awaitPromotion(first.ID, "DELIVERED")
	dev.wantText("the Pusher", dev.run("process", "show", first.Process), "Shop-{id} to "+test.on.URL()+": create AlertEscalation")
	test.wantText("the question", test.approvalOf(first.ID).Summary, "Shop-{id} from before-{id} at "+dev.on.URL())
	test.run("alert", "reply", test.approvalOf(first.ID).ID, "Approve")
	dev.awaitPromotion(first.ID, "APPLIED")

	test.apply(strings.Replace(promotedShop, "shop@", "local@", 1))
	further := test.promote("--further", first.ID, "--wait")
	if further.State != "APPLIED" || further.Digest != first.Digest {
		t.Errorf("sent on %+v, after %+v", further, first)
	}
	prod.wantText("the stage", prod.run("get", "escalation", "Shop-{id}", "-o", "json"), "shop@example.com")
	prod.wantText("the list", prod.run("promotion", "list"), further.ID, "APPLIED", "RECEIVED", "before-{id}")
	record := dev.run("promotion", "show", first.ID)
	dev.wantText("the record", record, "Lint completed", "Delivered to "+test.on.URL())
	if strings.Contains(record+dev.run("audit")+devBinary.engine.said(), token) {
		t.Error("the token shows")
	}
}
