package engine_test

import (
	"net/http"
	"testing"
	"time"

	"rouse/shared/protocol"
)

func TestSessionGetsOnlyWorkThatItIsEntitledTo(t *testing.T) {
	for name, c := range map[string]struct {
		activity string
		entitled map[string]bool
	}{
		"a server's script": {"script: x, server: db1", map[string]bool{"db1": true}},
		"a server's task":   {"task: x, server: db2", map[string]bool{"db2": true}},
		"a queue's script":  {"script: x, queue: People", map[string]bool{"db1": true}},
		"a queue's task":    {"task: x, queue: People", map[string]bool{"db1": true, "ann": true, "bob": true}},
		"anyone's task":     {"task: x", map[string]bool{"ann": true, "eve": true, "admin": true}},
	} {
		t.Run(name, func(t *testing.T) {
			withEngine(t, func(n *harness) {
				for _, h := range []*host{n.Host("db1"), n.Host("db2"), n.Worker("ann"), n.Worker("bob"), n.Worker("eve"), n.Worker("admin")} {
					id := n.Launch("Job")
					if c.entitled[h.name] {
						h.Complete(h.Take("").ID, "")
						continue
					}
					h.ExpectOffers(0)
					n.ExpectRefusal(failure(h.Try(id+"-1")), http.StatusForbidden, "not meant for")
					n.ExpectRefusal(h.TryToComplete(id+"-1"), http.StatusForbidden, "not meant for")
					sure(n.AbortProcess(n.ctx, id))(n)
				}
			}, workshop, job("{name: Do, "+c.activity+"}"))
		})
	}
}

func TestNobodySpeaksForAnothersSession(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Launch("Chore")
		ann := n.Worker("ann")
		activity := ann.Take("").ID
		other := &host{Client: n.Client, n: n, session: ann.session}
		n.ExpectRefusal(other.TryToComplete(activity), http.StatusForbidden, "not opened by admin")
		n.ExpectRefusal(other.Reopen(false), http.StatusForbidden, "not opened by admin")
		n.ExpectRefusal(failure(n.Sync(n.ctx, ann.session, protocol.SyncRequest{})), http.StatusForbidden, "not opened by admin")
	}, workshop)
}

func TestOthersBacklogHidesNoWork(t *testing.T) {
	withEngine(t, func(n *harness) {
		for range 101 {
			n.Launch("Job")
			n.Launch("Payroll")
		}
		chore, own := n.Launch("Chore"), n.Launch("Tapes")
		expect(n, "the task behind the scripts", n.Worker("bob").Take("").Process, chore)
		expect(n, "the task behind another application's", n.Worker("sam").Take("").Process, own)
		n.Host("db1").ExpectOffers(100)
	}, workshop, job("{name: Do, script: x, queue: People}"),
		"{kind: ProcessDefinition, name: Payroll, application: Money, activities: {name: Do, task: Pay}}",
		"{kind: ProcessDefinition, name: Tapes, application: Storage, activities: {name: Do, task: Swap}}",
		"{kind: Role, name: Storekeeper, privileges: Session.Open, applications: Storage}", "{kind: User, name: sam, roles: Storekeeper}")
}

func TestHeldQueueOffersNothing(t *testing.T) {
	withEngine(t, func(n *harness) {
		ann := n.Worker("ann")
		n.Launch("Chore")
		started := ann.Take("").ID
		waiting := n.Launch("Chore") + "-1"
		n.ExpectRefusal(failure(n.Worker("bob").HoldQueue(n.ctx, "People")), http.StatusForbidden)
		n.ExpectRefusal(failure(n.HoldQueue(n.ctx, "Peple")), http.StatusNotFound, "did you mean People")
		expect(n, "the queue", sure(n.HoldQueue(n.ctx, "People"))(n), protocol.Queue{Name: "People", Held: true, Open: 2})
		n.Define("{kind: Queue, name: People, users: ann}")
		n.Restart()
		ann.ExpectOffers(0)
		n.ExpectRefusal(failure(ann.Try(waiting)), http.StatusConflict, "Queue People is held")
		ann.Complete(started, "")
		expect(n, "the queue", sure(n.Queues(n.ctx, firstPage))(n).Items[0], protocol.Queue{Name: "People", Held: true, Open: 1})
		sure(n.ReleaseQueue(n.ctx, "People"))(n)
		expect(n, "the offer", ann.Take("").ID, waiting)
	}, workshop)
}

func TestLeavingAQueueTakesEffectAtOnce(t *testing.T) {
	withEngine(t, func(n *harness) {
		ann, eve := n.Worker("ann"), n.Worker("eve")
		n.Launch("Chore")
		started := ann.Take("").ID
		waiting := n.Launch("Chore") + "-1"
		n.Define("{kind: Queue, name: People, users: eve}")
		ann.ExpectOffers(0)
		n.ExpectRefusal(failure(ann.Try(waiting)), http.StatusForbidden)
		ann.Complete(started, "")
		eve.Take("")
	}, workshop)
}

const lateQueue = "{kind: Queue, name: Late, users: ann}"

var lateJob = job("{name: Do, task: x, queue: Late, onComplete: Do}")

func (n *harness) DeleteLateQueue() {
	n.Helper()
	n.Remove("ProcessDefinition", "Job")
	n.Remove("Queue", "Late")
}

func TestDeletedQueueStrandsNoWork(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		ann := n.Worker("ann")
		// With a sweep, the queue comes and goes between two of them.
		n.Define(lateQueue, lateJob)
		started := n.Launch("Job")
		activity := ann.Take("").ID
		waiting := n.Launch("Job")
		n.DeleteLateQueue()
		n.Sweep()
		n.ExpectIn(n.ExpectProgress(waiting, "ABORTED: Do ABORTED").Reason, "Queue Late was deleted")
		ann.Complete(activity, "")
		n.ExpectProgress(started, "ABORTED: Do COMPLETED, Do ABORTED")
		n.ExpectMail(manager, manager)
	}, workshop)
}

func TestDeletedQueueStrandsNoWorkThatItsListHadYetToShow(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.store.listsLag.Store(true)
		id := n.Launch("Job")
		n.DeleteLateQueue()
		n.Pass(time.Second)
		n.store.listsLag.Store(false)
		n.Pass(time.Minute)
		n.ExpectProgress(id, "ABORTED: Do ABORTED")
		n.Pass(5 * time.Minute)
		n.ExpectNothingDue()
	}, workshop, lateQueue, lateJob)
}
