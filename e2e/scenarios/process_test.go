package scenarios

import (
	"strings"
	"testing"

	"rouse/shared/protocol"

	"rouse/e2e/internal/deploy"
	"rouse/e2e/internal/fixture"
	"rouse/e2e/internal/program"
	"rouse/e2e/internal/testutil"
)

const failover = fixture.WorkerQueue + `---
kind: ProcessDefinition
name: Failover-{id}
parameters: [{name: Cluster, required: true}]
activities:
  - name: Inspect
    server: web-{id}
    script: echo "$Cluster lags by 4s"
    onComplete: Ask
  - name: Ask
    operatorMessage:
      source: Ops-{id}
      summary: "Fail over? ${output}"
      replies: [Approve, Deny]
    onComplete: '=Logic.if(reply === "Approve", "Promote", "abort")'
  - name: Promote
    task: Promote the standby of ${Cluster}
    queue: People-{id}
    onComplete: Tell
  - name: Tell
    email:
      to: owner-{id}@example.com
      subject: ${Cluster} failed over
      body: The worker said ${output}
`

func TestProcessGoesThroughEveryTypeOfActivity(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(failover)
	f.StartAgent(f.CreateToken("--server", "web-{id}"))
	waiting, id := f.StartAndWait("Failover-{id}", "--param", "Cluster=eu=1")

	f.AwaitMail("duty", "Fail over? eu=1 lags by 4s")
	question, err := waiting.Expect(`Ask waits for a reply to alert (\w+)\n`)
	testutil.Must(t, err)
	f.Run("alert", "ack", question)
	f.WantText("the question", f.Run("alert", "show", question), "Approve, Deny", "rouse alert reply "+question)
	if activities := f.Process(id).Activities; len(activities) != 2 || activities[1].State != protocol.Active {
		t.Fatalf("an acknowledgement moved the process on: %+v", activities)
	}
	f.WantText("the reply", f.Run("alert", "reply", question, "approve"), "RESOLVED")

	w := f.NewWorker()
	task := w.Take(id, "")
	f.WantText("the task", task.Task, "Promote the standby of eu=1")
	testutil.Must(t, w.Complete(task, "it took over"))

	f.WantText("the mail", f.AwaitMail("owner", "eu=1 failed over").Text, "The worker said it took over")
	testutil.Must(t, waiting.Wait())
	f.WantText("the end of the wait", strings.Join(strings.Fields(waiting.Output()), " "),
		"Failover-{id} State COMPLETED",
		"Activity Inspect Type script State COMPLETED", "Place server web-{id}", "│ eu=1 lags by 4s",
		"Activity Ask Type operatorMessage State COMPLETED", "Reply Approve",
		"Activity Promote Type task State COMPLETED", "Place queue People-{id}", "│ it took over",
		"Activity Tell Type email State COMPLETED")
}

func TestFailedProcessFailsTheWaitAndPages(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(fixture.WorkerQueue + `---
kind: ProcessDefinition
name: Backup-{id}
server: web-{id}
script: echo the tape is full; exit 3
---
kind: AlertSource
name: Aborts-{id}
type: process
when: process == "Backup-{id}"
escalation: One-{id}
`)
	f.StartAgent(f.CreateToken("--server", "web-{id}"))
	waiting, _ := f.StartAndWait("Backup-{id}")

	status := program.ExitStatus(waiting.Wait())
	if status != 1 {
		t.Errorf("the wait ended with %d, want 1", status)
	}
	f.WantText("the end of the wait", waiting.Output(), "ABORTED", "exit status 3", "│ the tape is full")
	f.WantText("the page", f.AwaitMail("duty", "was aborted").Text, "the tape is full")
}

func TestAbortStopsARunningScript(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(fixture.WorkerQueue + "---\nkind: ProcessDefinition\nname: Slow-{id}\nserver: web-{id}\nscript: toy {toy}/hang\n")
	id := f.StartProcess("Slow-{id}")
	f.StartAgent(f.CreateToken("--server", "web-{id}"))
	testutil.Await(t, "the script to start", func() bool { return f.Toy.Hung.Load() == 1 })

	f.WantText("the answer", f.Run("process", "abort", id), "ABORTED")
	testutil.Await(t, "the script to end", func() bool { return f.Toy.Released.Load() == 1 })
	f.WantText("the process", f.Run("process", "show", id), "aborted by admin")
	f.AwaitRow([]string{"audit"}, "admin", "Process.Abort", id)
}

func TestHeldQueueOffersNothing(t *testing.T) {
	t.Parallel()
	f := fixture.New(t, deploy.Shared(t))
	f.Apply(fixture.WorkerQueue)
	w := f.NewWorker()
	started := w.Take(f.StartProcess("Task-{id}"), "")

	f.WantText("the answer", f.Run("queue", "hold", "People-{id}"), "HELD")
	id := f.StartProcess("Task-{id}")
	f.AwaitRow([]string{"queue", "list"}, "People-{id}", "HELD", "  2")
	testutil.Await(t, "the offer to be withheld", func() bool { return w.Offer(id) == "" })
	_, err := w.Client.StartActivity(t.Context(), f.Process(id).Activities[0].ID, protocol.StartRequest{Session: w.ID})
	f.WantConflict("starting the work of a held queue", err)
	testutil.Must(t, w.Complete(started, ""))

	f.Run("queue", "release", "People-{id}")
	testutil.Must(t, w.Complete(w.Take(id, ""), ""))
	f.AwaitProcess(id, protocol.Completed)
}
