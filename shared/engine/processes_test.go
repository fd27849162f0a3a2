package engine_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"rouse/shared/protocol"
)

func TestFailoverExample(t *testing.T) {
	const dba = "dba@example.com"
	for name, story := range map[string]func(n *harness, db2 *host, id, question string){
		"approved": func(n *harness, db2 *host, id, question string) {
			sure(n.Reply(n.ctx, question, "approve"))(n)
			n.ExpectMail(duty)
			promotion := db2.Take("")
			expect(n, "the cluster", promotion.Script.Parameters["Cluster"], "main")
			db2.Complete(promotion.ID, "server promoted\n")
			mail := n.ExpectMail(dba)[0]
			n.ExpectIn(mail.Subject+mail.Text, "main now runs on db2", "server promoted")
			n.ExpectProgress(id, "COMPLETED: Ask COMPLETED, Promote COMPLETED, Tell COMPLETED")
		},
		"done by hand": func(n *harness, db2 *host, id, question string) {
			sure(n.Reply(n.ctx, question, "Approve"))(n)
			n.ExpectMail(duty)
			db2.Abort(db2.Take("").ID, protocol.FinishRequest{Output: "not in standby mode\n"})
			person := n.Worker("dba")
			task := person.Take("")
			expect(n, "the task", task.Task, "Promote main on db2 by hand. The script said: not in standby mode")
			person.Complete(task.ID, "")
			n.ExpectMail(dba)
			n.ExpectProgress(id, "COMPLETED: Ask COMPLETED, Promote ABORTED, ByHand COMPLETED, Tell COMPLETED")
		},
		"denied": func(n *harness, db2 *host, id, question string) {
			sure(n.Reply(n.ctx, question, "Deny"))(n)
			n.ExpectIn(n.ExpectMail(dba, duty)[0].Subject, "declined")
			db2.ExpectOffers(0)
			n.ExpectProgress(id, "COMPLETED: Ask COMPLETED, Declined COMPLETED")
		},
		"unanswered": func(n *harness, db2 *host, id, _ string) {
			db2.Stay(30 * time.Minute)
			mails := n.ExpectMail(duty, duty)
			n.ExpectIn(mails[0].Subject+mails[1].Subject, "[RESOLVED]", "Failover was aborted")
			n.ExpectProgress(id, "ABORTED: Ask ABORTED")
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBothRuntimes(t, func(n *harness) {
				db2 := n.Host("db2")
				p := sure(n.Client.Run(n.ctx, protocol.RunRequest{Definition: "Failover", Parameters: map[string]string{"Cluster": "main"}}))(n)
				mail := n.ExpectMail(duty)[0]
				n.ExpectIn(mail.Subject+mail.Text, "Fail main over to db2?", p.Activities[0].Alert)
				db2.ExpectOffers(0)
				story(n, db2, p.ID, p.Activities[0].Alert)
			}, "../../examples/failover.yaml")
		})
	}
}

func TestRunTakesOnlyDeclaredParametersAndStartsOnce(t *testing.T) {
	withEngine(t, func(n *harness) {
		run := func(key string, parameters map[string]string) (protocol.Process, error) {
			return n.Client.Run(n.ctx, protocol.RunRequest{Definition: "Job", Key: key, Parameters: parameters})
		}
		n.ExpectRefusal(failure(run("k", nil)), http.StatusUnprocessableEntity, "needs the parameter Tape")
		n.ExpectRefusal(failure(run("k", map[string]string{"Tape": "1", "PATH": "/tmp"})), http.StatusUnprocessableEntity, "PATH", "it declares Slot, Tape")
		n.ExpectRefusal(failure(run("k", map[string]string{"Tape": strings.Repeat("x", 100<<10)})), http.StatusUnprocessableEntity, "over the limit")
		n.ExpectProcesses(0)
		first := sure(run("k", map[string]string{"Tape": "${Slot}"}))(n)
		expect(n, "the task", first.Activities[0].Task, "Put ${Slot} in 4")
		expect(n, "a retry's process", sure(run("k", map[string]string{"Tape": "2"}))(n).ID, first.ID)
		n.ExpectProcesses(1)
	}, workshop, `{kind: ProcessDefinition, name: Job, parameters: [{name: Tape, required: true}, {name: Slot, default: "4"}],
		activities: {name: Do, task: "Put ${Tape} in ${Slot}"}}`)
}

