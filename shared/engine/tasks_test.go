package engine_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"rouse/client"
	"rouse/shared/protocol"
)

func (n *harness) ExpectTasks(person *client.Client, want string) {
	n.Helper()
	var got []string
	for _, task := range sure(person.Tasks(n.ctx))(n).Items {
		got = append(got, task.Definition+" "+task.State)
	}
	expect(n, "the tasks", strings.Join(got, ", "), want)
}

func TestAPersonKeepsATaskWithoutASession(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define(job(`{name: Look, task: Look, onComplete: Tell}`, `{name: Tell, task: "Tell them ${output}"}`))
		ann, bob, eve := n.As(protocol.Subject{User: "ann"}), n.As(protocol.Subject{User: "bob"}), n.As(protocol.Subject{User: "eve"})
		chore, look := n.Launch("Chore")+"-1", n.Launch("Job")+"-1"
		n.ExpectTasks(bob, "Chore READY")
		n.ExpectTasks(eve, "Job READY")
		n.ExpectRefusal(failure(eve.TakeTask(n.ctx, chore)), http.StatusForbidden, "members of Queue People")
		n.ExpectRefusal(failure(bob.TakeTask(n.ctx, look)), http.StatusForbidden)
		n.ExpectRefusal(failure(n.TakeTask(n.ctx, n.Launch("Backup")+"-1")), http.StatusUnprocessableEntity, "only a task")

		sure(ann.TakeTask(n.ctx, look))(n)
		expect(n, "who has it", sure(ann.TakeTask(n.ctx, look))(n).User, "ann")
		n.Pass(time.Hour)
		n.ExpectTasks(ann, "Job ACTIVE, Chore READY")
		n.ExpectTasks(eve, "")
		n.ExpectRefusal(failure(eve.FinishTask(n.ctx, look, protocol.FinishTaskRequest{})), http.StatusConflict, "ann has taken")
		n.ExpectRefusal(n.Worker("ann").TryToComplete(look), http.StatusConflict)
		for range 2 {
			sure(ann.FinishTask(n.ctx, look, protocol.FinishTaskRequest{Note: "all is well"}))(n)
		}
		expect(n, "the next task", sure(eve.Tasks(n.ctx))(n).Items[0].Task, "Tell them all is well")

		sure(ann.TakeTask(n.ctx, chore))(n)
		expect(n, "the holder in the queue", sure(n.QueueWork(n.ctx, "People", firstPage))(n).Items[0].User, "ann")
		n.ExpectRefusal(failure(bob.ReturnTask(n.ctx, chore)), http.StatusForbidden, "Process.Abort")
		sure(eve.ReturnTask(n.ctx, chore))(n)
		sure(bob.TakeTask(n.ctx, chore))(n)
		failed := sure(bob.FinishTask(n.ctx, chore, protocol.FinishTaskRequest{Failed: true}))(n)
		n.ExpectIn(n.ExpectProgress(failed.Process, "ABORTED: Do ABORTED").Reason, "bob could not do it")
	}, workshop)
}

func TestATakenTaskStillTimesOut(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define(job(`{name: Look, task: Look, timeout: 10m}`))
		id := n.Launch("Job")
		sure(n.TakeTask(n.ctx, id+"-1"))(n)
		n.Pass(12 * time.Minute)
		n.ExpectRefusal(failure(n.FinishTask(n.ctx, id+"-1", protocol.FinishTaskRequest{})), http.StatusConflict, "timed out")
		n.ExpectTasks(n.Client, "")
	}, workshop)
}

func TestAProcessSaysWhyItWaits(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		backup, chore := n.Launch("Backup"), n.Launch("Chore")
		waiting := func(id, want string) {
			n.Helper()
			expect(n, "why it waits", sure(n.Process(n.ctx, id))(n).Waiting, want)
		}
		waiting(backup, "the agent of db1 has never connected")
		running, db1 := n.Launch("Backup"), n.Host("db1")
		sure(db1.Try(running + "-1"))(n)
		waiting(backup, "")
		waiting(running, "")
		n.Pass(longestLease)
		waiting(running, "the agent that runs it is lost")
		waiting(backup, "the agent of db1 is lost")

		ann := n.As(protocol.Subject{User: "ann"})
		sure(n.HoldQueue(n.ctx, "People"))(n)
		waiting(chore, "Queue People is held")
		n.ExpectRefusal(failure(ann.TakeTask(n.ctx, chore+"-1")), http.StatusConflict, "held")
		sure(n.Standby(n.ctx, ""))(n)
		waiting(backup, "the engine is in STANDBY")
		n.ExpectRefusal(failure(ann.TakeTask(n.ctx, chore+"-1")), http.StatusConflict, "STANDBY")
	}, workshop)
}

func TestAStopIsUnconfirmedUntilTheAgentReports(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		id, db1 := n.Launch("Backup"), n.Host("db1")
		script := db1.Take("")
		n.ExpectIn(sure(n.AbortProcess(n.ctx, id))(n).Activities[0].Warning, "may still be running")
		n.ExpectRefusal(failure(db1.AbortActivity(n.ctx, script.ID, protocol.FinishRequest{Session: db1.session})), http.StatusConflict)
		expect(n, "the warning", sure(n.Activity(n.ctx, script.ID))(n).Warning, "")
		expect(n, "the warning of one that never began", sure(n.AbortProcess(n.ctx, n.Launch("Backup")))(n).Activities[0].Warning, "")
	}, workshop)
}

