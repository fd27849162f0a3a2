package engine_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"rouse/shared/protocol"
)

const shopOneChanged = "{kind: AlertEscalation, name: ShopOne, application: Shop, address: new@example.com}"

func TestPromotionMovesAnApplicationAsOneRevision(t *testing.T) {
	withTwoSites(t, func(dev, prod *site) {
		before := prod.Define("{kind: AlertEscalation, name: Retired, application: Shop, address: old@example.com}").Revision
		preview := sure(dev.PreviewPromotion(dev.ctx, promoteShop))(dev)
		dev.ExpectIn(fmt.Sprint(preview.Difference), "+address: shop@example.com", "Common", "keeps AlertEscalation Retired")
		dev.ExpectPromotions(0)
		prod.ExpectPromotions(0)

		sent := sure(dev.Promote(dev.ctx, promoteShop))(dev)
		expect(dev, "the answer", fmt.Sprint(sent.State, sent.AppliedAs), fmt.Sprint("APPLIED", before+1))
		received := prod.ExpectPromotion(sent.ID, "APPLIED")
		expect(prod, "the content", received.PromotionContent, preview.PromotionContent)
		expect(prod, "the revision", prod.revision(), before+1)
		expect(prod, "the dependency", prod.stage("Common"), dev.stage("Common"))
		prod.ExpectIn(prod.stage("Retired"), "old@example.com")
		prod.ExpectNoStage("Unrelated")
		dev.ExpectIn(fmt.Sprint(sure(dev.Audit(dev.ctx, firstPage))(dev)), "admin Promotion.Send promotion "+sent.ID+" APPLIED")
		prod.ExpectIn(fmt.Sprint(sure(prod.Audit(prod.ctx, firstPage))(prod)), "promoter Promotion.Receive promotion "+sent.ID+" APPLIED", "from dev: create")

		dev.ExpectPromotion(dev.promote(promoteShop), "APPLIED")
		expect(prod, "the revision after no change", prod.revision(), before+1)
		dev.promote(protocol.PromoteRequest{Remote: "prod", All: true})
		prod.ExpectIn(prod.stage("Unrelated"), "other@example.com")
	})
}

func TestPromotionWaitsForBothReactions(t *testing.T) {
	withTwoSites(t, func(dev, prod *site) {
		dev.askBeforePush(prod)
		prod.askBeforeImport()
		id := dev.promote(promoteShop)
		dev.ExpectIn(fmt.Sprint(dev.reaction(id).Parameters), "Address:"+prod.url(), "SourceObject:prod", "SourceObjectType:RemoteSystem",
			"Promotion:"+id, "Application:Shop", "Definitions:3", "Revision:3", "create AlertSource ShopAlerts")
		dev.Define(shopOneChanged)
		dev.Pass(time.Hour)
		prod.ExpectPromotions(0)

		dev.decide(id, "Approve")
		dev.Pass(5 * time.Hour)
		dev.ExpectPromotion(id, "DELIVERED")
		prod.ExpectIn(prod.ExpectMail("boss@example.com")[0].Subject, "Promotion of the application Shop from dev")
		prod.ExpectIn(fmt.Sprint(prod.reaction(id).Parameters), "Address:"+dev.url(), "SourceObject:dev", "Definitions:3")
		prod.ExpectIn(fmt.Sprint(sure(prod.Promotion(prod.ctx, id))(prod).Difference), "+address: shop@example.com")
		prod.ExpectNoStage("ShopOne")

		dev.Stop()
		prod.decide(id, "Approve")
		prod.Sweep()
		prod.ExpectIn(prod.stage("ShopOne"), "shop@example.com")
		dev.Start()
		dev.Pass(2 * time.Minute)
		dev.ExpectPromotion(id, "APPLIED")
	})
}

