package engine_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"rouse/shared/notify"
)

func TestFullDiskHoldsUpNoMailAndSpinsNoLoop(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.mailer.setFault(down)
		n.raiseOps()
		n.Pass(time.Second / 2)
		n.store.full.Store(true)
		n.mailer.setFault(func(context.Context, notify.Mail) error { return nil })

		reads := n.store.gets.Load()
		n.Pass(time.Minute)
		n.ExpectMail(backupOperator, duty, manager)
		reads = n.store.gets.Load() - reads
		if reads > 1000 {
			n.Errorf("one alert cost %d reads in a minute", reads)
		}
		n.store.full.Store(false)
		n.Pass(time.Minute)
		n.ExpectNoMail()
	}, "{kind: AlertSource, name: Ops, escalation: All}\n---\n{kind: AlertEscalation, name: All, address: ["+duty+", "+backupOperator+", "+manager+"]}")
}

func TestHealthIsBadWhileTheStoreTakesNoWrites(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		health := func() int {
			status, _ := n.Send(http.MethodGet, publicURL+"/healthz", "", "")
			return status
		}
		n.store.full.Store(true)
		n.ExpectRefusal(failure(n.SetSecret(n.ctx, "any", "some value")), http.StatusServiceUnavailable)
		expect(n, "the health", health(), http.StatusServiceUnavailable)

		n.store.full.Store(false)
		expect(n, "the health", health(), http.StatusOK)
		commits := n.store.commits.Load()
		health()
		expect(n, "the writes of a healthy engine's answer", n.store.commits.Load()-commits, 0)
	})
}