func TestAnOrderSparesASessionThatBeganWorkAfterThePreview(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		ann, bob := n.Worker("ann"), n.Worker("bob")
		id := n.Launch("Chore")
		task := ann.Take("")
		order := sessionsOf(ann, bob)
		order.Losing = []string{}
		managed := sure(n.TerminateSessions(n.ctx, order))(n)
		expect(n, "ann's", managed.Sessions[0].State+": "+managed.Sessions[0].Unchanged, "ACTIVE: it has begun other work since the preview")
		expect(n, "bob's", managed.Sessions[1].State, protocol.Terminated)
		n.ExpectProgress(id, "ACTIVE: Do ACTIVE")
		expect(n, "a release", sure(n.ReleaseSessions(n.ctx, sessionsOf(ann)))(n).Sessions[0].Unchanged, "it is not suspended")

		order.Losing = []string{task.ID}
		expect(n, "what is lost", sure(n.TerminateSessions(n.ctx, order))(n).Activities[0].ID, task.ID)
		n.ExpectProgress(id, "ABORTED: Do ABORTED")
	}, workshop)
}

func TestASessionThatIsLostInStandbyIsSuspendedByItsLease(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		db1 := n.Host("db1")
		sure(n.Standby(n.ctx, ""))(n)
		n.Pass(longestLease)
		sure(n.Online(n.ctx, ""))(n)
		listed := sure(n.Sessions(n.ctx, firstPage))(n).Items[0]
		expect(n, "the cause", listed.SuspendedBy, protocol.ByLease)
		expect(n, "lost", listed.Lost, true)
		expect(n, "what its client is told", db1.News().SuspendedBy, protocol.ByStandby)
	}, workshop)
}

func TestProcessesAreFoundBehindManyOthers(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		oldest, aborted := n.Launch("Backup"), n.Launch("Backup")
		sure(n.AbortProcess(n.ctx, aborted))(n)
		for range 30 {
			n.Launch("Chore")
		}
		one := client.Paging{Limit: 1}
		first := sure(n.FindProcesses(n.ctx, client.ProcessQuery{Server: " DB1"}, one))(n)
		expect(n, "the first", first.Items[0].ID, aborted)
		second := sure(n.FindProcesses(n.ctx, client.ProcessQuery{Server: "db1"}, client.Paging{Limit: 1, Cursor: first.Next}))(n)
		expect(n, "the second, and no next", second.Items[0].ID+second.Next, oldest)
		active := sure(n.FindProcesses(n.ctx, client.ProcessQuery{Definition: "backup", State: "active"}, one))(n)
		expect(n, "the active one", active.Items[0].ID+active.Next, oldest)
		n.ExpectRefusal(failure(n.FindProcesses(n.ctx, client.ProcessQuery{State: "done"}, one)), http.StatusUnprocessableEntity, `"done"`)
	}, workshop)
}

func TestAProcessIsFoundByTheServersThatItWentTo(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define(job("{name: Work, script: work, queue: People}"))
		pooled := n.Launch("Job")
		n.Host("db1").Take("")
		moved := n.Launch("Backup")
		n.Define("{kind: ProcessDefinition, name: Backup, server: db2, script: backup}")
		found := sure(n.FindProcesses(n.ctx, client.ProcessQuery{Server: "db1"}, firstPage))(n).Items
		expect(n, "those of db1", len(found), 2)
		expect(n, "their ids", found[0].ID+found[1].ID, moved+pooled)
		expect(n, "who took it from the queue", found[1].Activities[0].Server, "db1")
		expect(n, "those of db2", len(sure(n.FindProcesses(n.ctx, client.ProcessQuery{Server: "db2"}, firstPage))(n).Items), 0)
	}, workshop)
}

func TestARerunNeedsTheRightsToItsServerAndSpendsNoBudget(t *testing.T) {
	inBothRuntimes(t, func(n *harness) {
		n.Define("{kind: User, name: olga, roles: [operator]}")
		db1 := n.Host("db1")
		_, activity := db1.Begin()
		earlier, again := n.ExpectProcesses(1)[0], protocol.RerunRequest{Key: "again"}
		n.ExpectRefusal(failure(n.Rerun(n.ctx, earlier.ID, again)), http.StatusConflict, "has not ended")
		db1.Complete(activity, "")
		n.ExpectRefusal(failure(n.As(protocol.Subject{User: "olga"}).Rerun(n.ctx, earlier.ID, again)), http.StatusForbidden, "ProcessServer.Edit")

		rerun := sure(n.Rerun(n.ctx, earlier.ID, again))(n)
		expect(n, "the repeat", sure(n.Rerun(n.ctx, earlier.ID, again))(n).ID, rerun.ID)
		expect(n, "its server and alert", rerun.Activities[0].Server+rerun.Alert, "db1")
		for name, value := range earlier.Parameters {
			expect(n, name, rerun.Parameters[name], value)
		}
		state := sure(n.CheckStates(n.ctx, "db1", firstPage))(n).Items[0]
		expect(n, "the budget", state.Budget, protocol.Budget{Left: 2, Limit: "3/1h", Where: "on db1"})
		expect(n, "the agent and the reaction", state.Agent+" "+state.Reaction, "connected Restart")
	}, fleet)
}

func TestACheckShowsTheBudgetOfItsSourcesReaction(t *testing.T) {
	withEngine(t, func(n *harness) {
		n.Define("{kind: AlertSource, name: Checks, type: check, escalation: Duty, reaction: Vacuum, settle: 1m, limit: 1/2h}")
		n.Host("db1").ReportAt("disk", protocol.Fail, time.Now())
		disk := sure(n.CheckStates(n.ctx, "db1", firstPage))(n).Items[1]
		expect(n, "the reaction", disk.Reaction+" "+disk.Budget.Limit, "Vacuum 1/2h")
		expect(n, "the wait", time.Until(disk.Budget.BackAt), 2*time.Hour)
	}, fleet)
}