func TestEitherReactionStopsAPromotion(t *testing.T) {
	withTwoSites(t, func(dev, prod *site) {
		prod.askBeforeImport()
		denied := dev.promote(promoteShop)
		prod.decide(denied, "Deny")
		dev.askBeforePush(prod)
		withheld, aborted, forgotten := dev.promote(promoteShop), dev.promote(promoteShop), dev.promote(promoteShop)
		dev.decide(withheld, "Deny")
		sure(dev.AbortProcess(dev.ctx, dev.reaction(aborted).ID))(dev)
		dev.Pass(2 * time.Minute)
		dev.ExpectPromotion(denied, "REJECTED", "at prod: PushAcceptor was aborted")
		dev.ExpectPromotion(withheld, "REJECTED", "Pusher was aborted")
		dev.ExpectPromotion(aborted, "REJECTED", "aborted by admin")
		prod.ExpectPromotions(1)
		prod.ExpectNoStage("ShopOne")

		question := dev.reaction(forgotten).Activities[0].Alert
		dev.skip(7*24*time.Hour, prod)
		dev.ExpectPromotion(forgotten, "REJECTED", "7 days")
		dev.ExpectState(question, "RESOLVED")
	})
}

// skip lets a long time pass quickly, with the sites down.
func (s *site) skip(d time.Duration, other *site) {
	s.Stop()
	other.Stop()
	s.Pass(d)
	other.Start()
	s.Start()
	s.Sweep()
}

func TestReactionThatEndsAtOnceLetsAPromotionPass(t *testing.T) {
	withTwoSites(t, func(dev, prod *site) {
		const telling = "{kind: ProcessDefinition, name: Tell, reactionType: %s, activities: {name: A, operatorMessage: {source: Ops, summary: x}}}"
		dev.Define(threeStages, fmt.Sprintf(telling, "Pusher"), dev.remote(prod, "pusher: Tell"))
		prod.Define(threeStages, fmt.Sprintf(telling, "PushAcceptor"), "{kind: RemoteSystem, name: dev, user: promoter, pushAcceptor: Tell}")
		expect(dev, "the state", sure(dev.Promote(dev.ctx, promoteShop))(dev).State, "APPLIED")
		dev.ExpectMail(duty)
		prod.ExpectMail(duty)
	})
}

func TestPromotionGoesFurtherUnchanged(t *testing.T) {
	withTwoSites(t, func(dev, prod *site) {
		far := dev.network.open("far")
		prod.connect(far)
		prod.Define(decidedByHand("Pusher"), decidedByHand("PromoteFurtherPusher")[strings.LastIndex(decidedByHand("Pusher"), "---"):],
			prod.remote(far, "pusher: Pusher, promoteFurtherPusher: PromoteFurtherPusher"))
		first := dev.ExpectPromotion(dev.promote(promoteShop), "APPLIED")
		prod.Define(shopOneChanged)

		id := prod.promote(protocol.PromoteRequest{Remote: "far", Further: strings.ToLower(first.ID)})
		prod.ExpectIn(fmt.Sprint(prod.reaction(id)), "PromoteFurtherPusher", "Address:"+far.url())
		prod.decide(id, "Approve")
		prod.Sweep()
		expect(far, "the content", far.ExpectPromotion(id, "APPLIED").PromotionContent, first.PromotionContent)
		expect(far, "the stage", far.stage("ShopOne"), dev.stage("ShopOne"))
		prod.ExpectRefusal(failure(prod.Promote(prod.ctx, protocol.PromoteRequest{Remote: "far", Further: id})), http.StatusConflict, "RECEIVED and APPLIED")
	})
}

func TestPromotionIsHeldToWhatWasShown(t *testing.T) {
	withTwoSites(t, func(dev, prod *site) {
		shown := func() protocol.PromoteRequest {
			request, preview := promoteShop, sure(dev.PreviewPromotion(dev.ctx, promoteShop))(dev)
			request.Digest, request.Against = preview.Digest, &preview.Difference.Against
			return request
		}
		request := shown()
		dev.Define(shopOneChanged)
		dev.ExpectRefusal(failure(dev.Promote(dev.ctx, request)), http.StatusConflict, "changed since")

		const hotfix = "{kind: AlertEscalation, name: ShopOne, application: Shop, address: %s@example.com}"
		request = shown()
		prod.Define(fmt.Sprintf(hotfix, "first"))
		dev.ExpectRefusal(failure(dev.Promote(dev.ctx, request)), http.StatusConflict, "the receiver has changed AlertEscalation ShopOne")

		request = shown()
		prod.askBeforeImport()
		id := dev.promote(request)
		prod.Define(fmt.Sprintf(hotfix, "second"))
		prod.decide(id, "Approve")
		dev.Pass(2 * time.Minute)
		dev.ExpectPromotion(id, "FAILED", "the receiver has changed AlertEscalation ShopOne")
		prod.ExpectIn(prod.stage("ShopOne"), "second@")
	})
}

