package engine_test

import (
	"log/slog"
	"net/http"
	"testing"
	"time"

	"rouse/shared/engine"
	"rouse/shared/protocol"
)

// Partner returns the harness as seen at a second unit, which has swept once.
func (n *harness) Partner(unit string) *harness {
	log := slog.New(slog.NewTextHandler(n.Output(), nil))
	partner := *n
	partner.engine = engine.New(engine.Config{
		Store: n.store, Mailer: n.mailer, Alarm: n.serverless, Unit: unit, PublicURL: publicURL, SyncEvery: 30 * time.Second, Log: log,
	})
	partner.handler = newAPI(partner.engine, log)
	partner.Client = partner.With(n.token)
	sure(partner.engine.Scheduler.Sweep(n.ctx))(n)
	return &partner
}

func TestStandbyCostsTheSameHoweverManySessionsThereAre(t *testing.T) {
	withEngineOn(t, &fakeServerless{}, func(n *harness) {
		var workers []*host
		for range 30 {
			workers = append(workers, n.Worker("ann"))
		}
		n.Sweep()
		before := n.store.commits.Load()
		expect(n, "the state", sure(n.Standby(n.ctx, ""))(n).State, protocol.Standby)
		sure(n.Standby(n.ctx, ""))(n)
		// One suspends them all, and one notes that none had work to give back.
		expect(n, "the commits", n.store.commits.Load()-before, 2)
		for _, s := range sure(n.Sessions(n.ctx, firstPage))(n).Items {
			expect(n, "the state", s.State, protocol.Suspended)
		}
		n.ExpectRefusal(failure(n.OpenSession(n.ctx, protocol.OpenRequest{Name: "w"})), http.StatusConflict, "STANDBY")
		n.ExpectRefusal(workers[0].Reopen(false), http.StatusConflict, "STANDBY")
		sure(n.Online(n.ctx, ""))(n)
		for _, worker := range workers {
			worker.ExpectEvents(protocol.SessionSuspended)
			expect(n, "the state", worker.News().State, protocol.Suspended)
		}
		n.ExpectRefusal(failure(workers[0].Standby(n.ctx, "")), http.StatusForbidden, "Engine.Standby")
	}, workshop)
}

func TestStandbyStopsRepairsAndNeverPaging(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		db1, db2 := n.Host("db1"), n.Host("db2")
		offer := db2.Report(protocol.Fail).Activity
		sure(n.Standby(n.ctx, ""))(n)
		db1.Report(protocol.Fail)
		n.ExpectIn(n.ExpectMail(duty)[0].Text, "Reaction Restart was not run: the engine is in STANDBY")
		n.Page("disk full")
		n.ExpectMail(duty)
		n.ExpectRefusal(failure(n.React(n.ctx, "Vacuum", protocol.ReactionRequest{})), http.StatusConflict, "STANDBY")
		n.ExpectRefusal(failure(db2.Try(offer)), http.StatusConflict)
		n.Pass(time.Minute)
		n.ExpectIn(n.ExpectMail(duty)[0].Text, "did not start")

		sure(n.Online(n.ctx, ""))(n)
		db1.Report(protocol.Fail)
		n.ExpectProcesses(1)
	}, fleet, "{kind: AlertSource, name: Ops, escalation: Duty}")
}

func TestStandbyInTheMiddleOfAReactionPagesAtItsNextScript(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define("{kind: ProcessDefinition, name: Restart, reactionType: Check, activities: [{name: Stop, script: x, onComplete: Start}, {name: Start, script: y}]}")
		db1 := n.Host("db1")
		_, stop := db1.Begin()
		sure(n.Standby(n.ctx, ""))(n)
		n.ExpectNoMail()
		db1.Complete(stop, "")
		n.ExpectIn(n.ExpectMail(duty)[0].Text, "before activity Start: the engine is in STANDBY")

		sure(n.Online(n.ctx, ""))(n)
		expect(n, "the reopen", db1.Reopen(false), nil)
		db1.Complete(db1.Take("").ID, "")
		db1.Stay(5 * time.Minute)
		n.ExpectNoMail()
	}, fleet)
}