func TestRouters(t *testing.T) {
	for name, c := range map[string]struct {
		routers, output string
		abort           bool
		course, reason  string
	}{
		"completed, no router":   {routers: "onAbort: Next", course: "COMPLETED: Do COMPLETED"},
		"completed":              {routers: "onComplete: Next", course: "ACTIVE: Do COMPLETED, Next READY"},
		"completed, to abort":    {routers: "onComplete: Abort", course: "ABORTED: Do COMPLETED", reason: "its onComplete led to abort"},
		"aborted, no router":     {routers: "onComplete: Next", abort: true, course: "ABORTED: Do ABORTED", reason: "exit status 3"},
		"aborted":                {routers: "onAbort: Next", abort: true, course: "ACTIVE: Do ABORTED, Next READY"},
		"aborted, to itself":     {routers: "onAbort: Do", abort: true, course: "ACTIVE: Do ABORTED, Do READY"},
		"by an expression":       {routers: `onComplete: '=output == "more" ? "Next" : ""'`, output: "more\r\n", course: "ACTIVE: Do COMPLETED, Next READY"},
		"by an empty expression": {routers: `onComplete: '=output == "more" ? "Next" : ""'`, course: "COMPLETED: Do COMPLETED"},
		"to no activity":         {routers: `onComplete: "${output}"`, output: "Nxt", course: "ABORTED: Do COMPLETED", reason: `gave "Nxt", which is no activity`},
		"by a failing expression": {
			routers: `onComplete: '=int(output) > 0 ? "Next" : ""'`, output: "many",
			course: "ABORTED: Do COMPLETED", reason: "the onComplete of activity Do failed",
		},
	} {
		t.Run(name, func(t *testing.T) {
			withEngine(t, func(n *harness) {
				id, db1 := n.Launch("Job"), n.Host("db1")
				if activity := db1.Take("").ID; c.abort {
					db1.Abort(activity, protocol.FinishRequest{Reason: "exit status 3"})
				} else {
					db1.Complete(activity, c.output)
				}
				n.ExpectIn(n.ExpectProgress(id, c.course).Reason, c.reason)
				if c.reason != "" {
					n.ExpectIn(n.ExpectMail(manager)[0].Subject, "Process Job was aborted")
				}
				n.ExpectNoMail()
			}, workshop, job("{name: Do, script: x, server: db1, "+c.routers+"}", "{name: Next, task: Look}"))
		})
	}
}

func TestTimeoutFollowsOnAbortAndTellsTheHolder(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		id, db1 := n.Launch("Job"), n.Host("db1")
		db1.Stay(10 * time.Minute)
		activity := db1.Take("").ID
		db1.Stay(2 * time.Minute)
		n.ExpectProgress(id, "ACTIVE: Do ACTIVE")
		db1.Stay(time.Minute)
		n.ExpectIn(n.ExpectProgress(id, "ACTIVE: Do ABORTED, Next READY").Activities[0].Reason, "timed out after 2m")
		expect(n, "the event", db1.News().Events[0], protocol.Event{ID: 1, Type: protocol.ActivityAborted, Activity: activity})
		n.ExpectRefusal(db1.TryToComplete(activity), http.StatusConflict, "timed out")
	}, workshop, job("{name: Do, script: x, server: db1, timeout: 2m, onAbort: Next}", "{name: Next, task: Look}"))
}

func TestHolderMayReportAfterTheEngineWasDown(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		id, db1 := n.Launch("Backup"), n.Host("db1")
		activity := db1.Take("").ID
		n.Sweep()
		n.Stop()
		n.Pass(time.Hour)
		n.Start()
		n.Sweep()
		n.Pass(50 * time.Second)
		db1.Complete(activity, "done")
		n.ExpectProgress(id, "COMPLETED: Backup COMPLETED")
	}, workshop)
}

func TestAbortByHandStopsTheScriptAndPagesNobody(t *testing.T) {
	withEngine(t, func(n *harness) {
		id, db1 := n.Launch("Job"), n.Host("db1")
		activity := db1.Take("").ID
		n.ExpectRefusal(failure(n.Worker("bob").AbortProcess(n.ctx, id)), http.StatusForbidden, "Process.Abort")
		sure(n.AbortProcess(n.ctx, id))(n)
		sure(n.AbortProcess(n.ctx, strings.ToLower(id)))(n)
		expect(n, "the reason", n.ExpectProgress(id, "ABORTED: Do ABORTED").Reason, "aborted by admin")
		db1.ExpectEvents(protocol.ActivityAborted)
		n.ExpectRefusal(db1.TryToComplete(activity), http.StatusConflict, "aborted by admin")
		for i, h := range []*host{n.Host("db1"), db1, db1} {
			late := protocol.FinishRequest{Session: h.session, Output: []string{"another's", "so far", "again"}[i]}
			n.ExpectRefusal(failure(h.AbortActivity(n.ctx, activity, late)), http.StatusConflict)
		}
		expect(n, "the output", n.ExpectProgress(id, "ABORTED: Do ABORTED").Activities[0].Output, "so far")

		sure(n.AbortProcess(n.ctx, n.Launch("Job")))(n)
		db1.ExpectOffers(0)
		done := n.Launch("Job")
		db1.Complete(db1.Take("").ID, "")
		n.ExpectRefusal(failure(n.AbortProcess(n.ctx, done)), http.StatusConflict, "already COMPLETED")
		n.ExpectRefusal(failure(n.AbortProcess(n.ctx, "none")), http.StatusNotFound, "no process")
		n.ExpectNoMail()
	}, workshop, job("{name: Do, script: x, server: db1, onAbort: Do}"))
}

