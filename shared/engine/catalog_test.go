package engine_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"

	"rouse/client"
	"rouse/shared/protocol"
)

func TestApplyIsAllOrNothing(t *testing.T) {
	withEngine(t, func(n *harness) {
		files := n.Files("kind: AlertEscalation\nname: Good\naddress: a@example.com\n---\nkind: AlertEscalation\nname: Bad\naddress: a@example.com\ndelay: 15\nnext: StageTree\n")
		n.ExpectRefusal(failure(n.Apply(n.ctx, protocol.ApplyRequest{Files: files})), http.StatusUnprocessableEntity,
			"inline.yaml:8:8", "15m", "inline.yaml:9:7", "did you mean StageThree")
		n.ExpectRefusal(failure(n.Definition(n.ctx, "escalation", "Good")), http.StatusNotFound)
	}, threeStages)
}

func TestDryRunHistoryAndRollback(t *testing.T) {
	withEngine(t, func(n *harness) {
		dry := sure(n.Apply(n.ctx, protocol.ApplyRequest{Files: n.Files(twoOnDuty), DryRun: true}))(n)
		n.ExpectIn(dry.Changes[0].Diff, "-address: "+duty, "a@example.com")
		expect(n, "the revision after no change", n.Define(threeStages).Revision, 1)
		expect(n, "the revision", n.Define(twoOnDuty).Revision, 2)
		expect(n, "the revision", sure(n.Rollback(n.ctx, protocol.RollbackRequest{Revision: 1}))(n).Revision, 3)
		n.ExpectRefusal(failure(n.Rollback(n.ctx, protocol.RollbackRequest{Revision: 4})), http.StatusNotFound)
		n.Page("disk full")
		n.ExpectMail(duty)

		newest := sure(n.History(n.ctx, client.Paging{Limit: 2}))(n)
		expect(n, "the summary", newest.Items[0].Summary, "roll back to 1: update AlertEscalation StageOne")
		rest := sure(n.History(n.ctx, client.Paging{Cursor: newest.Next}))(n)
		expect(n, "the rest", fmt.Sprint(len(rest.Items), rest.Items[0].Revision, rest.Next), "1 1")
	}, threeStages)
}

func TestParallelAppliesAllLand(t *testing.T) {
	withEngine(t, func(n *harness) {
		var editors sync.WaitGroup
		for i := range 10 {
			editors.Go(func() {
				if _, err := n.Apply(n.ctx, protocol.ApplyRequest{Files: n.Files(fmt.Sprintf("{kind: ProcessServer, name: s%d}", i))}); err != nil {
					n.Error(err)
				}
			})
		}
		editors.Wait()
		first := sure(n.Definitions(n.ctx, "server", client.Paging{Limit: 6}))(n)
		rest := sure(n.Definitions(n.ctx, "server", client.Paging{Cursor: first.Next}))(n)
		expect(n, "the servers", len(first.Items)+len(rest.Items), 10)
	})
}

func TestCatalogLargerThanAnItemSurvivesARestart(t *testing.T) {
	withEngine(t, func(n *harness) {
		random, noise := rand.NewChaCha8([32]byte{}), make([]byte, 45_000)
		var definitions []string
		var script string
		for i := range 20 {
			_, _ = random.Read(noise)
			script = base64.RawURLEncoding.EncodeToString(noise)
			definitions = append(definitions, fmt.Sprintf("{kind: ProcessDefinition, name: p%d, script: x%s}", i, script))
		}
		n.Define(definitions...)
		n.Restart()
		n.ExpectIn(string(sure(n.Definition(n.ctx, "ProcessDefinition", "p19"))(n)), script)
	})
}