func TestStandbyPagesForALaterScriptThatWasOnOffer(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define("{kind: ProcessDefinition, name: Restart, reactionType: Check, activities: [{name: Stop, script: x, onComplete: Start}, {name: Start, script: y}]}")
		db1, db2 := n.Host("db1"), n.Host("db2")
		_, stop := db1.Begin()
		db1.Complete(stop, "")
		_, stop = db2.Begin()
		db2.Complete(stop, "")
		db2.Take("")
		n.ExpectNoMail()

		sure(n.Standby(n.ctx, ""))(n)

		mail := n.ExpectMail(duty)[0]
		n.ExpectIn(mail.Text, "before activity Start: the engine is in STANDBY")
		n.ExpectIn(mail.Text, "db1")
	}, fleet)
}

func TestStandbyPagesForACheckThatSharesTheRunOfOneThatPassed(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Define(twoChecks)
		n.Define("{kind: ProcessDefinition, name: Restart, reactionType: Check, activities: [{name: Stop, script: x, onComplete: Start}, {name: Start, script: y}]}")
		db1 := n.Host("db1")
		_, stop := db1.Begin()
		db1.Complete(stop, "")
		db1.ReportAt("port", protocol.Fail, time.Now())
		db1.Report(protocol.Pass)

		sure(n.Standby(n.ctx, ""))(n)

		db1.ReportAt("port", protocol.Fail, time.Now())
		db1.Stay(5 * time.Second)
		n.ExpectIn(n.ExpectMail(duty)[0].Text, "port")
	}, fleet)
}

func TestStandbyTakesWorkFromASessionThatTheListHadYetToShow(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		id, ann := n.Launch("Chore"), n.Worker("ann")
		activity := ann.Take("remove").ID
		n.store.listsLag.Store(true)
		sure(n.Standby(n.ctx, ""))(n)
		n.ExpectRefusal(ann.TryToComplete(activity), http.StatusConflict, "lost activity")
		n.store.listsLag.Store(false)
		n.Pass(longestLease)
		n.ExpectProgress(id, "ACTIVE: Do READY")
	}, workshop)
}

func TestTwoUnitsSwapInOneStep(t *testing.T) {
	withEngineOn(t, &fakeServerless{}, func(n *harness) {
		n.ExpectRefusal(failure(n.Online(n.ctx, "west")), http.StatusNotFound, `no unit "west"`)
		west := n.Partner("west")
		n.ExpectRefusal(failure(west.OpenSession(n.ctx, protocol.OpenRequest{Name: "w"})), http.StatusConflict, "unit primary is ONLINE")
		ann := n.Worker("ann")
		annAtWest := &host{Client: west.As(protocol.Subject{User: "ann"}), n: n, session: ann.session}
		n.Launch("Chore")
		retained := ann.Take("retain").ID
		removed := west.Launch("Chore") + "-1"
		annAtWest.ExpectOffers(0)
		n.ExpectRefusal(failure(annAtWest.Try(removed)), http.StatusConflict, "STANDBY")
		ann.Take("remove")
		sure(n.Standby(n.ctx, "west"))(n)
		ann.ExpectEvents()

		status := sure(n.Online(n.ctx, "west"))(n)
		expect(n, "the units", status.State+" "+sure(west.Engine(n.ctx))(n).State, "STANDBY ONLINE")
		ann.ExpectEvents(protocol.SessionSuspended)
		n.ExpectRefusal(ann.Reopen(false), http.StatusConflict, "unit west is ONLINE")
		n.ExpectRefusal(annAtWest.Reopen(true), http.StatusConflict, "explicit")
		expect(n, "the reopen", annAtWest.Reopen(false), nil)
		expect(n, "the offer", annAtWest.Take("").ID, removed)
		annAtWest.Complete(retained, "")
		sure(west.Online(n.ctx, ""))(n)
		expect(n, "the state", annAtWest.News().State, protocol.Active)
	}, workshop)
}