func TestProcessKeepsItsDefinition(t *testing.T) {
	withEngine(t, func(n *harness) {
		id, db1 := n.Launch("Job"), n.Host("db1")
		n.Remove("ProcessDefinition", "Job")
		n.Restart()
		db1.Complete(db1.Take("").ID, "")
		expect(n, "the script", db1.Take("").Script.Text, "second")
		n.ExpectProgress(id, "ACTIVE: One COMPLETED, Two ACTIVE")
	}, workshop, job("{name: One, script: first, server: db1, onComplete: Two}", "{name: Two, script: second, server: db1}"))
}

func TestProcessAlertSaysWhatFailedWhere(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Define(`{kind: AlertSource, name: Backups, type: process, priority: 1, escalation: Duty,
			when: 'process == "Backup" && state == "ABORTED" && server == "db1" && labels.team == "db"'}`)
		id, db1 := n.Launch("Backup"), n.Host("db1")
		db1.Abort(db1.Take("").ID, protocol.FinishRequest{Reason: "exit status 2", Output: "tape full"})
		n.ExpectIn(n.ExpectMail(duty)[0].Text, "exit status 2", "tape full")
		expect(n, "its process", sure(n.Alerts(n.ctx, "OPEN", firstPage))(n).Items[0].Process, id)
	}, workshop)
}

func TestLoopOfInstantActivitiesEndsAtTheLimit(t *testing.T) {
	for name, activity := range map[string]string{
		"large messages": `{name: Again, operatorMessage: {source: Nowhere, summary: s, details: "${Filler}"}, onComplete: Again}`,
		"failing texts":  `{name: Again, task: '=int(Filler) > 0 ? "a" : "b"', onAbort: Again}`,
	} {
		t.Run(name, func(t *testing.T) {
			withEngine(t, func(n *harness) {
				filler := map[string]string{"Filler": strings.Repeat("x", 90<<10)}
				id := sure(n.Client.Run(n.ctx, protocol.RunRequest{Definition: "Job", Parameters: filler}))(n).ID
				n.Pass(time.Minute)
				n.ExpectIn(n.ExpectMail(manager)[0].Subject, "limit of 1,000 activities")
				p := sure(n.Process(n.ctx, id))(n)
				expect(n, "the state", p.State, protocol.Aborted)
				expect(n, "the activities", len(p.Activities), 1000)
			}, workshop, "{kind: AlertSource, name: Nowhere}",
				"{kind: ProcessDefinition, name: Job, parameters: {name: Filler}, activities: "+activity+"}")
		})
	}
}

func TestDeferredActivityIsTakenUpByTheSweep(t *testing.T) {
	withEngineOn(t, &fakeServerless{}, func(n *harness) {
		id, aborted := n.Launch("Job"), n.Launch("Job")
		steps := func(id string) int { return len(sure(n.Process(n.ctx, id))(n).Activities) }
		before := steps(id)
		sure(n.AbortProcess(n.ctx, aborted))(n)
		n.Sweep()
		expect(n, "it has moved on", steps(id) > before, true)
		expect(n, "the activities of the aborted one", steps(aborted), before)
	}, workshop, "{kind: AlertSource, name: Nowhere}", job("{name: Again, operatorMessage: {source: Nowhere, summary: s}, onComplete: Again}"))
}

func TestProcessOutlivesTheRetentionOfItsRecords(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		id, ann := n.Launch("Job"), n.Worker("ann")
		ann.Complete(ann.Take("").ID, "")
		second := ann.Take("retain").ID
		n.Pass(time.Hour)
		n.ExpectProgress(id, "ACTIVE: Two ACTIVE")
		ann.Complete(second, "")
		n.ExpectProgress(id, "COMPLETED: Two COMPLETED")
		n.Pass(10 * time.Minute)
		n.ExpectRefusal(failure(n.Process(n.ctx, id)), http.StatusNotFound)
		n.ExpectRefusal(failure(n.Session(n.ctx, ann.session)), http.StatusNotFound)
		n.ExpectNothingDue()
	}, workshop, "{kind: Settings, name: default, retention: 1m}", job("{name: One, task: a, onComplete: Two}", "{name: Two, task: b}"))
}
