package engine_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"

	"rouse/shared/protocol"
)

// pushOf writes a push by hand, as another program might.
func pushOf(t testing.TB, id, application, definitions string) string {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write([]byte(definitions))
	if err := errors.Join(err, packer.Close()); err != nil {
		t.Fatal(err)
	}
	return string(sure(json.Marshal(protocol.Push{ID: id, Application: application, Definitions: packed.Bytes()}))(t))
}

func (s *site) ExpectPush(body string, status int, parts ...string) {
	s.Helper()
	got, answer := s.Send(http.MethodPost, "/v1/pushes", s.pushToken, body)
	expect(s, "the status of "+answer, got, status)
	s.ExpectIn(answer, parts...)
}

func TestReceiverTrustsNothingInAPush(t *testing.T) {
	withTwoSites(t, func(_, prod *site) {
		prod.askBeforeImport()
		before := prod.Define("{kind: User, name: promoter, roles: admin}").Revision
		for definitions, told := range map[string]string{
			shopOneChanged + "\n---\n{kind: User, name: eve, roles: admin}":               "never promoted: User eve",
			shopOneChanged + "\n---\n{kind: User, name: promoter, roles: admin}":          "never promoted: User promoter",
			shopOneChanged + "\n---\n{kind: RemoteSystem, name: dev, user: promoter}":     "never promoted: RemoteSystem dev",
			shopOneChanged + "\n---\n{kind: escalation, name: X, address: a@example.com}": "neither has nor depends on AlertEscalation X",
			"{kind: escalation, name: X, application: Shop, address: 'user:nobody'}":      "nobody",
			"# nothing": "holds no definitions",
		} {
			prod.ExpectPush(pushOf(prod, ulid.Make().String(), "Shop", definitions), http.StatusOK, "FAILED", told)
		}
		id := ulid.Make().String()
		prod.ExpectPush(pushOf(prod, "1", "Shop", shopOneChanged), http.StatusUnprocessableEntity, "ULID")
		prod.ExpectPush(pushOf(prod, id, "$(x)", shopOneChanged), http.StatusUnprocessableEntity, "application")
		prod.ExpectPush(pushOf(prod, id, "Shop", strings.Repeat("#", 9<<20)), http.StatusUnprocessableEntity, "8 MiB")
		prod.ExpectPush(`{"id": "`+id+`", "revision": 1, "definitions": "AAAA"}`, http.StatusUnprocessableEntity, "gzip")
		prod.ExpectProcesses(0)
		expect(prod, "the revision", prod.revision(), before)
	})
}

func TestOneIDIsOnePush(t *testing.T) {
	withTwoSites(t, func(_, prod *site) {
		prod.askBeforeImport()
		id := ulid.Make().String()
		var senders sync.WaitGroup
		for range 5 {
			senders.Go(func() {
				if status, answer := prod.Send(http.MethodPost, "/v1/pushes", prod.pushToken, pushOf(prod, id, "Shop", shopOneChanged)); status != http.StatusOK {
					prod.Error(answer)
				}
			})
		}
		senders.Wait()
		prod.ExpectProcesses(1)
		prod.ExpectPush(pushOf(prod, id, "Shop", shop), http.StatusConflict, "other content")
		prod.ExpectPush(pushOf(prod, id, "", shopOneChanged), http.StatusConflict, "other content")
	})
}

func TestImportHasThePushingUsersPrivilegesAtThatMoment(t *testing.T) {
	withTwoSites(t, func(dev, prod *site) {
		prod.askBeforeImport()
		id := dev.promote(promoteShop)
		prod.ExpectRefusal(failure(prod.With(prod.pushToken).Apply(prod.ctx, protocol.ApplyRequest{Files: prod.Files(shopOneChanged)})),
			http.StatusForbidden, "only by promotion")
		prod.Define(userWith("promoter", "", strings.Replace(importing, "AlertSource.Create, ", "", 1)))
		prod.decide(id, "Approve")
		dev.Pass(2 * time.Minute)
		dev.ExpectPromotion(id, "FAILED", "AlertSource.Create")
		prod.ExpectNoStage("ShopOne")
		dev.ExpectRefusal(failure(dev.PreviewPromotion(dev.ctx, promoteShop)), http.StatusConflict, "prod refuses", "AlertSource.Create")

		prod.Define(userWith("promoter", "", importing))
		id = dev.promote(promoteShop)
		sure(prod.Delete(prod.ctx, protocol.DeleteRequest{Kind: "remote", Names: []string{"dev"}}))(prod)
		prod.decide(id, "Approve")
		dev.Pass(2 * time.Minute)
		dev.ExpectPromotion(id, "FAILED", "no RemoteSystem")
	})
}

func TestPreviewShowsOnlyWhatBothUsersMayView(t *testing.T) {
	withTwoSites(t, func(dev, prod *site) {
		const sending = "Promotion.Send, AlertEscalation.View, AlertSource.View"
		dev.Define(userWith("sam", "Shop", sending))
		sam := dev.As(protocol.Subject{User: "sam"})
		err := failure(sam.PreviewPromotion(dev.ctx, promoteShop))
		dev.ExpectRefusal(err, http.StatusForbidden, "one AlertEscalation that you may not view")
		dev.Define(shopOneChanged)
		sent := sure(sam.Promote(dev.ctx, promoteShop))(dev)
		expect(dev, "what the sender reads", sure(sam.Promotion(dev.ctx, sent.ID))(dev).State, "APPLIED")

		prod.Define(userWith("vic", "Shop", "Promotion.View, AlertSource.View"), userWith("promoter", "", "Promotion.Receive, AlertEscalation.Edit"))
		seen := fmt.Sprint(sure(prod.As(protocol.Subject{User: "vic"}).Promotion(prod.ctx, sent.ID))(prod).Difference)
		expect(prod, "what is seen of the source and the stage", fmt.Sprint(strings.Contains(seen, "+escalation: ShopOne"), strings.Contains(seen, "new@")), "true false")
		dev.ExpectRefusal(failure(dev.PreviewPromotion(dev.ctx, promoteShop)), http.StatusConflict, "AlertEscalation.View")
	})
}

func TestWhatStaysBehindIsFoundByName(t *testing.T) {
	withTwoSites(t, func(dev, prod *site) {
		dev.Define("{kind: ProcessServer, name: db1, labels: {site: dev}}",
			"{kind: ProcessDefinition, name: Fix, application: Shop, reactionType: Any, server: db1, script: fix, secrets: {PASS: db}}")
		prod.Define("{kind: User, name: promoter, roles: admin}")
		dev.ExpectRefusal(failure(dev.Promote(dev.ctx, promoteShop)), http.StatusConflict, "ProcessDefinition Fix", `"db1" does not exist`)
		prod.Define("{kind: ProcessServer, name: db1, labels: {site: prod}}")
		sent := sure(dev.Promote(dev.ctx, promoteShop))(dev)
		expect(dev, "the warnings", strings.Join(sent.Difference.Warnings, "\n"), "at the receiver, the secret db is not set; set it with rouse secret set db")
		prod.ExpectIn(string(sure(prod.Definition(prod.ctx, "server", "db1"))(prod)), "prod")
	})
}