func TestPushIsRepeatedThroughOutagesAndAppliedOnce(t *testing.T) {
	withTwoSites(t, func(dev, prod *site) {
		before := prod.revision()
		prod.fromPushOn(unreachable)
		id := dev.promote(promoteShop)
		dev.Pass(time.Hour)
		dev.ExpectPromotion(id, "SENDING", "connection refused")
		prod.setFault(prod.losingAnswers)
		dev.Pass(5 * time.Minute)
		expect(prod, "the revision", prod.revision(), before+1)
		prod.Define(shopOneChanged)
		prod.setFault(nil)
		dev.Pass(2 * time.Minute)
		expect(dev, "the revision", dev.ExpectPromotion(id, "APPLIED").AppliedAs, before+1)
		prod.ExpectIn(prod.stage("ShopOne"), "new@example.com")
		expect(dev, "the history", len(sure(dev.Promotion(dev.ctx, id))(dev).History), 4)
	})
}

func TestSenderSaysFailedOnlyIfNothingCanHaveArrived(t *testing.T) {
	withTwoSites(t, func(dev, prod *site) {
		prod.fromPushOn(prod.losingAnswers)
		lost := dev.promote(promoteShop)
		prod.fromPushOn(unreachable)
		unsent := dev.promote(promoteShop)
		dev.skip(23*time.Hour, prod)
		dev.ExpectPromotion(unsent, "SENDING")
		dev.Pass(time.Hour + 2*time.Minute)
		dev.ExpectPromotion(unsent, "FAILED", "24 hours", "connection refused")
		dev.ExpectPromotion(lost, "UNKNOWN", "rouse promotion show "+lost)
		prod.setFault(unreachable)
		dev.ExpectRefusal(failure(dev.Promote(dev.ctx, promoteShop)), http.StatusConflict, "prod cannot be asked", "connection refused")
	})
}

func TestPushGoesOnlyToTheURLThatWasShown(t *testing.T) {
	withTwoSites(t, func(dev, prod *site) {
		dev.askBeforePush(prod)
		id := dev.promote(promoteShop)
		dev.Define("{kind: RemoteSystem, name: prod, secret: prod, url: 'https://elsewhere.example.com'}")
		dev.decide(id, "Approve")
		dev.Sweep()
		dev.ExpectPromotion(id, "FAILED", "another url")
		prod.ExpectPromotions(0)
	})
}

func TestSlowRemoteHoldsUpNoOtherWork(t *testing.T) {
	withTwoSites(t, func(dev, prod *site) {
		dev.Define(threeStages, "{kind: ProcessDefinition, name: Chore, timeout: 59s, activities: {name: A, operatorMessage: {source: Ops, summary: x, replies: OK}}}")
		prod.fromPushOn(unreachable)
		var ids []string
		for range 40 {
			ids = append(ids, dev.promote(promoteShop))
		}
		prod.setFault(silent)
		chore := sure(dev.Client.Run(dev.ctx, protocol.RunRequest{Definition: "Chore"}))(dev)
		dev.Pass(time.Minute)
		expect(dev, "the process that timed out", sure(dev.Process(dev.ctx, chore.ID))(dev).State, "ABORTED")
		prod.setFault(nil)
		dev.Pass(25 * time.Minute)
		for _, id := range ids {
			dev.ExpectPromotion(id, "APPLIED")
		}
	})
}

func TestPromotionLargerThanAnItem(t *testing.T) {
	withTwoSites(t, func(dev, prod *site) {
		random, noise := rand.NewChaCha8([32]byte{}), make([]byte, 45_000)
		var definitions []string
		for i := range 20 {
			_, _ = random.Read(noise)
			definitions = append(definitions, fmt.Sprintf("{kind: ProcessDefinition, name: p%d, application: Shop, script: x%s}", i, base64.RawURLEncoding.EncodeToString(noise)))
		}
		dev.Define(definitions...)
		prod.Define("{kind: User, name: promoter, roles: admin}")
		dev.ExpectPromotion(dev.promote(promoteShop), "APPLIED")
		prod.ExpectIn(string(sure(prod.Definition(prod.ctx, "process", "p19"))(prod)), base64.RawURLEncoding.EncodeToString(noise))
	})
}
